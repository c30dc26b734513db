package nd_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ndkernel/ndkernel/nd"
)

func TestEqualComparesShapesAndValues(t *testing.T) {
	nan, minusZero, now := math.NaN(), math.Copysign(0, -1), time.Now()
	half := func(x float64) nd.Array[nd.Float16] { return nd.Scalar(nd.NewFloat16(float32(x))) }
	for i, c := range []struct {
		a, b any
		want bool
	}{
		{counting(2, 3), nd.Must(nd.FromStrides([]int{0, 3, 1, 4, 2, 5}, 0, []int{2, 3}, []int{1, 2})), true},
		{counting(2, 3), counting(2, 3).ReadOnly(), true},
		{counting(2, 3), counting(3, 2), false},
		{counting(2, 2), nd.Must(counting(2, 2).Transpose()), false},
		{counting(1), nd.Scalar(0), false},
		{counting(0), nd.Array[int]{}, true},
		{counting(0, 3), counting(0, 2), false},
		{nd.Scalar(nan), nd.Scalar(nan), false},
		{nd.Scalar(minusZero), nd.Scalar(0.0), true},
		{nd.Scalar(float32(minusZero)), nd.Scalar[float32](0), true},
		{nd.Scalar[complex64](1 + 2i), nd.Scalar[complex64](1 + 3i), false},
		{nd.Scalar(complex(1, nan)), nd.Scalar(complex(1, nan)), false},
		{half(nan), half(nan), false},
		{half(minusZero), half(0), true},
		{half(1), half(2), false},
		{half(1), half(-1), false},
		{half(math.Inf(-1)), half(math.Inf(-1)), true},
		{nd.Scalar(nd.NewFloat8E4M3(448)), nd.Scalar(nd.NewFloat8E4M3(448)), true},
		{nd.Scalar(nd.NewFloat8E4M3(float32(nan))), nd.Scalar(nd.NewFloat8E4M3(float32(nan))), false},
		{nd.Must(nd.FromBytes[bool]([]byte{0, 2}, 2)), nd.Vector([]bool{false, true}), true},
		{nd.Vector([]bool{true, true}), nd.Vector([]bool{false, true}), false},
		{nd.Vector([]string{"a", "b"}), nd.Vector([]string{"a", "c"}), false},
		{nd.Scalar([]int{1}), nd.Scalar([]int{1}), true},
		{nd.Scalar([]int{1}), nd.Scalar([]int{2}), false},
		{nd.Scalar(now), nd.Scalar(now.UTC()), true},
		{nd.Scalar(counting(2)), nd.Scalar(counting(2)), true},
		{struct{ A nd.Array[int] }{counting(2)}, struct{ A nd.Array[int] }{counting(2)}, true},
	} {
		if diff := cmp.Diff(c.a, c.b); (diff == "") != c.want {
			t.Errorf("case %d: %v and %v differ by %q", i, c.a, c.b, diff)
		}
	}
}

func TestEqualOfVastViewsIsQuickOrRefused(t *testing.T) {
	n := vastRoot(t)
	zeros := nd.Vector(make([]int, n))
	rows := nd.Must(zeros.Broadcast(n, n))
	if !rows.Equal(rows.ReadOnly()) || !zeros.Equal(nd.Must(nd.Scalar(0).Broadcast(n))) {
		t.Error("equal views differ")
	}
	refused(t, []refusal{{panicOf(func() { rows.Equal(nd.Must(rows.Transpose())) }), nd.ErrTooLarge, "limit"}})
}

func TestShapeAsUndoesDims(t *testing.T) {
	if got := nd.ShapeAs[int64](counting(2, 0, 300)); !slices.Equal(got, []int64{2, 0, 300}) {
		t.Errorf("got %v", got)
	}
	refused(t, []refusal{
		{panicOf(func() { nd.ShapeAs[uint8](counting(2, 300)) }), nd.ErrTooLarge, "axis 1 has length 300, which does not fit uint8"},
		{panicOf(func() { nd.ShapeAs[int8](counting(128)) }), nd.ErrTooLarge, "int8"},
	})
}

func caught(f func()) (err error) {
	defer nd.Catch(&err)
	f()
	return io.EOF
}

func TestCatchStopsOnlyOurPanics(t *testing.T) {
	refused(t, []refusal{
		{caught(func() { counting(2).At(5) }), nd.ErrIndex, "index 5"},
		{caught(func() { nd.Must(counting(2).Reshape(3)) }), nd.ErrShape, "(3,)"},
	})
	foreign := errors.New("another package's")
	if err := caught(func() { nd.Must(0, foreign) }); err != foreign { //nolint:errorlint // it must be the very same
		t.Errorf("Must's panic became %#v", err)
	}
	if err := panicOf(func() { nd.Must(0, foreign) }); !errors.Is(err, foreign) || err.Error() != foreign.Error() {
		t.Errorf("Must panics with %#v", err)
	}
	if err := caught(func() {}); !errors.Is(err, io.EOF) {
		t.Errorf("without a panic, the function's error became %v", err)
	}
	for _, theirs := range []error{foreign, fmt.Errorf("theirs: %w", errorOf(counting(2).Reshape(3)))} {
		if err := panicOf(func() { _ = caught(func() { panic(theirs) }) }); !errors.Is(err, theirs) {
			t.Errorf("the panic %v became %v", theirs, err)
		}
	}
	if _, ok := errors.AsType[runtime.Error](panicOf(func() { _ = caught(func() { _ = counting(1).Shape()[1] }) })); !ok {
		t.Error("a runtime error did not pass")
	}
}

func TestBroadcastShapes(t *testing.T) {
	got := fmt.Sprint(nd.Must(nd.BroadcastShapes()), nd.Must(nd.BroadcastShapes([]int{3, 1}, nil, []int{2, 1, 0}, []int{1})))
	if got != "[] [2 3 0]" {
		t.Errorf("got %s", got)
	}
	refused(t, []refusal{
		{errorOf(nd.BroadcastShapes([]int{2, 3}, []int{2})), nd.ErrShape, "shape (2,) does not broadcast with (2, 3)"},
		{errorOf(nd.BroadcastShapes([]int{-1})), nd.ErrShape, "negative"},
		{errorOf(nd.BroadcastShapes([]int{math.MaxInt}, []int{2, 1})), nd.ErrTooLarge, "more elements"},
	})
}
