package nd

import (
	"runtime"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/join"
)

// Concat copies the parts, end to end along an existing axis, into a new row-major
// array (np.concatenate). Their shapes may differ only on that axis.
func Concat[T any](axis int, parts ...Array[T]) (Array[T], error) {
	return joinNew(join.Along{Axis: axis}, parts)
}

// Stack copies parts of one shape into a new row-major array, along a new axis
// at the given position of the result (np.stack).
func Stack[T any](axis int, parts ...Array[T]) (Array[T], error) {
	return joinNew(join.Along{Axis: axis, New: true}, parts)
}

// ConcatInto is like [Concat], but copies to the front of buf, under the rules of [Array.GetInto].
func ConcatInto[T any](buf []T, axis int, parts ...Array[T]) (Array[T], error) {
	return joinInto(buf, join.Along{Axis: axis}, parts)
}

// StackInto is like [Stack], but copies to the front of buf, under the rules of [Array.GetInto].
func StackInto[T any](buf []T, axis int, parts ...Array[T]) (Array[T], error) {
	return joinInto(buf, join.Along{Axis: axis, New: true}, parts)
}

func joinNew[T any](along join.Along, parts []Array[T]) (Array[T], error) {
	var room [view.InlineRank]int
	shape, err := along.Shape(room[:], viewsOf(parts))
	if err != nil {
		return Array[T]{}, err
	}
	r, err := unwritten[T](shape)
	if err == nil {
		err = r.join(along, viewsOf(parts))
	}
	return orZero(&r, err)
}

func joinInto[T any](buf []T, along join.Along, parts []Array[T]) (Array[T], error) {
	var room [view.InlineRank]int
	shape, err := along.Shape(room[:], viewsOf(parts))
	if err != nil {
		return Array[T]{}, err
	}
	r, err := frontOf(buf, shape)
	if err != nil {
		return Array[T]{}, err
	}
	if along.Overlaps(r.v.Span(), viewsOf(parts)) {
		apart, err := joinNew(along, parts)
		copy(buf, apart.elements())
		return orZero(&r, err)
	}
	return orZero(&r, r.join(along, viewsOf(parts)))
}

// join fills a with the parts, under a guard if any is mapped.
func (a *Array[T]) join(along join.Along, parts []view.View) error {
	write := func() error {
		along.Copy(element[T]{}, &a.v, parts)
		return nil
	}
	for i := range parts {
		if parts[i].Owner != nil {
			err := view.Guard(write)
			runtime.KeepAlive(parts)
			return err
		}
	}
	return write()
}
