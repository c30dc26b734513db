package verb

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// A mean adds the values, then divides each element by one more than the times
// it was chosen. Those are counted first, since counting needs memory.

// tableFactor is how many times larger than the index a table of counts may be. Past it, sorting is cheaper.
const tableFactor = 32

// Mean is the Combine of a mean.
func Mean(c *Call, value walk.Operand) error {
	s := &c.sel
	// repeats is the times that each choice is made by axes that move nothing.
	repeats, choices := int64(1), 1
	indexed := len(s.Terms) > 0 && s.Terms[0].Kind != index.Mask
	for axis, d := range s.Dims {
		switch {
		case indexed && plan.Varies(s.Terms, axis):
			choices *= d.N
		case d.Stride == 0 && (indexed || len(s.Terms) == 0 || axis != s.Terms[0].At):
			repeats *= int64(d.N)
		}
	}
	if !indexed {
		return c.meanOfDistinct(value, repeats)
	}
	cells := 1 // of a table with an axis for each way in which choices can differ
	for i := range s.Terms {
		cells = saturatingMul(cells, s.Terms[i].Size)
	}
	for axis, d := range s.Dims {
		if d.Stride != 0 && plan.Varies(s.Terms, axis) {
			cells = saturatingMul(cells, d.N)
		}
	}
	if cells/tableFactor <= choices {
		return c.meanByTable(value, cells, repeats)
	}
	return c.meanBySorting(value, choices, repeats)
}

func saturatingMul(a, b int) int {
	if n, ok := view.Mul(a, b); ok {
		return n
	}
	return math.MaxInt
}

// meanOfDistinct handles slices and masks, which choose every element equally often.
func (c *Call) meanOfDistinct(value walk.Operand, repeats int64) error {
	if err := c.apply(nest.Add, &value); err != nil {
		return err
	}
	s := &c.sel
	for axis, d := range s.Dims {
		if d.Stride == 0 && (len(s.Terms) == 0 || axis != s.Terms[0].At) {
			s.Dims[axis].N = 1
		}
	}
	return c.apply(nest.Divide, c.oneCount(repeats))
}

// oneCount returns an operand that is the same int64 everywhere.
func (c *Call) oneCount(n int64) *walk.Operand {
	c.count = n
	return &walk.Operand{Data: unsafe.Pointer(&c.count)}
}

// derived returns a copy of the selection for the caller to change.
func (c *Call) derived() *index.Selection {
	c.other.Dims, c.other.Terms, c.other.Offset = c.sel.CopyDims(c.sel.Dims), append(c.other.Terms[:0], c.sel.Terms...), 0
	return &c.other
}

// meanByTable counts by making the same selection on a table of counts.
func (c *Call) meanByTable(value walk.Operand, cells int, repeats int64) error {
	table, err := c.scratch.BorrowChecked(cells, 8)
	if err != nil {
		return err
	}
	clear(unsafe.Slice((*int64)(table), cells))
	s, counting := &c.sel, c.derived()
	// a and b pair each cell of the table with the elements that it counts.
	a, b, stride := s.NewDims(2 * view.InlineRank)[:0], s.NewDims(2 * view.InlineRank)[:0], 8
	grow := func(d view.Dim) (step int) {
		a, b = append(a, d), append(b, view.Dim{N: d.N, Stride: stride})
		step, stride = stride, stride*d.N
		return step
	}
	for i := len(s.Terms) - 1; i >= 0; i-- {
		t := &counting.Terms[i]
		if t.Over == nil {
			t.Step = grow(view.Dim{N: t.Size, Stride: t.Step})
			continue
		}
		t.Step = stride
		for _, d := range slices.Backward(t.Over) {
			grow(d)
		}
		t.Over = nil
	}
	for axis, d := range slices.Backward(s.Dims) {
		switch varies := plan.Varies(s.Terms, axis); {
		case varies && d.Stride != 0:
			counting.Dims[axis].Stride = grow(d)
		case !varies:
			counting.Dims[axis].N = 1
			if d.Stride != 0 {
				a, b = append(a, d), append(b, view.Dim{N: 1})
			}
		}
	}
	if !walk.Apply(nest.Add, &walk.Operand{Data: table, Element: counts{}, Width: 8, Type: dtype.Int64}, counting, nil, c.oneCount(repeats)) {
		return errChanged()
	}
	if err := c.apply(nest.Add, &value); err != nil {
		return err
	}
	sums := c.elements(c.Array.Shift(s.Offset), a, false)
	walk.Combine(nest.Divide, &sums, &walk.Operand{Data: table, Dims: b})
	return nil
}

