// Package sorting sorts, searches and numbers keys that lie side by side in memory.
// A key is a signed integer that orders as its element does: see typed.Order.
//
// The package knows nothing of arrays or threads. No input takes more than
// n log n steps, and no call of a leaf covers more than a bounded number of keys.
package sorting

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

//go:generate go run -C ../../asmgen ./sorting ../kernel/sorting

// Key is a type of key. Elements of up to 4 bytes have the narrower.
type Key interface{ int32 | int64 }

// The types of the leaves. Each equals the Go function that has its name without
// "Func". Every pointer addresses as many keys as that function reads or writes.
type (
	// networkFunc sorts n keys, at most networkSize, from src to dst, which may be src.
	networkFunc func(dst, src unsafe.Pointer, n int)

	// partitionFunc copies the n keys at src to the ends of dst[lo:hi], those above pivot
	// to the far end, and counts those. It leaves the rest of dst[lo:hi] arbitrary.
	// Either that has room for exactly n keys, or src is one block of it at one end, with
	// a block to spare at the other. Direction is 1, or -1 to read a block at the far end.
	partitionFunc func(dst, src unsafe.Pointer, n, lo, hi, direction int, pivot int64) int

	// runFunc counts the keys, of n, before the first that is lower than the one it
	// follows. Keys are xored with flip first. If ignored is not 0, a key also ends the
	// run if it differs from the one before in those low bits alone. Benchmark: "sort nearly sorted".
	runFunc func(x unsafe.Pointer, n int, flip, ignored int64) int

	// boundsFunc returns the lowest and highest of n keys. Benchmark: "unique labels".
	boundsFunc func(x unsafe.Pointer, n int) (least, most int64)

	// amongFunc sets n booleans to whether each key equals one of the members, at least 1, of set. Benchmark: "is in a few".
	amongFunc func(dst, x, set unsafe.Pointer, n, members int)

	// firstFunc sets an int for each of the rows of n bytes, which are stride apart, to the position of its
	// first byte that is not 0, or if flip is -1 that is 0. For a row that has none the position is 0. Benchmark: "first true".
	firstFunc func(dst, x unsafe.Pointer, n, rows, stride int, flip int64)

	// packFunc sets n records from keys whose positions count from first: see Packing. Benchmark: "top 2 of 8".
	packFunc func(dst, x unsafe.Pointer, n, first int, least, mask int64, shift int)

	// elementsFunc sets n elements to their keys less offset, or to sign less that where it is
	// under limit. dst may be x. Benchmark: "sort short rows".
	elementsFunc func(dst, x unsafe.Pointer, n int, offset, sign, limit int64)
)

// stretch is the most keys that one call of a leaf takes, since assembly is not preempted.
const stretch = 1 << 16

// leaf returns the leaf for n keys from the slot for the width of K, or nil.
func leaf[K Key, F any](narrow, wide *table.Slot[F], n int) *table.Leaf[F] {
	if width[K]() == 4 {
		return narrow.For(n)
	}
	return wide.For(n)
}

func width[K any]() int { return int(unsafe.Sizeof(*new(K))) }

// Lowest returns the lowest K. Its complement is the highest.
func Lowest[K Key]() K { return K(-1) << (8*width[K]() - 1) }

func start[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func slice[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// at returns the address of element i, without a bounds check.
func at[T any](p unsafe.Pointer, i int) *T {
	var v T
	return (*T)(unsafe.Add(p, i*int(unsafe.Sizeof(v)))) // a call of width would cost a load for each element
}

// count is 1 for true. It compiles without a branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Borrow returns n values with arbitrary contents, or the error for too much memory.
func Borrow[T any](loan *alloc.Loan, n int) ([]T, error) {
	p, err := loan.BorrowScratch(n, width[T]())
	if err != nil {
		return nil, err
	}
	return slice[T](p, n), nil
}

// The runtime's clear and copy are assembly too. These two take a stretch at a
// time, through a call that is not inlined, since a call is where Go can preempt.

// Zero is clear.
func Zero[T any](s []T) {
	for i := 0; i < len(s); i += stretch {
		zeroStretch(s[i:])
	}
}

//go:noinline
func zeroStretch[T any](s []T) { clear(s[:min(len(s), stretch)]) }

// Move is copy to lower addresses or to other memory.
func Move[T any](dst, src []T) int {
	for i := 0; i < len(src); i += stretch {
		moveStretch(dst[i:], src[i:])
	}
	return len(src)
}

//go:noinline
func moveStretch[T any](dst, src []T) { copy(dst, src[:min(len(src), stretch)]) }
