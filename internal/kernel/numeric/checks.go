package numeric

import (
	"slices"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/view"
)

// checks is what a step must know of its operands before it runs.
type checks struct {
	form            Form
	least, greatest *folder
	refuses         func(y extent) bool    // nil if every y will do
	suitsLeaves     func(x, y extent) bool // nil if the leaves are right for all operands
}

// extent is an operand of a step, with its size.
type extent struct {
	*checks
	p               unsafe.Pointer
	n, rows, stride int
}

// operand describes the operand of a block that is a scalar in the given form.
func (c *checks) operand(scalar Form, p unsafe.Pointer, n, rows, stride int) extent {
	if c.form == scalar {
		n = 1
	}
	if stride == 0 {
		rows = 1
	}
	return extent{c, p, n, rows, stride}
}

// bounds returns the least and the greatest element, or NaN if there is one.
func bounds[T number](e extent) (lo, hi T) {
	if e.stride == e.n*sizeOf[T]() {
		e.n, e.rows = e.n*e.rows, 1
	}
	lo, hi = *(*T)(e.p), *(*T)(e.p)
	var ends [batch]T
	for r := 0; r < e.rows && e.n*e.rows > 1; r += batch {
		some, x := ends[:min(e.rows-r, batch)], unsafe.Add(e.p, r*e.stride)
		e.least.rows(unsafe.Pointer(view.Hide(&ends)), x, e.n, len(some), e.stride)
		lo = min(lo, slices.Min(some))
		e.greatest.rows(unsafe.Pointer(view.Hide(&ends)), x, e.n, len(some), e.stride)
		hi = max(hi, slices.Max(some))
	}
	return lo, hi
}

func hasZero[T constraints.Integer](y extent) bool {
	for r := range y.rows {
		if slices.Contains(slice[T](unsafe.Add(y.p, r*y.stride), y.n), 0) {
			return true
		}
	}
	return false
}

func hasNegative[T constraints.Integer](y extent) bool {
	lo, _ := bounds[T](y)
	return lo < 0
}

// smallIntegers reports whether the integers have so few bits that floats divide them exactly.
func smallIntegers[T constraints.Integer](x, y extent) bool {
	small := func(e extent) bool {
		lo, hi := bounds[T](e)
		return -1<<50 < float64(lo) && float64(hi) < 1<<50
	}
	return sizeOf[T]() < 8 || small(x) && small(y)
}

// smallQuotients reports whether every y is positive and finite, and every x/y so small that two roundings move it by less than a half.
func smallQuotients[F constraints.Float](x, y extent) bool {
	limit := F(1 << 21)
	if sizeOf[F]() == 8 {
		limit = 1 << 50
	}
	lo, hi := bounds[F](x)
	least, most := bounds[F](y)
	return least > 0 && isFinite(most) && max(-lo, hi) < least*limit
}
