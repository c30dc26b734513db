// Package alloc gets memory for results, and refuses sizes that would kill the process.
package alloc

import (
	"math"
	"math/bits"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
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
	bytes, ok := Mul(n, max(width, 1))
	return ok && (bytes <= trusted && chosen.Load() == 0 || bytes <= Limit())
}

// Mul multiplies two numbers that are not negative, and reports whether the result fits.
func Mul(a, b int) (int, bool) {
	hi, lo := bits.Mul(uint(a), uint(b))
	return int(lo), hi == 0 && lo <= math.MaxInt
}

// Limit returns the most bytes that Check allows.
func Limit() int {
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
	e := errs.New(errs.ErrTooLarge, "%d elements of %d bytes exceed the limit of %d bytes", n, width, Limit())
	e.Need, e.Size = math.MaxInt, Limit()
	if bytes, ok := Mul(n, width); ok {
		e.Need = bytes
	}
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
