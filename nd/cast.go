package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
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
		dst.Type = from
		if dst.Data != a.v.Data {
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
	start, step, n, err := elementwise.Progression(dtype.Of[T](), bounds)
	if err != nil {
		return Array[T]{}, err
	}
	a, err := unwritten[T]([]int{n})
	if err == nil {
		elementwise.Ramp[T](&a.v, start, step)
	}
	return a, err
}
