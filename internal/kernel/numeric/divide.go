package numeric

import (
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// divisor lets a leaf divide integers by a multiplication and a shift, as Granlund and Montgomery did.
// The benchmark rows "bytes over 7" and "shorts over 7" show what it gains.
type divisor struct{ value, factor, shift uint64 }

// newDivisor takes a y from 2 up to half the range of its width. One of more than 2 bytes must be a power of 2.
func newDivisor(y unsafe.Pointer, width int) (d divisor, ok bool) {
	v := typed.Load(y, width)
	if v < 2 || v >= 1<<(8*width-1) {
		return d, false
	}
	log := uint64(bits.Len64(v - 1)) // rounded up
	switch width {
	case 1:
		return divisor{v, 0xffff/v + 1, 0}, true
	case 2:
		return divisor{v, (1<<log-v)<<16/v + 1, log - 1}, true
	}
	return divisor{v, 0, log}, v == 1<<log
}

// integerPower wraps. A negative y has been refused, and one that has appeared since gives 1.
func integerPower[T constraints.Integer](x, y T) T {
	result := T(1)
	for ; y > 0; x, y = x*x, y>>1 {
		if y&1 != 0 {
			result *= x
		}
	}
	return result
}

func modulo[T constraints.Integer](x, y T) T {
	r := x % y
	if r != 0 && r^y < 0 {
		r += y
	}
	return r
}

// truncatedRemainder is math.Mod, and quicker.
func truncatedRemainder[T constraints.Float](x, y T) T {
	a, b := math.Abs(float64(x)), math.Abs(float64(y))
	var size float64
	if q := math.Floor(a / b); q < 1<<53 && b <= math.MaxFloat64 {
		// Rounding may have made q one too many. Either way the fused step is exact.
		if size = math.FMA(-q, b, a); size < 0 {
			size += b
		}
	} else {
		size = math.Mod(a, b)
	}
	return T(math.Copysign(size, float64(x)))
}

// floatModulo is np.mod: the exact remainder, moved to the side of 0 that y is on.
func floatModulo[T constraints.Float](x, y T) T {
	r := truncatedRemainder(x, y)
	switch {
	case r == 0:
		return T(math.Copysign(0, float64(y)))
	case (r < 0) != (y < 0):
		return r + y
	}
	return r
}

// floatFloorDivide is np.floor_divide. It goes by the exact remainder, so 1 over 0.1 is 9.
func floatFloorDivide[T constraints.Float](x, y T) T {
	r := truncatedRemainder(x, y)
	q := (x - r) / y // nearly a whole number
	if r != 0 && (r < 0) != (y < 0) {
		q--
	}
	switch whole := T(math.Floor(float64(q))); {
	case y == 0:
		return x / y
	case q == 0:
		return T(math.Copysign(0, float64(x/y)))
	case q-whole > 0.5:
		return whole + 1
	default:
		return whole
	}
}
