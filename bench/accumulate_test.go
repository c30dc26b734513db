package bench

import (
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// rowLoop combines each row of v into the row of a that rows names.
type rowLoop[T any] func(a, v []T, rows []int)

// BenchmarkAccumulate is named Accumulate/type/size/op. Every element starts at
// 1, so that no product becomes a slow denormal.
func BenchmarkAccumulate(b *testing.B) {
	for _, f := range []func(*testing.B){
		accumulateReal[int8], accumulateReal[int16], accumulateReal[int32], accumulateReal[int64],
		accumulateReal[uint8], accumulateReal[uint32], accumulateReal[uint64],
		accumulateReal[uint16], accumulateReal[float32], accumulateReal[float64],
		accumulateComplex[complex64], accumulateComplex[complex128],
	} {
		f(b)
	}
	accumulate(b, nd.NewFloat16(1), float16Loop)
	accumulate(b, nd.NewBFloat16(1), bfloat16Loop)
}

// accumulate times Add, Mul, Min, Max and Mean, for as many as there are loops.
func accumulate[T nd.Number](b *testing.B, one T, loops ...rowLoop[T]) {
	b.Helper()
	forType[T](b, func(b *testing.B, n, bytes int) {
		for k, loop := range loops {
			b.Run([]string{"Add", "Mul", "Min", "Max", "Mean"}[k], func(b *testing.B) {
				data, a := rowsOf(one, n)
				values, v := rowsOf(one, n)
				rows, op := randomRows(n), []nd.Op{nd.Add, nd.Mul, nd.Min, nd.Max, nd.Mean}[k]
				besideLoop(b, bytes, func() { mustSucceed(nd.Accumulate(a, op, v, nd.Ints(rows...))) }, func() { loop(data, values, rows) })
			})
		}
	})
}

type ordered interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func accumulateReal[T ordered](b *testing.B) {
	b.Helper()
	accumulate[T](b, 1, addLoop, mulLoop, minLoop, maxLoop, meanLoop)
}

func accumulateComplex[T complex64 | complex128](b *testing.B) {
	b.Helper()
	accumulate[T](b, 1, addLoop, mulLoop)
}

// eachPair is inlined with f, which leaves the loop a user would write.
func eachPair[T any](a, v []T, rows []int, f func(x, y T) T) {
	for k, i := range rows {
		row := a[i*rowWidth:][:rowWidth]
		for j, y := range v[k*rowWidth:][:rowWidth] {
			row[j] = f(row[j], y)
		}
	}
}

func addLoop[T ordered | complex64 | complex128](a, v []T, rows []int) {
	eachPair(a, v, rows, func(x, y T) T { return x + y })
}

func mulLoop[T ordered | complex64 | complex128](a, v []T, rows []int) {
	eachPair(a, v, rows, func(x, y T) T { return x * y })
}

func minLoop[T ordered](a, v []T, rows []int) {
	eachPair(a, v, rows, func(x, y T) T { return min(x, y) })
}

func maxLoop[T ordered](a, v []T, rows []int) {
	eachPair(a, v, rows, func(x, y T) T { return max(x, y) })
}

func meanLoop[T ordered](a, v []T, rows []int) {
	addLoop(a, v, rows)
	counts := make([]int, len(a)/rowWidth)
	for _, i := range rows {
		counts[i]++
	}
	for i, n := range counts {
		if row := a[i*rowWidth:][:rowWidth]; n > 0 {
			for j := range row {
				row[j] /= T(n + 1)
			}
		}
	}
}

func float16Loop(a, v []nd.Float16, rows []int) {
	eachPair(a, v, rows, func(x, y nd.Float16) nd.Float16 { return nd.NewFloat16(x.Float32() + y.Float32()) })
}

func bfloat16Loop(a, v []nd.BFloat16, rows []int) {
	eachPair(a, v, rows, func(x, y nd.BFloat16) nd.BFloat16 { return nd.NewBFloat16(x.Float32() + y.Float32()) })
}
