package numeric

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"
)

// checks is what a step must know of its operands before it runs.
type checks struct {
	form    Form
	refuses func(y extent) bool // nil if every y will do
	// suitsLeaves reports whether the leaves are exact for these operands. If it is nil they always are.
	suitsLeaves func(x, y extent) bool
}

// extent is an operand of a step, with its size.
type extent struct {
	p               unsafe.Pointer
	n, rows, stride int
}

// length returns the elements in a row of the operand that is a scalar in the given form.
func (c *checks) length(n int, scalar Form) int {
	if c.form == scalar {
		return 1
	}
	return n
}

// greatestBits returns the greatest of the elements, each with some bits kept and then some flipped.
func greatestBits[U uint32 | uint64](e extent, keep, flip U) U {
	var a, b, c, d U
	for r := range e.rows {
		row, i := unsafe.Add(e.p, r*e.stride), 0
		for ; i < e.n-3; i += 4 {
			a, b = max(a, *at[U](row, i)&keep^flip), max(b, *at[U](row, i+1)&keep^flip)
			c, d = max(c, *at[U](row, i+2)&keep^flip), max(d, *at[U](row, i+3)&keep^flip)
		}
		for ; i < e.n; i++ {
			a = max(a, *at[U](row, i)&keep^flip)
		}
	}
	return max(a, b, c, d)
}

// smallIntegers reports whether floats can divide the integers exactly. Those of 64 bits, read as unsigned, must be under 2**50.
func smallIntegers[T constraints.Integer](x, y extent) bool {
	if sizeOf[T]() < 8 {
		return true
	}
	var all uint64
	for _, e := range [...]extent{x, y} {
		for r := range e.rows {
			row, i := unsafe.Add(e.p, r*e.stride), 0
			for ; i < e.n-3; i += 4 {
				all |= *at[uint64](row, i) | *at[uint64](row, i+1) | *at[uint64](row, i+2) | *at[uint64](row, i+3)
			}
			for ; i < e.n; i++ {
				all |= *at[uint64](row, i)
			}
		}
	}
	return all < 1<<50
}

// smallQuotients reports whether every y is positive and finite, and every x/y so small that two roundings move it
// by less than a half.
func smallQuotients[F constraints.Float](x, y extent) bool {
	if sizeOf[F]() == 4 {
		return quotientsUnder[float32, uint32](x, y, 1<<21)
	}
	return quotientsUnder[float64, uint64](x, y, 1<<50)
}

// quotientsUnder reads each F as a U. The bits of positive floats are in the same order as their values.
func quotientsUnder[F constraints.Float, U uint32 | uint64](x, y extent, limit F) bool {
	ones := ^U(0)
	bounds := [...]U{greatestBits(x, ones>>1, 0), ^greatestBits(y, ones, ones), greatestBits(y, ones, 0)}
	size, least, most := *at[F](unsafe.Pointer(&bounds), 0), *at[F](unsafe.Pointer(&bounds), 1), *at[F](unsafe.Pointer(&bounds), 2)
	return most > 0 && !math.IsInf(float64(most), 1) && size < least*limit
}

func hasZero[T constraints.Integer](y extent) bool {
	for r := range y.rows {
		for _, v := range slice[T](unsafe.Add(y.p, r*y.stride), y.n) {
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
