package nd

import (
	"runtime"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/join"
)

// Concat copies the parts, end to end along an existing axis, into a new row-major
// array (np.concatenate). Their shapes may differ only on that axis.
func Concat[T any](axis int, parts ...Array[T]) (Array[T], error) {
	return joinParts(destination[T]{}, join.Along{Axis: axis}, parts)
}

// Stack copies parts of one shape into a new row-major array, along a new axis
// at the given position of the result (np.stack).
func Stack[T any](axis int, parts ...Array[T]) (Array[T], error) {
	return joinParts(destination[T]{}, join.Along{Axis: axis, New: true}, parts)
}

// ConcatInto is like [Concat], but copies to the front of buf, under the rules of [Array.GetInto].
func ConcatInto[T any](buf []T, axis int, parts ...Array[T]) (Array[T], error) {
	return joinParts(into(buf), join.Along{Axis: axis}, parts)
}

// StackInto is like [Stack], but copies to the front of buf, under the rules of [Array.GetInto].
func StackInto[T any](buf []T, axis int, parts ...Array[T]) (Array[T], error) {
	return joinParts(into(buf), join.Along{Axis: axis, New: true}, parts)
}

// joinParts copies the parts into one array.
func joinParts[T any](d destination[T], along join.Along, arrays []Array[T]) (Array[T], error) {
	var room shapeBuffer
	parts := viewsOf(arrays)
	shape, err := along.Shape(room[:], parts)
	if err != nil {
		return Array[T]{}, err
	}
	var front Array[T]
	if d.given {
		front, _ = frontOf(d.buf, shape) // empty, if it does not fit
	}
	defer runtime.KeepAlive(parts)
	notable := along.Notable(front.v.Span(), parts)
	return produce(d, shape, func(dst view.View) error {
		along.Copy(element[T]{}, &dst, parts)
		return nil
	}, notable[:]...)
}
