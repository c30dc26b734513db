package typed

import "unsafe"

// A leaf of this package touches no memory outside its operands. It ends with a
// vector that overlaps the one before, so it needs a least length.

type (
	// Each sets n elements of dst from those of up to three sources. The
	// meaning of the constants p, q and r is the operation's own.
	Each func(dst, x, y, z unsafe.Pointer, n int, p, q, r uint64)

	// Rows sets the ints dst[:rows] to the position of the first greatest key
	// in each row of n elements. Rows are stride bytes apart, and p and q are
	// the Flip and Inf of an Order. Elements are step bytes apart, which
	// for the leaves here must be their width.
	Rows func(dst, x unsafe.Pointer, n, step, rows, stride int, p, q uint64)

	// Columns updates the first greatest key of each of n columns, and its row,
	// from rows that are numbered from first. It starts afresh if first is 0.
	// Both best and at have 4 bytes an element, or 8 if the source has.
	Columns func(best, at, x unsafe.Pointer, n, rows, stride, first int, p, q uint64)

	// Above sets the ints at dst to the positions of those of n elements whose key
	// exceeds that of the element with the bits limit, which is not NaN. It stops
	// when it has room of them, at least 1, and returns how many it has.
	Above func(dst, x unsafe.Pointer, room, n int, limit, p, q uint64) int

	// Fill sets each of some rows of n elements to one element of x. The rows are dstStep bytes apart, and those elements xStep.
	Fill func(dst, x unsafe.Pointer, n, rows, dstStep, xStep int)

	// Runs stores each of n elements, which are step bytes apart, as many times as its int in counts says.
	// It stops at a count that is negative or would take it past room elements. It returns how many counts it
	// has followed, and sets the int at written to their sum. It may overwrite RunSlack bytes after those elements.
	Runs func(dst, x, counts, written unsafe.Pointer, n, step, room int) int

	// Pack copies the uint16s of y whose byte in x is not 0 to dst, and counts
	// them. It may write all of dst[:n], and n is a multiple of PackStep.
	Pack func(dst, x, y unsafe.Pointer, n int) int
)
