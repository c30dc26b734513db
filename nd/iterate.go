package nd

import (
	"iter"

	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Values yields the elements in row-major order, reading each as it goes (a.flat).
// It panics with [ErrFault] if a is mapped from a file that has been truncated.
func (a Array[T]) Values() iter.Seq[T] {
	return func(yield func(T) bool) {
		var buf [view.InlineRank]view.Dim
		a.walk(view.Merge(buf[:0], a.v.Dims()), 0, yield)
	}
}

func (a *Array[T]) walk(dims []view.Dim, offset int, yield func(T) bool) bool {
	for i := range dims[0].N {
		at, more := offset+i*dims[0].Stride, false
		if len(dims) > 1 {
			more = a.walk(dims[1:], at, yield)
		} else {
			more = yield(Must(a.load(a.v.Shift(at))))
		}
		if !more {
			return false
		}
	}
	return true
}

// Along returns an iterator over the view at each position of axis, without
// that axis (for row in a, or np.rollaxis(a, axis) for another).
func (a Array[T]) Along(axis int) (iter.Seq[Array[T]], error) {
	axis, err := view.Axis(axis, a.v.Rank())
	if err != nil {
		return nil, err
	}
	return func(yield func(Array[T]) bool) {
		for i := range a.v.Dims()[axis].N {
			var part Array[T]
			if part.v.Drop(&a.v, axis, i); !yield(part) {
				return
			}
		}
	}, nil
}
