package elementwise

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
)

// Progression reads the arguments of an Arange of type t.
func Progression(t dtype.Type, bounds []int) (start, step, n int, err error) {
	var stop int
	switch len(bounds) {
	case 1:
		stop, step = bounds[0], 1
	case 2:
		start, stop, step = bounds[0], bounds[1], 1
	case 3:
		start, stop, step = bounds[0], bounds[1], bounds[2]
	default:
		return 0, 0, 0, errs.New(errs.ErrShape, "Arange takes 1 to 3 bounds, not %d", len(bounds))
	}
	var length uint // the distance between two ints may not fit an int
	switch {
	case step == 0:
		return 0, 0, 0, errs.New(errs.ErrIndex, "Arange's step is 0")
	case step > 0 && start < stop:
		length = uint(stop-start-1)/uint(step) + 1
	case step < 0 && start > stop:
		length = uint(start-stop-1)/uint(-step) + 1
	}
	if length > math.MaxInt {
		return 0, 0, 0, errs.New(errs.ErrTooLarge, "Arange would make %d elements, more than an int can count", length)
	}
	n = int(length)
	if n > 0 {
		err = checkRange(t, start, start+(n-1)*step)
	}
	return start, step, n, err
}

// checkRange returns an error unless both ends of a progression are within the range of t.
func checkRange(t dtype.Type, first, last int) error {
	for _, x := range [...]int{first, last} {
		if t.IsFloat() && math.Abs(float64(x)) > t.Max() || t.IsInteger() && !arith.Widen(int64(x), true).Fits(t.Width(), t.IsSigned()) {
			return errs.New(errs.ErrValue, "Arange reaches %d, which is beyond the range of %s", x, t.String())
		}
	}
	return nil
}
