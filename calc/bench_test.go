package calc_test

import (
	"fmt"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// BenchmarkShapes times each kind of pass on rows of many lengths.
func BenchmarkShapes(b *testing.B) {
	type V = calc.Value[float32]
	zero := calc.Const[float32](0)
	for _, formula := range []struct {
		name string
		of   func(x, row, column V) V
	}{
		{"scale", func(x, _, _ V) V { return x.MulScalar(2) }},
		{"chain", func(x, _, _ V) V { return x.MulScalar(2).AddScalar(1).Mul(x).Clip(0, 2) }},
		{"row", func(x, row, _ V) V { return x.Sub(row).Mul(row) }},
		{"column", func(x, _, column V) V { return x.Mul(column) }},
		{"where", func(x, _, _ V) V { return calc.Where(x.LessScalar(0.5), zero, x) }},
		{"transposed", func(x, _, _ V) V { return x.Transpose().MulScalar(2) }},
		{"sliced", func(x, _, _ V) V { return x.Get(nd.S(":, 1:")).Sub(x.Get(nd.S(":, :-1"))) }},
		{"standardise", func(x, _, _ V) V { d := x.Sub(x.Mean(0)); return d.Div(d.Mul(d).Mean(0).Sqrt()) }},
		{"sum", func(x, _, _ V) V { return x.Sum() }},
		{"sum0", func(x, _, _ V) V { return x.Sum(0) }},
		{"sum1", func(x, _, _ V) V { return x.Sum(1) }},
		{"sumT", func(x, _, _ V) V { return x.Transpose().Sum(1) }},
		{"norm1", func(x, _, _ V) V { return x.Div(x.Mul(x).Sum(1).Keep().Sqrt()) }},
		{"softmax0", func(x, _, _ V) V { return x.Softmax(0) }},
		{"softmax1", func(x, _, _ V) V { return x.Softmax(1) }},
		{"cumsum0", func(x, _, _ V) V { return x.CumSum(0) }},
		{"cumsum1", func(x, _, _ V) V { return x.CumSum(1) }},
	} {
		for _, shape := range [][]int{{8, 10}, {32, 1000}, {100_000, 3}, {25_000, 12}, {3750, 80}, {400, 768}, {8, 128_256}, {2048, 2048}} {
			b.Run(fmt.Sprintf("%s/%dx%d", formula.name, shape[0], shape[1]), func(b *testing.B) {
				v := formula.of(calc.Of(random[float32](shape...)), calc.Of(random[float32](shape[1])), calc.Of(random[float32](shape[0], 1)))
				buf := make([]float32, ref.Size(shape))
				nd.Must(v.EvalInto(buf))
				for b.Loop() {
					nd.Must(v.EvalInto(buf))
				}
			})
		}
	}
}

// BenchmarkAxes times reductions along each axis of three.
func BenchmarkAxes(b *testing.B) {
	benchAxes(b, "mean", func(x nd.Array[float32], axis int) calc.Value[float32] { return calc.Of(x).Mean(axis) })
	benchAxes(b, "max", func(x nd.Array[float32], axis int) calc.Value[float32] { return calc.Of(x).Max(axis) })
	benchAxes(b, "softmax", func(x nd.Array[float32], axis int) calc.Value[float32] { return calc.Of(x).Softmax(axis) })
	benchAxes(b, "float64", func(x nd.Array[float64], axis int) calc.Value[float64] { return calc.Of(x).Sum(axis) })
	benchAxes(b, "int32", func(x nd.Array[int32], axis int) calc.Value[int32] { return calc.Of(x).Sum(axis) })
	benchAxes(b, "int64", func(x nd.Array[int64], axis int) calc.Value[int64] { return calc.Of(x).Sum(axis) })
	benchAxes(b, "uint8", func(x nd.Array[uint8], axis int) calc.Value[uint8] { return calc.Of(x).Max(axis) })
	benchAxes(b, "count", func(x nd.Array[uint8], axis int) calc.Value[int] { return calc.Of(x).EqualScalar(0).Count(axis) })
}

func benchAxes[T uint8 | int32 | int64 | float32 | float64, U nd.Real](b *testing.B, name string, reduce func(x nd.Array[T], axis int) calc.Value[U]) {
	for axis := range 3 {
		for _, shape := range [][]int{{512, 512, 4}, {4, 512, 512}, {512, 4, 512}, {512, 32, 64}, {4096, 20, 12}, {16384, 21, 3}, {32, 128, 256}} {
			b.Run(fmt.Sprintf("%s%d/%dx%dx%d", name, axis, shape[0], shape[1], shape[2]), func(b *testing.B) {
				v, buf := reduce(random[T](shape...), axis), make([]U, ref.Size(shape))
				for b.Loop() {
					nd.Must(v.EvalInto(buf))
				}
			})
		}
	}
}

// BenchmarkBags times the mean of bags of rows from a table.
func BenchmarkBags(b *testing.B) {
	for _, width := range []int{4, 16, 64, 384, 4096} {
		b.Run(fmt.Sprint("mean/", width), func(b *testing.B) {
			rows := 1 << 21 / width
			ids := nd.Must(calc.Cast[int32](calc.Of(random[float32](rows/64, 32)).MulScalar(float32(rows - 1))).Eval())
			v, buf := calc.Of(random[float32](rows, width), nd.Indices(ids)).Mean(1), make([]float32, rows/64*width)
			for b.Loop() {
				nd.Must(v.EvalInto(buf))
			}
		})
	}
}

// BenchmarkBuilding times small formulas that are built each time round a loop.
func BenchmarkBuilding(b *testing.B) {
	a, row, buf := random[float32](8, 16), random[float32](16), make([]float32, 128)
	for name, build := range map[string]func() calc.Value[float32]{
		"add":     func() calc.Value[float32] { return calc.Of(a).Add(calc.Of(a)) },
		"scale":   func() calc.Value[float32] { return calc.Of(a).MulScalar(2).AddScalar(1) },
		"sum":     func() calc.Value[float32] { return calc.Of(a).Sum(1) },
		"softmax": func() calc.Value[float32] { return calc.Of(a).Softmax(-1) },
		"slices":  func() calc.Value[float32] { return calc.Of(a, nd.S(":, 8:")).Sub(calc.Of(a, nd.All(), nd.To(8))) },
		"norm": func() calc.Value[float32] {
			d := calc.Of(a).Sub(calc.Of(a).Mean(-1).Keep())
			return d.Div(d.Mul(d).Mean(-1).Keep().Sqrt()).Mul(calc.Of(row))
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				nd.Must(build().EvalInto(buf))
			}
		})
	}
}

