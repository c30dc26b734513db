package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/rank"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// ArgMax returns a new array, without axis, of the position of the largest
// element along it (np.argmax). The first of equals wins, and NaN beats any
// number. In a mask that is the first true entry, or 0 if there is none.
// An empty axis gives [ErrShape]. For the values, pass the result to [Pick].
func ArgMax[T Real | ~bool](a Array[T], axis int) (r Array[int], err error) {
	err = argBest(&r, destination[int]{}, &a, axis, true)
	return r, err
}

// ArgMaxInto is [ArgMax] into the front of buf.
func ArgMaxInto[T Real | ~bool](buf []int, a Array[T], axis int) (r Array[int], err error) {
	err = argBest(&r, into(buf), &a, axis, true)
	return r, err
}

// ArgMin is like [ArgMax] for the smallest element, or a mask's first false entry (np.argmin). NaN still wins.
func ArgMin[T Real | ~bool](a Array[T], axis int) (r Array[int], err error) {
	err = argBest(&r, destination[int]{}, &a, axis, false)
	return r, err
}

// ArgMinInto is [ArgMin] into the front of buf.
func ArgMinInto[T Real | ~bool](buf []int, a Array[T], axis int) (r Array[int], err error) {
	err = argBest(&r, into(buf), &a, axis, false)
	return r, err
}

func argBest[T any](out *Array[int], d destination[int], a *Array[T], axis int, largest bool) error {
	switch {
	case a.v.Type == dtype.Bool:
		return reduceToPositions(out, d, nil, &a.v, element[T]{}, axis, largest)
	case largest:
		return reduceToPositions(out, d, new(rank.Ascending[T]()), &a.v, element[T]{}, axis, largest)
	}
	return reduceToPositions(out, d, new(rank.Descending[T]()), &a.v, element[T]{}, axis, largest)
}

// reduceToPositions is the part of argBest that needs no type. A mask has no Keyer.
func reduceToPositions(out *Array[int], d destination[int], k *rank.Keyer, src *view.View, el walk.Element, axis int, largest bool) error {
	axis, err := view.Axis(axis, src.Rank())
	if err != nil {
		return err
	}
	dims := src.Dims()
	if dims[axis].N == 0 {
		e := errs.New(ErrShape, "axis %d of shape %s is empty, so it has no largest or smallest element", axis, errs.Tuple(src.Shape()))
		e.Axis, e.Shape = axis, src.Shape()
		return e
	}
	shape := new(shapeBuffer)[:0]
	for i, dim := range dims {
		if i != axis {
			shape = append(shape, dim.N)
		}
	}
	return produceIn(out, d, shape, func(dst view.View) error {
		if k == nil {
			return rank.FirstInMask(&dst, src, el, axis, largest)
		}
		return rank.ArgMax(*k, &dst, &walk.Source{View: *src, Element: el}, axis)
	}, src)
}

// TopK returns new arrays of the k largest elements along axis, largest first,
// and of their positions (torch.topk). NaN is larger than any number, and the
// lower position comes first among equals. With the whole length of the axis as k it is PyTorch's descending
// sort. NumPy's differs, by putting NaN last. A k that is negative or longer than the axis gives [ErrShape].
func TopK[T Real](a Array[T], k, axis int) (Array[T], Array[int], error) {
	return firstK(destination[T]{}, destination[int]{}, &a, k, axis, true)
}

// TopKInto is [TopK] into the fronts of values and positions, which must not overlap each other.
func TopKInto[T Real](values []T, positions []int, a Array[T], k, axis int) (Array[T], Array[int], error) {
	return firstK(into(values), into(positions), &a, k, axis, true)
}

// BottomK is like [TopK] for the k smallest elements, smallest first (torch.topk with largest=False).
// They are the first k that [Sort] and [ArgSort] give, so NaN comes only after every number.
func BottomK[T Real](a Array[T], k, axis int) (Array[T], Array[int], error) {
	return firstK(destination[T]{}, destination[int]{}, &a, k, axis, false)
}

// BottomKInto is [BottomK] into the fronts of values and positions, which must not overlap each other.
func BottomKInto[T Real](values []T, positions []int, a Array[T], k, axis int) (Array[T], Array[int], error) {
	return firstK(into(values), into(positions), &a, k, axis, false)
}

func firstK[T any](values destination[T], positions destination[int], a *Array[T], k, axis int, largest bool) (Array[T], Array[int], error) {
	var buf shapeBuffer
	shape := buf.of(&a.v)
	axis, err := rank.Shorten(shape, k, axis, largest)
	if err != nil {
		return Array[T]{}, Array[int]{}, err
	}
	if values.given && frontsOverlap(values.buf, positions.buf, shape) {
		return Array[T]{}, Array[int]{}, errs.New(ErrShape, "the buffers for values and positions overlap")
	}
	var where Array[int]
	src := a.source()
	first, err := produce(values, shape, func(dst view.View) (err error) {
		where, err = produce(positions, shape, func(at view.View) error {
			to := rank.Results{Values: &dst, Positions: &at}
			return rank.First(rank.Ascending[T](), rank.Descending[T](), to, element[int]{}, &src, axis, largest)
		}, &a.v)
		return err
	}, &a.v)
	return first, where, err
}

// frontsOverlap reports whether two results of one shape fit their buffers, and share memory there.
func frontsOverlap[T any](values []T, positions []int, shape []int) bool {
	v, _ := frontOf(values, shape) // empty, if it does not fit
	p, _ := frontOf(positions, shape)
	return v.v.Span().Overlaps(p.v.Span())
}
