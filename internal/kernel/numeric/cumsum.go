package numeric

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// CumSumRows stores the running sums of each row, added one after another as NumPy does. dst may
// be exactly x. Unless it is nil, carry holds for each row the sum that it goes on from, and is
// only read. The result is false if a sum of integers does not fit, and then dst is spoiled.
func (l *Loops) CumSumRows(dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) (ok bool) {
	return l.cumSum.rows(dst, x, carry, n, rows, dstStride, xStride)
}

// CumSumColumns is like CumSumRows, down each column. Unless it is nil, carry is the row of sums before the first.
func (l *Loops) CumSumColumns(dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) (ok bool) {
	return l.cumSum.columns(l.Step(Add, Arrays), dst, x, carry, n, rows, dstStride, xStride)
}

type cumSummer interface {
	rows(dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) bool
	columns(add *Step, dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) bool
}

// checkedSums is CumSumColumns or CumSumRows of integers, with a carry. It returns 0 unless
// a sum has overflowed. Along rows, n must be a multiple of the least that the leaf takes.
type checkedSums func(dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) int

const sumShapes = alongRows + 1

type cumSum[T number] struct {
	leaves *[sumShapes]table.Slot[checkedSums] // nil for floats
}

// noCarry is what rows go on from when they start.
var noCarry [64]uint64

// wrapped has its top bit set if the integer sum = a + b has overflowed.
func wrapped[T number](sum, a, b T) int64 {
	s, x, y := int64(sum), int64(a), int64(b)
	switch {
	case T(1)/2 != 0: // a float
		return 0
	case T(0)-1 < 0: // signed
		return (s ^ x) & (s ^ y)
	case unsafe.Sizeof(a) < 8:
		return s - x
	}
	return x&y | (x|y)&^s
}

func (c cumSum[T]) rows(dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) bool {
	if c.leaves == nil || !c.leaves[alongRows].Has(n) {
		return sumRows[T](dst, x, carry, sizeOf[T](), n, rows, dstStride, xStride)
	}
	leaf, ok := c.leaves[alongRows].For(n), true
	done := n &^ (leaf.Least - 1)
	for r := 0; r < rows; r += len(noCarry) {
		to, from, start, count := unsafe.Add(dst, r*dstStride), unsafe.Add(x, r*xStride), unsafe.Pointer(&noCarry), min(rows-r, len(noCarry))
		if carry != nil {
			start = unsafe.Pointer(at[T](carry, r))
		}
		ok = leaf.Run(to, from, start, done, count, dstStride, xStride) == 0 && ok
		if bytes := done * sizeOf[T](); done < n {
			last := unsafe.Add(to, bytes-sizeOf[T]())
			ok = sumRows[T](unsafe.Add(to, bytes), unsafe.Add(from, bytes), last, dstStride, n-done, count, dstStride, xStride) && ok
		}
	}
	return ok
}

// sumRows is CumSumRows in Go, for carries that are any distance apart.
func sumRows[T number](dst, x, carry unsafe.Pointer, carryStride, n, rows, dstStride, xStride int) bool {
	var over int64
	for r := range rows {
		sums, row := slice[T](unsafe.Add(dst, r*dstStride), n), slice[T](unsafe.Add(x, r*xStride), n)
		sum := -T(0) // which leaves a first element of -0 as it is
		if carry != nil {
			sum = *(*T)(unsafe.Add(carry, r*carryStride))
		}
		if sizeOf[T]() < 8 && T(1)/2 == 0 { // a narrow integer, whose true sums an int64 can hold
			over |= sumWidely(sums, row, int64(sum))
			continue
		}
		for i, v := range row {
			next := sum + v
			over |= wrapped(next, sum, v)
			sum, sums[i] = next, next
		}
		if sum != sum { //nolint:gocritic // true of NaN, which lasts to the end of the row
			settle(sums)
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

func (c cumSum[T]) columns(add *Step, dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) bool {
	if carry == nil {
		for i, v := range slice[T](x, n) {
			*at[T](dst, i) = settled(v)
		}
		if rows--; rows == 0 {
			return true
		}
		carry, dst, x = dst, unsafe.Add(dst, dstStride), unsafe.Add(x, xStride)
	}
	var over int64
	if n*sizeOf[T]() < 32 && rows > 1 { // too narrow for a vector, so each sum stays in a register
		for i := range n {
			to, from, sum := unsafe.Pointer(at[T](dst, i)), unsafe.Pointer(at[T](x, i)), *at[T](carry, i)
			for r := range rows {
				v := *(*T)(unsafe.Add(from, r*xStride))
				over |= wrapped(sum+v, sum, v)
				sum += v
				*(*T)(unsafe.Add(to, r*dstStride)) = sum
			}
			for r := 0; sum != sum && r < rows; r++ { //nolint:gocritic // true of NaN, which lasts to the end of the column
				p := (*T)(unsafe.Add(to, r*dstStride))
				*p = settled(*p)
			}
		}
		return over >= 0
	}
	if isFloat[T]() {
		add.Run(dst, carry, x, n, 1, 0, 0, 0)
		return rows == 1 || add.Run(unsafe.Add(dst, dstStride), dst, unsafe.Add(x, xStride), n, rows-1, dstStride, dstStride, xStride)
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
