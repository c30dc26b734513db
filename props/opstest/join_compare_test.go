package opstest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
)

// An elementType compares the library with the reference's answer to a call, on one type.
type elementType interface {
	compare(c joinCall, want []plain, room *Case)
}

// labelled is an element type, as the function that gives each label a value.
type labelled[T comparable] func(label int) T

var words = sync.OnceValue(func() (all []string) {
	for i := range 1009 {
		all = append(all, strconv.Itoa(i))
	}
	return all
})

// One of each width that the copies tell apart, and one with pointers.
var elementTypes = []elementType{
	labelled[uint8](func(i int) uint8 { return uint8(i % 251) }),
	labelled[nd.Float16](func(i int) nd.Float16 { return nd.Float16FromBits(uint16(i)) }),
	labelled[float32](func(i int) float32 { return float32(i) }),
	labelled[int64](func(i int) int64 { return int64(i) * 0x100000001 }),
	labelled[complex128](func(i int) complex128 { return complex(float64(i), -float64(i)) }),
	labelled[string](func(i int) string { return words()[i%len(words())] }),
}

func (value labelled[T]) compare(c joinCall, want []plain, room *Case) {
	var in []nd.Array[T]
	odds := OneOf(room, 0, 0, 0.05, 0.8) // of a part that is not dense
	for _, p := range numbered(c.Shapes) {
		values, layout := make([]T, len(p.Data)), Dense
		for i, label := range p.Data {
			values[i] = value(label)
		}
		if room.Float64() < odds {
			layout = room.AnyLayout(Scrambled)
		}
		in = append(in, PlaceIn(room, layout, values, p.Shape...))
	}
	room.Note(c)
	room.Everywhere(func() { room.Succeed(value.run(c, in, want, room)) })
}

func (value labelled[T]) run(c joinCall, in []nd.Array[T], want []plain, room *Case) error {
	switch c.Op {
	case "concat":
		return value.compareJoin(room, c.Axis, in, want, nd.Concat[T], nd.ConcatInto[T], (*nd.List[T]).Concat)
	case "stack":
		return value.compareJoin(room, c.Axis, in, want, nd.Stack[T], nd.StackInto[T], (*nd.List[T]).Stack)
	case "split":
		return errors.Join(value.are(want)(in[0].Split(c.Axis, c.Sizes...)),
			value.are(want)(slots(nd.SplitList("", in[0], c.Axis, c.Sizes...))))
	default:
		return errors.Join(value.are(want)(in[0].Unstack(c.Axis)), value.are(want)(slots(nd.UnstackList("", in[0], c.Axis))))
	}
}

func (value labelled[T]) compareJoin(room *Case, axis int, in []nd.Array[T], want []plain,
	join func(int, ...nd.Array[T]) (nd.Array[T], error),
	joinInto func([]T, int, ...nd.Array[T]) (nd.Array[T], error),
	joinList func(*nd.List[T], int) (nd.Array[T], error),
) error {
	var list nd.List[T]
	for _, a := range in {
		if err := list.Append(a); err != nil {
			return err
		}
	}
	n := 0
	if want != nil {
		n = len(want[0].Data)
	}
	is := func(a nd.Array[T], err error) error { return value.are(want)([]nd.Array[T]{a}, err) }
	return errors.Join(is(join(axis, in...)), is(joinList(&list, axis)), is(joinInto(Buffer[T](room, n), axis, in...)))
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
