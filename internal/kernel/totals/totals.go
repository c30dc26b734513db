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

// FewColumns is the longest row that AddFew takes.
const FewColumns = 4

// AddFew adds whole rows, and counts them unless counts is nil.
//
//go:noinline
func AddFew[T int64 | float32 | float64](totals, x unsafe.Pointer, groups []int64, n uint64, columns int, counts []int) bool {
	size := int(unsafe.Sizeof(T(0)))
	if columns == 1 && counts == nil {
		for i, g := range groups {
			if uint64(g) >= n {
				return false
			}
			*(*T)(unsafe.Add(totals, int(g)*size)) += *(*T)(unsafe.Add(x, i*size))
		}
		return true
	}
	for i, g := range groups {
		if uint64(g) >= n {
			return false
		}
		if counts != nil {
			counts[g]++
		}
		to, from := unsafe.Add(totals, int(g)*columns*size), unsafe.Add(x, i*columns*size)
		add := func(c int) { *(*T)(unsafe.Add(to, c*size)) += *(*T)(unsafe.Add(from, c*size)) }
		switch columns {
		case 4:
			add(3)
			fallthrough
		case 3:
			add(2)
			fallthrough
		case 2:
			add(1)
		}
		add(0)
	}
	return true
}

// Add adds rows of any length.
//
//go:noinline
func Add[T int64 | float64](totals, values []T, groups []int64, n uint64, stride int) bool {
	columns := len(values) / len(groups)
	for i, g := range groups {
		if uint64(g) >= n {
			return false
		}
		to := totals[int(g)*stride:][:columns]
		for c, v := range values[i*columns:][:columns] {
			to[c] += v
		}
	}
	return true
}

// addSinglesFunc adds each of n float32s at x to a float64. A NaN may come out as any NaN.
type addSinglesFunc func(totals, x unsafe.Pointer, n int)

// AddSingles is Add for values that are narrower than their totals. The caller bounds the length of a row.
func AddSingles(totals []float64, values []float32, groups []int64, n uint64, stride int) bool {
	columns := len(values) / len(groups)
	leaf := addSinglesLeaves.For(columns)
	for i, g := range groups {
		if uint64(g) >= n {
			return false
		}
		to, from := totals[int(g)*stride:][:columns], values[i*columns:][:columns]
		if leaf != nil {
			leaf.Run(unsafe.Pointer(&to[0]), unsafe.Pointer(&from[0]), columns)
			continue
		}
		for c, v := range from {
			to[c] += float64(v)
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
