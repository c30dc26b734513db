package work

import (
	"math"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// This file has the single steps of package calc. Each formula is built inside the timing.

var _ = addRows("calc", []Row{
	{"add arrays †", spec.F32.Of(512, 512).As("Arithmetic").Through("Add")},
	{"add a transposed array", spec.F32.Of(600, 500).T(1, 0).As("Arithmetic").Through("Add")},
	{"divide doubles", spec.F64.Of(256, 256).As("Arithmetic").Through("Div")},
	{"brighter of two photos", spec.U8.Of(480, 640, 3).As("Arithmetic").Through("Maximum")},
	{"multiply halves", spec.F16.Of(512, 512).As("Arithmetic").Through("Mul")},
	{"add small", spec.F32.Of(8, 10).As("Arithmetic").Through("Add")},
	{"scale channels", spec.F32.Of(224, 224, 3).As("Scale").On(2)},
	{"scale rows", spec.F32.Of(512, 384).As("Scale").On(0)},
	{"clip", spec.F32.Of(512, 512).As("Unary").Through("Clip")},
	{"ids over 7", spec.I64.Of(65536).As("Unary").Through("DivScalar")},
	{"exp", spec.F32.Of(256, 1000).As("Function").Through("Exp")},
	{"log doubles", spec.F64.Of(65536).As("Function").Through("Log")},
	{"sigmoid", spec.F32.Of(80, 8400).As("Function").Through("Sigmoid")},
	{"choose by a comparison", spec.F32.Of(512, 512).As("Choose")},
	{"sum all †", spec.F32.Of(1 << 20).As("Reduce").Through("Sum")},
	{"sum rows", spec.F32.Of(512, 768).As("Reduce").Through("Sum").On(1)},
	{"sum columns", spec.F32.Of(512, 768).As("Reduce").Through("Sum").On(0)},
	{"mean of a middle axis", spec.F32.Of(16, 128, 256).As("Reduce").Through("Mean").On(1)},
	{"sum triples", spec.F32.Of(100_000, 3).As("Reduce").Through("Sum").On(1)},
	{"centre of points", spec.F64.Of(100_000, 3).As("Reduce").Through("Mean").On(0)},
	{"greatest of 12", spec.F32.Of(30_000, 12).As("Reduce").Through("Max").On(1)},
	{"greatest of transposed", spec.F32.Of(84, 8400).T(1, 0).As("Reduce").Through("Max").On(1)},
	{"darkest channel", spec.U8.Of(480, 640, 3).As("Reduce").Through("Min").On(2)},
	{"sum ids", spec.I64.Of(256, 512).As("Reduce").Through("Sum").On(1)},
	{"sum small", spec.F32.Of(8, 10).As("Reduce").Through("Sum").On(1)},
	{"count in rows", spec.Bool.Of(1024, 1024).Share(0.5).As("Tally").Through("Count").On(1)},
	{"any in columns", spec.Bool.Of(1024, 1024).Share(0.001).As("Tally").Through("Any").On(0)},
	{"running sums", spec.F32.Of(64, 4096).As("CumSum").On(1)},
	{"running sums down", spec.I64.Of(512, 256).As("CumSum").On(0)},
	{"softmax", spec.F32.Of(64, 1000).As("Softmax").Through("Softmax").On(1)},
	{"softmax of channels", spec.F32.Of(21, 128, 128).As("Softmax").Through("Softmax").On(0)},
	{"softmax of pairs", spec.F32.Of(50_000, 2).As("Softmax").Through("Softmax").On(1)},
	{"log softmax of a vocabulary", spec.F32.Of(1, 128_256).As("Softmax").Through("LogSoftmax").On(1)},
})

// computes gives a formula as the library's call, on the heap and into a buffer.
func computes[T any, V interface {
	Eval() (nd.Array[T], error)
	EvalInto([]T) (nd.Array[T], error)
}](c *call, formula func() V) {
	ours(c, func() (nd.Array[T], error) { return formula().Eval() })
	into(c, func(buf []T) (nd.Array[T], error) { return formula().EvalInto(buf) })
}

// roughly lets answers differ as much as floats do that are rounded in another order.
func (c *call) roughly() {
	switch {
	case c.Type.IsSmallFloat():
		c.Error = map[int]float64{1: 0.3, 2: 0.02}[c.Type.Width()]
	case c.Type.IsFloat():
		c.Error = 1e-3
	}
}

func (k reals[T, N]) Arithmetic() {
	type operation struct {
		python string
		step   func(x, y calc.Value[T]) calc.Value[T]
		loop   func(out, x, y []N)
	}
	op := variant(k.call, map[spec.Via]operation{
		"Add":     {"add", calc.Value[T].Add, func(out, x, y []N) { combine(out, x, y, func(x, y N) N { return x + y }) }},
		"Mul":     {"multiply", calc.Value[T].Mul, func(out, x, y []N) { combine(out, x, y, func(x, y N) N { return x * y }) }},
		"Div":     {"divide", calc.Value[T].Div, func(out, x, y []N) { combine(out, x, y, func(x, y N) N { return x / y }) }},
		"Maximum": {"maximum", calc.Value[T].Maximum, func(out, x, y []N) { combine(out, x, y, func(x, y N) N { return max(x, y) }) }},
	})
	a, x := k.inputIn("a", 0, 16)
	b, y := k.inputIn("b", 1, 8, k.shape...)
	computes[T](k.call, func() calc.Value[T] { return op.step(calc.Of(a), calc.Of(b)) })
	loop(k.call, func(out []N) { op.loop(out, x(), y()) })
	if k.Via == "Div" && !k.Type.IsFloat() {
		op.python = "floor_divide"
	}
	k.both(op.python + "(a, b)")
}

// Scale multiplies by a factor for each position of an axis.
func (k reals[T, N]) Scale() {
	_, n, inner := k.around()
	a, x := k.inputIn("a", 0, 16)
	b, y := k.inputIn("b", 1, 8, append([]int{n}, slices.Repeat([]int{1}, len(k.shape)-k.Axis-1)...)...)
	computes[T](k.call, func() calc.Value[T] { return calc.Of(a).Mul(calc.Of(b)) })
	loop(k.call, func(out []N) {
		for x, y := x(), y(); len(out) > 0; out, x = out[n*inner:], x[n*inner:] {
			if inner == 1 {
				combine(out[:n], x, y, func(x, y N) N { return x * y })
				continue
			}
			for i, factor := range y {
				convert(out[i*inner:][:inner], x[i*inner:][:inner], func(v N) N { return v * factor })
			}
		}
	})
	k.both("multiply(a, b)")
}

func (k reals[T, N]) Unary() {
	a, x := k.inputIn("a", 0, 100)
	seven, sixty := k.scalar(7), k.scalar(64)
	switch variant(k.call, map[spec.Via]spec.Via{"Clip": "Clip", "DivScalar": "DivScalar", "Neg": "Neg"}) {
	case "Clip":
		computes[T](k.call, func() calc.Value[T] { return calc.Of(a).Clip(seven, sixty) })
		loop(k.call, func(out []N) { convert(out, x(), func(v N) N { return min(max(v, 7), 64) }) })
		k.both("clip(a, 7, 64)")
	case "DivScalar":
		computes[T](k.call, func() calc.Value[T] { return calc.Of(a).DivScalar(seven) })
		loop(k.call, func(out []N) { convert(out, x(), func(v N) N { return v / 7 }) })
		k.both(map[bool]string{true: "divide", false: "floor_divide"}[k.Type.IsFloat()] + "(a, 7)")
	default:
		computes[T](k.call, func() calc.Value[T] { return calc.Of(a).Neg() })
		loop(k.call, func(out []N) { convert(out, x(), func(v N) N { return -v }) })
		k.both("negative(a)")
	}
}

// Function is a step that needs floats.
func (k reals[T, N]) Function() {
	type function struct {
		step func(calc.Value[T]) calc.Value[T]
		loop func(out, x []N)
	}
	f := variant(k.call, map[spec.Via]function{
		"Sqrt": {calc.Value[T].Sqrt, func(out, x []N) { convert(out, x, func(v N) N { return N(math.Sqrt(float64(v))) }) }},
		"Exp":  {calc.Value[T].Exp, func(out, x []N) { convert(out, x, func(v N) N { return N(math.Exp(float64(v))) }) }},
		"Log":  {calc.Value[T].Log, func(out, x []N) { convert(out, x, func(v N) N { return N(math.Log(float64(v))) }) }},
		"Tanh": {calc.Value[T].Tanh, func(out, x []N) { convert(out, x, func(v N) N { return N(math.Tanh(float64(v))) }) }},
		"Sigmoid": {calc.Value[T].Sigmoid, func(out, x []N) {
			convert(out, x, func(v N) N { return N(1 / (1 + math.Exp(-float64(v)))) })
		}},
	})
	if !k.Type.IsFloat() {
		return
	}
	a, x := k.inputIn("a", 0.25, 4)
	computes[T](k.call, func() calc.Value[T] { return f.step(calc.Of(a)) })
	loop(k.call, func(out []N) { f.loop(out, x()) })
	if k.roughly(); k.Via != "Sigmoid" {
		k.both(strings.ToLower(string(k.Via)) + "(a)")
		return
	}
	k.numpy("np.negative(a, out=out); np.exp(out, out=out); out += 1; np.reciprocal(out, out=out)", "r = 1 / (1 + np.exp(-a))")
	k.torch("r = a.sigmoid()", "torch.sigmoid(a, out=out)")
}

// Choose takes the elements of one array where they are the greater, and otherwise their negatives.
func (k reals[T, N]) Choose() {
	a, x := k.inputIn("a", 0, 64)
	b, y := k.inputIn("b", 0, 64, k.shape...)
	computes[T](k.call, func() calc.Value[T] {
		x := calc.Of(a)
		return calc.Where(x.Greater(calc.Of(b)), x, x.Neg())
	})
	loop(k.call, func(out []N) {
		combine(out, x(), y(), func(x, y N) N {
			if x > y {
				return x
			}
			return -x
		})
	})
	k.numpy("r = np.where(a > b, a, -a)")
	k.torch("r = torch.where(a > b, a, -a)", "torch.where(a > b, a, -a, out=out)")
}

// fold combines, in each block of x, n rows of inner elements. It is inlined with f.
func fold[U, T any](out []U, x []T, n, inner int, first func(T) U, f func(U, T) U) {
	for i := 0; inner == 1 && i < len(out); i++ {
		total := first(x[i*n])
		for _, v := range x[i*n+1:][:n-1] {
			total = f(total, v)
		}
		out[i] = total
	}
	for ; inner > 1 && len(out) > 0; out, x = out[inner:], x[n*inner:] {
		convert(out[:inner], x[:inner], first)
		for row := 1; row < n; row++ {
			for i, v := range x[row*inner:][:inner] {
				out[i] = f(out[i], v)
			}
		}
	}
}

func (k reals[T, N]) Reduce() {
	_, n, inner := k.around()
	same := func(v N) N { return v }
	sum := func(out, x []N) { fold(out, x, n, inner, same, func(a, b N) N { return a + b }) }
	type reduction struct {
		torch string
		step  func(calc.Value[T], ...int) calc.Value[T]
		loop  func(out, x []N)
	}
	r := variant(k.call, map[spec.Via]reduction{
		"Sum":  {"sum", calc.Value[T].Sum, sum},
		"Mean": {"mean", calc.Value[T].Mean, func(out, x []N) { sum(out, x); convert(out, out, func(v N) N { return v / N(n) }) }},
		"Min":  {"amin", calc.Value[T].Min, func(out, x []N) { fold(out, x, n, inner, same, func(a, b N) N { return min(a, b) }) }},
		"Max":  {"amax", calc.Value[T].Max, func(out, x []N) { fold(out, x, n, inner, same, func(a, b N) N { return max(a, b) }) }},
	})
	if adds := k.Via == "Sum" || k.Via == "Mean"; adds && k.Type.Width() < 4 && n > 30 && (k.Via == "Sum" || !k.Type.IsFloat()) {
		return // the sum might not fit
	}
	a, x := k.inputIn("a", 0, 4)
	computes[T](k.call, func() calc.Value[T] { return r.step(calc.Of(a), k.Axis) })
	loop(k.call, func(out []N) { r.loop(out, x()) })
	if k.roughly(); k.Via == "Mean" && !k.Type.IsFloat() {
		return
	}
	name := strings.ToLower(string(k.Via))
	k.numpy("r = a."+name+"(axis)", "a."+name+"(axis, out=out)")
	k.torch("r = a."+r.torch+"(axis)", "torch."+r.torch+"(a, axis, out=out)")
	if axes := "ijklmn"; k.Via == "Sum" && len(k.shape) <= len(axes) {
		axes = axes[:len(k.shape)]
		k.numpy("np.einsum('" + axes + "->" + axes[:k.Axis] + axes[k.Axis+1:] + "', a, out=out)")
	}
}

// Tally reduces a mask.
func (k masks) Tally() {
	_, n, inner := k.around()
	a, x := k.mask("a")
	if variant(k.call, map[spec.Via]bool{"Any": true, "Count": false}) {
		computes[bool](k.call, func() calc.Cond { return calc.Mask(a).Any(k.Axis) })
		loop(k.call, func(out []bool) {
			fold(out, x(), n, inner, func(v bool) bool { return v }, func(a, b bool) bool { return a || b })
		})
		k.both("any(a, axis)")
		k.torch("r = a.view(torch.uint8).amax(axis).view(torch.bool)")
		return
	}
	computes[int](k.call, func() calc.Value[int] { return calc.Mask(a).Count(k.Axis) })
	loop(k.call, func(out []int) {
		fold(out, recast[uint8](x()), n, inner, func(v uint8) int { return int(v) }, func(a int, v uint8) int { return a + int(v) })
	})
	k.both("sum(a, axis)")
	k.numpy("r = np.count_nonzero(a, axis)", "r = a.view(np.uint8).sum(axis, np.uint32)")
}

func (k reals[T, N]) CumSum() {
	_, n, inner := k.around()
	if k.Type.Width() < 4 && n > 30 {
		return // the sum might not fit
	}
	a, x := k.inputIn("a", 0, 4)
	computes[T](k.call, func() calc.Value[T] { return calc.Of(a).CumSum(k.Axis) })
	loop(k.call, func(out []N) {
		for x := x(); len(out) > 0; out, x = out[n*inner:], x[n*inner:] {
			if inner > 1 {
				combine(out[copy(out, x[:inner]):n*inner], out, x[inner:], func(a, b N) N { return a + b })
				continue
			}
			var total N
			for i, v := range x[:n] {
				total += v
				out[i] = total
			}
		}
	})
	k.roughly()
	k.both("cumsum(a, axis)")
}

func (k reals[T, N]) Softmax() {
	log := variant(k.call, map[spec.Via]bool{"Softmax": false, "LogSoftmax": true})
	if !k.Type.IsFloat() {
		return
	}
	a, x := k.input("a")
	step, name, last := calc.Value[T].Softmax, "softmax", "np.exp(out, out=out); out /= out.sum(axis, keepdims=True)"
	if log {
		step, name, last = calc.Value[T].LogSoftmax, "log_softmax", "out -= np.log(np.exp(out).sum(axis, keepdims=True))"
	}
	computes[T](k.call, func() calc.Value[T] { return step(calc.Of(a), k.Axis) })
	loop(k.call, func(out []N) {
		eachRow(k.call, out, x(), func(out, row []N) {
			top, sum := slices.Max(row), 0.0
			for i, v := range row {
				e := math.Exp(float64(v - top))
				out[i], sum = N(e), sum+e
			}
			if shift, scale := top+N(math.Log(sum)), N(1/sum); log {
				convert(out, row, func(v N) N { return v - shift })
			} else {
				convert(out, out, func(v N) N { return v * scale })
			}
		})
	})
	k.roughly()
	k.numpy("np.subtract(a, a.max(axis, keepdims=True), out=out); " + last)
	k.torch("r = a."+name+"(axis)", "torch."+name+"(a, axis, out=out)")
}
