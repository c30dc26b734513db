package numeric

import (
	"math"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
)

func TestFloatDivisionIsExactOnEveryTier(t *testing.T) {
	floatMods[float32](t)
	floatMods[float64](t)
}

// floatMods repeats each pair to fill a row, so that the choice of a leaf rests on that pair alone.
func floatMods[T float32 | float64](t *testing.T) {
	const n = 20
	rng, step := newRand(), For[T]().Step(Mod, Arrays)
	values := mixed[T](rng, 60)
	for _, v := range []float64{0, 0.1, 1, 3, 1e-44, 1e-320, 1 << 23, 1<<24 + 2, 1 << 52, 1<<53 + 2, math.MaxFloat32, math.Inf(1), math.NaN()} {
		values = append(values, T(v), -T(v))
	}
	for _, y := range values {
		nearMultiples := make([]T, 30)
		for i := range nearMultiples {
			nearMultiples[i] = y * T(math.Round(math.Ldexp(rng.NormFloat64(), 2*i)))
		}
		for _, x := range slices.Concat(values, nearMultiples) {
			want := T(math.Mod(float64(x), float64(y)))
			if want == 0 {
				want = T(math.Copysign(0, float64(y)))
			} else if want < 0 != (y < 0) {
				want += y
			}
			tabletest.EachTier(func(tier isa.Tier) {
				got := slices.Repeat([]T{x}, n)
				step.Run(pointer(got), pointer(got), pointer(slices.Repeat([]T{y}, n)), n, 1, 0, 0, 0)
				if !slices.Equal(bytesOf(got[:1]), bytesOf([]T{canonical(want)})) {
					t.Fatalf("%T: %v mod %v is %v on %v, want %v", x, x, y, got[0], tier, want)
				}
				got = slices.Repeat([]T{x}, n)
				For[T]().Step(FloorDiv, ScalarY).Run(pointer(got), pointer(got), pointer([]T{y}), n, 1, 0, 0, 0)
				if want := canonical(floatFloorDivide(x, y)); !same(got[0], want) {
					t.Fatalf("%T: %v // %v is %v on %v, want %v", x, x, y, got[0], tier, want)
				}
			})
		}
	}
}

// constantDivisors meets every pair of bytes, and for wider types the multiples of each divisor and their neighbours.
func (ofType[T]) constantDivisors(t *testing.T) {
	const rows, gap = 2, 3
	rng, fences, w := newRand(), newFences(t, 2), sizeOf[T]()
	if isFloat[T]() {
		return
	}
	divisors := slices.Concat(corners[T](), mixed[T](rng, 100))
	for i := range 256 {
		divisors = append(divisors, T(i), T(uint64(1)<<(i/4))+T(i%4)-1)
	}
	for trial, y := range divisors {
		if y == 0 || testing.Short() && trial%7 != 0 {
			continue
		}
		n := 256 + trial%70
		x := mixed[T](rng, (rows-1)*(n+gap)+n)
		for i := range 256 {
			if x[i] = T(i); w > 1 {
				x[i] = fromBits[T](rng.Uint64())/y*y + T(i%3) - 1
			}
		}
		for _, op := range []Op{FloorDiv, Mod} {
			alike(t, func() []byte {
				f := fences[trial%2]
				got := place(f[0], x)
				For[T]().Step(op, ScalarY).Run(pointer(got), pointer(got), pointer(place(f[1], []T{y})), n, rows, (n+gap)*w, (n+gap)*w, 0)
				return bytesOf(got)
			}, op, y)
		}
	}
}
