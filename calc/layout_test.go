package calc_test

import (
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
)

// The reference gives sums of floats only to within a tolerance, so it cannot show this.
func TestBitsDoNotDependOnLayout(t *testing.T) {
	proptest.ForAll(t, 1000, anyLayout[float32], anyLayout[float64], anyLayout[int16], anyLayout[nd.Float16])
}

// anyLayout reduces operands of any layout, and row-major copies of them.
func anyLayout[T nd.Real](c *proptest.Case) {
	shrink := proptest.OneOf(c, 1, 4, 16, 64, 256, 256)
	defer sizes.Shrink(shrink)()
	shape := c.Shape(2)
	axes, reduction, form := c.Perm(len(shape))[:c.Between(1, len(shape)-1)], c.IntN(5), c.IntN(7)
	c.Note("thresholds divided by", shrink, "axes", axes, "reduction", reduction, "formula", form)
	operand := func(shape []int) nd.Array[T] {
		a, _ := proptest.Target[T](c, shape...)
		values := make([]float64, a.Size())
		for i := range values {
			values[i] = 2 * c.NormFloat64()
		}
		c.Succeed(a.Set(nd.Cast[T](nd.Must(nd.FromSlice(values, shape...)))))
		return a
	}
	reduce := func(x calc.Value[T]) calc.Value[T] {
		return []calc.Value[T]{x.Sum(axes...), x.Mean(axes...), x.Min(axes...), x.Max(axes...), x.Prod(axes...)}[reduction].Keep()
	}
	build := func(a, b nd.Array[T]) calc.Value[T] {
		x, y := calc.Of(a), calc.Of(b)
		sum := x.Add(y)
		centred := sum.Sub(reduce(sum))
		return []calc.Value[T]{
			reduce(x), reduce(x.Mul(y)), x.Sub(reduce(sum)), centred, centred.Mul(reduce(centred.Abs())), sum.Softmax(axes[0]), centred.CumSum(axes[0]),
		}[form]
	}
	x, y := operand(shape), operand(c.Within(shape))
	want, wantErr := build(x.Clone(), y.Clone()).Eval()
	got, err := build(x, y).Eval()
	if (err == nil) != (wantErr == nil) {
		c.Fatalf("the error is %v, and for the copies %v", err, wantErr)
	}
	proptest.Equal(c, got, want.Shape(), want.ToSlice())
}

// The rows of a transposed operand take several tiles, and its result is staged, so a value cannot wait there.
func TestRowsOfATransposedOperandAreUsedAgain(t *testing.T) {
	const rows, n = 2000, 300
	columns := nd.Must(nd.Must(nd.Arange[float32](n*rows)).Reshape(n, rows))
	x := calc.Of(columns).Transpose().AddScalar(1)
	for i, got := range nd.Must(x.Sub(x.Max(1).Keep()).Eval()).ToSlice() {
		if want := float32((i%n - (n - 1)) * rows); got != want {
			t.Fatalf("element %d is %v, want %v", i, got, want)
		}
	}
}

// An int32 must not wait in a result of float32, though it would fit: a chain would read it as a float.
func TestAValueOfAnotherTypeIsUsedAgain(t *testing.T) {
	const rows, n = 3, 100
	x := calc.Of(nd.Must(nd.Must(nd.Arange[int32](rows*n)).Reshape(rows, n))).AddScalar(1)
	centred := x.Sub(x.Max(1).Keep())
	for i, got := range nd.Must(calc.Cast[float32](centred).MulScalar(2).Eval()).ToSlice() {
		if want := float32(2 * (i%n - (n - 1))); got != want {
			t.Fatalf("element %d is %v, want %v", i, got, want)
		}
	}
}
