package calc_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
)

// These are the rules of the steps that keep a whole job in one formula.

func TestErrorsOfJobsNameTheirStep(t *testing.T) {
	dst := random[float32](2, 3)
	x, n := calc.Of(dst), calc.Of(nd.Vector([]int8{1, -2, 0}))
	empty, second := x.Get(nd.To(0)), func(_ calc.Value[float32], v calc.Value[int]) calc.Value[int] { return v }
	greatest, _ := x.TopK(4, 1)
	var long calc.Value[float32]
	for range 20 {
		long = long.Neg()
	}
	for _, c := range []struct {
		err, kind error
		step      string
	}{
		{errorOf(x.Get(calc.Indices(n.AddScalar(1))).Eval()), nd.ErrIndex, "Get: index 2"},
		{errorOf(calc.Of(dst, calc.Pick(1, n)).Eval()), nd.ErrShape, "Of: "},
		{errorOf(x.Get(calc.Coords(n, 0)).Eval()), nd.ErrShape, "Get: "},
		{errorOf(x.Get(n.IsNaN().Index()).Eval()), nd.ErrIndex, "Get: "},
		{errorOf(x.Get(calc.Cond{}.Index()).Eval()), nd.ErrValue, "Get: a zero Value"},
		{errorOf(x.Get(n.Mod(n).IsNaN().Index()).Shape()), nd.ErrValue, "Mod: "},
		{calc.Const[float32](7).Store(dst, calc.Indices(n.AddScalar(1))), nd.ErrIndex, "Store: index 2"},
		{calc.Const[float32](7).Store(dst, calc.Indices(n.FloorDiv(n))), nd.ErrValue, "FloorDiv: "},
		{x.Store(dst, x.IsFinite().Index()), nd.ErrShape, "Store: "},
		{x.Store(dst, calc.Indices(calc.Value[int]{})), nd.ErrValue, "Store: a zero Value"},
		{x.Store(dst, nd.S("0:1:2:3")), nd.ErrSyntax, "Store: "},
		{x.Store(dst, nd.Point(2)), nd.ErrIndex, "Store: index 2"},
		{errorOf(calc.Value[int]{}.Clip(0, 1).Eval()), nd.ErrValue, "Clip: a zero Value"},
		{errorOf(x.Resize(calc.Linear, 1, 2, 3).Eval()), nd.ErrShape, "Resize: "},
		{errorOf(x.Resize(calc.Linear, -2).Eval()), nd.ErrShape, "Resize: "},
		{errorOf(x.Sample(calc.Linear, x, x, x).Eval()), nd.ErrShape, "Sample: "},
		{errorOf(x.Sample(calc.Linear, x, x.Transpose()).Eval()), nd.ErrShape, "Sample: "},
		{errorOf(x.Sample(calc.Cubic, x).Eval()), nd.ErrValue, "Sample: "},
		{errorOf(x.Pad(0, [2]int{math.MaxInt / 4, 0}, [2]int{math.MaxInt / 4, 0}).Eval()), nd.ErrTooLarge, "Pad: "},
		{errorOf(x.Add(long).Eval()), nd.ErrValue, "Neg: a zero Value"},
		{errorOf(x.Item()), nd.ErrShape, "Item: shape (2, 3)"},
		{errorOf(empty.IsNaN().Item()), nd.ErrShape, "Item: shape (0, 3)"},
		{errorOf(calc.Cond{}.Shape()), nd.ErrValue, "Shape: a zero Value"},
		{calc.EvalAll(x.As(nil)), nd.ErrValue, "EvalAll: "},
		{calc.EvalAll(x.Neg().As(&dst), calc.Result{}), nd.ErrValue, "EvalAll: a zero Value"},
		{errorOf(calc.Arange[int8](200).Eval()), nd.ErrValue, "Arange: "},
		{errorOf(calc.Arange[int](0, 5, 0).Eval()), nd.ErrIndex, "Arange: "},
		{errorOf(calc.FromMask[int](calc.Cond{}).Eval()), nd.ErrValue, "FromMask: "},
		{errorOf(calc.Concat(0, x, x.Transpose()).Eval()), nd.ErrShape, "Concat: "},
		{errorOf(calc.Concat[float32](0).Eval()), nd.ErrShape, "Concat: "},
		{errorOf(calc.Stack(3, x, x).Eval()), nd.ErrShape, "Stack: "},
		{errorOf(x.Pad(0, [2]int{-1, 0}).Eval()), nd.ErrShape, "Pad: "},
		{errorOf(x.Pad(0, [2]int{math.MaxInt, 1}).Eval()), nd.ErrTooLarge, "Pad: "},
		{errorOf(empty.Extend(nd.Wrap, [2]int{1, 0}).Eval()), nd.ErrShape, "Extend: "},
		{errorOf(x.Extend(99, [2]int{1, 0}).Eval()), nd.ErrValue, "Extend: "},
		{errorOf(x.Roll(1, 1, 1).Eval()), nd.ErrShape, "Roll: "},
		{errorOf(x.Windows(1, 4, 1).Eval()), nd.ErrShape, "Windows: "},
		{errorOf(x.Rearrange("a b -> (a", nil).Eval()), nd.ErrSyntax, "Rearrange: "},
		{errorOf(x.Rearrange("a b c -> c b a", nil).Eval()), nd.ErrShape, "Rearrange: "},
		{errorOf(x.Unsqueeze(3).Eval()), nd.ErrShape, "Unsqueeze: "},
		{errorOf(empty.ArgMax(0).Eval()), nd.ErrShape, "ArgMax: "},
		{errorOf(x.ArgMin(2).Eval()), nd.ErrShape, "ArgMin: "},
		{errorOf(x.Sort(2).Eval()), nd.ErrShape, "Sort: "},
		{errorOf(x.Sort(0).Keep().Eval()), nd.ErrShape, "Keep: "},
		{errorOf(greatest.Eval()), nd.ErrShape, "TopK: "},
		{errorOf(second(x.TopK(1, 2)).Eval()), nd.ErrShape, "TopK: "},
		{errorOf(n.Pow(n).Eval()), nd.ErrValue, "Pow: "},
		{errorOf(n.FloorDivScalar(0).Eval()), nd.ErrValue, "FloorDivScalar: "},
		{errorOf(n.Sin().Eval()), nd.ErrValue, "Sin: this step needs floats"},
		{errorOf(n.Cos().Eval()), nd.ErrValue, "Cos: this step needs floats"},
		{errorOf(n.Log1p().Eval()), nd.ErrValue, "Log1p: this step needs floats"},
		{errorOf(n.Var().Eval()), nd.ErrValue, "Var: this step needs floats"},
		{errorOf(empty.Std(0).Eval()), nd.ErrValue, "Std: there is no Std of nothing"},
		{errorOf(x.LogSumExp(0, 0).Eval()), nd.ErrShape, "LogSumExp: "},
		{errorOf(x.Quantile(50).Eval()), nd.ErrValue, "Quantile: q is 50"},
		{errorOf(x.Quantile(math.NaN()).Eval()), nd.ErrValue, "Quantile: q is NaN"},
		{errorOf(x.CumMax(2).Eval()), nd.ErrShape, "CumMax: "},
		{errorOf(x.CumMin(-3).Eval()), nd.ErrShape, "CumMin: "},
	} {
		if _, typed := errors.AsType[*nd.Error](c.err); !typed || !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), "calc: "+c.step) {
			t.Errorf("got %v, want %v with %q", c.err, c.kind, c.step)
		}
	}
	if !dst.Equal(random[float32](2, 3)) {
		t.Error("an error wrote to the destination")
	}
}

