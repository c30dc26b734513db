package calc_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// alongEachAxis computes f on some copies of a run of values, laid out as rows and as columns. It returns the last result of each.
func alongEachAxis[T nd.Real](run []T, f func(x calc.Value[T], axis int) calc.Value[T]) (last []T) {
	for _, copies := range []int{1, 3, 20} {
		rows := nd.Must(nd.FromSlice(slices.Repeat(run, copies), copies, len(run)))
		for axis, a := range []nd.Array[T]{nd.Must(rows.Transpose()).Clone(), rows} {
			results := nd.Must(f(calc.Of(a), axis).Eval()).ToSlice()
			last = append(last, results[len(results)-1])
		}
	}
	return last
}

func TestProdOverflowsOnlyAsAWhole(t *testing.T) {
	t.Run("float32", testProd[float32])
	t.Run("float64", testProd[float64])
}

func testProd[T float32 | float64](t *testing.T) {
	for _, c := range []struct {
		run  []T
		want float64
	}{
		{nd.Must(nd.Arange[T](58)).ToSlice(), 0},
		{nd.Must(nd.Arange[T](400)).ToSlice(), 0},
		{slices.Repeat([]T{1e3, 1e-3}, 13), 1},
		{slices.Repeat([]T{2, 0.5}, 2048), 1},
		{slices.Concat(slices.Repeat([]T{0.5}, 20000), slices.Repeat([]T{2}, 20001)), 2},
	} {
		for i, got := range alongEachAxis(c.run, func(x calc.Value[T], axis int) calc.Value[T] { return x.Prod(axis) }) {
			if !(math.Abs(float64(got)-c.want) <= 1e-5*c.want) {
				t.Errorf("layout %d of %d elements from %v: %v, want %v", i, len(c.run), c.run[0], got, c.want)
			}
		}
	}
}

func TestLongTotalsAreAccurate(t *testing.T) {
	const n = 50000
	tenths := slices.Repeat([]float32{0.1}, n)
	for _, got := range alongEachAxis(tenths, calc.Value[float32].CumSum) {
		if got != n/10 {
			t.Errorf("CumSum ends at %v, want %v", got, n/10)
		}
	}
	for _, got := range alongEachAxis(append([]float32{1 << 24}, slices.Repeat([]float32{1}, n)...), calc.Value[float32].CumSum) {
		if got != 1<<24+n {
			t.Errorf("CumSum ends at %v, want %v", got, 1<<24+n)
		}
	}
	for _, got := range alongEachAxis(tenths, func(x calc.Value[float32], axis int) calc.Value[float32] { return x.Sum(axis) }) {
		if math.Abs(float64(got)-n/10) > 0x1p-22*n/10 {
			t.Errorf("Sum is %v, want %v", got, n/10)
		}
	}
}

func TestClipLeavesAZeroThatEqualsABound(t *testing.T) {
	minusZero := math.Copysign(0, -1)
	for _, n := range []int{1, 100} {
		for _, c := range [][3]float64{{minusZero, 0, 1}, {0, -1, minusZero}} {
			x := calc.Of(nd.Vector(slices.Repeat(c[:1], n)))
			for _, v := range []calc.Value[float64]{x.Clip(c[1], c[2]), x.MulScalar(2).Clip(c[1], c[2])} {
				if got := nd.Must(v.Eval()).ToSlice()[0]; math.Signbit(got) != math.Signbit(c[0]) {
					t.Errorf("Clip(%v, %v) of %v is %v", c[1], c[2], c[0], got)
				}
			}
		}
	}
}

func TestNoIntegerIsDividedInSilence(t *testing.T) {
	hits := calc.Of(nd.Vector([]uint8{1, 1, 1, 0}))
	for step, v := range map[string]calc.Value[uint8]{"Div": hits.Div(calc.Const[uint8](4)), "DivScalar": hits.DivScalar(255), "Mean": hits.Mean()} {
		_, err := v.Eval()
		if !errors.Is(err, nd.ErrValue) {
			t.Fatalf("the error of %s is %v, want ErrValue", step, err)
		}
		for _, word := range []string{step + ":", "Cast", "FloorDiv"} {
			if !strings.Contains(err.Error(), word) {
				t.Errorf("%q does not say %q", err, word)
			}
		}
	}
}

func TestPositionsAreCheckedForAnEmptyResult(t *testing.T) {
	x := calc.Of(nd.Must(nd.Zeros[float32](3, 0)))
	for last, want := range map[int]error{2: nil, 3: nd.ErrIndex} {
		if _, err := x.Get(calc.Indices(calc.Arange[int](last + 1))).Eval(); !errors.Is(err, want) {
			t.Errorf("positions up to %d give %v, want %v", last, err, want)
		}
	}
}
