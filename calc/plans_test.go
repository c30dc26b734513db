package calc_test

import (
	"errors"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
)

// The random formulas come too seldom to the plans in this file to be sure of finding a fault in them.

// Each formula must equal the same steps on a copy of its computed operand.
func TestRarePlans(t *testing.T) {
	type V = calc.Value[float64]
	table, row := calc.Of(random[float64](2100, 300)), calc.Of(random[float64](1, 300))
	ids, sevens := nd.Must(nd.Arange[int](0, 2100, 9)), calc.Of(nd.Must(nd.Scalar(7.0).Broadcast(400, 300)))
	for name, c := range map[string]struct {
		operand V
		rest    func(V) V
	}{
		"a gather from a broadcast row":   {table.Add(row), func(x V) V { return x.Get(nd.Indices(ids)).Neg() }},
		"a gather along the first axis":   {table.Add(table), func(x V) V { return x.Get(nd.On(0, nd.Indices(ids))).Neg() }},
		"a sum of a number times a value": {calc.Const(3.0).Mul(table), func(x V) V { return x.Sum(1) }},
		"a join in two arrangements": {
			table.Get(nd.To(299)).Pad(1, [2]int{0, 1}).Neg(), func(x V) V { return x.Sub(x.Transpose()) },
		},
		"the greatest across a softmax": {table.Get(nd.To(300)).Softmax(1), func(x V) V { return x.Max(0) }},
		"rows of nothing but constants": {sevens.Neg(), func(x V) V { return x.Max(1) }},
	} {
		want := nd.Must(c.rest(calc.Of(nd.Must(c.operand.Eval()))).Eval())
		if got, err := c.rest(c.operand).Eval(); err != nil || !got.Equal(want) {
			t.Errorf("%s gives another result, or %v", name, err)
		}
	}
}

func TestARepeatedValueIsStoredInRowsThatLieApart(t *testing.T) {
	dst := nd.Must(nd.Zeros[int32](5, 80))
	nd.Must(0, calc.Arange[int32](5).Rearrange("row -> row 70", nil).Store(dst, nd.S(":, :70")))
	for i, got := range dst.ToSlice() {
		if row, column := i/80, i%80; column < 70 && got != int32(row) || column >= 70 && got != 0 {
			t.Fatalf("row %d has %d in column %d", row, got, column)
		}
	}
}

// Few long rows are each split among threads, and their totals are written at the end.
func TestTotalsOfSplitRowsGoAnywhere(t *testing.T) {
	const n = 300_000
	rows := calc.Of(nd.Must(nd.Must(nd.Vector([]float32{1, 2}).Unsqueeze(1)).Broadcast(2, n)))
	apart, weights := nd.Must(nd.Zeros[float32](3)), nd.Must(nd.FromSlice([]float32{2, 4}, 2, 1))
	if err := rows.Sum(1).Store(apart, nd.S("::-2")); err != nil || !apart.Equal(nd.Vector([]float32{2 * n, 0, n})) {
		t.Errorf("stored apart: %v, %v", apart, err)
	}
	if err := rows.Mul(calc.Of(weights)).Sum(1).Keep().Store(weights); err != nil || weights.At(0, 0) != 2*n || weights.At(1, 0) != 8*n {
		t.Errorf("stored over an operand: %v, %v", weights, err)
	}
	if _, err := calc.Cast[int16](rows).Sum(1).Eval(); !errors.Is(err, nd.ErrValue) {
		t.Errorf("a total that does not fit gives %v", err)
	}
}

// The engine computes only the part of a value that is taken, but an error in the rest must still come.
func TestAnErrorInAPartThatIsNotTaken(t *testing.T) {
	type V = calc.Value[int32]
	const n = 400
	table, ones := random[int32](n, n), nd.Must(nd.Must(nd.Scalar[int32](1).Broadcast(n, n)).Clone().Reshape(n, n))
	nd.Must(0, ones.SetAt(0, -1, -1))
	ids := make([]int, n)
	ids[n-1] = n
	x, divisors := calc.Of(table), calc.Of(ones)
	for _, c := range []struct {
		name  string
		value V
		kind  error
	}{
		{"a quotient", x.FloorDiv(divisors), nd.ErrValue},
		{"a quotient of a join", x.Roll(n / 2).FloorDiv(divisors), nd.ErrValue},
		{"a join of a quotient", calc.Concat(0, x, x.FloorDiv(divisors)), nd.ErrValue},
		{"a gather", calc.Of(table, calc.Indices(calc.Of(nd.Vector(ids)))), nd.ErrIndex},
	} {
		for part, v := range map[string]V{
			"a slice":      c.value.Get(nd.To(n - 1)).Neg(),
			"a few rows":   c.value.Get(nd.Ints(0, 1)),
			"a padded one": c.value.Pad(0, [2]int{n, 0}).Get(nd.To(n + n/2)).Neg(),
			"a resize":     c.value.Resize(calc.Nearest, n/4, n/4).Get(nd.To(2)),
		} {
			if _, err := v.Eval(); !errors.Is(err, c.kind) {
				t.Errorf("%s, %s: got %v, want %v", c.name, part, err, c.kind)
			}
		}
	}
}

func TestACastOverItsOwnOperand(t *testing.T) {
	for _, n := range []int{5, 1003} {
		want := nd.Must(nd.Arange[int32](-n, 0))
		integers := want.Clone()
		data, _ := integers.Data()
		floats := nd.Must(nd.FromBytes[float32](proptest.BytesOf(data), n))
		if err := calc.Cast[float32](calc.Of(integers)).Store(floats); err != nil || !floats.Equal(nd.Cast[float32](want)) {
			t.Errorf("%d elements of one width give another result, or %v", n, err)
		}
		halves := nd.Must(nd.Must(nd.FromBytes[int16](proptest.BytesOf(data), n, 2)).Get(nd.S(":, 0")))
		nd.Must(0, halves.Set(nd.Cast[int16](want)))
		if err := calc.Cast[int32](calc.Of(halves)).Store(integers); err != nil || !integers.Equal(want) {
			t.Errorf("%d elements of half the width give another result, or %v", n, err)
		}
	}
}
