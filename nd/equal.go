package nd

import (
	"reflect"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
)

// Equal reports whether a and b have the same shape and equal elements, whatever their
// strides (np.array_equal). Package go-cmp uses it. Floats compare by value, so a NaN
// equals nothing and -0 equals 0. Other elements compare as in reflect.DeepEqual, unless
// they are values with a method Equal(T) bool, as time.Time is.
//
// It panics with [ErrTooLarge] if both are views that repeat their elements in
// different ways, and to more than 2^38 of them.
func (a Array[T]) Equal(b Array[T]) (equal bool) {
	err := view.Guard(func() (err error) {
		if slices.EqualFunc(a.v.Dims(), b.v.Dims(), func(x, y view.Dim) bool { return x.N == y.N }) {
			equal, err = elementwise.Equal(element[T]{}, &a.v, &b.v, sameValue[T])
		}
		return err
	}, &a.v, &b.v)
	return Must(equal, err)
}

func sameValue[T any](x, y *T) bool {
	switch x := any(x).(type) {
	case *string:
		return *x == *any(y).(*string)
	case interface{ Equal(T) bool }:
		return x.Equal(*y)
	}
	return reflect.DeepEqual(x, y)
}
