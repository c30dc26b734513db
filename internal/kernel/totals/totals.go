// Package totals has the loops that take rows of values into the totals of their groups.
//
// Each stops, and reports false, at a group number that is not under n. A row of totals has stride elements.
package totals

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/arith"
)

//go:generate go run -C ../../asmgen ./totals ../kernel/totals

type number interface{ int64 | float32 | float64 }

// FewColumns is the longest row that AddFew takes.
const FewColumns = 4

// AddFew adds whole rows of values V to totals T, and counts them unless counts is nil.
func AddFew[T, V number](totals, x unsafe.Pointer, groups []int64, n uint64, columns int, counts []int) bool {
	switch columns {
	case 1:
		return addFew[T, V, [1]byte](totals, x, groups, n, counts)
	case 2:
		return addFew[T, V, [2]byte](totals, x, groups, n, counts)
	case 3:
		return addFew[T, V, [3]byte](totals, x, groups, n, counts)
	}
	return addFew[T, V, [4]byte](totals, x, groups, n, counts)
}

// addFew takes the number of columns as the size of a type, which makes it a constant.
//
//go:noinline
func addFew[T, V number, Columns any](totals, x unsafe.Pointer, groups []int64, n uint64, counts []int) bool {
	var row Columns
	columns, t, v := int(unsafe.Sizeof(row)), int(unsafe.Sizeof(T(0))), int(unsafe.Sizeof(V(0)))
	for i, g := range groups {
		if uint64(g) >= n {
			return false
		}
		if uint64(g) < uint64(len(counts)) {
			counts[g]++
		}
		to, from := unsafe.Add(totals, int(g)*columns*t), unsafe.Add(x, i*columns*v)
		add := func(c int) {
			if c < columns {
				*(*T)(unsafe.Add(to, c*t)) += T(*(*V)(unsafe.Add(from, c*v)))
			}
		}
		add(0)
		add(1)
		add(2)
		add(3)
	}
	return true
}

// Add adds rows of any length.
//
//go:noinline
func Add[T, V number](totals []T, values []V, groups []int64, n uint64, stride int) bool {
	columns := len(values) / len(groups)
	for i, g := range groups {
		if uint64(g) >= n {
			return false
		}
		to := totals[int(g)*stride:][:columns]
		for c, v := range values[i*columns:][:columns] {
			to[c] += T(v)
		}
	}
	return true
}

// Combine is Add for any operation, at the cost of a call for each value.
func Combine[T, V any](totals []T, values []V, groups []int64, n uint64, stride int, f func(T, V) T) bool {
	columns := len(values) / len(groups)
	for i, g := range groups {
		if uint64(g) >= n {
			return false
		}
		to := totals[int(g)*stride:][:columns]
		for c, v := range values[i*columns:][:columns] {
			to[c] = f(to[c], v)
		}
	}
	return true
}

// tooLarge stands for any product whose magnitude needs more than 64 bits. Only a factor of 0 brings it back.
var tooLarge = arith.Int128{Hi: 1}

// Times multiplies a product so far by an integer of at most 64 bits.
func Times(a, b arith.Int128) arith.Int128 {
	magnitude := func(x arith.Int128) uint64 { return (x.Lo ^ uint64(x.Hi)) - uint64(x.Hi) }
	over, product := bits.Mul64(magnitude(a), magnitude(b))
	switch {
	case over != 0 || a == tooLarge && b.Lo != 0:
		return tooLarge
	case a == tooLarge || product == 0:
		return arith.Int128{}
	case a.Hi != b.Hi:
		return arith.Int128{Hi: -1, Lo: -product}
	}
	return arith.Int128{Lo: product}
}
