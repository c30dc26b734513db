package nd

import (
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
	if err := arrange.Border(b).Check(); err != nil {
		return Array[T]{}, err
	}
	return a.pad(destination[T]{}, arrange.Border(b), *new(T), widths)
}

func (a *Array[T]) pad(d destination[T], border arrange.Border, fill T, widths [][2]int) (Array[T], error) {
	var shapeRoom, startRoom shapeBuffer
	shape := shapeRoom.of(&a.v)
	starts, err := border.Widen(shape, startRoom[:0], widths)
	if err != nil {
		return Array[T]{}, err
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
	var shapeRoom, startRoom shapeBuffer
	shape := shapeRoom.of(&a.v)
	starts, err := arrange.Rolled(shape, startRoom[:0], shifts)
	if err != nil {
		return Array[T]{}, err
	}
	return produce(destination[T]{}, shape, func(dst view.View) error {
		arrange.Extend(element[T]{}, &dst, &a.v, starts, arrange.Wrap, nil)
		return nil
	}, &a.v)
}
