package nd

import (
	"github.com/ndkernel/ndkernel/internal/loops"
	"github.com/ndkernel/ndkernel/internal/tiled"
	"github.com/ndkernel/ndkernel/internal/view"
)

// NonZero returns a new array of shape (count, rank) that holds the coordinates
// of the elements that are not zero, in row-major order (np.argwhere). NaN is
// not zero. The result is what [Coords] takes.
func NonZero[T Element](a Array[T]) Array[int] {
	test := loops.Compare(loops.NotEqual, *new(T))
	return Must(nonZero(destination[int]{}, &test, a.source()))
}

// NonZeroInto is [NonZero] into the front of buf.
func NonZeroInto[T Element](buf []int, a Array[T]) (Array[int], error) {
	test := loops.Compare(loops.NotEqual, *new(T))
	return nonZero(into(buf), &test, a.source())
}

func nonZero(d destination[int], test *loops.Step, src tiled.Source) (out Array[int], err error) {
	err = guarded(func() error {
		z, count := tiled.CountNonZero(test, src)
		defer z.Release()
		out, err = produce(d, []int{count, src.Rank()}, func(dst view.View) error {
			z.List(&dst)
			return nil
		}, &src.View)
		return err
	}, &src.View)
	return orZero(&out, err)
}
