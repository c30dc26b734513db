package work

import (
	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// floats is an array of the commonest type.
type floats = nd.Array[float32]

var elementwiseRows = []Row{
	{"greater", shape(1024, 1024), compares(nd.Greater, nd.GreaterInto, "greater")},
	{"where", shape(1024, 1024), where},
	{"and", shape(2048, 2048), combinesMasks(nd.And, nd.AndInto, "and")},
	{"to halves", shape(1024, 1024), casts[nd.Float16, float32]},
	{"from float8", shape(1024, 1024), casts[float32, nd.Float8E4M3]},
	{"float8 to halves", shape(1024, 1024), casts[nd.Float16, nd.Float8E5M2]},
	{"to float8", shape(1024, 1024), casts[nd.Float8E4M3, float32]},
	{"best class", shape(8400, 80).On(1), argMaxes},
	{"best plane", shape(21, 256, 256), argMaxes},
	{"add bfloat rows", shape(4000, 256).K(1000), accumulates[nd.BFloat16](nd.Add)},
	{"add bfloats", shape(1e6).K(10000), accumulates[nd.BFloat16](nd.Add)},
	{"add floats", shape(1e6).K(10000), accumulates[float32](nd.Add)},
	{"subtract rows", shape(4000, 256).K(1000), accumulates[float32](nd.Sub)},
	{"mean of rows", shape(4000, 256).K(1000), accumulates[float32](nd.Mean)},
	{"mean of elements", shape(1e6).K(10000), accumulates[float32](nd.Mean)},
	{"mean of pixels", shape(1e5, 3).K(5000), accumulates[uint8](nd.Mean)},
}

// cliffRows are ordinary calls in which a general method can be far behind a special one.
var cliffRows = []Row{
	{"Map2", shape(1 << 20), mapsPairs},
	{"Map2, broadcast", shape(1024, 1024).On(1), mapsPairs},
	{"Values", shape(1 << 20), visitsValues},
	{"And in place", shape(1 << 20), andInPlace},
	{"few of many columns", spec.U8.Of(1e4, 1e5).WhereOn(1, 1, 5e-5), nil},
	{"masked columns, transposed", spec.F64.Of(10000, 300).T(1, 0).WhereOn(1, 1, 0.5), nil},
	{"add half rows", shape(4000, 256).K(1000), accumulates[nd.Float16](nd.Add)},
	{"add halves", shape(1e6).K(10000), accumulates[nd.Float16](nd.Add)},
	{"argsort reversed", shape(1e6).Ordered(spec.Reversed), argSorts[float64]},
	{"argsort nearly sorted", shape(1e6).Ordered(spec.NearlySorted), argSorts[float64]},
	{"argsort rows", shape(8, 50257).On(1), argSorts[float32]},
	{"top all", shape(8, 50257).On(1).K(50257), topK},
	{"fill one channel", spec.U8.Of(720, 1280, 4).At("..., 1").FillWith(9), nil},
	{"set transposed", spec.F32.Of(1000, 1001).T(1, 0).Do(spec.Set), nil},
	{"scatter elements", spec.F32.Of(1<<20).Index(spec.Gather, 0, 1<<19).Do(spec.Set), nil},
	{"scatter into a short vector", spec.F32.Of(5000).Index(spec.Gather, 0, 200000).By(spec.I32).Do(spec.Set), nil},
	{"fill by positions", spec.F32.Of(10000).Index(spec.Gather, 0, 200000).FillWith(1), nil},
	{"fill by pairs", spec.F32.Of(512, 512).Index(spec.Pairs, 0, 200000).FillWith(1), nil},
	{"fill transposed rows", spec.F32.Of(1000, 1000).T(1, 0).Index(spec.Gather, 0, 500).FillWith(1), nil},
	{"add transposed", spec.F32.Of(2048, 2048).T(1, 0).Do(spec.Add), nil},
	{"add long rows", spec.F32.Of(2000, 1024).Index(spec.Gather, 0, 2000).Do(spec.Add), nil},
	{"class colors", spec.U8.Of(21, 3).Index(spec.Gather, 0, 300000).By(spec.I32), nil},
	{"gather planes of images", spec.U8.Of(200, 64, 64, 3).T(0, 3, 1, 2).Index(spec.Gather, 0, 64), nil},
	{"few columns", spec.F32.Of(50000, 8).WhereOn(1, 1, 0.5), nil},
	{"mask of a narrow view", spec.F32.Of(50000, 8).At(":, :5").Where(0.5), nil},
	{"best token", shape(128256), argMaxes},
	{"best token of each row", shape(32, 32000).On(1), argMaxes},
	{"top 1", shape(4096, 64).On(1).K(1), topK},
	{"top 2 of 64", shape(4096, 64).On(1).K(2), topK},
	{"top of a rising row", shape(500000).K(50).Ordered(spec.Sorted), topK},
	{"sort triples", shape(50000, 3).On(1), sorts[float32]},
	{"argsort bytes", shape(200000), argSorts[uint8]},
	{"is in close ids", shape(200000).K(1000), isIn[int64]},
	{"unique of few floats", shape(200000).K(1000), unique[float32]},
	{"roll a vector", over(shape(1000), 0, 1, 7), rolls[float32]},
	{"map a narrow view", shape(20000, 40).At(":, :5"), mapsElements},
}

func compares(heap func(floats, float32) nd.Array[bool], reuse func([]bool, floats, float32) (nd.Array[bool], error), python string) func(*call) {
	return func(k *call) {
		a := inputIn[float32](k, "a", 0, 64)
		ours(k, func() (nd.Array[bool], error) { return heap(a, 32), nil })
		into(k, func(buf []bool) (nd.Array[bool], error) { return reuse(buf, a, 32) })
		k.both(python + "(a, 32)")
	}
}

func where(k *call) {
	a, b, m := input[float32](k, "a"), input[float32](k, "b"), k.mask("m")
	ours(k, func() (floats, error) { return nd.Where(m, a, b) })
	into(k, func(buf []float32) (floats, error) { return nd.WhereInto(buf, m, a, b) })
	k.numpy("r = np.where(m, a, b)")
	k.torch("r = torch.where(m, a, b)", "torch.where(m, a, b, out=out)")
}

func combinesMasks(heap func(x, y nd.Array[bool]) (nd.Array[bool], error), reuse func(buf []bool, x, y nd.Array[bool]) (nd.Array[bool], error), python string) func(*call) {
	return func(k *call) {
		a, b := k.mask("a"), k.mask("b")
		ours(k, func() (nd.Array[bool], error) { return heap(a, b) })
		into(k, func(buf []bool) (nd.Array[bool], error) { return reuse(buf, a, b) })
		k.both("logical_" + python + "(a, b)")
	}
}

// andInPlace has its buffer as an operand.
func andInPlace(k *call) {
	a, b := k.mask("a"), k.mask("b")
	buf, _ := a.Data()
	k.writes(func() error { _, err := nd.AndInto(buf, a, b); return err })
	k.numpy("np.logical_and(a, b, out=a)")
	k.torch("a.logical_and_(b)", "a.view(torch.uint8).bitwise_and_(b.view(torch.uint8))")
}

func casts[U, T nd.Real](k *call) {
	a := inputIn[T](k, "a", 0, 127)
	ours(k, func() (nd.Array[U], error) { return nd.Cast[U](a), nil })
	into(k, func(buf []U) (nd.Array[U], error) { return nd.CastInto(buf, a) })
	k.torch("r = a.to(dtype, memory_format=torch.contiguous_format, copy=True)", "out.copy_(a)")
	if k.Type.InNumPy() && nameOf[U]().InNumPy() {
		k.numpy("r = a.astype(dtype, order='C')", "np.copyto(out, a, 'unsafe')")
	}
}

// accumulates combines the Spec's array by rows into one of Count rows.
// Only its first rows are not 0, so that the sums are exact in every type.
func accumulates[T nd.Real](op nd.Op) func(*call) {
	return func(k *call) {
		a := inputIn[T](k, "a", 1, 1, append([]int{k.Count}, k.shape[1:]...)...)
		v := inputIn[T](k, "v", 2, 2)
		nd.Must(0, v.Fill(*new(T), nd.From(3)))
		i, _ := k.positions("i", k.Count, k.shape[0])
		k.writes(func() error { return nd.Accumulate(a, op, v, nd.Indices(i)) })
		const spread = "j = i.view(-1, *[1] * (v.dim() - 1)).expand(v.shape)\n# ---\n"
		switch op {
		case nd.Mean:
			k.Error = 1e-5
			k.torch("a.index_reduce_(0, i, v, 'mean')", spread+"a.scatter_reduce_(0, j, v, 'mean')")
		case nd.Sub:
			k.numpy("np.subtract.at(a, i, v)")
			k.torch("a.index_add_(0, i, v, alpha=-1)")
		default:
			k.torch("a.index_add_(0, i, v)", spread+"a.scatter_add_(0, j, v)")
			if k.Type.InNumPy() {
				k.numpy("np.add.at(a, i, v)")
			}
		}
	}
}

// mapsPairs broadcasts its second operand over the axes before the Spec's.
func mapsPairs(k *call) {
	a, x := table(k, "a", normal)
	b, y := table(k, "b", normal, k.shape[k.Axis:]...)
	ours(k, func() (floats, error) { return nd.Map2(a, b, second) })
	loop(k, func(out []float32) {
		for at := 0; at < len(x); at += len(y) {
			combine(out[at:][:len(y)], x[at:], y, second)
		}
	})
}

// second is a variable so that the loop calls a function value for each element, as the library must.
var second = func(_, y float32) float32 { return y }

// visitsValues counts the elements that are equal to the first, to give the visit a use.
func visitsValues(k *call) {
	a, x := table(k, "a", normal)
	oursScalar(k, func() (n int, _ error) {
		for v := range a.Values() {
			if v == x[0] {
				n++
			}
		}
		return n, nil
	})
	loop(k, func(out []int) {
		n := 0
		for _, v := range x {
			if v == x[0] {
				n++
			}
		}
		out[0] = n
	})
}
