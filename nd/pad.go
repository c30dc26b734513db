package nd

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/arrange"
)

// Border says how [Array.Extend] continues an axis beyond its ends.
type Border uint8

// The borders, each shown with two positions added on both sides of 1 2 3.
const (
	Edge      = Border(arrange.Edge)      // 1 1 | 1 2 3 | 3 3, which PyTorch calls replicate
	Reflect   = Border(arrange.Reflect)   // 3 2 | 1 2 3 | 2 1
	Symmetric = Border(arrange.Symmetric) // 2 1 | 1 2 3 | 3 2
	Wrap      = Border(arrange.Wrap)      // 2 3 | 1 2 3 | 1 2, which PyTorch calls circular
)

// Pad returns a new row-major array that is a with fill around it (np.pad with constant_values).
// Each width is the positions to add before and after one axis. They apply to
// the axes from the first, and axes left over are not padded.
func (a Array[T]) Pad(fill T, widths ...[2]int) (Array[T], error) {
	return a.pad(destination[T]{}, arrange.Constant, fill, widths)
}

// PadInto is [Array.Pad] into the front of buf, under the rules of [Array.GetInto].
func (a Array[T]) PadInto(buf []T, fill T, widths ...[2]int) (Array[T], error) {
	return a.pad(into(buf), arrange.Constant, fill, widths)
}

// Extend is [Array.Pad], but the new positions copy a's own elements (np.pad with the modes
// edge, reflect, symmetric and wrap). A width may exceed the length of its axis, unless that is 0.
func (a Array[T]) Extend(b Border, widths ...[2]int) (Array[T], error) {
	if b > Wrap {
		return Array[T]{}, errs.New(ErrValue, "border %d is not Edge, Reflect, Symmetric or Wrap", b)
	}
	return a.pad(destination[T]{}, arrange.Border(b), *new(T), widths)
}

func (a *Array[T]) pad(d destination[T], border arrange.Border, fill T, widths [][2]int) (Array[T], error) {
	var shapeRoom, startRoom shapeBuffer
	shape, starts := shapeRoom.of(&a.v), startRoom[:0]
	if len(widths) > len(shape) {
		return Array[T]{}, tooManyForRank(len(widths), "pairs of widths", len(shape))
	}
	for axis, w := range widths {
		switch n := shape[axis]; {
		case w[0] < 0 || w[1] < 0:
			return Array[T]{}, axisError(ErrShape, axis, n, "cannot be padded by the negative width %d", min(w[0], w[1]))
		case n == 0 && w != [2]int{} && border != arrange.Constant:
			return Array[T]{}, axisError(ErrShape, axis, n, "has no elements to extend it with")
		case w[0] > math.MaxInt-n-w[1]:
			return Array[T]{}, axisError(ErrTooLarge, axis, n, "would be longer than an int can count")
		}
		shape[axis] += w[0] + w[1]
		starts = append(starts, w[0])
	}
	return produce(d, shape, func(dst view.View) error {
		return withValue(fill, func(value view.View) error {
			arrange.Extend(element[T]{}, &dst, &a.v, starts, border, value.Data)
			return nil
		})
	}, &a.v)
}

// Roll returns a new row-major array in which each axis, from the first, has moved forward by its
// shift, with what leaves one end coming in at the other. a.Roll(0, -3, -3) is np.roll(a, (-3, -3), (1, 2)).
func (a Array[T]) Roll(shifts ...int) (Array[T], error) {
	if len(shifts) > a.Rank() {
		return Array[T]{}, tooManyForRank(len(shifts), "shifts", a.Rank())
	}
	var shapeRoom, startRoom shapeBuffer
	shape, starts := shapeRoom.of(&a.v), startRoom[:0]
	for axis, shift := range shifts {
		start, _ := view.Wrap(shift%max(shape[axis], 1), shape[axis])
		starts = append(starts, start)
	}
	return produce(destination[T]{}, shape, func(dst view.View) error {
		arrange.Extend(element[T]{}, &dst, &a.v, starts, arrange.Wrap, nil)
		return nil
	}, &a.v)
}

func tooManyForRank(n int, what string, rank int) error {
	e := errs.New(ErrShape, "got %d %s for an array of rank %d", n, what, rank)
	e.Need, e.Size = n, rank
	return e
}

// axisError reports a fault of an axis of the given size.
func axisError(kind error, axis, size int, format string, args ...any) error {
	e := errs.New(kind, "axis %d with size %d "+format, append([]any{axis, size}, args...)...)
	e.Axis, e.Size = axis, size
	return e
}
