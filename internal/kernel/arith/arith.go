// Package arith is the scalar arithmetic of the accumulating kernels, where Go's operators are not enough.
package arith

import (
	"math"

	"golang.org/x/exp/constraints"
)

// Which of two NaN operands survives depends on their order in the instruction,
// which the compiler chooses. One NaN for every such result keeps the bits the
// same on every tier and however the work is split. Sum has a cheaper way.
const (
	NaN32 = 0x7fc00000
	NaN64 = 0x7ff8000000000000
)

// Settle32 returns x, or NaN32 if x is any NaN.
func Settle32(x float32) float32 {
	if x != x {
		return math.Float32frombits(NaN32)
	}
	return x
}

// Settle64 returns x, or NaN64 if x is any NaN.
func Settle64(x float64) float64 {
	if x != x {
		return math.Float64frombits(NaN64)
	}
	return x
}

// Sum returns a + b. A subtraction's operands cannot be swapped, so the same NaN always survives.
func Sum[F constraints.Float](a, b F) F { return a - -b }

// FloorDivide divides by a positive count, rounding down as PyTorch's integer mean does.
func FloorDivide[T constraints.Integer](x T, count int64) T {
	if x < 0 {
		return T(^(^int64(x) / count))
	}
	return T(uint64(x) / uint64(count))
}

// Product multiplies two complex numbers given as parts. The conversions keep
// each step in the parts' own precision, as in NumPy, and forbid fusing them.
func Product[F constraints.Float](a, b, c, d F) (re, im F) {
	return F(a*c) - F(b*d), F(a*d) + F(b*c) //nolint:unconvert // they round
}

// Displaces reports whether the complex number c+di takes the place of a+bi as a minimum
// (or a maximum, if greater is set). As in NumPy the order is lexicographic, and the first NaN stays.
func Displaces[F constraints.Float](a, b, c, d F, greater bool) bool {
	switch {
	case math.IsNaN(float64(a)) || math.IsNaN(float64(b)):
		return false
	case math.IsNaN(float64(c)) || math.IsNaN(float64(d)):
		return true
	case greater:
		return c > a || c == a && d > b
	}
	return c < a || c == a && d < b
}
