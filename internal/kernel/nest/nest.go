// Package nest is the contract between the planner and the kernels: a loop
// nest as extents and byte strides, with no element type in it.
//
// A kernel gets a Nest and three addresses, each at the nest's first position:
// a in the indexed array, b in the result or value, and x in the index or mask.
// It trusts the strides, checks every position it reads from x, and touches
// only the elements selected. The operand written overlaps no other.
package nest

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

const (
	// MaxRank is the most loops that a kernel runs.
	MaxRank = 6
	// MostUnrolled is the longest row for which a kernel has straight-line code.
	MostUnrolled = 4
)

// Family says what chooses the elements of a.
type Family uint8

// The families of kernel.
const (
	Slice  Family = iota // strides alone
	Gather               // an index chooses each Row
	Pick                 // an index chooses each element
	Mask                 // a boolean chooses each Row, and b advances past the chosen ones
)

func (f Family) String() string { return [...]string{"slice", "gather", "pick", "mask"}[f] }

// Op says what happens to each selected element.
type Op uint8

// The operations. A Slice never reads: the planner swaps a and b instead.
const (
	Read  Op = iota // b = a
	Write           // a = b
	Add             // a += b
	Sub             // a -= b
	Mul             // a *= b
	Div             // a /= b, rounded down for integers
	Min             // a = min(a, b)
	Max             // a = max(a, b)

	// Ops is the number of operations.
	Ops = iota
)

func (o Op) String() string {
	return [Ops]string{"read", "write", "add", "sub", "mul", "div", "min", "max"}[o]
}

// IsArithmetic reports whether o combines two elements, and does not just copy one.
func (o Op) IsArithmetic() bool { return o > Write }

// IsCommon reports whether o is Read, Write or Add. To keep programs small, only these
// have kernels for an int32 index and for a Pair, and leaves under a mask.
func (o Op) IsCommon() bool { return o <= Add }

// Loop is an extent, at least 1, and the bytes that each operand moves per step.
type Loop struct{ N, A, B, X int }

// IsFill reports whether l repeats one element of b.
func (l Loop) IsFill() bool { return l.N > 1 && l.B == 0 }

// Chains reports whether outer continues where l ends, so that the two are one loop.
func (l Loop) Chains(outer Loop) bool {
	return outer.A == l.N*l.A && outer.B == l.N*l.B && outer.X == l.N*l.X
}

// Join adds l inside the last of loops, merging the two if they can be one. It applies the rule of
// view.Merge one axis at a time, for a planner that has all three strides at hand and may keep some axes apart.
func Join(loops []Loop, l Loop) []Loop {
	switch last := &loops[len(loops)-1]; {
	case l.N == 1:
	case last.N == 1 || l.Chains(*last):
		l.N *= last.N
		*last = l
	default:
		loops = append(loops, l)
	}
	return loops
}

// Nest is one run of a kernel.
type Nest struct {
	Loops []Loop // outermost first
	Row   Loop   // the elements that are moved in each turn of the last loop, by a Gather, a Mask or the Rows leaf

	Size, Step int // Gather and Pick: the length of the indexed axis, and its stride in a

	TrueCount, TrueStep int // Mask: the true entries in one pass over the mask, and their stride in b
	Taken               int // Mask: the true entries passed so far

	Pair     Pair     // Pick with Read, Write or Add
	MaskBits MaskBits // Mask, for its leaves

	Width  int // bytes in one element
	Type   dtype.Type
	Family Family
	Op     Op
	Narrow bool // the index holds int32, not int64
	Failed bool // set by a kernel that met a position out of range, or more than TrueCount true entries

	Leaf      Leaf       // if not 0, runs the last two loops in place of the Go kernel
	Stream    bool       // the Transpose leaf may bypass the cache
	Pattern   *Pattern   // for the Shuffle leaf
	Entry     dtype.Type // for the Lookup leaf, the type of the index
	DestRange DestRange  // for the Rows leaf, and a Gather that accumulates
}
