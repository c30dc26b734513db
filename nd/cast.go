package nd

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Cast returns a new row-major array of a's elements converted to U
// (a.astype(U)). As in Go, integers wrap, floats round once to the nearest,
// and a float is truncated to an integer. Unlike in Go or NumPy, a float beyond
// the integer's range saturates and NaN gives 0, on every CPU.
func Cast[U, T Real](a Array[T]) Array[U] { return Must(cast(destination[U]{}, &a)) }

// CastInto is [Cast] into the front of buf.
func CastInto[U, T Real](buf []U, a Array[T]) (Array[U], error) { return cast(inPlace(buf), &a) }

func cast[U, T any](d destination[U], a *Array[T]) (Array[U], error) {
	from, to := dtype.Of[T](), dtype.Of[U]()
	if sameBits := from == to || from.IsInteger() && to.IsInteger() && from.Width() == to.Width(); !sameBits {
		step := typed.Cast[U, T]()
		return eachOf(d, &step, a.source())
	}
	var buf shapeBuffer
	return produce(d, buf.of(&a.v), func(dst view.View) error {
		if dst.Type = from; dst.Data != a.v.Data {
			walk.Copy(element[T]{}, &dst, &a.v)
		}
		return nil
	}, &a.v)
}

// Arange returns a new vector of the integers from start up to, but without,
// stop (np.arange). The bounds are stop; start, stop; or start, stop, step. The
// step may be negative; 0 gives [ErrIndex], as in a slice. An element beyond the
// range of T is [ErrValue]. Within it, a float type holds the nearest value that it has.
func Arange[T Real](bounds ...int) (Array[T], error) {
	start, step, n, err := progression(bounds)
	if err == nil && n > 0 {
		err = checkRange(dtype.Of[T](), start, start+(n-1)*step)
	}
	if err != nil {
		return Array[T]{}, err
	}
	a, err := unwritten[T]([]int{n})
	if err == nil {
		elementwise.Ramp[T](&a.v, start, step)
	}
	return a, err
}

// checkRange returns an error unless both ends of a progression are within the range of t.
func checkRange(t dtype.Type, first, last int) error {
	for _, x := range [...]int{first, last} {
		if t.IsFloat() && math.Abs(float64(x)) > t.Max() || t.IsInteger() && !arith.Widen(int64(x), true).Fits(t.Width(), t.IsSigned()) {
			return errs.New(ErrValue, "Arange reaches %d, which is beyond the range of %s", x, t.String())
		}
	}
	return nil
}

// progression reads the arguments of Arange.
func progression(bounds []int) (start, step, n int, err error) {
	var stop int
	switch len(bounds) {
	case 1:
		stop, step = bounds[0], 1
	case 2:
		start, stop, step = bounds[0], bounds[1], 1
	case 3:
		start, stop, step = bounds[0], bounds[1], bounds[2]
	default:
		return 0, 0, 0, errs.New(ErrShape, "Arange takes 1 to 3 bounds, not %d", len(bounds))
	}
	var length uint // the distance between two ints may not fit an int
	switch {
	case step == 0:
		return 0, 0, 0, errs.New(ErrIndex, "Arange's step is 0")
	case step > 0 && start < stop:
		length = uint(stop-start-1)/uint(step) + 1
	case step < 0 && start > stop:
		length = uint(start-stop-1)/uint(-step) + 1
	}
	if length > math.MaxInt {
		return 0, 0, 0, errs.New(ErrTooLarge, "Arange would make %d elements, more than an int can count", length)
	}
	return start, step, int(length), nil
}
