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

// BenchmarkBuilding times small formulas that are built each time round a loop.
func BenchmarkBuilding(b *testing.B) {
	a, row, buf := random[float32](8, 16), random[float32](16), make([]float32, 128)
	for name, build := range map[string]func() calc.Value[float32]{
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
