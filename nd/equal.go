package nd

import (
	"reflect"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

// Equal reports whether a and b have the same shape and equal elements, whatever their
// strides (np.array_equal). Package go-cmp uses it. Floats compare by value, so a NaN
// equals nothing and -0 equals 0. Other elements compare as in reflect.DeepEqual, unless
// they are values with a method Equal(T) bool, as time.Time is.
func (a Array[T]) Equal(b Array[T]) bool {
	return slices.Equal(a.Shape(), b.Shape()) && sameElements(a.flat(), b.flat())
}

// sameElements compares two slices as [Array.Equal] does.
func sameElements[T any](x, y []T) bool {
	if len(x) != len(y) {
		return false
	}
	switch t := dtype.Of[T](); {
	case t.IsInteger():
		return string(recast[byte](x)) == string(recast[byte](y))
	case t == dtype.Bool:
		return slices.EqualFunc(recast[byte](x), recast[byte](y), func(p, q byte) bool { return (p != 0) == (q != 0) })
	case t == dtype.Float32 || t == dtype.Complex64:
		return slices.Equal(recast[float32](x), recast[float32](y))
	case t == dtype.Float64 || t == dtype.Complex128:
		return slices.Equal(recast[float64](x), recast[float64](y))
	}
	same := func(p, q *T) bool { return reflect.DeepEqual(p, q) }
	type smallFloat interface{ Float32() float32 }
	type equaler interface{ Equal(T) bool }
	if dtype.Of[T]() != dtype.Other {
		same = func(p, q *T) bool { return any(p).(smallFloat).Float32() == any(q).(smallFloat).Float32() }
	} else if _, ok := any((*T)(nil)).(equaler); ok {
		same = func(p, q *T) bool { return any(p).(equaler).Equal(*q) }
	} else if words, ok := any(x).([]string); ok {
		return slices.Equal(words, any(y).([]string))
	}
	for i := range x {
		if !same(&x[i], &y[i]) {
			return false
		}
	}
	return true
}
