package move

import (
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// How the bits of a number are read.
const (
	signed = iota
	unsigned
	float
	numberClasses
)

// mostLanes is the longest row, in real numbers, that may have a leaf of its own.
const mostLanes = 4

// accumulateTable has the leaves that combine rows of one width. The last index is the
// length of the row that a leaf takes, or 0 if it takes any.
type accumulateTable = [numberClasses][nest.Ops][writers][mostLanes + 1]table.Slot[rowsFunc]

// accumulateTables has, by log2 of the width, the tables that the program has asked for.
var accumulateTables [4]atomic.Pointer[accumulateTable]

// smallTable is the same for the small floats of one width, and smallTables has those that the program has asked for.
type smallTable = [dtype.Count][nest.Ops][writers][mostLanes + 1]table.Slot[rowsFunc]

var smallTables [2]atomic.Pointer[smallTable]

// foursFunc adds small floats to a dense axis of the given size, from a dense b by a dense index:
//
//	for i := range done { a[x[i]] += b[i] }
//
// It takes four of the n entries at a time, and stops before any four with one that is negative or out of range.
type foursFunc func(a, b, x unsafe.Pointer, n, size int) (done int)

// foursTable has such leaves, for int64 and int32 entries, once the program has asked for them.
var foursTable atomic.Pointer[[dtype.Count][2]table.Slot[foursFunc]]

// addFours runs a foursFunc if one suits k's loops and is worth it, and returns how many turns of the inner loop it did.
// The benchmarks are "add halves" and "add bfloats".
func addFours(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) (done int) {
	const fewest = 256 // positions, among which four seldom repeat
	leaves, slot, entry := foursTable.Load(), 0, 8
	if k.Narrow {
		slot, entry = 1, 4
	}
	vectors := l[0].N == 1 && l[1] == nest.Loop{N: l[1].N, B: k.Width, X: entry} && k.Row.N <= 1 && k.Step == k.Width
	suitsAxis := k.Size >= fewest && k.Size*k.Width <= cachedBytes
	if leaves == nil || !vectors || !suitsAxis {
		return 0
	}
	if leaf := leaves[k.Type][slot].For(l[1].N); leaf != nil {
		return leaf.Run(a, b, x, l[1].N, k.Size)
	}
	return 0
}

// EnableAccumulate makes the leaves that combine elements of type T available. They are half
// of all this package's code, and this way only a program that accumulates has to link them.
func EnableAccumulate[T any]() {
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		enable(&accumulateTables[0], &accumulate1Leaves)
		enable(&smallTables[0], &small1Leaves)
	case 2:
		enable(&accumulateTables[1], &accumulate2Leaves)
		enable(&smallTables[1], &small2Leaves)
		enable(&foursTable, &foursLeaves)
	case 4:
		enable(&accumulateTables[2], &accumulate4Leaves)
	case 8:
		enable(&accumulateTables[2], &accumulate4Leaves) // for complex64
		fallthrough
	default:
		enable(&accumulateTables[3], &accumulate8Leaves)
	}
}

func enable[T any](p *atomic.Pointer[T], leaves *T) {
	if p.Load() == nil {
		p.Store(leaves)
	}
}

// accumulateSlots returns the slots that apply op to type t, or nil, and how many real numbers make an element.
func accumulateSlots(t dtype.Type, op nest.Op, walker int) (slots *[mostLanes + 1]table.Slot[rowsFunc], parts int) {
	class, parts := float, 1
	switch {
	case t.IsInteger():
		class = classOfInteger(t)
	case t.IsSmallFloat():
		if leaves := smallTables[log2(t.Width())].Load(); leaves != nil {
			slots = &leaves[t][op][walker]
		}
		return slots, 1
	case t.IsComplex() && (op == nest.Add || op == nest.Sub):
		parts = 2
	case t.Class() != dtype.ClassFloat:
		return nil, 0
	}
	if leaves := accumulateTables[log2(t.Width())-(parts-1)].Load(); leaves != nil {
		slots = &leaves[class][op][walker]
	}
	return slots, parts
}

func classOfInteger(t dtype.Type) int {
	if t.IsSigned() {
		return signed
	}
	return unsigned
}

// accumulates reports whether a leaf can apply op to rows of any length. The twins are the typed kernels.
func accumulates(t dtype.Type, op nest.Op, walker int) bool {
	slots, _ := accumulateSlots(t, op, walker)
	return slots != nil && slots[0].Has(table.Any)
}

// Accumulates reports whether the Rows leaf can apply op to elements of type t.
func Accumulates(t dtype.Type, op nest.Op) bool {
	return accumulates(t, op, strided) && accumulates(t, op, listed) && accumulates(t, op, scatter64) && (op != nest.Add || accumulates(t, op, scatter32))
}

// accumulator returns the best leaf for k's rows. The planner has made sure that there is one.
func accumulator(k *nest.Nest, walker int) *table.Leaf[rowsFunc] {
	slots, parts := accumulateSlots(k.Type, k.Op, walker)
	if lanes := k.Row.N * parts; lanes <= mostLanes {
		if l := slots[lanes].For(table.Any); l != nil {
			return l
		}
	}
	return slots[0].For(table.Any)
}
