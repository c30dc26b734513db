package numeric

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// Op is an elementwise operation. Integers wrap. The functions that cannot be exact, such as Exp, are within 4 ulp.
type Op uint8

// facts is what the table of operations says of one.
type facts struct {
	name     string
	compares bool
	cost     int
	failure  string
}

func (op Op) String() string { return opFacts[op].name }

// Compares reports whether op gives bools.
func (op Op) Compares() bool { return opFacts[op].compares }

// Cost is roughly how long op takes, as a multiple of the time of Add.
func (op Op) Cost() int { return opFacts[op].cost }

// CanFail reports whether op refuses some integers as y.
func (op Op) CanFail() bool { return opFacts[op].failure != "" }

// Failure is the text of the error when it does.
func (op Op) Failure() string { return opFacts[op].failure }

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
	twin   loop
	leaves *table.Slot[loop]
	swap   bool    // whether the loops take x and y the other way round
	checks *checks // or nil

	byConstant *table.Slot[loop] // for FloorDiv and Mod of integers in the form ScalarY; their y is a divisor
}

type steps [opCount][forms]Step

// Step returns op in the given form, or nil if the type lacks it.
func (l *Loops) Step(op Op, form Form) *Step {
	if l.steps == nil || l.steps[op][form].twin == nil {
		return nil
	}
	return &l.steps[op][form]
}

var (
	addInt64s      = Step{twin: addUint64, leaves: &addUint64Leaves}
	divideFloat64s = Step{twin: divFloat64ScalarY, leaves: &divFloat64ScalarYLeaves}
	addFloat64s    = Step{twin: addFloat64, leaves: &addFloat64Leaves}
)

// Divider returns the step that divides an array of float64 by a scalar. Unlike For, it links no other loop, so package nd may use it.
func Divider() *Step { return &divideFloat64s }

// Run computes a block, row after row. A comparison gives bools. Unless it is a scalar, an operand may be exactly dst,
// or an earlier row of dst. If it refuses an element of y, Run writes nothing and returns false.
func (s *Step) Run(dst, x, y unsafe.Pointer, n, rows, dstStride, xStride, yStride int) (ok bool) {
	kernel := table.Kernel[loop]{Go: s.twin, Leaves: s.leaves}
	if s.byConstant != nil && (rows == 1 || yStride == 0) && s.byConstant.Has(n) {
		if d, ok := newDivisor(y, s.checks.least.width); ok {
			s.byConstant.For(n).Run(dst, x, unsafe.Pointer(view.Hide(&d)), n, rows, dstStride, xStride, 0)
			return true
		}
	}
	if c := s.checks; c != nil {
		xs, ys := c.operand(ScalarX, x, n, rows, xStride), c.operand(ScalarY, y, n, rows, yStride)
		if c.refuses != nil && c.refuses(ys) {
			return false
		}
		if c.suitsLeaves != nil && kernel.Has(n) && !c.suitsLeaves(xs, ys) {
			kernel.Leaves = nil
		}
	}
	if s.swap {
		x, y, xStride, yStride = y, x, yStride, xStride
	}
	kernel.For(n)(dst, x, y, n, rows, dstStride, xStride, yStride)
	return true
}

// Refuses reports whether Run fails for the one element at y, such as an integer divisor of 0.
func (s *Step) Refuses(y unsafe.Pointer) bool {
	return s.checks != nil && s.checks.refuses != nil && s.checks.refuses(extent{s.checks, y, 1, 1, 0})
}

// canonical returns x, or the one NaN if x is any NaN.
func canonical[T number](x T) T {
	if x == x { //nolint:gocritic // false of NaN
		return x
	}
	if sizeOf[T]() == 4 {
		return T(math.Float32frombits(arith.NaN32))
	}
	return T(math.Float64frombits(arith.NaN64))
}

func canonicalize[T number](row []T) {
	for i, v := range row {
		row[i] = canonical(v)
	}
}

// OpCount is the number of operations, which are numbered from 0.
const OpCount = opCount