func TestVerbsRefuseAFormulaAsAnIndex(t *testing.T) {
	a, positions := random[float32](2, 2), calc.Of(nd.Vector([]int{1, 0}))
	mask, rows := positions.GreaterScalar(0).Index(), calc.Indices(positions)
	for i, idx := range []nd.Index{
		mask, rows, calc.Pick(1, positions), calc.Pick(1, positions).Keep(), calc.Coords(positions, 0),
		nd.S(":, {}", mask), nd.On(1, rows), nd.Flat(rows), nd.Outer(rows, mask),
	} {
		for verb, err := range map[string]error{
			"Get":        errorOf(a.Get(idx)),
			"GetInto":    errorOf(a.GetInto(make([]float32, 4), idx)),
			"Set":        a.Set(nd.Scalar[float32](7), idx),
			"Fill":       a.Fill(7, idx),
			"Update":     a.Update(func(float32) float32 { return 7 }, idx),
			"Accumulate": nd.Accumulate(a, nd.Add, nd.Scalar[float32](7), idx),
		} {
			if !errors.Is(err, nd.ErrIndex) || !strings.Contains(err.Error(), "Eval") {
				t.Errorf("%s of index %d gives %v, want ErrIndex and the advice to Eval", verb, i, err)
			}
		}
	}
	if !a.Equal(random[float32](2, 2)) {
		t.Error("an error wrote to the array")
	}
}

