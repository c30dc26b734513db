package numeric

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// CarryWidth is the bytes that a running total needs from one block to the next.
// It is more than an element has, because float32s are added up as a float64.
const CarryWidth = 8

// RunningRows stores the running Sum, Min or Max of each row, taking one element after another. dst may be exactly x.
// It leaves the total of the last row in carry. With resume there is only one row, which goes on from that total.
// The result is false if a sum of integers does not fit, and then dst is spoiled.
func (l *Loops) RunningRows(r Reduction, dst, x, carry unsafe.Pointer, resume bool, n, rows, dstStride, xStride int) (ok bool) {
	return l.reducers[r].running.rows(dst, x, carry, resume, n, rows, dstStride, xStride)
}

// RunningColumns is like RunningRows, down each column. carry has room for n totals.
func (l *Loops) RunningColumns(r Reduction, dst, x, carry unsafe.Pointer, resume bool, n, rows, dstStride, xStride int) (ok bool) {
	return l.reducers[r].running.columns(dst, x, carry, resume, n, rows, dstStride, xStride)
}

// runner is a way to compute running totals.
type runner interface {
	rows(dst, x, carry unsafe.Pointer, resume bool, n, rows, dstStride, xStride int) bool
	columns(dst, x, carry unsafe.Pointer, resume bool, n, rows, dstStride, xStride int) bool
}

// runningLoop stores running totals that go on from those in carry. It returns 0 unless a sum of integers has overflowed.
type runningLoop func(dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) int

const runningShapes = alongRows + 1

// running computes the totals that cannot fail. It keeps them as Ps.
type running[T, P number, W way] struct {
	step   *Step                    // does what W does, if P is T
	leaves *table.Slot[runningLoop] // otherwise; they go down columns, and update carry
}

// startTotal returns the total of nothing. That of a sum is -0, which leaves a first element of -0 as it is.
func startTotal[P number, W way]() P {
	if len(*new(W)) == len(adding{}) {
		return -identity[P, W]()
	}
	return identity[P, W]()
}

// runAlong stores the running totals of n elements that are any distance apart, and returns the last.
func runAlong[T, P number, W way](dst, x unsafe.Pointer, total P, n, dstStep, xStep int) P {
	for to, from, left := 0, 0, n; left > 0; to, from, left = to+dstStep, from+xStep, left-1 {
		if v := P(*(*T)(unsafe.Add(x, from))); !loses[P, W](v, total) {
			total = combine[P, W](total, v)
		}
		*(*T)(unsafe.Add(dst, to)) = T(total)
	}
	for i := 0; total != total && i < n; i++ { //nolint:gocritic // true of NaN, which lasts to the end
		p := (*T)(unsafe.Add(dst, i*dstStep))
		*p = canonical(*p)
	}
	return total
}

func (running[T, P, W]) rows(dst, x, carry unsafe.Pointer, resume bool, n, rows, dstStride, xStride int) bool {
	start, total := startTotal[P, W](), (*P)(carry)
	if resume {
		start = *total
	}
	for r := range rows {
		*total = runAlong[T, P, W](unsafe.Add(dst, r*dstStride), unsafe.Add(x, r*xStride), start, n, sizeOf[T](), sizeOf[T]())
	}
	return true
}

func (c running[T, P, W]) columns(dst, x, carry unsafe.Pointer, resume bool, n, rows, dstStride, xStride int) bool {
	totals := slice[P](carry, n)
	if !resume {
		fill(totals, startTotal[P, W]())
	}
	switch {
	case n*sizeOf[T]() < leastVector: // so each total stays in a register
		for i, total := range totals {
			totals[i] = runAlong[T, P, W](unsafe.Pointer(at[T](dst, i)), unsafe.Pointer(at[T](x, i)), total, rows, dstStride, xStride)
		}
	case c.step != nil:
		if c.step.Run(dst, carry, x, n, 1, 0, 0, 0); rows > 1 {
			c.step.Run(unsafe.Add(dst, dstStride), dst, unsafe.Add(x, xStride), n, rows-1, dstStride, dstStride, xStride)
		}
		copy(totals, slice[P](unsafe.Add(dst, (rows-1)*dstStride), n))
	case c.leaves.Has(n):
		c.leaves.For(n).Run(dst, x, carry, n, rows, dstStride, xStride)
	default:
		for r := range rows {
			results := slice[T](unsafe.Add(dst, r*dstStride), n)
			for i, v := range slice[T](unsafe.Add(x, r*xStride), n) {
				totals[i] = combine[P, W](totals[i], P(v))
				results[i] = canonical(T(totals[i]))
			}
		}
	}
	return true
}
