package numeric

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"
)

// scaled keeps each product of floats as a value and, in a second part, the power of 2 that it is to be multiplied by. So only
// the whole product can overflow or underflow. The powers of partial results are in the scratch array high, if any is not 0.
type scaled[F constraints.Float] struct{}

func isFinite[F number](x F) bool { return x-x == 0 } //nolint:gocritic // false of NaN and infinities

// times multiplies value * 2**power by x. It rounds as F would if its exponent had no limits.
func times[F constraints.Float](value F, power int64, x F) (F, int64) {
	if p := value * x; value == 0 || isModerate(p) {
		return p, power
	}
	a, i := math.Frexp(float64(value))
	b, j := math.Frexp(float64(x))
	return F(a) * F(b), power + int64(i+j)
}

// isModerate reports whether x is far from overflowing and from underflowing.
func isModerate[F constraints.Float](x F) bool { return x*x > 0x1p-120 && x*x < 0x1p120 }

// unscaled returns value * 2**power.
func unscaled[F constraints.Float](value F, power int64) F {
	const far = 1 << 12 // takes any float out of range
	return canonical(F(math.Ldexp(float64(value), int(min(max(power, -far), far)))))
}

// redo multiplies the elements again, one by one, for each partial result that is not finite.
func redo[F constraints.Float](w *Work, partials unsafe.Pointer, t terms) {
	sums, sum := &addingFloat64, unsafe.Pointer(&w.scratch.spare)
	if sizeOf[F]() == 4 {
		sums = &addingFloat32
	}
	sums.rows(sum, partials, t.outputs, 1, 0)
	if w.hasPowers = !isFinite(*(*F)(sum)); !w.hasPowers {
		return
	}
	values := slice[F](partials, t.outputs)
	for j, value := range values {
		var power int64
		if !isFinite(value) {
			value = 1
			for i := range t.count {
				value, power = times(value, power, *(*F)(unsafe.Add(t.p, t.offset(j, i))))
			}
		}
		values[j], w.scratch.high[j] = value, uint64(power)
	}
}

func (scaled[F]) start(w *Work) {
	fill(part[F](w.first, 0, w.outputs), 1)
	clear(w.second[:w.outputs])
}

func (scaled[F]) add(w *Work, at int, t terms) {
	values, powers := part[F](w.first, at, t.outputs), part[int64](w.second, at, t.outputs)
	for j, value := range values {
		power := powers[j]
		for i := range t.count {
			if x := *(*F)(unsafe.Add(t.p, t.offset(j, i))); isModerate(value * x) {
				value *= x
			} else {
				value, power = times(value, power, x)
			}
			if w.hasPowers {
				power += int64(w.scratch.high[t.offset(j, i)/sizeOf[F]()])
			}
		}
		values[j], powers[j] = value, power
	}
}

func (scaled[F]) merge(w, other *Work) {
	values, powers := part[F](w.first, 0, w.outputs), part[int64](w.second, 0, w.outputs)
	for j, x := range part[F](other.first, 0, w.outputs) {
		values[j], powers[j] = times(values[j], powers[j]+int64(other.second[j]), x)
	}
}

func (scaled[F]) finish(w *Work, dst unsafe.Pointer, _ int) bool {
	for j, value := range part[F](w.first, 0, w.outputs) {
		*at[F](dst, j) = unscaled(value, int64(w.second[j]))
	}
	return true
}

func (scaled[F]) alone(w *Work, dst, _ unsafe.Pointer, n, _ int) bool {
	for j := 0; w.hasPowers && j < n; j++ {
		*at[F](dst, j) = unscaled(*at[F](dst, j), int64(w.scratch.high[j]))
	}
	return true
}
