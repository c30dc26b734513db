package arrange

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Check returns an error unless b is one of the borders that a user can name.
func (b Border) Check() error {
	if b > Wrap {
		return errs.New(errs.ErrValue, "border %d is not Edge, Reflect, Symmetric or Wrap", b)
	}
	return nil
}

// Widen adds widths to the first axes of shape, and appends to starts where the source then begins on each.
func (b Border) Widen(shape, starts []int, widths [][2]int) ([]int, error) {
	if len(widths) > len(shape) {
		return nil, errs.TooManyForRank(len(widths), "pairs of widths", len(shape))
	}
	for axis, w := range widths {
		switch n := shape[axis]; {
		case w[0] < 0 || w[1] < 0:
			return nil, errs.OnAxis(errs.ErrShape, axis, n, "cannot be padded by the negative width %d", min(w[0], w[1]))
		case n == 0 && w != [2]int{} && b != Constant:
			return nil, errs.OnAxis(errs.ErrShape, axis, n, "has no elements to extend it with")
		case w[0] > math.MaxInt-n-w[1]:
			return nil, errs.OnAxis(errs.ErrTooLarge, axis, n, "would be longer than an int can count")
		}
		shape[axis] += w[0] + w[1]
		starts = append(starts, w[0])
	}
	return starts, nil
}

// Rolled appends to starts where the source begins on each of the first axes of shape, once they have moved forward by shifts.
func Rolled(shape, starts, shifts []int) ([]int, error) {
	if len(shifts) > len(shape) {
		return nil, errs.TooManyForRank(len(shifts), "shifts", len(shape))
	}
	for axis, shift := range shifts {
		start, _ := view.Wrap(shift%max(shape[axis], 1), shape[axis])
		starts = append(starts, start)
	}
	return starts, nil
}
