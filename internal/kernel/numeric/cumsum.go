package numeric

import "unsafe"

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

type cumSum[T number] struct{}

// wrapped reports whether the integer sum = a + b has overflowed.
func wrapped[T number](sum, a, b T) bool { return !isFloat[T]() && (sum < a) != (b < 0) }

func (cumSum[T]) rows(dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) bool {
	for r := range rows {
		sums, row := slice[T](unsafe.Add(dst, r*dstStride), n), slice[T](unsafe.Add(x, r*xStride), n)
		sum := -T(0) // which leaves a first element of -0 as it is
		if carry != nil {
			sum = *at[T](carry, r)
		}
		for i, v := range row {
			next := sum + v
			if wrapped(next, sum, v) {
				return false
			}
			sum, sums[i] = next, next
		}
		if sum != sum { //nolint:gocritic // true of NaN, which lasts to the end of the row
			settle(sums)
		}
	}
	return true
}

func (cumSum[T]) columns(add *Step, dst, x, carry unsafe.Pointer, n, rows, dstStride, xStride int) bool {
	if carry == nil {
		for i, v := range slice[T](x, n) {
			*at[T](dst, i) = settled(v)
		}
		if rows--; rows == 0 {
			return true
		}
		carry, dst, x = dst, unsafe.Add(dst, dstStride), unsafe.Add(x, xStride)
	}
	if n*sizeOf[T]() < 32 && rows > 1 { // too narrow for a vector, so each sum stays in a register
		for i := range n {
			to, from, sum := unsafe.Pointer(at[T](dst, i)), unsafe.Pointer(at[T](x, i)), *at[T](carry, i)
			for r := range rows {
				v := *(*T)(unsafe.Add(from, r*xStride))
				if wrapped(sum+v, sum, v) {
					return false
				}
				sum += v
				*(*T)(unsafe.Add(to, r*dstStride)) = settled(sum)
			}
		}
		return true
	}
	if isFloat[T]() {
		add.Run(dst, carry, x, n, 1, 0, 0, 0)
		return rows == 1 || add.Run(unsafe.Add(dst, dstStride), dst, unsafe.Add(x, xStride), n, rows-1, dstStride, dstStride, xStride)
	}
	before := slice[T](carry, n)
	for r := range rows {
		sums := slice[T](unsafe.Add(dst, r*dstStride), n)
		for i, v := range slice[T](unsafe.Add(x, r*xStride), n) {
			sum := before[i] + v
			if wrapped(sum, before[i], v) {
				return false
			}
			sums[i] = sum
		}
		before = sums
	}
	return true
}
