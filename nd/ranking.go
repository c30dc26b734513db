package nd

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/internal/op/rank"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// ArgMax returns a new array, without axis, of the position of the largest
// element along it (np.argmax). The first of equals wins, and NaN beats any
// number. An empty axis gives [ErrShape]. For the values, pass the result to [Pick].
func ArgMax[T Real](a Array[T], axis int) (Array[int], error) {
	return argBest(destination[int]{}, loops.SearchOf[T](), loops.Ascending(dtype.Of[T]()), a.source(), axis)
}

// ArgMaxInto is [ArgMax] into the front of buf.
func ArgMaxInto[T Real](buf []int, a Array[T], axis int) (Array[int], error) {
	return argBest(into(buf), loops.SearchOf[T](), loops.Ascending(dtype.Of[T]()), a.source(), axis)
}

// ArgMin is like [ArgMax] for the smallest element (np.argmin). NaN still wins.
func ArgMin[T Real](a Array[T], axis int) (Array[int], error) {
	return argBest(destination[int]{}, loops.SearchOf[T](), loops.Descending(dtype.Of[T]()), a.source(), axis)
}

// ArgMinInto is [ArgMin] into the front of buf.
func ArgMinInto[T Real](buf []int, a Array[T], axis int) (Array[int], error) {
	return argBest(into(buf), loops.SearchOf[T](), loops.Descending(dtype.Of[T]()), a.source(), axis)
}

func argBest(d destination[int], search *loops.Search, order loops.Order, src walk.Source, axis int) (Array[int], error) {
	axis, err := view.Axis(axis, src.Rank())
	if err != nil {
		return Array[int]{}, err
	}
	if src.Dims()[axis].N == 0 {
		e := errs.New(ErrShape, "axis %d of shape %s is empty, so it has no largest or smallest element", axis, errs.Tuple(src.Shape()))
		e.Axis, e.Shape = axis, src.Shape()
		return Array[int]{}, e
	}
	var buf shapeBuffer
	return produce(d, slices.Delete(buf.of(&src.View), axis, axis+1), func(dst view.View) error {
		return rank.ArgMax(search, order, &dst, src, axis)
	}, &src.View)
}

// ArgSort returns a new array of a's shape that holds, along axis, the
// positions of the elements from smallest to largest (np.argsort with
// kind="stable"). Equal elements keep their order, and NaN comes last. Pass the
// result to [Pick] for the sorted values. Each thread needs up to 24 bytes of
// working memory for each element of one row.
func ArgSort[T Real](a Array[T], axis int) (Array[int], error) {
	return argSort(loops.SearchOf[T](), loops.Ascending(dtype.Of[T]()), a.source(), axis)
}

func argSort(search *loops.Search, order loops.Order, src walk.Source, axis int) (Array[int], error) {
	axis, err := view.Axis(axis, src.Rank())
	if err != nil {
		return Array[int]{}, err
	}
	var buf shapeBuffer
	return produce(destination[int]{}, buf.of(&src.View), func(dst view.View) error {
		return rank.ArgSort(search, order, &dst, src, axis)
	}, &src.View)
}

// TopK returns new arrays of the k largest elements along axis, largest first,
// and of their positions (torch.topk). NaN is larger than any number, and the
// lower position comes first among equals. A k that is negative or longer than
// the axis gives [ErrShape].
func TopK[T Real](a Array[T], k, axis int) (Array[T], Array[int], error) {
	return topK(destination[T]{}, destination[int]{}, &a, k, axis)
}

// TopKInto is [TopK] into the fronts of values and positions, which must not overlap each other.
func TopKInto[T Real](values []T, positions []int, a Array[T], k, axis int) (Array[T], Array[int], error) {
	return topK(into(values), into(positions), &a, k, axis)
}

func topK[T any](values destination[T], positions destination[int], a *Array[T], k, axis int) (Array[T], Array[int], error) {
	axis, err := view.Axis(axis, a.v.Rank())
	if err != nil {
		return Array[T]{}, Array[int]{}, err
	}
	var buf shapeBuffer
	shape := buf.of(&a.v)
	if k < 0 || k > shape[axis] {
		e := errs.New(ErrShape, "cannot take the top %d of axis %d with size %d", k, axis, shape[axis])
		e.Axis, e.Size, e.Need = axis, shape[axis], k
		return Array[T]{}, Array[int]{}, e
	}
	shape[axis] = k
	if values.given && frontsOverlap(values.buf, positions.buf, shape) {
		return Array[T]{}, Array[int]{}, errs.New(ErrShape, "the buffers for values and positions overlap")
	}
	var where Array[int]
	top, err := produce(values, shape, func(dst view.View) (err error) {
		where, err = produce(positions, shape, func(at view.View) error {
			return rank.TopK(loops.SearchOf[T](), loops.Ascending(dst.Type), &dst, &at, a.source(), axis)
		}, &a.v)
		return err
	}, &a.v)
	return top, where, err
}

// frontsOverlap reports whether two results of one shape fit their buffers, and share memory there.
func frontsOverlap[T any](values []T, positions []int, shape []int) bool {
	v, _ := frontOf(values, shape) // empty, if it does not fit
	p, _ := frontOf(positions, shape)
	return v.v.Span().Overlaps(p.v.Span())
}
