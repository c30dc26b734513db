package nd

import (
	"cmp"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Split returns views of consecutive parts of one axis, with the given sizes
// (torch.split; np.split takes the positions between them). The sizes must add
// up to the length of the axis.
func (a Array[T]) Split(axis int, sizes ...int) ([]Array[T], error) {
	axis, err := view.Axis(axis, a.Rank())
	if err = cmp.Or(err, a.v.CheckReleased()); err != nil {
		return nil, err
	}
	if !addUpTo(sizes, a.Dim(axis)) {
		e := errs.New(ErrShape, "cannot split axis %d with size %d into sizes %s", axis, a.Dim(axis), errs.Tuple(sizes))
		e.Axis, e.Size = axis, a.Dim(axis)
		return nil, e
	}
	parts, start := make([]Array[T], len(sizes)), 0
	for i, n := range sizes {
		parts[i].v.Narrow(&a.v, axis, start, n)
		start += n
	}
	return parts, nil
}

// addUpTo reports whether no size is negative and their sum is total.
func addUpTo(sizes []int, total int) bool {
	for _, n := range sizes {
		if n < 0 || n > total {
			return false
		}
		total -= n
	}
	return total == 0
}

// Unstack returns a view, without the axis, of each position along it (np.unstack).
// [Array.Along] yields the same views one at a time.
func (a Array[T]) Unstack(axis int) ([]Array[T], error) {
	axis, err := view.Axis(axis, a.Rank())
	if err = cmp.Or(err, a.v.CheckReleased()); err != nil {
		return nil, err
	}
	header := widthOf[Array[T]]()
	if rank := a.Rank() - 1; rank > view.InlineRank {
		header += rank * widthOf[view.Dim]()
	}
	if err := alloc.Check(a.Dim(axis), header); err != nil {
		return nil, err
	}
	parts := make([]Array[T], a.Dim(axis))
	for i := range parts {
		parts[i].v.Drop(&a.v, axis, i)
	}
	return parts, nil
}