func TestEvalAllSetsSeparateArrays(t *testing.T) {
	for _, n := range []int{3, 3000} {
		a := random[float32](n)
		x := calc.Of(a)
		negated, all := x.Neg(), make([]nd.Array[float32], 4)
		nd.Must(0, calc.EvalAll(negated.As(&all[0]), negated.As(&all[1]), negated.Reshape(-1).As(&all[2]), x.As(&all[3])))
		for i, result := range all {
			if nd.Count(nd.Equal(result, 7)) > 0 {
				t.Errorf("of %d elements, result %d shares memory with an earlier one", n, i)
			}
			nd.Must(0, result.Fill(7))
		}
		if !a.Equal(random[float32](n)) {
			t.Errorf("a result of %d elements is its operand", n)
		}
	}
	if err := calc.EvalAll(); err != nil {
		t.Errorf("with no results: %v", err)
	}
}

func TestWhatAMaskSharesIsComputedOnce(t *testing.T) {
	for _, n := range []int{5, 5000} {
		sorted := calc.Of(random[float32](n, 4)).Exp().Sort(0)
		found := sorted.Get(sorted.Max(1).GreaterScalar(1.5).Index())
		passes := found.Get(found.Min(1).LessScalar(2.5).Index()).Add(found.Sum(0)).Div(sorted.Sum(0)).Explain()
		for step, want := range map[string]int{"Exp(": 1, "Sort(": 1, "Greater(": 1, "Gather(": 2} {
			if got := strings.Count(passes, step); got != want {
				t.Errorf("%s comes %d times, want %d:\n%s", step, got, want, passes)
			}
		}
	}
}

// Windows repeat their elements, so it is what they are taken from that waits for the steps after the mask.
func TestWhatAMaskSharesThroughWindows(t *testing.T) {
	windows := calc.Of(random[float32](5000)).Exp().Windows(0, 8, 1)
	passes := windows.Get(windows.Max(1).GreaterScalar(2.5).Index()).Explain()
	if strings.Count(passes, "Exp(") != 1 || strings.Contains(passes, "(4993, 8) -> scratch") {
		t.Errorf("the passes are:\n%s", passes)
	}
}

