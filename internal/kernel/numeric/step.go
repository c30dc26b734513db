package numeric

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// Op is an elementwise operation. Integers wrap. Exp, Log, Sigmoid and Tanh are within 4 ulp.
type Op uint8

func (op Op) String() string { return opNames[op] }

// Form says which operand of a step, if any, is a single element for each row.
type Form uint8

// The forms. An operation of one operand has only Arrays.
const (
	Arrays Form = iota
	ScalarY
	ScalarX
	forms
)

// loop sets dst[r][i] = op(x[r][i], y[r][i]), where an operand that is a scalar is read at i = 0.
type loop func(dst, x, y unsafe.Pointer, n, rows, dstStride, xStride, yStride int)

// Step is one operation on one type, in one form.
type Step struct {
	twin    loop
	leaves  *table.Slot[loop] // or nil
	swap    bool              // whether the loops take x and y the other way round
	scalarY bool
	hasZero func(y unsafe.Pointer, n, rows, stride int) bool // nil unless y is an integer divisor
}

type steps [opCount][forms]Step

// Step returns op in the given form, or nil if the type lacks it.
func (l *Loops) Step(op Op, form Form) *Step {
	if l.steps == nil || l.steps[op][form].twin == nil {
		return nil
	}
	return &l.steps[op][form]
}

// Run computes a block, row after row. A comparison gives bools. Unless it is a scalar, an operand may be exactly dst,
// or an earlier row of dst. If an integer divisor is 0, Run writes nothing and returns false.
func (s *Step) Run(dst, x, y unsafe.Pointer, n, rows, dstStride, xStride, yStride int) (ok bool) {
	if s.hasZero != nil {
		divisors := n
		if s.scalarY {
			divisors = 1
		}
		if s.hasZero(y, divisors, rows, yStride) {
			return false
		}
	}
	if s.swap {
		x, y, xStride, yStride = y, x, yStride, xStride
	}
	table.Kernel[loop]{Go: s.twin, Leaves: s.leaves}.For(n)(dst, x, y, n, rows, dstStride, xStride, yStride)
	return true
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

// settled returns x, or the one NaN if x is any NaN.
func settled[T number](x T) T {
	if x == x { //nolint:gocritic // false of NaN
		return x
	}
	if sizeOf[T]() == 4 {
		return T(math.Float32frombits(arith.NaN32))
	}
	return T(math.Float64frombits(arith.NaN64))
}

func settle[T number](row []T) {
	for i, v := range row {
		row[i] = settled(v)
	}
}

func floorDivide[T constraints.Integer](x, y T) T {
	q, r := x/y, x%y
	if r != 0 && r^y < 0 {
		q--
	}
	return q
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
