// Package lanes holds the vector leaves of the operations that make masks and
// indices. Package loops says what each computes, and has their twins in Go.
//
// A leaf touches no memory outside its operands. It ends with a vector that
// overlaps the one before, so it needs a least length, and its result must not
// overlap its sources. Assembly is not preempted: callers bound n.
package lanes

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
)

//go:generate go run -C ../../asmgen ./lanes ../kernel/lanes

// Class is how the bits of a real number are read.
type Class uint8

// The classes.
const (
	Int Class = iota
	Uint
	Float
	BFloat
	Classes // their number
)

type (
	// Each sets n elements of dst from those of up to three sources. The
	// meaning of the constants p, q and r is the operation's own.
	Each func(dst, x, y, z unsafe.Pointer, n int, p, q, r uint64)

	// Rows sets the ints dst[:rows] to the position of the first greatest key
	// in each row of n elements. Rows are stride bytes apart, and p and q are
	// the Flip and Inf of a loops.Order. Elements are step bytes apart, which
	// for the leaves here must be their width.
	Rows func(dst, x unsafe.Pointer, n, step, rows, stride int, p, q uint64)

	// Columns updates the first greatest key of each of n columns, and its row,
	// from rows that are numbered from first. It starts afresh if first is 0.
	// Both best and at have 4 bytes an element, or 8 if the source has.
	Columns func(best, at, x unsafe.Pointer, n, rows, stride, first int, p, q uint64)

	// Above sets the ints at dst to the positions of those of n elements whose key
	// exceeds that of the element with the bits bar, which is not NaN. It stops
	// when it has room of them, at least 1, and returns how many it has.
	Above func(dst, x unsafe.Pointer, room, n int, bar, p, q uint64) int

	// Pack copies the uint16s of y whose byte in x is not 0 to dst, and counts
	// them. It may write all of dst[:n], and n is a multiple of PackStep.
	Pack func(dst, x, y unsafe.Pointer, n int) int
)

// PackStep is how many elements a Pack takes at a time.
const PackStep = 32

// Set holds one operation's leaf for each tier that has one.
type Set[F any] [2]struct {
	run   F
	least int // 0 if there is no leaf
}

// Positions in a Set.
const (
	avx2 = iota
	avx512
)

// Casts holds the conversions between two widths, by source and result class.
type Casts [Classes][Classes]Set[Each]

// Pick returns the best leaf of the active tier or below that can take n
// elements, or else fallback and false.
func (s *Set[F]) Pick(n int, fallback F) (F, bool) {
	tier := isa.Active()
	if l := &s[avx512]; tier >= isa.AVX512 && l.least != 0 && n >= l.least {
		return l.run, true
	}
	if l := &s[avx2]; tier >= isa.AVX2 && l.least != 0 && n >= l.least {
		return l.run, true
	}
	return fallback, false
}
