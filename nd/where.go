package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
)

// Where returns a new array of x where cond is true and y elsewhere
// (np.where). The three broadcast together, so x or y may be a [Scalar].
func Where[T any](cond Array[bool], x, y Array[T]) (Array[T], error) {
	return where(destination[T]{}, &cond, &x, &y)
}

// WhereInto is [Where] into the front of buf.
func WhereInto[T any](buf []T, cond Array[bool], x, y Array[T]) (Array[T], error) {
	return where(inPlace(buf), &cond, &x, &y)
}

func where[T any](d destination[T], cond *Array[bool], x, y *Array[T]) (Array[T], error) {
	var buf shapeBuffer
	shape, err := buf.broadcast(&cond.v, &x.v, &y.v)
	if err != nil {
		return Array[T]{}, err
	}
	return produce(d, shape, func(dst view.View) error {
		if dst.Type == dtype.Other {
			elementwise.Where[T](&dst, &cond.v, &x.v, &y.v)
		} else {
			step := typed.Blend[T]()
			elementwise.Each(&step, &dst, cond.source(), x.source(), y.source())
		}
		return nil
	}, &cond.v, &x.v, &y.v)
}
