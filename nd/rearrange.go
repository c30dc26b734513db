package nd

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/syntax"
	"github.com/ndkernel/ndkernel/internal/op/arrange"
)

// Rearrange returns a new row-major array with a's axes divided, reordered, joined and
// repeated as a pattern says (einops.rearrange and einops.repeat):
//
//	patches, err := images.Rearrange("n c (h p) (w q) -> n (h w) (p q c)", map[string]int{"p": 16, "q": 16})
//
// The left side names a's axes, and the right side the result's. Names in parentheses
// share one axis, outermost first. "..." stands for any number of axes, and 1 or () for
// one of length 1. A number or a new name on the right side repeats the elements.
// Sizes, which may be nil, gives the length of each new name, and of all names but
// one in each group on the left. An error's Column is the place in the pattern.
func (a Array[T]) Rearrange(pattern string, sizes map[string]int) (Array[T], error) {
	return a.rearrange(destination[T]{}, pattern, sizes)
}

// RearrangeInto is [Array.Rearrange] into the front of buf, under the rules of [Array.GetInto].
func (a Array[T]) RearrangeInto(buf []T, pattern string, sizes map[string]int) (Array[T], error) {
	return a.rearrange(into(buf), pattern, sizes)
}

func (a *Array[T]) rearrange(d destination[T], pattern string, sizes map[string]int) (Array[T], error) {
	p, err := syntax.ParsePattern(pattern)
	if err != nil {
		return Array[T]{}, err
	}
	var (
		shapeRoom shapeBuffer
		pathRoom  pathBuffer
	)
	shape, path, err := p.Bind(shapeRoom[:0], pathRoom[:0], a.v.Dims(), sizes)
	if err != nil {
		return Array[T]{}, err
	}
	return a.follow(d, shape, path)
}

// pathBuffer holds on the stack the axes that visit a source: two for each axis of a result.
type pathBuffer [2 * view.InlineRank]view.Dim

// follow returns an array of the given shape that holds the elements of a which path visits.
func (a *Array[T]) follow(d destination[T], shape []int, path []view.Dim) (Array[T], error) {
	return produce(d, shape, func(dst view.View) error {
		arrange.Follow(element[T]{}, &dst, &a.v, path)
		return nil
	}, &a.v)
}

// Tile returns a new row-major array that holds a whole, so many times along each axis (np.tile).
// The counts line up with the last axes, and any left over add axes in front.
func (a Array[T]) Tile(counts ...int) (Array[T], error) {
	var (
		shapeRoom shapeBuffer
		pathRoom  pathBuffer
	)
	shape, path, dims := shapeRoom[:0], pathRoom[:0], a.v.Dims()
	rank := max(len(counts), len(dims))
	if err := view.CheckRank(ErrShape, rank); err != nil {
		return Array[T]{}, err
	}
	for axis := range rank {
		d, count, back := view.Dim{N: 1}, 1, rank-axis
		if back <= len(dims) {
			d = dims[len(dims)-back]
		}
		if back <= len(counts) {
			count = counts[len(counts)-back]
		}
		length, err := repeatedLength(axis, d.N, count)
		if err != nil {
			return Array[T]{}, err
		}
		shape, path = append(shape, length), append(path, view.Dim{N: count}, d)
	}
	return a.follow(destination[T]{}, shape, path)
}

// Repeat returns a new row-major array in which each position of an axis comes several times
// running (np.repeat; repeat_interleave in PyTorch). There is one count for all positions,
// or one for each. An array of rank 0 counts as a vector.
func (a Array[T]) Repeat(axis int, counts ...int) (Array[T], error) {
	if a.v.Rank() == 0 {
		a.v.SetRank(1)[0] = view.Dim{N: 1}
	}
	axis, err := view.Axis(axis, a.v.Rank())
	if err != nil {
		return Array[T]{}, err
	}
	var shapeRoom shapeBuffer
	shape, dims := shapeRoom.of(&a.v), a.v.Dims()
	if shape[axis], err = lengthAfterRepeat(axis, shape[axis], counts); err != nil {
		return Array[T]{}, err
	}
	if len(counts) == 1 {
		var room pathBuffer
		path := append(append(room[:0], dims[:axis+1]...), view.Dim{N: counts[0]})
		return a.follow(destination[T]{}, shape, append(path, dims[axis+1:]...))
	}
	return produce(destination[T]{}, shape, func(dst view.View) error {
		return arrange.Repeat(element[T]{}, &dst, &a.v, axis, counts)
	}, &a.v)
}

// lengthAfterRepeat checks the counts of Repeat for an axis of length n.
func lengthAfterRepeat(axis, n int, counts []int) (length int, err error) {
	if len(counts) == 1 {
		return repeatedLength(axis, n, counts[0])
	}
	if len(counts) != n {
		return 0, errs.OnAxis(ErrShape, axis, n, "takes one count, or one for each position, but got %d", len(counts))
	}
	for i, count := range counts {
		if count < 0 {
			return 0, errs.OnAxis(ErrShape, axis, n, "has the negative count %d at position %d", count, i)
		}
		if count > math.MaxInt-length {
			return 0, errs.OnAxis(ErrTooLarge, axis, n, "would be longer than an int can count")
		}
		length += count
	}
	return length, nil
}

// repeatedLength returns n times count, for an axis of length n.
func repeatedLength(axis, n, count int) (int, error) {
	if count < 0 {
		return 0, errs.OnAxis(ErrShape, axis, n, "has the negative count %d", count)
	}
	length, ok := view.Mul(n, count)
	if !ok {
		return 0, errs.OnAxis(ErrTooLarge, axis, n, "would be longer than an int can count")
	}
	return length, nil
}