func TestLongChainsOfJoins(t *testing.T) {
	const n = 1 << 14
	ramp := calc.Of(nd.Must(nd.Arange[int32](n)))
	for _, c := range []struct {
		name  string
		next  func(x calc.Value[int32]) calc.Value[int32]
		first func(steps int) int // element of the result
	}{
		{"Roll", func(x calc.Value[int32]) calc.Value[int32] { return x.Roll(-1) }, func(steps int) int { return steps }},
		{"Roll and add", func(x calc.Value[int32]) calc.Value[int32] { return x.Roll(-3).AddScalar(1) }, func(steps int) int { return 4 * steps }},
		{"Concat", func(x calc.Value[int32]) calc.Value[int32] { return calc.Concat(0, x, ramp.Get(nd.To(2)).Neg()) }, func(int) int { return 0 }},
		{"a sliding Concat", func(x calc.Value[int32]) calc.Value[int32] {
			return calc.Concat(0, x.Get(nd.From(2)), ramp.Get(nd.To(2)))
		}, func(steps int) int { return 2 * steps }},
		{"Pad", func(x calc.Value[int32]) calc.Value[int32] { return x.Pad(7, [2]int{1, 1}) }, func(int) int { return 7 }},
	} {
		chain := func(steps int) calc.Value[int32] {
			x := ramp
			for range steps {
				x = c.next(x)
			}
			return x
		}
		const steps, bytesEach, linesEach = 600, 10_000, 12
		x := chain(steps)
		bytes := scratchOf(func() {
			if got, err := x.Eval(); err != nil || int(got.At(0)) != c.first(steps) {
				t.Errorf("%s: got %v, %v, want %d first", c.name, got, err, c.first(steps))
			}
		})
		if most := uint64(1<<20 + bytesEach*steps); bytes > most && proptest.CountsAllocations() {
			t.Errorf("%s: took %d bytes, want at most %d", c.name, bytes, most)
		}
		if lines := strings.Count(x.Explain(), "\n"); lines > linesEach*steps {
			t.Errorf("%s: %d steps take %d lines to explain", c.name, steps, lines)
		}
		if _, err := chain(calc.MaxSteps).Eval(); !errors.Is(err, nd.ErrTooLarge) {
			t.Errorf("%s: past the limit: %v", c.name, err)
		}
	}
}

// Each step doubles the ways from the result to the join, so following them all would never end.
func TestManyWaysToAJoin(t *testing.T) {
	const steps = 40
	x := calc.Of(random[int64](1<<15)).AddScalar(1).Pad(1, [2]int{0, 1})
	for i := range steps {
		x = x.Get(nd.From(i*i + 1)).Add(x.Get(nd.To(-i*i - 1)))
	}
	if got, err := x.Eval(); err != nil || nd.Count(nd.Equal(got, 1<<steps)) != got.Size() {
		t.Errorf("got %v, %v, want %d", got, err, int64(1<<steps))
	}
}

// A part that is computed in its place is never copied, however many joins it then goes through.
func TestAChainOfConcatsStoresNothing(t *testing.T) {
	row := calc.Of(random[float32](1, 1000))
	rows := row
	for range 100 {
		rows = calc.Concat(0, rows, row.Neg())
	}
	if passes := rows.Explain(); strings.Contains(passes, "scratch") || !strings.Contains(passes, "float32 (101, 1000) -> result") {
		t.Errorf("the passes are:\n%s", passes)
	}
}

// The first part of each result needs no memory, so it could be written before a later one is refused.
func TestTooLittleMemoryWritesNothing(t *testing.T) {
	x := calc.Of(random[float32](300, 100))
	for name, second := range map[string]calc.Value[float32]{
		"a sort":              x.Sort(0),
		"a gather":            x.Get(nd.S("::-1, [5, 6, 7, 8]")),
		"a resize":            x.Resize(calc.Cubic.Antialias(), 300, 150),
		"a resize, by tile":   x.Resize(calc.Cubic.Antialias(), 300, 150).Neg(),
		"reductions together": calc.Concat(1, x.Min(1).Keep(), x.Max(1).Keep()).Roll(1),
	} {
		v := calc.Concat(1, x.Neg(), second)
		want, refused := nd.Must(v.Eval()), 0
		for limit := 1 << 8; limit <= 1<<20; limit *= 4 {
			dst := nd.Must(nd.Zeros[float32](want.Shape()...))
			switch err := withMaxBytes(limit, func() error { return v.Store(dst) }); {
			case errors.Is(err, nd.ErrTooLarge) && nd.Count(nd.Equal(dst, 0)) == dst.Size():
				refused++
			case err != nil || !dst.Equal(want):
				t.Errorf("%s, within %d bytes: the error is %v, and the destination is neither as it was nor the result", name, limit, err)
			}
		}
		if refused == 0 {
			t.Errorf("%s was never refused", name)
		}
	}
	err := withMaxBytes(1<<8, func() error { return errorOf(x.Resize(calc.Lanczos, 200, 200).Max().Eval()) })
	if !errors.Is(err, nd.ErrTooLarge) || !strings.Contains(err.Error(), "calc: Resize: ") {
		t.Errorf("with no room for the weights of a resize that is never stored: %v", err)
	}
}

