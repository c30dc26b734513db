package props

import (
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// layout is a way of arranging an operand in memory.
type layout uint8

const (
	dense       layout = iota // row-major
	padded                    // a gap after every row of every axis, so that no axes merge
	stepped                   // padded, with gaps between the elements of a row too
	reversed                  // row-major, backwards
	columnMajor               // the first axis varies fastest
	permuted                  // any order of axes, without gaps
	scrambled                 // any order of axes, each with its own direction and gaps
	repeating                 // scrambled, with stride 0 on some axes, and so read-only
)

func (l layout) String() string {
	return [...]string{"dense", "padded", "stepped", "reversed", "columnMajor", "permuted", "scrambled", "repeating"}[l]
}

// geometry places the elements of an array among span slots, using the first and the last.
type geometry struct {
	shape, strides []int
	offset, span   int
}

func (l layout) arrange(r dice, shape []int) geometry {
	g := geometry{shape: shape, strides: make([]int, len(shape)), span: 1}
	order := upTo(len(shape))
	switch {
	case l >= permuted:
		order = r.Perm(len(shape))
	case l != columnMajor:
		slices.Reverse(order)
	}
	stride := 1
	if l == stepped || l >= scrambled && r.oneIn(3) {
		stride = r.between(2, 3)
	}
	for _, axis := range order {
		if l == repeating && r.oneIn(2) {
			continue
		}
		reach := stride * max(shape[axis]-1, 0)
		g.strides[axis] = stride
		if l == reversed || l >= scrambled && r.oneIn(3) {
			g.strides[axis] = -stride
			g.offset += reach
		}
		g.span += reach
		stride += reach
		if l == padded || l == stepped || l >= scrambled && r.oneIn(3) {
			stride++
		}
	}
	if ref.Size(shape) == 0 {
		g.offset, g.span = 0, 0
	}
	return g
}

// slots returns the slot of each element, in row-major order.
func (g geometry) slots() []int {
	slots := make([]int, 0, ref.Size(g.shape))
	for cell := range ref.Cells(g.shape) {
		slot := g.offset
		for axis, p := range cell {
			slot += p * g.strides[axis]
		}
		slots = append(slots, slot)
	}
	return slots
}

// repeats reports whether some axis visits one slot twice.
func (g geometry) repeats() bool {
	for axis, stride := range g.strides {
		if stride == 0 && g.shape[axis] > 1 {
			return true
		}
	}
	return false
}

// operand is an array whose element type is known elsewhere.
type operand struct {
	geometry
	memory []byte
}

func arrayOf[T any](o operand) nd.Array[T] {
	return nd.Must(nd.FromStrides(sliceOf[T](o.memory), o.offset, o.shape, o.strides))
}

// collect returns the elements of the given size that sit in the given slots.
func collect(memory []byte, size int, slots []int) []byte {
	out := make([]byte, len(slots)*size)
	for i, slot := range slots {
		copy(out[i*size:], memory[slot*size:][:size])
	}
	return out
}
