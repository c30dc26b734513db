package verb

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/mean"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// A mean needs all of an element's values at once, so that it can sum them in a wider type.
// The axes on which the index varies make choices, and each choice is a row that the other
// axes span. The choices are grouped by their row, and then each group is one job.

// meanKernel runs a mean's loop on tiles of groups, which are axis 0, and parts of rows.
type meanKernel struct {
	loop   mean.Loop
	groups mean.Groups
}

var meanKernels walk.Pool[meanKernel]

// Mean is the Combine of a mean, with the loop in c.Mean.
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
	k := meanKernels.Get()
	defer meanKernels.Put(k)
	rows, values, err := c.listChoices(choices, &value)
	if err == nil {
		k.groups, err = c.group(rows, values)
	}
	if err != nil {
		return err
	}
	k.loop = c.Mean
	w := walk.Start(len(k.groups.Rows))
	defer w.End()
	for _, d := range row {
		w.Shape = append(w.Shape, d.N)
	}
	w.AddLayout(walk.Written, c.Array.Shift(s.Offset), row, value.Width)
	w.AddLayout(walk.Read, value.Data, firstOf(s.CopyDims(value.Dims), row), value.Width)
	w.MergeApart(len(row))
	w.Cut(walk.SmallTile / 4)
	w.Run(k, (len(values)+len(k.groups.Rows))*view.SizeOfDims(row))
	return nil
}

func (k *meanKernel) Run(t *walk.Tile) {
	for t.Next() {
		g, part := k.groups, t.Axes[0]
		g.Rows, g.Starts = g.Rows[part.Start:][:part.N], g.Starts[part.Start:]
		t.Operands[0].Dims[0].N, t.Operands[1].Dims[0].N = 1, 1
		for l := range t.Lines {
			g.A, g.B, g.N, g.StepA, g.StepB = l.At[0], l.At[1], l.N, l.Stride[0], l.Stride[1]
			k.loop(g)
		}
	}
}

// firstOf cuts the axes of a value to their first position wherever the same axis of part has only one.
func firstOf(value, part []view.Dim) []view.Dim {
	value = value[max(len(value)-len(part), 0):]
	for i := range value {
		value[i].N = min(value[i].N, part[len(part)-len(value)+i].N)
	}
	return value
}

// ints borrows n ints with arbitrary contents.
func (c *Call) ints(n int) ([]int, error) {
	p, err := c.scratch.BorrowChecked(n, bits.UintSize/8)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*int)(p), n), nil
}

// listChoices returns, in row-major order, the offset of each choice's row and that of its values.
func (c *Call) listChoices(choices []view.Dim, value *walk.Operand) (rows, values []int, err error) {
	s, n := &c.sel, view.SizeOfDims(choices)
	if rows, err = c.ints(n); err == nil {
		values, err = c.ints(n)
	}
	if err != nil {
		return nil, nil, err
	}
	// Reading the selection, with a kernel that stores where each element is, lists the rows.
	whole, packed, first := s.Dims, s.CopyDims(choices), c.Array.Shift(s.Offset)
	view.Pack(packed, bits.UintSize/8)
	s.Dims, rows[0] = choices, int(uintptr(first))
	ok := len(s.Terms) == 0 || c.selector.Apply(nest.Read, &walk.Operand{Data: c.Array.Data, Element: addresses{}, Width: value.Width}, s, nil,
		&walk.Operand{Data: unsafe.Pointer(&rows[0]), Dims: packed})
	if s.Dims = whole; !ok {
		return nil, nil, errChanged()
	}
	w, i := walk.OverDims(choices), 0
	defer w.End()
	w.AddLayout(walk.Read, value.Data, firstOf(s.CopyDims(value.Dims), choices), value.Width)
	w.Merge()
	for l := range w.Lines {
		start := int(uintptr(l.At[0]) - uintptr(value.Data))
		for j := range l.N {
			rows[i+j], values[i+j] = rows[i+j]-int(uintptr(first)), start+j*l.Stride[0]
		}
		i += l.N
	}
	return rows, values, nil
}

// group sorts the values by their rows, stably, by counting. It overwrites rows.
func (c *Call) group(rows, values []int) (g mean.Groups, err error) {
	// tableFactor is how many counts there may be for each choice. Past it, ranking the rows is cheaper.
	const tableFactor = 16
	lowest, highest, differing := rows[0], rows[0], 0
	for _, r := range rows {
		lowest, highest, differing = min(lowest, r), max(highest, r), differing|(r-rows[0])
	}
	shift := bits.TrailingZeros(uint(differing)) % bits.UintSize
	slots := (highest-lowest)>>shift + 1
	if g.Rows, err = c.ints(min(len(rows), slots)); err != nil {
		return g, err
	}
	ranked := slots/tableFactor > len(rows)
	if ranked {
		copy(g.Rows, rows)
		slices.Sort(g.Rows)
		g.Rows = slices.Compact(g.Rows)
		for i, r := range rows {
			rows[i], _ = slices.BinarySearch(g.Rows, r)
		}
		lowest, shift, slots = 0, 0, len(g.Rows)
	}
	next, err := c.ints(slots) // first a count for each slot, then where its next value goes
	if err == nil {
		g.Values, err = c.ints(len(values))
	}
	if err == nil {
		g.Starts, err = c.ints(len(g.Rows) + 1)
	}
	if err != nil {
		return g, err
	}
	clear(next)
	for _, r := range rows {
		next[(r-lowest)>>(shift&63)]++
	}
	groups, total := 0, 0
	for slot, count := range next {
		if count > 0 {
			if !ranked {
				g.Rows[groups] = lowest + slot<<shift
			}
			next[slot], g.Starts[groups] = total, total
			groups, total = groups+1, total+count
		}
	}
	g.Rows, g.Starts[groups] = g.Rows[:groups], total
	for i, r := range rows {
		place := &next[(r-lowest)>>(shift&63)]
		g.Values[*place] = values[i]
		*place++
	}
	return g, nil
}

// addresses is an Element whose kernel, for a pick or a gather, stores the address of each element as an int.
type addresses struct{ opaque }

func (addresses) Run(k *nest.Nest, a, b, x unsafe.Pointer) {
	outer, inner := k.Loops[:len(k.Loops)-1], k.Loops[len(k.Loops)-1]
	if len(outer) == 0 {
		outer = once
	}
	walk.EachPosition(outer, a, b, x, func(a, b, x unsafe.Pointer) {
		for i := range inner.N {
			entry := unsafe.Add(x, i*inner.X)
			j, ok := k.Position(entry)
			address := int(uintptr(a)) + i*inner.A + j*k.Step
			if k.Pair.Data != nil {
				j, inside := nest.PositionAt(k.Pair.Beside(entry), k.Narrow, k.Pair.Size)
				address, ok = address+j*k.Pair.Step, ok && inside
			}
			for r := range max(k.Row.N, 1) { // a row here repeats one element
				*(*int)(unsafe.Add(b, i*inner.B+r*k.Row.B)) = address
			}
			k.Failed = k.Failed || !ok
		}
	})
}

var once = []nest.Loop{{N: 1}}
