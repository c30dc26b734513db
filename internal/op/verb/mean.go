package verb

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/mean"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// A mean sums in a wider type than the elements have, so it cannot add in place.
// The axes on which the index varies make choices, and each choice is a row that the other
// axes span. Where short rows are chosen densely, the sums go in a table that mirrors
// the array. Otherwise the choices are grouped by their row, and each group is one job.

// meanKernel is the state of a mean that other threads may read.
type meanKernel struct {
	opaque
	*mean.Loops
	width  int // of an element, which is two real numbers if it is complex
	table  mean.Table
	groups mean.Groups
}

var meanKernels walk.Pool[meanKernel]

// writeMean is write for a mean, which leaves the positions to its kernels: it stores nothing until they have read them all.
func (c *Call) writeMean(size int) error {
	if err := c.write(size); err != nil {
		return cmp.Or(c.checkPositions(), err)
	}
	return nil
}

// Mean is the Combine of a mean, with the loops in c.Mean.
func Mean(c *Call, value walk.Operand) error {
	s := &c.sel
	choices, row := s.CopyDims(s.Dims), s.CopyDims(s.Dims)
	for axis, d := range s.Dims {
		if plan.Varies(s.Terms, axis) || d.Stride == 0 {
			row[axis].N = 1
		} else {
			choices[axis].N = 1
		}
	}
	if n := view.SizeOfDims(choices); n > mean.MostValues {
		return errs.New(errs.ErrTooLarge, "Mean takes at most %d positions, not %d", mean.MostValues, n)
	}
	k := meanKernels.Get()
	defer meanKernels.Put(k)
	k.Loops, k.width = c.Mean, value.Width
	if len(s.Terms) > 0 && view.SizeOfDims(row) < mean.LongRow {
		if done, err := c.meanByTable(k, &value); done || err != nil {
			return err
		}
	}
	rows, values, err := c.listChoices(choices, &value)
	if err == nil {
		k.groups, err = c.group(rows, values)
	}
	if err != nil {
		return err
	}
	w := walk.Start(len(k.groups.Rows))
	defer w.End()
	for _, d := range row {
		w.Shape = append(w.Shape, d.N)
	}
	w.AddLayout(walk.Written, c.Array.Shift(s.Offset), row, value.Width)
	w.AddLayout(walk.Read, value.Data, firstOf(s.CopyDims(value.Dims), row), value.Width)
	w.MergeApart(len(row))
	w.Cut(walk.SmallTile / 4)
	w.Run(k, walk.Cost(len(values)*view.SizeOfDims(row), 16)+w.Size())
	return nil
}

// Run takes the means of tiles of groups, which are axis 0, and parts of rows.
func (k *meanKernel) Run(t *walk.Tile) {
	scratch := &walk.Scratch[mean.Scratch](t, 1)[0]
	for t.Next() {
		g, part := k.groups, t.Axes[0]
		g.Rows, g.Starts, g.Scratch = g.Rows[part.Start:][:part.N], g.Starts[part.Start:], scratch
		t.Operands[0].Dims[0].N, t.Operands[1].Dims[0].N = 1, 1
		for l := range t.Lines {
			for at := 0; at < k.width; at += k.Width {
				g.A, g.B, g.N, g.StepA, g.StepB = unsafe.Add(l.At[0], at), unsafe.Add(l.At[1], at), l.N, l.Stride[0], l.Stride[1]
				k.Groups(g)
			}
		}
	}
}

// meanByTable reports false, having written nothing, if the table would be too large or a sum is not finite.
func (c *Call) meanByTable(k *meanKernel, value *walk.Operand) (done bool, err error) {
	const sparsest = 8 // elements in the table for each that is selected
	span := c.span()
	bytes := int(span.Hi - span.Lo)
	if bytes/k.width/sparsest > view.SizeOfDims(c.sel.Dims) || !alloc.Allows(bytes/k.Width, k.CellWidth) {
		return false, nil
	}
	k.table = mean.Table{First: c.Array.Shift(int(span.Lo - uintptr(c.Array.Data))), N: bytes / k.Width}
	k.table.Cells = c.scratch.Borrow(k.table.N * k.CellWidth)
	for part := range slices.Chunk(unsafe.Slice((*byte)(k.table.Cells), k.table.N*k.CellWidth), walk.LargeTile) {
		clear(part)
	}
	if !c.selector.Apply(nest.Add, &walk.Operand{Data: c.Array.Data, Element: (*tableAdder)(k), Width: k.width}, &c.sel, nil, value) {
		return false, errChanged()
	}
	return k.Finish(k.table), nil
}

// tableAdder is an Element whose kernel, for a pick or a gather, adds to the table in place of the array.
type tableAdder meanKernel

func (t *tableAdder) Run(k *nest.Nest, a, b, x unsafe.Pointer) {
	eachLine(k, a, b, x, func(line nest.Loop, a, b, x unsafe.Pointer) {
		for at := 0; at < t.width; at += t.Width {
			k.Failed = !t.Add(t.table, k, line, unsafe.Add(a, at), unsafe.Add(b, at), x) || k.Failed
		}
	})
}

// eachLine calls f with the innermost loop of k, at each position of the others.
func eachLine(k *nest.Nest, a, b, x unsafe.Pointer, f func(line nest.Loop, a, b, x unsafe.Pointer)) {
	last := len(k.Loops) - 1
	if last == 0 {
		f(k.Loops[0], a, b, x)
		return
	}
	walk.EachPosition(k.Loops[:last], a, b, x, func(a, b, x unsafe.Pointer) { f(k.Loops[last], a, b, x) })
}
