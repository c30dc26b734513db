package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/op/group"
	"github.com/ndkernel/ndkernel/internal/op/rank"
)

// Groups describes the distinct elements or rows of an array, as np.unique_all
// does. Its arrays are new. Inverse and the length of Counts suit [ReduceBy].
type Groups[T any] struct {
	Values  Array[T]   // one of each, in sorted order
	First   Array[int] // the position at which each first occurs
	Inverse Array[int] // for each element or row, its position in Values
	Counts  Array[int] // how often each occurs
}

// Unique returns the distinct elements of a as a sorted vector, and where they occur (np.unique
// with return_index, return_inverse and return_counts). First counts in row-major order, and
// Inverse has the shape of a. All NaNs are one value, which comes last, and so are 0 and -0.
// Each value has the bits of its first occurrence.
func Unique[T Real](a Array[T]) Groups[T] {
	var buf shapeBuffer
	g, err := groupsOf(&a, buf.of(&a.v), false)
	if err == nil {
		g.Values, err = a.Get(Flat(Indices(g.First)))
	}
	return Must(g, err)
}

// UniqueAlong is [Unique] for the slices of a at each position of axis, such as the rows
// of a matrix along axis 0 (np.unique with axis). Values has a's shape but for that axis, and
// the slices in dictionary order. The other three are vectors. As in NumPy, a slice that holds a
// NaN equals no other, unless a is a vector.
func UniqueAlong[T Real](a Array[T], axis int) (Groups[T], error) {
	axis, err := view.Axis(axis, a.Rank())
	if err != nil {
		return Groups[T]{}, err
	}
	rows := a
	from, to := a.v.Dims(), rows.v.Derive(&a.v, a.Rank())
	to[0] = from[axis]
	copy(to[1+copy(to[1:], from[:axis]):], from[axis+1:])
	g, err := groupsOf(&rows, []int{to[0].N}, a.Rank() > 1)
	if err == nil {
		g.Values, err = a.Get(On(axis, Indices(g.First)))
	}
	if err != nil {
		return Groups[T]{}, err
	}
	return g, nil
}

// groupsOf finds all but the values. The shape is that of Inverse, which has an element for each row.
func groupsOf[T any](a *Array[T], shape []int, nansDiffer bool) (g Groups[T], err error) {
	var (
		loan     alloc.Loan
		distinct sorting.Distinct
	)
	defer loan.Return()
	src := a.source()
	g.Inverse, err = produce(destination[int]{}, shape, func(dst view.View) (err error) {
		distinct, err = group.Unique(rank.Ascending[T](), intsOf(dst), &src, nansDiffer, &loan)
		return err
	}, &a.v)
	if err == nil {
		g.First, err = keep(distinct.First, &a.v)
	}
	if err == nil {
		g.Counts, err = keep(distinct.Counts, &a.v)
	}
	return g, err
}

// keep copies borrowed memory to a vector that is a result of source.
func keep(borrowed []int, source *view.View) (Array[int], error) {
	return produce(destination[int]{}, []int{len(borrowed)}, func(dst view.View) error {
		sorting.Move(intsOf(dst), borrowed)
		return nil
	}, source)
}

// intsOf returns the memory of a result.
func intsOf(dst view.View) []int { return (&Array[int]{v: dst}).elements() }

// IsIn returns a new mask of a's shape that tells which of its elements equal one of
// set's (np.isin). The shape of set does not matter. NaN equals nothing, and 0 equals -0.
func IsIn[T Real](a, set Array[T]) Array[bool] {
	var buf shapeBuffer
	src, members := a.source(), set.source()
	return Must(produce(destination[bool]{}, buf.of(&a.v), func(dst view.View) error {
		return group.IsIn(rank.Ascending[T](), &dst, element[bool]{}, &src, &members)
	}, &a.v, &set.v))
}

// Unravel returns a new array of the coordinates that row-major positions have in an array
// of the given shape (np.stack(np.unravel_index(flat, shape), -1)). They lie along a new last
// axis, as [Coords] takes them. A position that is negative or past the end gives [ErrIndex].
func Unravel(flat Array[int], shape ...int) (Array[int], error) {
	size, err := view.SizeOf(shape)
	if err == nil && len(shape) == 0 { // there is no result whose size would limit the work
		err = alloc.CheckWork(flat.Size())
	}
	if err != nil {
		return Array[int]{}, err
	}
	var buf shapeBuffer
	src := flat.source()
	return produce(destination[int]{}, append(buf.of(&flat.v), len(shape)), func(dst view.View) error {
		return group.Unravel(intsOf(dst), &src, shape, size)
	}, &flat.v)
}
