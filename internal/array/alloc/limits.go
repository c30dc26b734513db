package alloc

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/ndkernel/ndkernel/internal/array/errs"
)

const (
	// trusted is a size that any process can allocate, so smaller work never asks the system.
	trusted = 1 << 20
	// mostWork is as many elements as the fastest loops go through in about a minute.
	mostWork int64 = 1 << 38
)

var chosen atomic.Int64 // the limit set by SetLimit, or 0

var systemLimit = sync.OnceValue(func() int { return int(min(processLimit(), math.MaxInt)) })

// SetLimit lowers the most bytes that Check allows, and returns the previous
// setting. Zero or less restores the default: the memory the process may use.
func SetLimit(bytes int) int { return int(chosen.Swap(int64(max(bytes, 0)))) }

// Limit returns the most bytes that Check allows.
func Limit() int {
	if n := int(chosen.Load()); n != 0 {
		return min(n, systemLimit())
	}
	return systemLimit()
}

// Allows reports whether one array may have n elements of width bytes.
func Allows(n, width int) bool {
	const trustedRoot = 1 << 10 // two numbers under this multiply to less than trusted
	return n|width < trustedRoot && chosen.Load() == 0 || withinLimit(n, width)
}

func withinLimit(n, width int) bool {
	bytes, ok := Mul(n, max(width, 1))
	return ok && (bytes <= trusted && chosen.Load() == 0 || bytes <= Limit())
}

// Check returns errs.ErrTooLarge unless Allows.
func Check(n, width int) error {
	if Allows(n, width) {
		return nil
	}
	return tooLarge(n, width, Limit())
}

// CheckScratch is Check for working memory, such as the keys of a sort, which may be wider than the elements
// that it serves. Against SetLimit each entry counts as one byte, so that an array which is allowed can be worked on.
func CheckScratch(n, width int) error {
	if Allows(n, width) {
		return nil
	}
	if !Allows(n, 1) {
		return tooLarge(n, width, Limit())
	}
	if bytes, ok := Mul(n, width); !ok || bytes > systemLimit() {
		return tooLarge(n, width, systemLimit())
	}
	return nil
}

// CheckWork returns errs.ErrTooLarge if one call may not go through so many elements that are never stored,
// such as those of a broadcast. The limit is fixed: it depends neither on SetLimit nor on the machine.
func CheckWork(elements int) error {
	if int64(elements) <= mostWork {
		return nil
	}
	return tooMuchWork(elements)
}

func tooMuchWork(elements int) error {
	e := errs.New(errs.ErrTooLarge, "going through %d elements exceeds the limit of %d for one call; work on a part at a time", elements, mostWork)
	e.Need, e.Size = elements, int(min(mostWork, math.MaxInt))
	return e
}

func tooLarge(n, width, limit int) error {
	e := errs.New(errs.ErrTooLarge, "%d elements of %d bytes exceed the limit of %d bytes", n, width, limit)
	e.Need, e.Size = math.MaxInt, limit
	if bytes, ok := Mul(n, width); ok {
		e.Need = bytes
	}
	return e
}

// Mul multiplies two numbers that are not negative, and reports whether the result fits.
func Mul(a, b int) (int, bool) {
	hi, lo := bits.Mul(uint(a), uint(b))
	return int(lo), hi == 0 && lo <= math.MaxInt
}