// BenchmarkSmallCopies times formulas that copy an operand, of nearly the most elements that are computed whole.
func BenchmarkSmallCopies(b *testing.B) {
	tall, row, column, wide := random[float32](250, 4), random[float32](4), random[float32](250, 1), random[float32](4, 125)
	buf := make([]float32, 1000)
	for name, build := range map[string]func() calc.Value[float32]{
		"one row":    func() calc.Value[float32] { return calc.Of(tall).Mul(calc.Of(row)) },
		"short rows": func() calc.Value[float32] { return calc.Of(tall).Mul(calc.Of(column)) },
		"long rows":  func() calc.Value[float32] { return calc.Concat(1, calc.Of(wide), calc.Of(wide)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				nd.Must(build().EvalInto(buf))
			}
		})
	}
}

// BenchmarkStatistics times the least, the greatest and the mean of the same rows.
func BenchmarkStatistics(b *testing.B) {
	for _, shape := range [][]int{{100_000, 12}, {20_000, 64}, {4000, 2000}} {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) {
			x := calc.Of(random[float32](shape...))
			v, buf := calc.Stack(0, x.Min(1), x.Max(1), x.Mean(1)), make([]float32, 3*shape[0])
			for b.Loop() {
				nd.Must(v.EvalInto(buf))
			}
		})
	}
}
