package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Greater returns a new mask of a > x.
//
// Like every function here that returns no error, it panics with [ErrTooLarge]
// if the result exceeds the allocation limit, or [ErrFault] if a's mapped file
// has been truncated. The Into form returns these errors instead.
func Greater[T Real](a Array[T], x T) Array[bool] {
	return Must(compare(destination[bool]{}, &a, typed.Greater, x))
}

// GreaterInto is [Greater] into the front of buf (np.greater with out=).
//
// Every Into function follows the rules of [Array.GetInto]. The result is a
// row-major view of buf, the rest of buf is untouched, and a buf that is too
// short gives [ErrShortBuffer]. Nothing is allocated unless buf overlaps an
// operand, which is then read as if it had been copied first.
func GreaterInto[T Real](buf []bool, a Array[T], x T) (Array[bool], error) {
	return compare(inPlace(buf), &a, typed.Greater, x)
}

// GreaterEqual returns a new mask of a >= x.
func GreaterEqual[T Real](a Array[T], x T) Array[bool] {
	return Must(compare(destination[bool]{}, &a, typed.GreaterEqual, x))
}

// GreaterEqualInto is [GreaterEqual] into the front of buf.
func GreaterEqualInto[T Real](buf []bool, a Array[T], x T) (Array[bool], error) {
	return compare(inPlace(buf), &a, typed.GreaterEqual, x)
}

// Less returns a new mask of a < x.
func Less[T Real](a Array[T], x T) Array[bool] {
	return Must(compare(destination[bool]{}, &a, typed.Less, x))
}

// LessInto is [Less] into the front of buf.
func LessInto[T Real](buf []bool, a Array[T], x T) (Array[bool], error) {
	return compare(inPlace(buf), &a, typed.Less, x)
}

// LessEqual returns a new mask of a <= x.
func LessEqual[T Real](a Array[T], x T) Array[bool] {
	return Must(compare(destination[bool]{}, &a, typed.LessEqual, x))
}

// LessEqualInto is [LessEqual] into the front of buf.
func LessEqualInto[T Real](buf []bool, a Array[T], x T) (Array[bool], error) {
	return compare(inPlace(buf), &a, typed.LessEqual, x)
}

// Equal returns a new mask of a == x. NaN equals nothing, and -0 equals 0.
func Equal[T Element](a Array[T], x T) Array[bool] {
	return Must(compare(destination[bool]{}, &a, typed.Equal, x))
}

// EqualInto is [Equal] into the front of buf.
func EqualInto[T Element](buf []bool, a Array[T], x T) (Array[bool], error) {
	return compare(inPlace(buf), &a, typed.Equal, x)
}

// NotEqual returns a new mask of a != x. NaN differs from everything.
func NotEqual[T Element](a Array[T], x T) Array[bool] {
	return Must(compare(destination[bool]{}, &a, typed.NotEqual, x))
}

// NotEqualInto is [NotEqual] into the front of buf.
func NotEqualInto[T Element](buf []bool, a Array[T], x T) (Array[bool], error) {
	return compare(inPlace(buf), &a, typed.NotEqual, x)
}

// IsNaN returns a new mask of the elements that are NaN, in either part if complex (np.isnan).
func IsNaN[T Number](a Array[T]) Array[bool] {
	return Must(compare(destination[bool]{}, &a, typed.IsNaN, *new(T)))
}

func compare[T any](d destination[bool], a *Array[T], r typed.Relation, x T) (Array[bool], error) {
	step := typed.Compare(r, x)
	return eachOf(d, &step, a.source())
}

// eachOf runs step on one source.
func eachOf[U any](d destination[U], step *typed.Step, src walk.Source) (out Array[U], err error) {
	var buf shapeBuffer
	err = produceIn(&out, d, buf.of(&src.View), func(dst view.View) error {
		elementwise.Each(step, &dst, src)
		return nil
	}, &src.View)
	return out, err
}
