package numeric

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// runningSums computes the running sums of integers, and checks that they fit.
type runningSums[T number] struct {
	leaves *[runningShapes]table.Slot[runningLoop] // along rows, n must be a multiple of the least that the leaf takes
}

// noCarry is what rows go on from when they start.
var noCarry [64]uint64

// wrapped has its top bit set if the integer sum = a + b has overflowed.
func wrapped[T number](sum, a, b T) int64 {
	s, x, y := int64(sum), int64(a), int64(b)
	switch {
	case T(0)-1 < 0: // signed
		return (s ^ x) & (s ^ y)
	case unsafe.Sizeof(a) < 8:
		return s - x
	}
	return x&y | (x|y)&^s
}

func (c runningSums[T]) rows(dst, x, carry unsafe.Pointer, resume bool, n, rows, dstStride, xStride int) bool {
	start := unsafe.Pointer(&noCarry)
	if resume {
		start = carry
	}
	ok := c.rowsFrom(dst, x, start, n, rows, dstStride, xStride)
	*(*T)(carry) = *at[T](unsafe.Add(dst, (rows-1)*dstStride), n-1)
	return ok
}

func (c runningSums[T]) rowsFrom(dst, x, start unsafe.Pointer, n, rows, dstStride, xStride int) bool {
	if !c.leaves[alongRows].Has(n) {
		return sumRows[T](dst, x, start, 0, n, rows, dstStride, xStride)
	}
	leaf, ok := c.leaves[alongRows].For(n), true
	done := n &^ (leaf.Least - 1)
	for r := 0; r < rows; r += len(noCarry) {
		to, from, count := unsafe.Add(dst, r*dstStride), unsafe.Add(x, r*xStride), min(rows-r, len(noCarry))
		ok = leaf.Run(to, from, start, done, count, dstStride, xStride) == 0 && ok
		if bytes := done * sizeOf[T](); done < n {
			last := unsafe.Add(to, bytes-sizeOf[T]())
			ok = sumRows[T](unsafe.Add(to, bytes), unsafe.Add(from, bytes), last, dstStride, n-done, count, dstStride, xStride) && ok
		}
	}
	return ok
}

// sumRows is the twin of the leaf along rows, for carries that are any distance apart.
func sumRows[T number](dst, x, carry unsafe.Pointer, carryStride, n, rows, dstStride, xStride int) bool {
	var over int64
	for r := range rows {
		sums, row := slice[T](unsafe.Add(dst, r*dstStride), n), slice[T](unsafe.Add(x, r*xStride), n)
		sum := *(*T)(unsafe.Add(carry, r*carryStride))
		if sizeOf[T]() < 8 { // an int64 can hold the true sums
			over |= sumWidely(sums, row, int64(sum))
			continue
		}
		for i, v := range row {
			next := sum + v
			over |= wrapped(next, sum, v)
			sum, sums[i] = next, next
		}
	}
	return over >= 0
}

// sumWidely stores the running sums of a row. Its result is negative if one of them does not fit T.
func sumWidely[T number](sums, row []T, sum int64) int64 {
	var seen int64
	bits, lowest := 8*unsafe.Sizeof(row[0])&63, int64(0)
	if T(0)-1 < 0 {
		lowest = -1 << bits >> 1
	}
	i, sums := 0, sums[:len(row)]
	for ; i < len(row)-1; i += 2 {
		first := sum + int64(row[i])
		sum = first + int64(row[i+1])
		sums[i], sums[i+1], seen = T(first), T(sum), seen|(first-lowest)|(sum-lowest)
	}
	if i < len(row) {
		sum += int64(row[i])
		sums[i], seen = T(sum), seen|(sum-lowest)
	}
	return -int64(uint64(seen) >> bits)
}

func (c runningSums[T]) columns(dst, x, carry unsafe.Pointer, resume bool, n, rows, dstStride, xStride int) bool {
	if !resume {
		clear(slice[T](carry, n))
	}
	ok := c.columnsFrom(dst, x, carry, n, rows, dstStride, xStride)
	copy(slice[T](carry, n), slice[T](unsafe.Add(dst, (rows-1)*dstStride), n))
	return ok
}

func (c runningSums[T]) columnsFrom(dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) bool {
	var over int64
	if n*sizeOf[T]() < leastVector { // so each sum stays in a register
		for i := range n {
			to, from, sum := unsafe.Pointer(at[T](dst, i)), unsafe.Pointer(at[T](x, i)), *at[T](carry, i)
			for r := range rows {
				v := *(*T)(unsafe.Add(from, r*xStride))
				over |= wrapped(sum+v, sum, v)
				sum += v
				*(*T)(unsafe.Add(to, r*dstStride)) = sum
			}
		}
		return over >= 0
	}
	if leaf := c.leaves[downColumns].For(n); leaf != nil {
		return leaf.Run(dst, x, carry, n, rows, dstStride, xStride) == 0
	}
	before := slice[T](carry, n)
	for r := range rows {
		sums := slice[T](unsafe.Add(dst, r*dstStride), n)
		for i, v := range slice[T](unsafe.Add(x, r*xStride), n) {
			sum := before[i] + v
			sums[i], over = sum, over|wrapped(sum, before[i], v)
		}
		before = sums
	}
	return over >= 0
}
