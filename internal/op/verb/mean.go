package verb

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/op/group"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// A mean is a reduction by group. The axes of the selection on which the index varies make choices, and each
// choice is a row of the array that the other axes span. The choices of one row are a group.

// Mean is the Combine of a mean, with the arithmetic in c.Mean.
func Mean(c *Call, value walk.Operand) (err error) {
	s := &c.sel
	choices, row := s.CopyDims(s.Dims), s.NewDims(len(s.Dims))[:0]
	valueChoices, valueRow := s.NewDims(len(s.Dims))[:0], s.NewDims(len(s.Dims))[:0]
	for axis, d := range s.Dims {
		stride, _ := view.Stretch(value.Dims, len(s.Dims)-axis, d.N)
		switch {
		case d.N == 1:
		case plan.Varies(s.Terms, axis) || d.Stride == 0:
			valueChoices = append(valueChoices, view.Dim{N: d.N, Stride: stride})
		default:
			choices[axis].N, row, valueRow = 1, append(row, d), append(valueRow, view.Dim{N: d.N, Stride: stride})
		}
	}
	var values view.View
	if err := c.listValues(&values, &value, valueChoices, valueRow); err != nil {
		return err
	}
	if !c.isTableOf(choices, row) {
		return c.meanOfCopies(&values, choices, row)
	}
	rowSize := view.SizeOfDims(row)
	rows := c.ownPlaces(choices, rowSize*value.Width)
	if rows == nil {
		if rows, err = c.locate(choices, rowSize*value.Width); err != nil {
			return err
		}
	}
	return group.Total(group.MeanInto, c.Mean, c.Array.Data, &values, group.Members{Of: rows, N: c.Array.Size() / rowSize})
}

// listValues makes list the value, which has the given axes, with one first axis for all the choices. It copies the value if it must.
func (c *Call) listValues(list *view.View, value *walk.Operand, choices, row []view.Dim) (err error) {
	var buf [view.InlineRank]view.Dim
	merged, dims := view.Merge(buf[:0], choices), list.Derive(c.Other, 1+len(row))
	list.Data, dims[0] = value.Data, merged[0]
	copy(dims[1:], row)
	if len(merged) == 1 {
		return nil
	}
	from, to := *value, *value
	from.Dims = append(append(c.sel.NewDims(len(choices) + len(row))[:0], choices...), row...)
	view.DropRepeats(from.Dims[len(choices):])
	to.Dims, to.Mapped = c.sel.CopyDims(from.Dims), false
	if to.Data, err = c.scratch.BorrowScratch(view.SizeOfDims(to.Dims), to.Width); err != nil {
		return err
	}
	view.Pack(to.Dims, to.Width)
	walk.Combine(nest.Write, &to, &from)
	list.Data, list.Owner, dims[0] = to.Data, nil, view.Dim{N: view.SizeOfDims(choices), Stride: to.Dims[len(choices)-1].Stride}
	for axis, d := range row {
		if d.Stride != 0 {
			dims[1+axis] = to.Dims[len(choices)+axis]
		}
	}
	return nil
}

// isTableOf reports whether the array is rows side by side, of which each choice is one, and few enough to go over them all.
func (c *Call) isTableOf(choices, row []view.Dim) bool {
	const sparsest = 4 // rows for each choice, if they are long; short ones must mostly be chosen
	width, rowSize, n := int(c.Array.Width), view.SizeOfDims(row), view.SizeOfDims(choices)
	rows := c.Array.Size() / rowSize
	isSparse := rows/sparsest > n || rows > n*rowSize/2
	if isSparse || !c.Array.Dense() || !view.IsDense(row, width) {
		return false
	}
	splitsRows := func(bytes int) bool { return bytes%(rowSize*width) != 0 }
	return !splitsRows(c.sel.Offset) &&
		!slices.ContainsFunc(choices, func(d view.Dim) bool { return d.N > 1 && splitsRows(d.Stride) }) &&
		!slices.ContainsFunc(c.sel.Terms, func(t index.Term) bool { return splitsRows(t.Step) })
}

// meanOfCopies copies each row that is chosen to a table, takes the means there, and copies them back.
func (c *Call) meanOfCopies(values *view.View, choices, row []view.Dim) error {
	s, width := &c.sel, int(c.Array.Width)
	places, err := c.locate(choices, width)
	if err != nil {
		return err
	}
	members, distinct, err := group.MembersByKey(places, &c.scratch)
	if err != nil {
		return err
	}
	// The selection becomes that of the distinct rows.
	lowest := distinct[0]
	for i := range distinct {
		distinct[i] -= lowest
	}
	s.Offset, s.Dims = int(lowest)*width, append(append(s.NewDims(1 + len(row))[:0], view.Dim{N: members.N}), row...)
	clear(s.Terms)
	s.Terms = append(s.Terms[:0], listTerm(s, unsafe.Pointer(&distinct[0]), members.N, 0, int(distinct[members.N-1])+1, width))

	var table walk.Operand
	c.describe(&table, nil, s.CopyDims(s.Dims), false)
	if table.Data, err = c.scratch.BorrowScratch(view.SizeOfDims(s.Dims), width); err != nil {
		return err
	}
	view.Pack(table.Dims, width)
	if err := c.apply(nest.Read, &table); err != nil {
		return err
	}
	if err := group.Total(group.MeanInto, c.Mean, table.Data, values, members); err != nil {
		return err
	}
	return c.apply(nest.Write, &table)
}
