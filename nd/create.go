package nd

import (
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// FromSlice views data, without a copy, as a row-major array of the given
// shape (np.asarray(data).reshape(shape)). One length may be -1, and is
// inferred. With no shape the array has rank 0; for rank 1 use [Vector].
func FromSlice[T any](data []T, shape ...int) (Array[T], error) {
	a := over(data)
	return orZero(&a, a.v.Fit(len(data), shape))
}

// Vector views data, without a copy, as an array of rank 1.
func Vector[T any](data []T) Array[T] { return over(data) }

// Scalar returns a new array of rank 0 that holds v (np.array(v)).
func Scalar[T any](v T) Array[T] {
	a := over([]T{v})
	a.v.SetRank(0)
	return a
}

// FromStrides views data, without a copy, so that position p is the element
// data[offset + p[0]*strides[0] + p[1]*strides[1] + ...] (a checked
// np.lib.stride_tricks.as_strided). Strides count elements, and may be negative
// or 0. If two positions share an element, the view is read-only.
func FromStrides[T any](data []T, offset int, shape, strides []int) (Array[T], error) {
	a := over(data)
	return orZero(&a, a.v.SetStrides(len(data), offset, shape, strides))
}

// FromBytes views b, without a copy, as a row-major array in the machine's
// byte order (np.frombuffer). It must be aligned for T and fill the shape
// exactly. One length may be -1, and is inferred.
func FromBytes[T Element](b []byte, shape ...int) (Array[T], error) {
	width := widthOf[T]()
	if len(b)%width != 0 {
		return Array[T]{}, errs.New(ErrShape, "%d bytes are not a whole number of %d-byte elements", len(b), width)
	}
	if !alignedFor[T](b) {
		return Array[T]{}, errs.New(ErrShape, "bytes are not aligned for %d-byte elements; copy them first", width)
	}
	return FromSlice(recast[T](b), shape...)
}

// Zeros returns a new row-major array of zero values (np.zeros).
func Zeros[T any](shape ...int) (Array[T], error) {
	a := over[T](nil)
	size, err := a.v.SetShape(shape)
	if err == nil {
		err = alloc.Check(size, widthOf[T]())
	}
	if err != nil {
		return Array[T]{}, err
	}
	a.v.Data = over(make([]T, size)).v.Data
	alloc.Advise(a.v.Data, size*widthOf[T]())
	return a, nil
}

// Full returns a new row-major array with every element v (np.full).
func Full[T any](v T, shape ...int) (Array[T], error) {
	a, err := unwritten[T](shape)
	if err == nil {
		err = a.Fill(v)
	}
	return orZero(&a, err)
}

// Dims converts a shape of any integer type, such as the []int64 of ONNX
// Runtime and Arrow, to a new []int. A length that an int cannot hold
// saturates, so that whatever takes the shape refuses it.
func Dims[D Integer](shape []D) []int {
	dims := make([]int, len(shape))
	for i, n := range shape {
		if n < 0 {
			dims[i] = int(max(int64(n), math.MinInt))
		} else {
			dims[i] = int(min(uint64(n), math.MaxInt))
		}
	}
	return dims
}

// BroadcastShapes returns, in a new slice, the shape that all the given ones
// broadcast to (np.broadcast_shapes). [Array.Broadcast] then stretches each array to it.
func BroadcastShapes(shapes ...[]int) ([]int, error) {
	rank := 0
	for _, shape := range shapes {
		if _, err := view.SizeOf(shape); err != nil {
			return nil, err
		}
		rank = max(rank, len(shape))
	}
	common := slices.Repeat([]int{1}, rank)
	for _, shape := range shapes {
		tail := common[rank-len(shape):]
		for i, n := range shape {
			joined, ok := view.Join(tail[i], n)
			if !ok {
				return nil, errs.Mismatch(ErrShape, "shape %s does not broadcast with %s", shape, common)
			}
			tail[i] = joined
		}
	}
	if _, err := view.SizeOf(common); err != nil {
		return nil, err
	}
	return common, nil
}

// ShapeAs returns a's shape in a new slice of another integer type, such as the []int64 of
// ONNX Runtime. It undoes [Dims], and panics with [ErrTooLarge] if a D cannot hold a length.
func ShapeAs[D Integer, T any](a Array[T]) []D {
	shape := make([]D, a.Rank())
	for axis, d := range a.v.Dims() {
		if shape[axis] = D(d.N); int(shape[axis]) != d.N {
			e := errs.New(ErrTooLarge, "axis %d has length %d, which does not fit %T", axis, d.N, shape[axis])
			e.Axis, e.Need = axis, d.N
			panic(e)
		}
	}
	return shape
}
