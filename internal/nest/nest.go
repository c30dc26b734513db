// Package nest is the contract between the planner and the kernels: a loop
// nest as extents and byte strides, with no element type in it.
//
// A kernel gets a Nest and three addresses, each at the nest's first position:
// a in the indexed array, b in the result or value, and x in the index or mask.
// It trusts the strides, checks every position it reads from x, and touches
// only the elements selected. The operand written overlaps no other.
package nest

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/dtype"
)

// MaxRank is the most loops that a kernel runs.
const MaxRank = 6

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
	Read   Op = iota // b = a
	Write            // a = b
	Add              // a += b
	Mul              // a *= b
	Min              // a = min(a, b)
	Max              // a = max(a, b)
	Divide           // a /= 1+b, where b is an int64 count; a is untouched if b is 0
)

func (o Op) String() string {
	return [...]string{"read", "write", "add", "mul", "min", "max", "divide"}[o]
}

// Loop is an extent, at least 1, and the bytes that each operand moves per step.
type Loop struct{ N, A, B, X int }

// Chains reports whether outer continues where l ends, so that the two are one loop.
func (l Loop) Chains(outer Loop) bool {
	return outer.A == l.N*l.A && outer.B == l.N*l.B && outer.X == l.N*l.X
}

// Join adds l inside the last of loops, merging the two if they can be one.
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

// Position is the element type of an index that kernels read directly.
type Position interface{ int32 | int64 }

// Nest is one run of a kernel.
type Nest struct {
	Loops []Loop // outermost first
	Row   Loop   // Gather and Mask: the elements at each position

	// Gather and Pick: the length of the indexed axis, and its stride in a.
	// Mask: the true entries in one pass over the mask, and their stride in b.
	Size, Step int
	Taken      int // Mask: the true entries passed so far

	Pair Pair // Pick with Read, Write or Add

	Width  int // bytes in one element
	Type   dtype.Type
	Family Family
	Op     Op
	Narrow bool // the index holds int32, not int64
	Failed bool // set by a kernel that met a position out of range, or more than Size true entries

	Leaf    Leaf     // if not 0, runs the last two loops in place of the Go kernel
	Stream  bool     // the Rows leaf may bypass the cache
	Pattern *Pattern // for the Shuffle leaf
	Share   Share
}

// Pair is, if Data is not nil, a second index with the type and strides of the
// first, for another axis. It spares a[i, j] the summing of offsets.
type Pair struct {
	Data, First unsafe.Pointer // where it and the first index start
	Size, Step  int
}

// Beside returns the entry that goes with the first index's entry at x.
func (p *Pair) Beside(x unsafe.Pointer) unsafe.Pointer {
	return unsafe.Add(p.Data, uintptr(x)-uintptr(p.First))
}

// Share limits, if N is not 0, a write to N positions of the indexed axis from
// First. Threads with a share each can then all follow the index in order.
type Share struct{ First, N int }

// Has reports whether position j is in s.
func (s Share) Has(j int) bool { return uint(j-s.First) < uint(s.N) }

// Leaf names a vector routine. Package leaf chooses and runs them.
type Leaf uint8

// The leaves.
const (
	NoLeaf    Leaf = iota
	Rows           // copies, fills or accumulates contiguous rows, chosen in any family's way
	Shuffle        // rearranges short groups of bytes by a table
	Transpose      // transposes tiles in registers
	Lanes          // compresses, expands or fills the lanes of a vector under a mask
)

func (l Leaf) String() string {
	return [...]string{"none", "rows", "shuffle", "transpose", "lanes"}[l]
}

// MostWindows is the most loads that make up one vector of a Pattern.
const MostWindows = 4

// Pattern tells the Shuffle leaf how to build a group of rows of a from windows on b.
// The assembly knows the offsets of the fields up to Second.
type Pattern struct {
	Table   [128]byte            // where in the windows each byte comes from
	Loads   [2 * MostWindows]int // the windows' offsets; under AVX2, for each half of the group
	Masks   [6]uint64            // AVX-512: the bytes used of each window; those from the last two; those stored
	Second  int                  // AVX2: the offset in a of the second half
	Group   int                  // rows in a group
	Windows int
	Split   bool // the outer loop takes apart channels that lie together in b
}

// Position reads the index entry at x, and reports whether it is in range.
func (k *Nest) Position(x unsafe.Pointer) (int, bool) {
	var j int64
	if k.Narrow {
		j = int64(*(*int32)(x))
	} else {
		j = *(*int64)(x)
	}
	i := Wrap(j, uint64(k.Size))
	return int(i), i < uint64(k.Size)
}

// Wrap counts a negative index entry from the end, without a branch. The result is size or more if j is out of range.
func Wrap(j int64, size uint64) uint64 { return uint64(j) + size&uint64(j>>63) }
