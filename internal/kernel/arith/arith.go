// Package arith is the scalar arithmetic of the accumulating kernels, where Go's operators are not enough.
package arith

import (
	"math"

	"golang.org/x/exp/constraints"
)

// To settle a result is to replace any NaN by one of these. Which of two NaN operands survives
// depends on their order in the instruction, which the compiler chooses. One NaN for every such
// result keeps the bits the same on every tier and however the work is split. Sum has a cheaper way.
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

// FloorDivide returns x / y rounded down, as Python's // does. Callers refuse a divisor
// of 0 beforehand, and one that has appeared since gives 0 rather than a panic.
func FloorDivide[T constraints.Integer](x, y T) T {
	if y == 0 {
		return 0
	}
	q, r := x/y, x%y
	if r != 0 && r^y < 0 {
		q--
	}
	return q
}

// Product multiplies two complex numbers given as parts. The conversions keep
// each step in the parts' own precision, as in NumPy, and forbid fusing them.
func Product[F constraints.Float](a, b, c, d F) (re, im F) {
	return F(a*c) - F(b*d), F(a*d) + F(b*c) //nolint:unconvert // they round
}

// Quotient divides a+bi by c+di by Smith's method, which avoids overflow, in the same steps as NumPy.
//
//nolint:unconvert // the conversions forbid fusing
func Quotient[F constraints.Float](a, b, c, d F) (re, im F) {
	var zero F
	switch {
	case c == 0 && d == 0:
		return a / zero, b / zero
	case max(c, -c) >= max(d, -d):
		ratio := d / c
		scale := 1 / (c + F(d*ratio))
		return (a + F(b*ratio)) * scale, (b - F(a*ratio)) * scale
	}
	ratio := c / d
	scale := 1 / (d + F(c*ratio))
	return (F(a*ratio) + b) * scale, (F(b*ratio) - a) * scale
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