func TestVarKeepsASmallSpread(t *testing.T) {
	for _, copies := range []int{1, 5000} {
		run := slices.Repeat([]float32{9999.5, 10000.5, 10000, 10000}, copies)
		for _, got := range alongEachAxis(run, func(x calc.Value[float32], axis int) calc.Value[float32] { return x.Var(axis) }) {
			if !(math.Abs(float64(got)-0.125) < 1e-5) {
				t.Errorf("of %d elements: %v, want 0.125", len(run), got)
			}
		}
	}
	if got, err := calc.Of(nd.Vector([]float64{1e15 - 1, 1e15 + 1})).Std().Item(); got != 1 || err != nil {
		t.Errorf("Std is %v, %v, want 1", got, err)
	}
}

func TestLogSumExpAtTheExtremes(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, c := range []struct {
		run  []float32
		want float32
	}{
		{[]float32{-120, -121}, -119.68674},
		{[]float32{1000, 1000}, 1000.6932},
		{[]float32{-inf, 3}, 3},
		{[]float32{-inf, -inf}, -inf},
		{[]float32{inf, 3, -inf}, inf},
		{append(slices.Repeat([]float32{-inf}, 3000), -120, -121), -119.68674},
		{nil, -inf},
	} {
		for _, got := range alongEachAxis(c.run, func(x calc.Value[float32], axis int) calc.Value[float32] { return x.LogSumExp(axis) }) {
			if got != c.want {
				t.Errorf("of %d elements that end in %v: %v, want %v", len(c.run), c.run[max(len(c.run)-2, 0):], got, c.want)
			}
		}
	}
}

// A step may need one more axis on the way than its result has.
func TestStepsAtTheHighestRank(t *testing.T) {
	type V = calc.Value[float32]
	const highest = 64
	for _, n := range []int{3, 3000} {
		low := calc.Of(random[float32](2, n))
		high := low.Reshape(slices.Concat([]int{2}, slices.Repeat([]int{1}, highest-2), []int{n})...)
		for name, step := range map[string]func(x V, rank int) V{
			"Extend the first": func(x V, _ int) V { return x.Extend(nd.Reflect, [2]int{20, 21}) },
			"Extend the last": func(x V, rank int) V {
				return x.Get(nd.S("..., :2")).Extend(nd.Wrap, append(make([][2]int, rank-1), [2]int{20, 21})...)
			},
			"Concat": func(x V, _ int) V { return calc.Concat(-1, x, x.Neg()).Abs() },
			"TopK":   func(x V, _ int) V { v, _ := x.TopK(2, -1); return v },
			"Pick":   func(x V, _ int) V { return x.Get(calc.Pick(-1, x.ArgMax(-1).Keep())) },
			"a mask": func(x V, _ int) V { return x.Get(x.LessScalar(0.5).Index()) },
			"statistics": func(x V, _ int) V {
				return x.Var(-1).Keep().Add(x.Quantile(0.5, -1).Keep()).Add(x.LogSumExp()).CumMax(0)
			},
			"Resize": func(x V, _ int) V { return x.Resize(calc.Linear, 5).Neg() },
		} {
			got, err := step(high.Neg(), highest).Reshape(-1).Eval()
			if want := nd.Must(step(low.Neg(), 2).Reshape(-1).Eval()); err != nil || !got.Equal(want) {
				t.Errorf("%s, of rows of %d: another result, or %v", name, n, err)
			}
		}
		for name, v := range map[string]V{"Stack": calc.Stack(0, high, high), "Unsqueeze": high.Unsqueeze(0), "Windows": high.Windows(0, 1, 1)} {
			if _, err := v.Eval(); !errors.Is(err, nd.ErrShape) || !strings.Contains(err.Error(), name) {
				t.Errorf("%s past the highest rank gives %v", name, err)
			}
		}
	}
}