// meanBySorting counts by sorting the offsets of the choices.
func (c *Call) meanBySorting(value walk.Operand, choices int, repeats int64) error {
	memory, err := c.scratch.BorrowChecked(choices, 16)
	if err != nil {
		return err
	}
	s, width := &c.sel, int(c.Array.Width)
	both := unsafe.Slice((*int64)(memory), 2*choices)
	offsets, times := both[:choices], both[choices:]

	// List the offsets by reading the selection with an element that is its own address.
	listing := c.derived()
	for axis := range s.Dims {
		if !plan.Varies(s.Terms, axis) {
			listing.Dims[axis].N = 1
		}
	}
	packed := s.CopyDims(listing.Dims)
	view.Pack(packed, 8)
	first := c.Array.Shift(s.Offset)
	if !walk.Apply(nest.Read, &walk.Operand{Data: first, Element: addresses{}, Width: width}, listing, nil, &walk.Operand{Data: memory, Dims: packed}) {
		return errChanged()
	}
	slices.Sort(offsets)
	lowest, n := offsets[0], -1
	for _, address := range offsets {
		if offset := (address - lowest) / int64(width); n < 0 || offset != offsets[n] {
			n++
			offsets[n], times[n] = offset, 0
		}
		times[n] += repeats
	}
	if err := c.apply(nest.Add, &value); err != nil {
		return err
	}

	dims, b := append(s.NewDims(len(s.Dims) + 1)[:0], view.Dim{N: n + 1}), append(s.NewDims(len(s.Dims) + 1)[:0], view.Dim{N: n + 1, Stride: 8})
	for axis, d := range s.Dims {
		if d.Stride != 0 && !plan.Varies(s.Terms, axis) {
			dims, b = append(dims, d), append(b, view.Dim{N: 1})
		}
	}
	clear(s.Terms)
	s.Terms = append(s.Terms[:0], listTerm(s, memory, n+1, 0, int(offsets[n])+1, width))
	s.Dims, s.Offset = dims, s.Offset+int(uintptr(lowest)-uintptr(first))
	return c.apply(nest.Divide, &walk.Operand{Data: unsafe.Pointer(&times[0]), Dims: b})
}

// counts is the Element of a table of counts.
type counts struct{ opaque }

func (counts) Run(k *nest.Nest, a, b, x unsafe.Pointer) { ndkernel.Int64(k, a, b, x) }

// addresses is an Element whose kernel, for a pick, stores the address of each element as an int64.
type addresses struct{ opaque }

func (addresses) Run(k *nest.Nest, a, b, x unsafe.Pointer) {
	walk.EachPosition(k.Loops, a, b, x, func(a, b, x unsafe.Pointer) {
		j, ok := k.Position(x)
		offset := j * k.Step
		if k.Pair.Data != nil {
			second := nest.Nest{Size: k.Pair.Size, Narrow: k.Narrow}
			j, inside := second.Position(k.Pair.Beside(x))
			offset, ok = offset+j*k.Pair.Step, ok && inside
		}
		*(*int64)(b) = int64(uintptr(a) + uintptr(offset))
		k.Failed = k.Failed || !ok
	})
}
