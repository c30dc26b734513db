package numeric

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"
)

// division is what a step must check before it divides integers. Its leaves divide them as floats.
type division struct {
	hasZero func(y unsafe.Pointer, n, rows, stride int) bool
	form    Form
	wide    bool // whether the integers have 64 bits, and so may be too great for the leaves
}

// length returns the elements in a row of the operand that is a scalar in the given form.
func (d *division) length(n int, scalar Form) int {
	if d.form == scalar {
		return 1
	}
	return n
}

// tooGreat reports whether any 64-bit integer, read as unsigned, is 2**50 or more.
func tooGreat(p unsafe.Pointer, n, rows, stride int) bool {
	var all uint64
	for r := range rows {
		row, i := unsafe.Add(p, r*stride), 0
		for ; i < n-3; i += 4 {
			all |= *at[uint64](row, i) | *at[uint64](row, i+1) | *at[uint64](row, i+2) | *at[uint64](row, i+3)
		}
		for ; i < n; i++ {
			all |= *at[uint64](row, i)
		}
	}
	return all >= 1<<50
}

func hasZero[T constraints.Integer](y unsafe.Pointer, n, rows, stride int) bool {
	for r := range rows {
		for _, v := range slice[T](unsafe.Add(y, r*stride), n) {
			if v == 0 {
				return true
			}
		}
	}
	return false
}

func modulo[T constraints.Integer](x, y T) T {
	r := x % y
	if r != 0 && r^y < 0 {
		r += y
	}
	return r
}

// floatModulo is np.mod: the exact remainder, moved to the side of 0 that y is on.
func floatModulo[T constraints.Float](x, y T) T {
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
	r := T(math.Copysign(size, float64(x)))
	switch {
	case r == 0:
		return T(math.Copysign(0, float64(y)))
	case (r < 0) != (y < 0):
		return r + y
	}
	return r
}
