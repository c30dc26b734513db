package proptest

import (
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// Layout is a way of arranging an operand in memory.
type Layout uint8

// The layouts.
const (
	Dense       Layout = iota // row-major
	Padded                    // a gap after every row of every axis, so that no axes merge
	Stepped                   // padded, with gaps between the elements of a row too
	Reversed                  // row-major, backwards
	ColumnMajor               // the first axis varies fastest
	Permuted                  // any order of axes, without gaps
	Scrambled                 // any order of axes, each with its own direction and gaps
	Repeating                 // scrambled, with stride 0 on some axes, and so read-only
)

func (l Layout) String() string {
	return [...]string{"dense", "padded", "stepped", "reversed", "columnMajor", "permuted", "scrambled", "repeating"}[l]
}

// Geometry places the elements of an array among span slots, using the first and the last.
type Geometry struct {
	Shape, Strides []int
	Offset, Span   int
}

// AnyLayout draws one of the layouts up to last. Dense has the most special paths, and is the likeliest.
func (r Dice) AnyLayout(last Layout) Layout {
	return OneOf(r, Dense, Layout(r.Between(0, int(last))), Layout(r.Between(0, int(last))))
}

// Arrange draws strides for a shape.
func (l Layout) Arrange(r Dice, shape []int) Geometry {
	g := Geometry{Shape: shape, Strides: make([]int, len(shape)), Span: 1}
	order := UpTo(len(shape))
	switch {
	case l >= Permuted:
		order = r.Perm(len(shape))
	case l != ColumnMajor:
		slices.Reverse(order)
	}
	stride := 1
	if l == Stepped || l >= Scrambled && r.OneIn(3) {
		stride = r.Between(2, 3)
	}
	for _, axis := range order {
		if l == Repeating && r.OneIn(2) {
			continue
		}
		reach := stride * max(shape[axis]-1, 0)
		g.Strides[axis] = stride
		if l == Reversed || l >= Scrambled && r.OneIn(3) {
			g.Strides[axis] = -stride
			g.Offset += reach
		}
		g.Span += reach
		stride += reach
		if l == Padded || l == Stepped || l >= Scrambled && r.OneIn(3) {
			stride++
		}
	}
	if ref.Size(shape) == 0 {
		g.Offset, g.Span = 0, 0
	}
	return g
}

// Slots returns the slot of each element, in row-major order.
func (g Geometry) Slots() []int {
	slots := make([]int, 0, ref.Size(g.Shape))
	for cell := range ref.Cells(g.Shape) {
		slot := g.Offset
		for axis, p := range cell {
			slot += p * g.Strides[axis]
		}
		slots = append(slots, slot)
	}
	return slots
}

// Repeats reports whether some axis visits one slot twice.
func (g Geometry) Repeats() bool {
	for axis, stride := range g.Strides {
		if stride == 0 && g.Shape[axis] > 1 {
			return true
		}
	}
	return false
}

// Operand is an array whose element type is known elsewhere.
type Operand struct {
	Geometry
	Memory []byte
}

// Elements copies out the elements, which have the given size, in row-major order.
func (o Operand) Elements(size int) []byte { return Collect(o.Memory, size, o.Slots()) }

// ArrayOf views an operand as an array.
func ArrayOf[T any](o Operand) nd.Array[T] {
	return nd.Must(nd.FromStrides(SliceOf[T](o.Memory), o.Offset, o.Shape, o.Strides))
}

// Collect returns the elements of the given size that sit in the given slots.
func Collect(memory []byte, size int, slots []int) []byte {
	out := BytesOf(make([]uint64, len(slots)*size/8+1))[: len(slots)*size : len(slots)*size] // aligned for any type
	for i, slot := range slots {
		copy(out[i*size:], memory[slot*size:][:size])
	}
	return out
}
