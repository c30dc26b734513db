package numeric

import (
	"bytes"
	"flag"
	"math"
	"math/big"
	"testing"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
)

var everyFloat = flag.Bool("everyfloat", false, "check Exp, Log, Sigmoid and Tanh on every float32, which takes minutes")

const mostULP = 4

var functions = []Op{Exp, Log, Sigmoid, Tanh}

// applyInto stores op of each x in want, and checks with the room in got that every tier gives the same bits.
func applyInto[T any](t *testing.T, op Op, want, got, x []T) {
	tabletest.EachTier(func(tier isa.Tier) {
		For[T]().Step(op, Arrays).Run(pointer(got), pointer(x), nil, len(x), 1, 0, 0, 0)
		if tier == isa.Go {
			copy(want, got)
		} else if !bytes.Equal(bytesOf(got), bytesOf(want)) {
			i := 0
			for same(got[i], want[i]) {
				i++
			}
			t.Errorf("%v(%v) is %v on %v, and %v in Go", op, x[i], got[i], tier, want[i])
		}
	})
}

func applyAlike[T any](t *testing.T, op Op, x []T) []T {
	results := make([]T, len(x))
	applyInto(t, op, results, make([]T, len(x)), x)
	return results
}

// TestFunctionsOfFloat32 judges by the functions of float64, which the tests below hold to exact values.
func TestFunctionsOfFloat32(t *testing.T) {
	const n = 1024
	stride := uint64(4093)
	if *everyFloat {
		stride = 1
	} else if testing.Short() {
		stride = 262139
	}
	x, results, room, exact := make([]float32, n), make([]float32, n), make([]float32, n), make([]float64, n)
	for _, op := range functions {
		worst, where := 0.0, float32(0)
		for bits, first := uint64(0), copy(x, corners[float32]()); bits < 1<<32; first = 0 {
			for i := range x {
				if i >= first {
					x[i], bits = math.Float32frombits(uint32(bits)), bits+stride
				}
				exact[i] = float64(x[i])
			}
			applyInto(t, op, results, room, x)
			For[float64]().Step(op, Arrays).Run(pointer(exact), pointer(exact), nil, n, 1, 0, 0, 0)
			for i, got := range results {
				want := exact[i]
				if rounded := float32(want); want == 0 || rounded-rounded != 0 || got-got != 0 { // a zero, an infinity or NaN
					if math.Float32bits(got) != math.Float32bits(canonical(rounded)) {
						t.Fatalf("%v(%v) = %v, want %v", op, x[i], got, want)
					}
					continue
				}
				power := math.Float64frombits(max(math.Float64bits(want)&(0x7ff<<52), math.Float64bits(0x1p-126)))
				if e := math.Abs(float64(got)-want) * 0x1p23; e > worst*power {
					worst, where = e/power, x[i]
				}
			}
		}
		if t.Logf("%v: %.3f ulp, at %v", op, worst, where); worst > mostULP {
			t.Fail()
		}
	}
}

const precision = 160

func newBig(x float64) *big.Float { return big.NewFloat(x).SetPrec(precision) }

// bigExpm1 returns e**x - 1, from the series of a small fraction of x.
func bigExpm1(x *big.Float) *big.Float {
	const halvings = 20
	small, sum := new(big.Float).SetMantExp(x, -halvings), newBig(0)
	for k := 10.0; k > 0; k-- {
		sum.Add(sum, newBig(1)).Mul(sum, small).Quo(sum, newBig(k))
	}
	for range halvings {
		sum.Mul(sum, newBig(0).Add(sum, newBig(2)))
	}
	return sum
}

func bigExp(x float64) *big.Float {
	e := bigExpm1(newBig(math.Abs(x)))
	if e.Add(e, newBig(1)); x < 0 {
		e.Quo(newBig(1), e)
	}
	return e
}

