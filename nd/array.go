package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Array is an n-dimensional view of a buffer of T. Like a slice it is a small
// value, and copies of it share their elements. Ranks 0 to 64 work, and making
// a view allocates nothing up to rank 6. The zero Array is an empty vector.
type Array[T any] struct {
	_ [0][]T // forbids == and conversion to another element type
	v view.View
}

// Shape returns the length of each axis, in a new slice (a.shape).
func (a Array[T]) Shape() []int { return a.v.Shape() }

// Rank returns the number of axes (a.ndim).
func (a Array[T]) Rank() int { return a.v.Rank() }

// Size returns the number of elements (a.size).
func (a Array[T]) Size() int { return a.v.Size() }

// Dim returns the length of one axis (a.shape[axis]). It panics with [ErrShape] if there is no such axis.
func (a Array[T]) Dim(axis int) int { return a.v.Dims()[Must(view.Axis(axis, a.v.Rank()))].N }

// Strides returns the distance between neighbours on each axis, in a new
// slice. Unlike NumPy's a.strides it counts elements, not bytes.
func (a Array[T]) Strides() []int {
	strides := make([]int, a.v.Rank())
	for i, d := range a.v.Dims() {
		strides[i] = d.Stride / max(widthOf[T](), 1)
	}
	return strides
}

// IsReadOnly reports whether writes to a fail with [ErrReadOnly] (not a.flags.writeable).
func (a Array[T]) IsReadOnly() bool { return a.v.ReadOnly }

// Data returns the elements in place, in row-major order. It reports false,
// and returns nil, if a is strided, read-only, mapped or released.
// The slice is a's own memory, so for a result in a [Workspace] it is good until
// the next Reset. [Array.ToSlice] gives one to keep.
func (a Array[T]) Data() ([]T, bool) {
	if a.v.ReadOnly || a.v.Owner != nil || a.v.Released() || !a.v.Dense() {
		return nil, false
	}
	return a.elements(), true
}

// At returns the element at one position for each axis (a[i, j]). Negative
// positions count from the end. It panics with [ErrIndex] if there is none.
func (a Array[T]) At(pos ...int) T { return Must(a.load(Must(a.v.Element(pos)))) }

// SetAt writes the element at one position for each axis (a[i, j] = v).
func (a Array[T]) SetAt(v T, pos ...int) error {
	if err := a.v.CheckReleased(); err != nil {
		return err
	}
	if a.v.ReadOnly {
		return errs.ReadOnly()
	}
	p, err := a.v.Element(pos)
	if err == nil {
		a.store(p, v)
	}
	return err
}

// Item returns the only element of an array of size 1, whatever its rank (a.item()).
func (a Array[T]) Item() (T, error) {
	if a.v.Size() != 1 {
		return *new(T), errs.NotScalar(a.v.Shape(), a.v.Size())
	}
	return a.load(a.v.Data)
}
