package work

import (
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// This file has the single steps of package calc. Each formula is built inside the timing.

var formulaStepRows = []Row{
	{"add arrays", shape(512, 512), binary(value.Add, "add(a, b)")},
	{"add a transposed array", shape(600, 500).T(1, 0), binary(value.Add, "add(a, b)")},
	{"divide doubles", shape(256, 256), binary(calc.Value[float64].Div, "divide(a, b)")},
	{"brighter of two photos", shape(480, 640, 3), binary(calc.Value[uint8].Maximum, "maximum(a, b)")},
	{"multiply halves", shape(512, 512), binary(calc.Value[nd.Float16].Mul, "multiply(a, b)")},
	{"scale channels", shape(224, 224, 3).On(2), scales},
	{"scale rows", shape(512, 384).On(0), scales},
	{"clip", shape(512, 512), unary(func(x value) value { return x.Clip(7, 64) }, 100, "clip(a, 7, 64)")},
	{"ids over 7", shape(65536), over7[int64]},
	{"bytes over 7", shape(1e6), over7[uint8]},
	{"shorts over 7", shape(1e6), over7[int16]},
	{"exp", shape(256, 1000), unary(value.Exp, 4, "exp(a)")},
	{"log doubles", shape(65536), unary(calc.Value[float64].Log, 4, "log(a)")},
	{"sigmoid", shape(80, 8400), sigmoid},
	{"choose by a comparison", shape(512, 512), chooses},
	{"sum all", shape(1 << 20), reduces(value.Sum, "sum")},
	{"sum rows", shape(512, 768).On(1), reduces(value.Sum, "sum")},
	{"sum columns", shape(512, 768).On(0), reduces(value.Sum, "sum")},
	{"mean of a middle axis", shape(16, 128, 256).On(1), reduces(value.Mean, "mean")},
	{"sum triples", shape(100_000, 3).On(1), reduces(value.Sum, "sum")},
	{"centre of points", shape(100_000, 3).On(0), reduces(calc.Value[float64].Mean, "mean")},
	{"greatest of 12", shape(30_000, 12).On(1), reduces(value.Max, "amax")},
	{"greatest of transposed", shape(84, 8400).T(1, 0).On(1), reduces(value.Max, "amax")},
	{"darkest channel", shape(480, 640, 3).On(2), reduces(calc.Value[uint8].Min, "amin")},
	{"sum ids", shape(256, 512).On(1), reduces(calc.Value[int64].Sum, "sum")},
	{"sum pairs of ids", shape(1e6, 2).On(1), reduces(calc.Value[int64].Sum, "sum")},
	{"count in rows", shape(1024, 1024).On(1), countsTrue},
	{"any in columns", shape(1024, 1024).Share(0.001).On(0), anyTrue},
	{"running sums", shape(64, 4096).On(1), runningSums[float32]},
	{"running sums down", shape(512, 256).On(0), runningSums[int64]},
	{"softmax", shape(64, 1000).On(1), softmax},
	{"softmax of channels", shape(21, 128, 128).On(0), softmax},
	{"softmax of pairs", shape(50_000, 2).On(1), softmax},
	{"log softmax of a vocabulary", shape(1, 128_256).On(1), logSoftmax},
}

// otherStepRows have the steps that no other row takes.
var otherStepRows = []Row{
	step("Mod", value.Mod, "a % b"),
	step("ModScalar", func(x, _ value) value { return x.ModScalar(3) }, "a % 3"),
	step("Tanh", func(x, _ value) value { return x.Tanh() }, "np.tanh(a)"),
	step("FloorDiv", value.FloorDiv, "a // b"),
	step("Pow", value.Pow, "a ** b"),
	step("PowScalar", func(x, _ value) value { return x.PowScalar(2.2) }, "a ** 2.2"),
	step("Ceil", func(x, _ value) value { return x.Ceil() }, "np.ceil(a)"),
	step("IsFinite", func(x, _ value) calc.Cond { return x.IsFinite() }, "np.isfinite(a)"),
	step("CumMin", func(x, _ value) value { return x.CumMin(1) }, "np.minimum.accumulate(a, 1)"),
	step("ArgMin", func(x, _ value) indices { return x.ArgMin(1) }, "a.argmin(1)"),
	step("Pick", func(x, y value) value { return x.Get(calc.Pick(1, y.ArgMax(1))) }, "a[np.arange(512), b.argmax(1)]"),
	step("Coords", func(x, y value) value { return x.Get(calc.Coords(calc.Cast[int](y.Reshape(-1, 2)), 0)) }, "a[tuple(b.reshape(-1, 2).astype(int).T)]"),
	step("Greater", value.Greater, "a > b"),
	step("Equal", value.Equal, "a == b"),
	step("LessEqualScalar", func(x, _ value) calc.Cond { return x.LessEqualScalar(4) }, "a <= 4"),
	step("GreaterEqualScalar", func(x, _ value) calc.Cond { return x.GreaterEqualScalar(4) }, "a >= 4"),
	step("EqualScalar", func(x, _ value) calc.Cond { return x.EqualScalar(4) }, "a == 4"),
	step("Or", func(x, y value) calc.Cond { return x.LessScalar(4).Or(y.LessScalar(4)) }, "(a < 4) | (b < 4)"),
	step("Xor", func(x, y value) calc.Cond { return x.LessScalar(4).Xor(y.LessScalar(4)) }, "(a < 4) ^ (b < 4)"),
	step("view of a condition", func(x, y value) calc.Cond { return x.Less(y).Transpose().Get(nd.From(1)) }, "(a < b).T[1:].copy()"),
	{"Prod, built once", shape(65536, 4), func(k *call) {
		product := calc.Of(inputIn[float32](k, "a", 1, 1)).Prod(1)
		ours(k, product.Eval)
		into(k, product.EvalInto)
		k.numpy("r = a.prod(1)")
	}},
	{"All, built once", shape(512, 512).Share(0.999), func(k *call) {
		all := calc.Mask(k.mask("a")).All(1).Keep()
		ours(k, all.Eval)
		into(k, all.EvalInto)
		k.numpy("r = a.all(1, keepdims=True)")
	}},
	{"Item of a condition", shape(512, 512).Share(1), func(k *call) {
		a := k.mask("a")
		oursScalar(k, func() (bool, error) { return calc.Mask(a).All().Item() })
		k.numpy("r = a.all()")
	}},
	{"store a condition", shape(512, 512), func(k *call) {
		a, b := k.mask("a"), k.mask("b")
		k.writes(func() error { return calc.Mask(a).And(calc.Mask(b)).Store(a) })
		k.numpy("a &= b")
	}},
}

// computes gives a formula as the library's call, on the heap and into a buffer.
func computes[T any, V evaluable[T]](k *call, build func() V) {
	formula(k, build)
	into(k, func(buf []T) (nd.Array[T], error) { return build().EvalInto(buf) })
}

// roundingError is how far floats differ that are summed in another order.
const roundingError = 1e-3

// step returns a row for a formula on two matrices of positive numbers, with NumPy's expression for it.
func step[T any, V evaluable[T]](name string, build func(x, y value) V, numpy string) Row {
	return Row{name, shape(512, 512), onTwoArrays(build, "r = "+numpy)}
}

func onTwoArrays[T any, V evaluable[T]](build func(x, y value) V, numpy ...string) func(*call) {
	return func(k *call) {
		a, b := inputIn[float32](k, "a", 0.25, 16), inputIn[float32](k, "b", 1, 8)
		computes(k, func() V { return build(calc.Of(a), calc.Of(b)) })
		k.Error = roundingError
		k.numpy(numpy...)
	}
}

func unary[T nd.Real](step func(calc.Value[T]) calc.Value[T], high float64, python string) func(*call) {
	return func(k *call) {
		a := inputIn[T](k, "a", 0.25, high)
		computes(k, func() calc.Value[T] { return step(calc.Of(a)) })
		k.Error = roundingError
		k.both(python)
	}
}

func binary[T nd.Real](step func(x, y calc.Value[T]) calc.Value[T], python string) func(*call) {
	return func(k *call) {
		a, b := inputIn[T](k, "a", 0, 16), inputIn[T](k, "b", 1, 8, k.shape...)
		computes(k, func() calc.Value[T] { return step(calc.Of(a), calc.Of(b)) })
		k.both(python)
	}
}

func over7[T uint8 | int16 | int64](k *call) {
	unary(func(x calc.Value[T]) calc.Value[T] { return x.FloorDivScalar(7) }, 100, "floor_divide(a, 7)")(k)
}

// scales multiplies by a factor for each position of an axis.
func scales(k *call) {
	factors := append([]int{k.shape[k.Axis]}, slices.Repeat([]int{1}, len(k.shape)-k.Axis-1)...)
	a, b := inputIn[float32](k, "a", 0, 16), inputIn[float32](k, "b", 1, 8, factors...)
	computes(k, func() value { return calc.Of(a).Mul(calc.Of(b)) })
	k.both("multiply(a, b)")
}

func sigmoid(k *call) {
	a := inputIn[float32](k, "a", 0.25, 4)
	computes(k, func() value { return calc.Of(a).Sigmoid() })
	k.Error = roundingError
	k.numpy("np.negative(a, out=out); np.exp(out, out=out); out += 1; np.reciprocal(out, out=out)", "r = 1 / (1 + np.exp(-a))")
	k.torch("r = a.sigmoid()", "torch.sigmoid(a, out=out)")
}

// chooses takes the elements of one array where they are the greater, and otherwise their negatives.
func chooses(k *call) {
	a, b := inputIn[float32](k, "a", 0, 64), inputIn[float32](k, "b", 0, 64)
	computes(k, func() value {
		x := calc.Of(a)
		return calc.Where(x.Greater(calc.Of(b)), x, x.Neg())
	})
	k.numpy("r = np.where(a > b, a, -a)")
	k.torch("r = torch.where(a > b, a, -a)", "torch.where(a > b, a, -a, out=out)")
}

func reduces[T nd.Real](step func(calc.Value[T], ...int) calc.Value[T], torch string) func(*call) {
	return func(k *call) {
		a := inputIn[T](k, "a", 0, 4)
		computes(k, func() calc.Value[T] { return step(calc.Of(a), k.Axis) })
		if k.Type.IsFloat() {
			k.Error = roundingError
		}
		numpy := strings.TrimPrefix(torch, "a")
		k.numpy("r = a."+numpy+"(axis)", "a."+numpy+"(axis, out=out)")
		k.torch("r = a."+torch+"(axis)", "torch."+torch+"(a, axis, out=out)")
		if numpy != "sum" {
			return
		}
		axes := "ijk"[:len(k.shape)]
		k.numpy("np.einsum('" + axes + "->" + axes[:k.Axis] + axes[k.Axis+1:] + "', a, out=out)")
		if k.shape[k.Axis] == 2 {
			k.both("add(a[:, 0], a[:, 1])")
		}
	}
}

func anyTrue(k *call) {
	a := k.mask("a")
	computes(k, func() calc.Cond { return calc.Mask(a).Any(k.Axis) })
	k.both("any(a, axis)")
	k.torch("r = a.view(torch.uint8).amax(axis).view(torch.bool)")
}

func countsTrue(k *call) {
	a := k.mask("a")
	computes(k, func() calc.Value[int] { return calc.Mask(a).Count(k.Axis) })
	k.both("sum(a, axis)")
	k.numpy("r = np.count_nonzero(a, axis)", "r = a.view(np.uint8).sum(axis, np.uint32)")
}

func runningSums[T nd.Real](k *call) {
	unary(func(x calc.Value[T]) calc.Value[T] { return x.CumSum(k.Axis) }, 4, "cumsum(a, axis)")(k)
}

func softmax(k *call) {
	normalises(k, value.Softmax, "softmax", "np.exp(out, out=out); out /= out.sum(axis, keepdims=True)")
}

func logSoftmax(k *call) {
	normalises(k, value.LogSoftmax, "log_softmax", "out -= np.log(np.exp(out).sum(axis, keepdims=True))")
}

// normalises takes PyTorch's name for the step, and what NumPy does once it has subtracted the maximum.
func normalises(k *call, step func(value, int) value, torch, numpy string) {
	a := input[float32](k, "a")
	computes(k, func() value { return step(calc.Of(a), k.Axis) })
	k.Error = roundingError
	k.numpy("np.subtract(a, a.max(axis, keepdims=True), out=out); " + numpy)
	k.torch("r = a."+torch+"(axis)", "torch."+torch+"(a, axis, out=out)")
}
