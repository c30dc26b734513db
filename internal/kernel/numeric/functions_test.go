package numeric

import (
	"bytes"
	"flag"
	"math"
	"math/big"
	"slices"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
)

var everyFloat = flag.Bool("everyfloat", false, "check the functions, such as Exp, on every float32, which takes minutes")

const mostULP = 4

var functions = []Op{Exp, Log, Sigmoid, Tanh, Log1p, Sin, Cos}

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
	check := func(t *testing.T, op Op) {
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
	for _, op := range functions {
		t.Run(op.String(), func(t *testing.T) { check(t, op) })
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

// bigPi has enough bits for any float64 angle. It is 16 atan(1/5) - 4 atan(1/239).
var bigPi = sync.OnceValue(func() *big.Float {
	wide := func(x float64) *big.Float { return newBig(x).SetPrec(1300) }
	pi := wide(0)
	for _, part := range [][2]float64{{16, 5}, {-4, 239}} {
		power := wide(0).Quo(wide(part[0]), wide(part[1]))
		for k := 1.0; k < 600; k += 2 {
			pi.Add(pi, wide(0).Quo(power, wide(k)))
			power.Quo(power, wide(-part[1]*part[1]))
		}
	}
	return pi
})

// bigSine returns the sine of x plus some quarter turns.
func bigSine(x, quarters float64) *big.Float {
	r := new(big.Float).Mul(bigPi(), newBig(quarters/2))
	r.Add(r, newBig(x))
	halves, _ := new(big.Float).Quo(r, bigPi()).Int(nil)
	r.Sub(r, new(big.Float).Mul(bigPi(), new(big.Float).SetInt(halves))).SetPrec(precision)
	sum, square := newBig(1), newBig(0).Mul(r, r)
	for k := 60.0; k > 0; k -= 2 {
		sum.Mul(sum, square).Quo(sum, newBig(-k*(k+1))).Add(sum, newBig(1))
	}
	return sum.Mul(sum, r).Mul(sum, newBig(1-2*float64(halves.Bit(0))))
}

func bigExp(x float64) *big.Float { return bigExpOf(newBig(x)) }

func bigExpOf(x *big.Float) *big.Float {
	e := bigExpm1(newBig(0).Abs(x))
	if e.Add(e, newBig(1)); x.Sign() < 0 {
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
	case Sin:
		return bigSine(x, 0)
	case Cos:
		return bigSine(x, 1)
	case Log1p: // a step of Newton's method
		u := bigExpm1(newBig(near))
		step := newBig(0).Sub(newBig(x), u)
		return step.Quo(step, u.Add(u, newBig(1))).Add(step, newBig(near))
	}
	e := bigExp(-near) // a step of Newton's method
	return e.Mul(e, newBig(x)).Sub(e, newBig(1)).Add(e, newBig(near))
}

// ulps returns how far a float is from the right value.
func ulps[T float32 | float64](got T, want *big.Float) float64 {
	unit := max(want.MantExp(nil)-53, -1074)
	if sizeOf[T]() == 4 {
		unit = max(want.MantExp(nil)-24, -149)
	}
	e, _ := newBig(0).SetMantExp(newBig(0).Sub(want, newBig(float64(got))), -unit).Float64()
	return math.Abs(e)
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
			switch op {
			case Log1p:
				x[i] = []float64{unit, x[i] / 1000, math.Ldexp(unit, -rng.IntN(60)), math.Ldexp(1.5+unit/2, rng.IntN(1023)), -1 + math.Ldexp(2+unit, -2-rng.IntN(50))}[i%5]
			case Sin, Cos: // the first half are for the leaves, and many are near a zero
				x[i] = []float64{x[i], hugeAngle * unit, math.Round(600000*unit) * math.Pi / 2, math.Round(100*unit) * math.Pi / 2}[rng.IntN(4)]
				if i >= samples/2 {
					x[i] = []float64{math.Ldexp(unit, rng.IntN(1025)), math.Round(1e9*unit) * math.Pi / 2, 6381956970095103 * 0x1p797}[i%3]
				}
			case Log:
				x[i] = []float64{1 + unit/2, 1 + math.Ldexp(unit, -rng.IntN(50)), math.Ldexp(1.5+unit/2, rng.IntN(2098)-1074), 0x1p-1022 * (1 + unit)}[i%4]
			}
		}
		worst, where := 0.0, 0.0
		for i, got := range append(applyAlike(t, op, x[:samples/2]), applyAlike(t, op, x[samples/2:])...) {
			if e := ulps(got, precisely(op, x[i], got)); e > worst {
				worst, where = e, x[i]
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
		Log1p:   {{0, 0}, {minusZero, minusZero}, {-1, -inf}, {-2, nan}, {inf, inf}, {-inf, nan}, {nan, nan}, {5e-324, 5e-324}, {huge, 709.782712893384}},
		Sin:     {{0, 0}, {minusZero, minusZero}, {inf, nan}, {-inf, nan}, {nan, nan}, {math.Pi / 2, 1}, {-5e-324, -5e-324}},
		Cos:     {{0, 1}, {minusZero, 1}, {inf, nan}, {-inf, nan}, {nan, nan}, {math.Pi, -1}},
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

func TestPowOfFloats(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testPow[float32](t, -103, 88) })
	t.Run("float64", func(t *testing.T) { testPow[float64](t, -744, 709) })
}

// testPow takes the range of the logarithms of a type's numbers.
func testPow[T float32 | float64](t *testing.T, lowest, highest float64) {
	powers := func(x, y []T) []T {
		got := make([]T, len(x))
		alike(t, func() []byte {
			For[T]().Step(Pow, Arrays).Run(pointer(got), pointer(x), pointer(y), len(x), 1, 0, 0, 0)
			return bytesOf(got)
		})
		return got
	}
	rng, samples := newRand(), 3000
	if *everyFloat {
		samples = 200000
	} else if testing.Short() {
		samples = 200
	}
	var x, y []T
	logarithm := func() float64 { return lowest + (highest-lowest)*rng.Float64() }
	for len(x) < samples {
		base := T([]float64{math.Exp(logarithm()), 0.6 + rng.Float64(), 1 + math.Ldexp(rng.NormFloat64(), -4-rng.IntN(48))}[rng.IntN(3)])
		if log := applyAlike(t, Log, []T{base})[0]; log != 0 && isFinite(log) {
			x, y = append(x, base), append(y, T(logarithm()/float64(rng.IntN(3)*100+1))/log)
		}
	}
	worst, where := 0.0, 0
	for i, got := range powers(x, y) {
		log := precisely(Log, float64(x[i]), applyAlike(t, Log, []float64{float64(x[i])})[0])
		if e := ulps(got, bigExpOf(log.Mul(log, newBig(float64(y[i]))))); e > worst {
			worst, where = e, i
		}
	}
	if t.Logf("%.3f ulp, at %v**%v", worst, x[where], y[where]); worst > 1 {
		t.Fail()
	}

	// Package math has the special cases of C, and is exact for these small whole powers.
	x, y = nil, nil
	special := []float64{0, 1, 0.5, 2, 3, 10, 13, 1e30, math.Inf(1), math.NaN()}
	for _, v := range special {
		special = append(special, -v)
	}
	for _, base := range special {
		for _, exponent := range special {
			x, y = append(x, T(base)), append(y, T(exponent))
		}
	}
	for i, got := range powers(x, y) {
		want := canonical(T(math.Pow(float64(x[i]), float64(y[i]))))
		ordinary := isFinite(want) && want != 0 && (y[i] < 0 || !slices.Contains(special[:7], math.Abs(float64(x[i]))) || y[i] == 0.5)
		if !same(got, want) && (!ordinary || math.Abs(float64(got/want)-1) > 1e-6) {
			t.Errorf("%v**%v = %v, want %v", x[i], y[i], got, want)
		}
	}
}
