package nd

import (
	"cmp"
	"iter"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Values yields the elements in row-major order, reading each as it goes (a.flat).
// It panics with [ErrFault] if a is mapped from a file that has been truncated.
func (a Array[T]) Values() iter.Seq[T] {
	return func(yield func(T) bool) {
		var c walk.Cursor
		round, held := a.v.Lease().Watch()
		for c.Start(&a.v, &a.v, element[T]{}, false); Must(c.Next()); {
			first, n, stride := c.First, c.N, c.Stride
			for run := range c.Runs {
				for left, offset := n, run*c.Step; left > 0; left, offset = left-1, offset+stride {
					if *round != held {
						panic(a.v.CheckReleased())
					}
					if !yield(*(*T)(unsafe.Add(first, offset))) {
						c.End()
						return
					}
				}
			}
		}
		c.End()
	}
}

// Along returns an iterator over the view at each position of axis, without
// that axis (for row in a, or np.rollaxis(a, axis) for another).
func (a Array[T]) Along(axis int) (iter.Seq[Array[T]], error) {
	axis, err := view.Axis(axis, a.v.Rank())
	if err = cmp.Or(err, a.v.CheckReleased()); err != nil {
		return nil, err
	}
	return func(yield func(Array[T]) bool) {
		for i := range a.v.Dims()[axis].N {
			var part Array[T]
			part.v.Drop(&a.v, axis, i)
			if !yield(part) {
				return
			}
		}
	}, nil
}
