// Package alloc gets memory for results, and refuses sizes that would kill the process.
package alloc

import (
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

const (
	// trusted is a size that any process can allocate, so smaller work never asks the system.
	trusted = 1 << 20
	// hugeFrom is the size from which huge pages repay the system call, as in NumPy.
	hugeFrom = 4 << 20
)

var chosen atomic.Int64 // the limit set by SetLimit, or 0

var systemLimit = sync.OnceValue(func() int { return int(min(processLimit(), math.MaxInt)) })

// SetLimit lowers the most bytes that Check allows, and returns the previous
// setting. Zero or less restores the default: the memory the process may use.
func SetLimit(bytes int) int { return int(chosen.Swap(int64(max(bytes, 0)))) }

// Allows reports whether n elements of width bytes are within the limit.
func Allows(n, width int) bool {
	return n|width < 1<<10 && chosen.Load() == 0 || withinLimit(n, width)
}

func withinLimit(n, width int) bool {
	bytes, ok := view.Mul(n, max(width, 1))
	return ok && (bytes <= trusted && chosen.Load() == 0 || bytes <= limit())
}

func limit() int {
	if n := int(chosen.Load()); n != 0 {
		return min(n, systemLimit())
	}
	return systemLimit()
}

// Check returns errs.ErrTooLarge unless Allows.
func Check(n, width int) error {
	if Allows(n, width) {
		return nil
	}
	e := errs.New(errs.ErrTooLarge, "%d elements of %d bytes exceed the limit of %d bytes", n, width, limit())
	e.Need, e.Size = math.MaxInt, limit()
	if bytes, ok := view.Mul(n, width); ok {
		e.Need = bytes
	}
	return e
}

// CheckVisit returns errs.ErrTooLarge if reading every element of an array would
// take out of all proportion to any memory, as only one that repeats its elements can.
func CheckVisit(dims []view.Dim, width int) error {
	const times = 16 // the limit, which takes about as long to read as to allocate
	size := view.SizeOfDims(dims)
	if Allows(size/times, width) {
		return nil
	}
	if span := (view.Span{Hi: uintptr(width)}).Across(dims); uintptr(size/times) <= (span.Hi-span.Lo)/uintptr(max(width, 1)) {
		return nil
	}
	e := errs.New(errs.ErrTooLarge, "a view of shape %s repeats its elements to over %d times the limit of %d bytes", errs.Tuple(view.ShapeOf(dims)), times, limit())
	e.Shape, e.Size = view.ShapeOf(dims), limit()
	return e
}

// Unzeroed returns bytes of garbage-collected memory, aligned for any element
// type, with arbitrary contents. It must hold no pointers, and must be written
// in full before a user sees it. The size must be positive and pass Check.
func Unzeroed(bytes int) unsafe.Pointer {
	// Growing a Builder is the one public way to allocate without clearing.
	// Its string is never read, so writing through the pointer is harmless.
	var b strings.Builder
	b.Grow(bytes)
	b.WriteByte(0)
	p := unsafe.Pointer(unsafe.StringData(b.String()))
	Advise(p, bytes)
	return p
}

// Advise asks for huge pages under a large allocation that starts at p, until it is freed.
func Advise(p unsafe.Pointer, bytes int) {
	if bytes >= hugeFrom {
		adviseHuge(unsafe.Slice((*byte)(p), bytes))
	}
}
