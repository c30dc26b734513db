package numeric

import (
	"fmt"
	"testing"
	"time"
)

// blockSize is the elements that a benchmark takes at a time, as package calc does.
const blockSize = 2048

func BenchmarkSteps(b *testing.B) {
	b.Run("float32", benchSteps[float32])
	b.Run("float64", benchSteps[float64])
	b.Run("int32", benchSteps[int32])
	b.Run("int64", benchSteps[int64])
	b.Run("uint8", benchSteps[uint8])
}

func ordinary[T number](n int) []T {
	rng, values := newRand(), make([]T, n)
	for i := range values {
		values[i] = T(1 + 9*rng.Float64())
	}
	return values
}

// perElement reports the time of the quickest batch, which other programs disturb least.
func perElement(b *testing.B, elements int, run func()) {
	const runs = 32
	best := time.Hour
	for b.Loop() {
		start := time.Now()
		for range runs {
			run()
		}
		best = min(best, time.Since(start))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*float64(best)/float64(runs*elements), "ps/element")
}

func benchSteps[T number](b *testing.B) {
	all := ordinary[T](4 * blockSize)
	dst, x, y := pointer(all), pointer(all[blockSize+64:]), pointer(all[2*blockSize+128:])
	for op := range Op(opCount) {
		for form, name := range []string{Arrays: "", ScalarY: "Scalar"} {
			if s := For[T]().Step(op, Form(form)); s != nil {
				b.Run(op.String()+name, func(b *testing.B) { perElement(b, blockSize, func() { s.Run(dst, x, y, blockSize, 1, 0, 0, 0) }) })
			}
		}
	}
}

func BenchmarkReductions(b *testing.B) {
	b.Run("float32", func(b *testing.B) { benchReductions(b, For[float32](), Sum, Max) })
	b.Run("float64", func(b *testing.B) { benchReductions(b, For[float64](), Sum) })
	b.Run("int32", func(b *testing.B) { benchReductions(b, For[int32](), Sum) })
	b.Run("int64", func(b *testing.B) { benchReductions(b, For[int64](), Sum, Max) })
	b.Run("uint8", func(b *testing.B) { benchReductions(b, For[uint8](), Sum, Max) })
	b.Run("bool", func(b *testing.B) { benchReductions(b, For[bool](), Count, Any) })
}

func benchReductions(b *testing.B, l *Loops, reductions ...Reduction) {
	const elements = 2 * blockSize
	var w Work
	dst, x := pointer(make([]uint64, elements)), pointer(make([]uint64, elements))
	if l == For[float32]() { // the Go twins of Min and Max branch on the values
		x = pointer(ordinary[float32](elements))
	}
	for _, reduction := range reductions {
		for _, n := range []int{3, 12, 40, 256, elements} {
			r, rows := l.Reducer(reduction), elements/n
			b.Run(fmt.Sprint(reduction, "/rows", n), func(b *testing.B) {
				perElement(b, n*rows, func() { w.Rows(r, dst, x, n, rows, n*l.width) })
			})
			b.Run(fmt.Sprint(reduction, "/columns", n), func(b *testing.B) {
				w.Start(r, n)
				perElement(b, n*rows, func() { w.AddColumns(0, x, n, rows, n*l.width) })
			})
		}
	}
}

func BenchmarkRepeat(b *testing.B) {
	dst, x := pointer(make([]float32, blockSize)), pointer(make([]float32, blockSize))
	for _, n := range []int{2, 3, 4, 8, 12, 40} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			perElement(b, blockSize/n*n, func() { For[float32]().Repeat(dst, x, n, blockSize/n) })
		})
	}
}
