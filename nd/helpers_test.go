package nd_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// counting returns an array of the given shape that holds 0, 1, 2 and so on.
func counting(shape ...int) nd.Array[int] {
	size := 1
	for _, n := range shape {
		size *= n
	}
	data := make([]int, size)
	for i := range data {
		data[i] = i
	}
	return nd.Must(nd.FromSlice(data, shape...))
}

// check stands for the caller's error handling.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// holds checks an array's shape and its elements in row-major order, read one at a time.
func holds(t *testing.T, a nd.Array[int], shape []int, want ...int) {
	t.Helper()
	if !slices.Equal(a.Shape(), shape) || a.Rank() != len(shape) || a.Size() != len(want) {
		t.Errorf("got shape %v, rank %d and size %d; want shape %v", a.Shape(), a.Rank(), a.Size(), shape)
		return
	}
	for i := range want {
		if pos := unravel(i, shape); a.At(pos...) != want[i] {
			t.Errorf("element %v is %d, want %d", pos, a.At(pos...), want[i])
			return
		}
	}
}

// unravel returns the position of the i-th element of a shape in row-major order.
func unravel(i int, shape []int) []int {
	pos := make([]int, len(shape))
	for axis, n := range slices.Backward(shape) {
		pos[axis], i = i%n, i/n
	}
	return pos
}

func errorOf[V any](_ V, err error) error { return err }

// panicOf returns the error that f panics with.
func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

// A refusal is an error, with the kind and a part of the message that it must have.
type refusal struct {
	err, kind error
	says      string
}

func refused(t *testing.T, cases []refusal) {
	t.Helper()
	for i, c := range cases {
		if _, ok := errors.AsType[*nd.Error](c.err); !ok || !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.says) {
			t.Errorf("case %d: got %v; want %q, saying %q", i, c.err, c.kind, c.says)
		}
	}
}
