package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
)

// Map returns a new array of f applied to each element (np.vectorize(f)(a)).
// It calls f in row-major order, on the caller's goroutine.
func Map[T, U any](a Array[T], f func(T) U) Array[U] { return Must(mapTo(destination[U]{}, &a, f)) }

// MapInto is [Map] into the front of buf.
func MapInto[T, U any](buf []U, a Array[T], f func(T) U) (Array[U], error) {
	return mapTo(into(buf), &a, f)
}

func mapTo[T, U any](d destination[U], a *Array[T], f func(T) U) (Array[U], error) {
	var buf shapeBuffer
	src := a.source()
	return produce(d, buf.of(&a.v), func(dst view.View) error { return elementwise.Map(&dst, &src, f) }, &a.v)
}

// Map2 is [Map] over pairs of elements of a and b, which broadcast together.
func Map2[T, U, V any](a Array[T], b Array[U], f func(T, U) V) (Array[V], error) {
	var buf shapeBuffer
	shape, err := buf.broadcast(&a.v, &b.v)
	if err != nil {
		return Array[V]{}, err
	}
	x, y := a.source(), b.source()
	return produce(destination[V]{}, shape, func(dst view.View) error { return elementwise.Map2(&dst, &x, &y, f) }, &a.v, &b.v)
}