// precisely returns op of x, given a result that is close.
func precisely(op Op, x, near float64) *big.Float {
	switch op {
	case Exp:
		return bigExp(x)
	case Sigmoid:
		e := bigExp(-x)
		return e.Quo(newBig(1), e.Add(e, newBig(1)))
	case Tanh:
		u := bigExpm1(newBig(2 * x))
		return u.Quo(u, newBig(0).Add(u, newBig(2)))
	}
	e := bigExp(-near) // a step of Newton's method
	return e.Mul(e, newBig(x)).Sub(e, newBig(1)).Add(e, newBig(near))
}

func TestFunctionsOfFloat64(t *testing.T) {
	rng, samples := newRand(), 3000
	if *everyFloat {
		samples = 200000
	} else if testing.Short() {
		samples = 200
	}
	for _, op := range functions {
		x := make([]float64, samples)
		for i := range x {
			unit := 2*rng.Float64() - 1
			x[i] = []float64{unit, 20 * unit, 727*unit - 18, -727 + 19*unit, math.Ldexp(unit, -rng.IntN(1075)), math.Ldexp(unit, -rng.IntN(30))}[i%6]
			if op == Log {
				x[i] = []float64{1 + unit/2, 1 + math.Ldexp(unit, -rng.IntN(50)), math.Ldexp(1.5+unit/2, rng.IntN(2098)-1074), 0x1p-1022 * (1 + unit)}[i%4]
			}
		}
		worst, where := 0.0, 0.0
		for i, got := range applyAlike(t, op, x) {
			want := precisely(op, x[i], got)
			e, _ := newBig(0).SetMantExp(newBig(0).Sub(want, newBig(got)), -max(want.MantExp(nil)-53, -1074)).Float64()
			if math.Abs(e) > worst {
				worst, where = math.Abs(e), x[i]
			}
		}
		if t.Logf("%v: %.3f ulp, at %v", op, worst, where); worst > mostULP {
			t.Fail()
		}
	}
}

func TestSpecialValuesOfFloat64(t *testing.T) {
	inf, nan, minusZero, huge := math.Inf(1), math.NaN(), math.Copysign(0, -1), math.MaxFloat64
	for op, pairs := range map[Op][][2]float64{
		Exp:     {{0, 1}, {minusZero, 1}, {inf, inf}, {-inf, 0}, {nan, nan}, {709.79, inf}, {huge, inf}, {-745.13, 5e-324}, {-745.14, 0}, {-huge, 0}},
		Log:     {{0, -inf}, {minusZero, -inf}, {1, 0}, {inf, inf}, {-inf, nan}, {nan, nan}, {-5e-324, nan}, {-1, nan}, {huge, 709.782712893384}},
		Sigmoid: {{0, 0.5}, {minusZero, 0.5}, {inf, 1}, {-inf, 0}, {nan, nan}, {huge, 1}, {-huge, 0}, {-745.13, 5e-324}},
		Tanh:    {{0, 0}, {minusZero, minusZero}, {inf, 1}, {-inf, -1}, {nan, nan}, {huge, 1}, {-5e-324, -5e-324}},
	} {
		x := make([]float64, 16)
		for i, pair := range pairs {
			x[i] = pair[0]
		}
		for i, got := range applyAlike(t, op, x)[:len(pairs)] {
			if !same(got, canonical(pairs[i][1])) {
				t.Errorf("%v(%v) = %v, want %v", op, x[i], got, pairs[i][1])
			}
		}
	}
}

func TestExpDiffIsExpOfSub(t *testing.T) {
	rng, l := newRand(), For[float32]()
	x, y, got, want := mixed[float32](rng, 99), mixed[float32](rng, 99), make([]float32, 99), make([]float32, 99)
	l.Step(ExpDiff, Arrays).Run(pointer(got), pointer(x), pointer(y), len(x), 1, 0, 0, 0)
	l.Step(Sub, Arrays).Run(pointer(want), pointer(x), pointer(y), len(x), 1, 0, 0, 0)
	if want = applyAlike(t, Exp, want); !bytes.Equal(bytesOf(got), bytesOf(want)) {
		t.Errorf("got %v, want %v", got, want)
	}
}
