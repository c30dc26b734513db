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

// The random formulas seldom come to these plans. Each must equal the same steps on a copy of its computed operand.
func TestRarePlans(t *testing.T) {
	type V = calc.Value[float64]
	table, row := calc.Of(random[float64](2100, 300)), calc.Of(random[float64](300))
	ids, sevens := nd.Must(nd.Arange[int](0, 2100, 9)), calc.Of(nd.Must(nd.Scalar(7.0).Broadcast(400, 300)))
	for name, c := range map[string]struct {
		operand V
		rest    func(V) V
	}{
		"a gather from a broadcast row":   {table.Add(row), func(x V) V { return x.Get(nd.Indices(ids)).Neg() }},
		"a gather along the first axis":   {table.Add(table), func(x V) V { return x.Get(nd.On(0, nd.Indices(ids))).Neg() }},
		"a sum of a number times a value": {calc.Const(3.0).Mul(table), func(x V) V { return x.Sum(1) }},
		"rows of nothing but constants":   {sevens.Neg(), func(x V) V { return x.Max(1) }},
	} {
		want := nd.Must(c.rest(calc.Of(nd.Must(c.operand.Eval()))).Eval())
		if got, err := c.rest(c.operand).Eval(); err != nil || !got.Equal(want) {
			t.Errorf("%s gives another result, or %v", name, err)
		}
	}
}

func TestARepeatedValueIsStoredInRowsThatLieApart(t *testing.T) {
	dst := nd.Must(nd.Zeros[int32](5, 80))
	nd.Must(0, calc.Arange[int32](5).Neg().Rearrange("row -> row 70", nil).Store(dst, nd.S(":, :70")))
	for i, got := range dst.ToSlice() {
		if row, column := i/80, i%80; column < 70 && got != int32(-row) || column >= 70 && got != 0 {
			t.Fatalf("row %d has %d in column %d", row, got, column)
		}
	}
}
