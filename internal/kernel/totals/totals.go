// Package totals has the loops that add rows of values to the totals of their groups. The callers bound
// the work in one call. Whatever has a leaf turns every NaN into the one NaN, so that all tiers agree.
package totals

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

//go:generate go run -C ../../asmgen ./totals ../kernel/totals

// Width is the bytes in a total, which is an int64 or a float64.
const Width = 8

// RowsAtOnce is the most rows that one call of Adder.Rows takes.
const RowsAtOnce = 4

type (
	total interface{ int64 | float64 }
	value interface{ int64 | float32 | float64 }
)

// Adder has the loops for one type of value.
type Adder struct {
	// Rows adds long rows of one group.
	Rows table.Kernel[addRowsFunc]

	scatter table.Kernel[scatterFunc]
	few     func(totals, x unsafe.Pointer, groups []int64, n, columns int, counts []int) bool
}

// The adders, by the type of their values. Floats have totals of float64.
var (
	Int64s = Adder{
		table.Kernel[addRowsFunc]{Go: addRows[int64, int64], Leaves: &addInt64sLeaves},
		table.Kernel[scatterFunc]{Go: scatter[int64, int64], Leaves: &scatterInt64sLeaves},
		addFew[int64, int64],
	}
	Float32s = Adder{
		table.Kernel[addRowsFunc]{Go: addRows[float64, float32], Leaves: &addFloat32sLeaves},
		table.Kernel[scatterFunc]{Go: scatter[float64, float32], Leaves: &scatterFloat32sLeaves},
		addFew[float64, float32],
	}
	Float64s = Adder{
		table.Kernel[addRowsFunc]{Go: addRows[float64, float64], Leaves: &addFloat64sLeaves},
		table.Kernel[scatterFunc]{Go: scatter[float64, float64], Leaves: &scatterFloat64sLeaves},
		addFew[float64, float64],
	}
)

// addRowsFunc sets n totals at dst to those at start, which may be dst, plus the values
// of the first so many of the rows a to d, in that order.
type addRowsFunc func(dst, start, a, b, c, d unsafe.Pointer, rows, n int)

func addRows[T total, V value](dst, start, a, b, c, d unsafe.Pointer, rows, n int) {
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
			sum = T(arith.Settle64(float64(sum)))
		}
		to[i] = sum
	}
}

// Scatter adds each row of values at x to the totals of its group, and counts it unless counts is nil. The rows have
// so many columns, and the n rows of totals have stride. It reports false if a group is not under n.
func (a *Adder) Scatter(totals, x unsafe.Pointer, groups []int64, n, columns, stride int, counts []int) bool {
	if columns == stride && columns <= FewColumns {
		return a.few(totals, x, groups, n, columns, counts)
	}
	for _, g := range groups {
		if uint64(g) >= uint64(n) {
			return false
		}
		if counts != nil {
			counts[g]++
		}
	}
	a.scatter.For(columns)(totals, x, unsafe.Pointer(&groups[0]), len(groups), n, columns, stride*Width)
	return true
}

// scatterFunc is Scatter without the counts, and with a stride in bytes. It passes over a group that is not under n.
type scatterFunc func(totals, x, groups unsafe.Pointer, rows, n, columns, stride int)

func scatter[T total, V value](totals, x, groups unsafe.Pointer, rows, n, columns, stride int) {
	values := unsafe.Slice((*V)(x), rows*columns)
	for i, g := range unsafe.Slice((*int64)(groups), rows) {
		if uint64(g) >= uint64(n) {
			continue
		}
		to := unsafe.Slice((*T)(unsafe.Add(totals, int(g)*stride)), columns)
		for c, v := range values[i*columns:][:len(to)] {
			sum := to[c] + T(v)
			if sum != sum { //nolint:gocritic // true of NaN
				sum = T(arith.Settle64(float64(sum)))
			}
			to[c] = sum
		}
	}
}

// FewColumns is the longest row that addFew takes. The benchmarks are "sum by group" and "group means of points".
const FewColumns = 4

// addFew is Scatter for whole rows of at most FewColumns.
func addFew[T total, V value](totals, x unsafe.Pointer, groups []int64, n, columns int, counts []int) bool {
	switch columns {
	case 1:
		return addUnrolled[T, V, [1]byte](totals, x, groups, n, counts)
	case 2:
		return addUnrolled[T, V, [2]byte](totals, x, groups, n, counts)
	case 3:
		return addUnrolled[T, V, [3]byte](totals, x, groups, n, counts)
	}
	return addUnrolled[T, V, [4]byte](totals, x, groups, n, counts)
}

// addUnrolled takes the number of columns as the size of a type, which makes it a constant.
//
//go:noinline
func addUnrolled[T total, V value, Columns any](totals, x unsafe.Pointer, groups []int64, n int, counts []int) bool {
	var row Columns
	columns, size := int(unsafe.Sizeof(row)), int(unsafe.Sizeof(V(0)))
	for i, g := range groups {
		if uint64(g) >= uint64(n) {
			return false
		}
		if uint64(g) < uint64(len(counts)) {
			counts[g]++
		}
		to, from := unsafe.Add(totals, int(g)*columns*Width), unsafe.Add(x, i*columns*size)
		add := func(c int) {
			if c < columns {
				*(*T)(unsafe.Add(to, c*Width)) += T(*(*V)(unsafe.Add(from, c*size)))
			}
		}
		add(0)
		add(1)
		add(2)
		add(3)
	}
	return true
}
