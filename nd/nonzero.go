package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/mask"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// NonZero returns a new array of shape (count, rank) that holds the coordinates
// of the elements that are not zero, in row-major order (np.argwhere). NaN is
// not zero. The result is what [Coords] takes.
func NonZero[T Element](a Array[T]) Array[int] {
	test := typed.Compare(typed.NotEqual, *new(T))
	return Must(nonZero(destination[int]{}, &test, a.source()))
}

// NonZeroInto is [NonZero] into the front of buf.
func NonZeroInto[T Element](buf []int, a Array[T]) (Array[int], error) {
	test := typed.Compare(typed.NotEqual, *new(T))
	return nonZero(into(buf), &test, a.source())
}

func nonZero(d destination[int], test *typed.Step, src walk.Source) (out Array[int], err error) {
	err = view.Guard(func() error {
		z, count, err := mask.CountNonZero(test, src)
		defer z.Release()
		if err != nil {
			return err
		}
		out, err = produce(d, []int{count, src.Rank()}, func(dst view.View) error {
			z.List(&dst)
			return nil
		}, &src.View)
		return err
	}, &src.View)
	return orZero(&out, err)
}
