package rank

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Shorten makes shape that of the k greatest or lowest elements along an axis, which it returns counted from the first.
func Shorten(shape []int, k, axis int, greatest bool) (int, error) {
	axis, err := view.Axis(axis, len(shape))
	if err != nil {
		return 0, err
	}
	if k < 0 || k > shape[axis] {
		e := errs.New(errs.ErrShape, "cannot take the %s %d of axis %d with size %d", map[bool]string{true: "top", false: "bottom"}[greatest], k, axis, shape[axis])
		e.Axis, e.Size, e.Need = axis, shape[axis], k
		return 0, e
	}
	shape[axis] = k
	return axis, nil
}
