package jointest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/ndkernel/ndkernel/nd"
)

// An elementType compares the library with the reference's answer to a call, on one type.
type elementType interface {
	compare(c call, want []plain, random *rand.Rand) error
}

// labelled is an element type, as the function that gives each label a value.
type labelled[T comparable] func(label int) T

// One of each width that the copies tell apart, and one with pointers.
var elementTypes = []elementType{
	labelled[uint8](func(i int) uint8 { return uint8(i % 251) }),
	labelled[nd.Float16](func(i int) nd.Float16 { return nd.Float16FromBits(uint16(i)) }),
	labelled[float32](func(i int) float32 { return float32(i) }),
	labelled[int64](func(i int) int64 { return int64(i) * 0x100000001 }),
	labelled[complex128](func(i int) complex128 { return complex(float64(i), -float64(i)) }),
	labelled[string](strconv.Itoa),
}

const unused = -1 // the label of memory that no array covers

// lay returns p as an array that is dense, or with the given odds has its axes spaced, reversed or reordered.
func (value labelled[T]) lay(p plain, random *rand.Rand, odds float64) nd.Array[T] {
	order := make([]int, len(p.Shape))
	for i := range order {
		order[i] = len(order) - 1 - i
	}
	if random.Float64() < odds/2 {
		order = random.Perm(len(order))
	}
	strides, offset, span := make([]int, len(order)), 0, 1
	for _, axis := range order {
		if random.Float64() < odds/2 {
			span++
		}
		strides[axis] = span
		if random.Float64() < odds/3 && size(p.Shape) > 0 {
			strides[axis], offset = -span, offset+span*(p.Shape[axis]-1)
		}
		span *= max(p.Shape[axis], 1)
	}
	a := nd.Must(nd.FromStrides(slices.Repeat([]T{value(unused)}, span), offset, p.Shape, strides))
	build(p.Shape, func(pos []int) int {
		if err := a.SetAt(value(p.at(pos)), pos...); err != nil {
			panic(err)
		}
		return 0
	})
	return a
}

func (value labelled[T]) compare(c call, want []plain, random *rand.Rand) error {
	var in []nd.Array[T]
	odds := []float64{0, 0, 0.05, 0.8}[random.IntN(4)]
	for _, p := range numbered(c.Shapes) {
		in = append(in, value.lay(p, random, odds))
	}
	switch c.Op {
	case "concat":
		return value.compareJoin(c.Axis, in, want, nd.Concat[T], nd.ConcatInto[T], (*nd.List[T]).Concat)
	case "stack":
		return value.compareJoin(c.Axis, in, want, nd.Stack[T], nd.StackInto[T], (*nd.List[T]).Stack)
	case "split":
		return errors.Join(value.are(want)(in[0].Split(c.Axis, c.Sizes...)),
			value.are(want)(slots(nd.SplitList("", in[0], c.Axis, c.Sizes...))))
	default:
		return errors.Join(value.are(want)(in[0].Unstack(c.Axis)), value.are(want)(slots(nd.UnstackList("", in[0], c.Axis))))
	}
}

func (value labelled[T]) compareJoin(axis int, in []nd.Array[T], want []plain,
	join func(int, ...nd.Array[T]) (nd.Array[T], error),
	joinInto func([]T, int, ...nd.Array[T]) (nd.Array[T], error),
	joinList func(*nd.List[T], int) (nd.Array[T], error),
) error {
	const margin = 70 // more than a vector, on each side of the result
	var list nd.List[T]
	for _, a := range in {
		if err := list.Append(a); err != nil {
			return err
		}
	}
	memory := slices.Repeat([]int{unused}, 2*margin)
	if want != nil {
		memory = slices.Insert(memory, margin, want[0].Data...)
	}
	buf := slices.Repeat([]T{value(unused)}, len(memory))
	is := func(a nd.Array[T], err error) error { return value.are(want)([]nd.Array[T]{a}, err) }
	return errors.Join(is(join(axis, in...)), is(joinList(&list, axis)), is(joinInto(buf[margin:], axis, in...)),
		value.are([]plain{{[]int{len(memory)}, memory}})([]nd.Array[T]{nd.Vector(buf)}, nil))
}

func slots[T any](l *nd.List[T], err error) (arrays []nd.Array[T], _ error) {
	for i := 0; err == nil && i < l.Len(); i++ {
		arrays = append(arrays, nd.Must(l.Get(i)))
	}
	return arrays, err
}

// are returns a check that a call gave want, or ErrShape if that is nil.
func (value labelled[T]) are(want []plain) func([]nd.Array[T], error) error {
	return func(got []nd.Array[T], err error) error {
		switch {
		case want == nil && errors.Is(err, nd.ErrShape):
			return nil
		case err != nil:
			return err
		case len(got) != len(want):
			return fmt.Errorf("got %d arrays of %T, want %d", len(got), value(0), len(want))
		}
		for i, w := range want {
			same := func(v T, label int) bool { return v == value(label) }
			if !slices.Equal(got[i].Shape(), w.Shape) || !slices.EqualFunc(got[i].ToSlice(), w.Data, same) {
				return fmt.Errorf("array %d of %T has shape %v, want %v; it holds\n%v", i, value(0), got[i].Shape(), w.Shape, got[i])
			}
		}
		return nil
	}
}
