package work

import (
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

var (
	parsedRows = nd.Must(nd.Parse("{}"))
	parsedView = nd.Must(nd.Parse("{}:5, ::2, {}"))
)

// smallCallRows are so small that the cost of a call is all there is to time.
var smallCallRows = []Row{
	{"small S with rows", shape(8, 10), threeRows(func(a floats, i nd.Array[int]) (floats, error) { return a.Get(nd.S("{}", i)) })},
	{"small parsed with rows", shape(8, 10), threeRows(func(a floats, i nd.Array[int]) (floats, error) { return a.Get(parsedRows.With(i)) })},
	{"small Indices", shape(8, 10), threeRows(func(a floats, i nd.Array[int]) (floats, error) { return a.Get(nd.Indices(i)) })},
	{"small view by S", shape(8, 8, 8), smallView(func(a floats, start, at int) (floats, error) { return a.Get(nd.S("{}:5, ::2, {}", start, at)) })},
	{"small view, parsed", shape(8, 8, 8), smallView(func(a floats, start, at int) (floats, error) { return a.Get(parsedView.With(start, at)) })},
	{"small Clone", spec.F32.Of(8, 10), nil},
	{"small columns", spec.F32.Of(8, 10).Index(spec.Gather, 1, 3), nil},
	{"small pick", spec.F32.Of(8, 10).Index(spec.Pick, 1, 2), nil},
	{"small set rows", spec.F32.Of(8, 10).Index(spec.Gather, 0, 3).Do(spec.Set), nil},
	{"small masked Fill", spec.F32.Of(8, 10).Where(0.5).FillWith(0), nil},
	{"small ArgMax", shape(8, 10).On(1), argMaxes},
	{"small Greater", shape(8, 10), compares(nd.Greater, nd.GreaterInto, "greater")},
	{"small Cast", shape(8, 10), casts[float32, uint8]},
	{"small Where", shape(8, 10), where},
	{"small Concat", shape(8, 10).On(1), concatenates},
	{"small element", shape(8, 10), changes(func(a floats) error { return a.SetAt(a.At(1, 2), 3, 4) }, "a[3, 4] = a[1, 2]")},
}

// smallFormulaRows have under 100 elements, and are built on each call.
var smallFormulaRows = []Row{
	{"add small", shape(8, 10), binary(value.Add, "add(a, b)")},
	{"sum small", shape(8, 10).On(1), reduces(value.Sum, "sum")},
	{"exp small", shape(64), unary(value.Exp, 4, "exp(a)")},
	{"softmax small", shape(8, 10).On(1), softmax},
	{"scale and shift", shape(4, 4), onTwoArrays(func(x, y value) value { return x.MulScalar(0.5).Add(y) }, "np.multiply(a, 0.5, out); out += b")},
	{"unit vector", shape(96), onTwoArrays(func(x, _ value) value { return x.Div(x.Mul(x).Sum().Sqrt()) }, "np.divide(a, np.sqrt(a.dot(a)), out)")},
	{"nearest centre", shape(16, 3), onTwoArrays(func(x, y value) indices { return x.Sub(y).Abs().Sum(1).ArgMin(0) }, "r = abs(a - b).sum(1).argmin()")},
	{"above a threshold", shape(80), onTwoArrays(func(x, y value) value { return x.Get(y.GreaterScalar(4).Index()) }, "r = a[b > 4]")},
	{"join two", shape(10, 2), onTwoArrays(func(x, y value) value { return calc.Concat(1, x.Sub(y), x.Add(y)) }, "np.concatenate((a - b, a + b), 1, out)")},
	{"one number", shape(32), func(k *call) {
		a := input[float32](k, "a")
		oursScalar(k, func() (float32, error) { return calc.Of(a).Max().Item() })
		k.numpy("r = a.max().item()")
	}},
}

func threeRows(get func(a floats, rows nd.Array[int]) (floats, error)) func(*call) {
	return func(k *call) {
		a := input[float32](k, "a")
		i, _ := table(k, "i", func(r *rand.Rand, _ int) int { return r.IntN(8) }, 3)
		ours(k, func() (floats, error) { return get(a, i) })
		k.numpy("r = a[i]", "r = a.take(i, 0)", "a.take(i, 0, out, 'clip')")
		k.torch("r = a.index_select(0, i)")
	}
}

func smallView(get func(a floats, start, at int) (floats, error)) func(*call) {
	return func(k *call) {
		a := input[float32](k, "a")
		ours(k, func() (floats, error) { return get(a, 1, 3) })
		k.single = true
		k.numpy("start, at = 1, 3\n# ---\nr = a[start:5, ::2, at]")
	}
}
