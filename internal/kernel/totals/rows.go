package totals

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// RowsAtOnce is the most rows that one call of a RowAdder takes.
const RowsAtOnce = 4

// addRowsFunc sets n totals at dst to those at start, which may be dst, plus the values
// of the first so many of the rows a to d, in that order. Every NaN becomes the one NaN.
type addRowsFunc func(dst, start, a, b, c, d unsafe.Pointer, rows, n int)

// RowAdder adds long rows of one group. The caller bounds their length.
type RowAdder = table.Kernel[addRowsFunc]

// The adders, by the type of their totals. The values have it too, but those of AddWidened are float32.
var (
	AddInt64s   = RowAdder{Go: addRows[int64, int64], Leaves: &addInt64sLeaves}
	AddFloat32s = RowAdder{Go: addRows[float32, float32], Leaves: &addFloat32sLeaves}
	AddFloat64s = RowAdder{Go: addRows[float64, float64], Leaves: &addFloat64sLeaves}
	AddWidened  = RowAdder{Go: addRows[float64, float32], Leaves: &addWidenedLeaves}
)

func addRows[T, V number](dst, start, a, b, c, d unsafe.Pointer, rows, n int) {
	to, size := unsafe.Slice((*T)(dst), n), int(unsafe.Sizeof(V(0)))
	for i, sum := range unsafe.Slice((*T)(start), n) {
		sum += T(*(*V)(unsafe.Add(a, i*size)))
		if rows > 1 {
			sum += T(*(*V)(unsafe.Add(b, i*size)))
			if rows > 2 {
				sum += T(*(*V)(unsafe.Add(c, i*size)))
				if rows > 3 {
					sum += T(*(*V)(unsafe.Add(d, i*size)))
				}
			}
		}
		if sum != sum { //nolint:gocritic // true of NaN
			if unsafe.Sizeof(sum) == 4 {
				sum = T(arith.Settle32(float32(sum)))
			} else {
				sum = T(arith.Settle64(float64(sum)))
			}
		}
		to[i] = sum
	}
}

// divideFunc divides each of n float64 totals by its divisor. Every NaN becomes the one NaN.
type divideFunc func(totals, divisors unsafe.Pointer, n int)

// Divide turns sums into means. The caller bounds their number.
var Divide = table.Kernel[divideFunc]{Go: divide, Leaves: &divideLeaves}

func divide(totals, divisors unsafe.Pointer, n int) {
	to := unsafe.Slice((*float64)(totals), n)
	for i, divisor := range unsafe.Slice((*float64)(divisors), n) {
		to[i] = arith.Settle64(to[i] / divisor)
	}
}
