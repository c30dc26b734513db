package calc_test

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// This file takes steps that are data, both in package calc and in the naive evaluator.

// term is a calc.Value or a calc.Cond, and what it should compute.
type term struct {
	formula any
	tensor
	positions any   // of a TopK: its second result
	err       error // the sentinel that computing it must give instead; its elements are then arbitrary
}

// world holds what depends on the types in one formula: some T, float32, int and bool.
type world struct {
	main  ref.Format
	types map[ref.Format]elementType
	casts map[[2]ref.Format]func(term) term // by source and result
}

// elementType calls package calc for one type.
type elementType interface {
	step(s step, args []term) any
	dense(t tensor) any
	operand(c *proptest.Case, t tensor) any
	target(c *proptest.Case, shape []int, content *tensor) destination
	buffer(c *proptest.Case, size int) destination
	eval(formula any) (tensor, error)
	item(formula any) (tensor, error)
	as(formula any) (result calc.Result, read func() tensor)
}

func worldOf[T nd.Real]() *world {
	w := &world{main: proptest.FormatOf[T](), casts: map[[2]ref.Format]func(term) term{}}
	w.types = map[ref.Format]elementType{boolean: conds{}, f32: values[float32]{}, counts: values[int]{}}
	addCasts[float32, int](w)
	if w.types[w.main] == nil {
		w.types[w.main] = values[T]{}
		addCasts[T, float32](w)
		addCasts[T, int](w)
	}
	return w
}

func addCasts[T, U nd.Real](w *world) {
	t, u := proptest.FormatOf[T](), proptest.FormatOf[U]()
	w.casts[[2]ref.Format{t, u}], w.casts[[2]ref.Format{u, t}] = castTerm[U, T], castTerm[T, U]
	w.casts[[2]ref.Format{t, t}], w.casts[[2]ref.Format{u, u}] = castTerm[T, T], castTerm[U, U]
}

func castTerm[U, T nd.Real](x term) term {
	formula, _ := x.formula.(calc.Value[T])
	return term{formula: calc.Cast[U](formula), tensor: tensorOf(nd.Cast[U](arrayOf[T](x.tensor)))}
}

func (w *world) cast(x term, to ref.Format) term { return w.casts[[2]ref.Format{x.format, to}](x) }

func arrayOf[T nd.Element](t tensor) nd.Array[T] {
	return nd.Must(nd.Vector(proptest.FromBits[T](t.bits...)).Reshape(t.shape...))
}

func tensorOf[T nd.Element](a nd.Array[T]) tensor {
	return tensor{format: proptest.FormatOf[T](), shape: a.Shape(), bits: proptest.Bits(a.ToSlice()...)}
}

// integers returns whole numbers as a vector of type f.
func (w *world) integers(f ref.Format, numbers ...int) tensor {
	return w.cast(term{tensor: tensorOf(nd.Vector(numbers))}, f).tensor
}

// typeOf returns the type whose method a step is.
func (w *world) typeOf(s step, args []term) ref.Format {
	for f := range w.types {
		if f.Name == s.To {
			return f
		}
	}
	if s.Op == "Where" {
		return args[1].format
	}
	return args[0].format
}

// take takes a step in both ways. The error is the one that the step itself should give.
func (w *world) take(s step, args ...term) (t term, err error) {
	f := w.typeOf(s, args)
	if s.Op == "Cast" {
		return w.cast(args[0], f), nil
	}
	t.formula = w.types[f].step(s, args)
	if both, ok := t.formula.(map[string]any); ok {
		t.formula, t.positions = both[s.Op], both["ArgTopK"]
	}
	var tensors []tensor
	for _, arg := range args {
		tensors = append(tensors, arg.tensor)
	}
	scalar := func(bits uint64) tensor { return tensor{format: f, bits: []uint64{bits}} }
	for _, bits := range s.Scalars {
		tensors = append(tensors, scalar(bits))
	}
	switch {
	case s.Op == "Arange":
		t.tensor, err = w.arange(f, s.Ints[0], s.Ints[1], s.Ints[2])
	case s.Op == "FromMask":
		t.tensor, err = naive(step{Op: "Where"}, append(tensors, scalar(w.integers(f, 1).bits[0]), scalar(0)))
	case s.is("Resize", "Sample"): // package resize holds these to their own reference
		t.tensor, err = w.alone(s, f, args)
	case isSmallFloat(f) && !s.moves() && s.Op != "Where":
		t.tensor, err = w.inFloat32(s, f, tensors)
	default:
		t.tensor, err = naive(s, tensors)
	}
	return t, sentinelOf(err)
}

func sentinelOf(err error) error {
	for _, sentinel := range []error{nd.ErrValue, nd.ErrIndex, nd.ErrShape} {
		if errors.Is(err, sentinel) {
			return sentinel
		}
	}
	return err
}

// alone has package calc compute one step, whose result has type f, on row-major arrays and in an ordinary pass.
func (w *world) alone(s step, f ref.Format, args []term) (tensor, error) {
	defer func(small int) { sizes.Tuning.Small = small }(sizes.Tuning.Small)
	sizes.Tuning.Small = 0
	args = slices.Clone(args)
	for i, arg := range args {
		args[i].formula = w.types[arg.format].dense(arg.tensor)
	}
	return w.types[f].eval(w.types[f].step(s, args))
}

// arange takes no bounds that are beyond the range of a float type.
func (w *world) arange(f ref.Format, start, stop, by int) (t tensor, err error) {
	var numbers []int
	for i := start; (stop-i)*by > 0; i += by {
		numbers = append(numbers, i)
	}
	t = w.integers(f, numbers...)
	for i, bits := range t.bits {
		if !isFloat(f) && (wholeNumber(f, bits) != numbers[i] || !f.Signed && numbers[i] < 0) {
			return t, nd.ErrValue
		}
	}
	return t, nil
}

func wholeNumber(f ref.Format, bits uint64) int {
	if f.Signed {
		return int(min(max(f.Int(bits), math.MinInt), math.MaxInt))
	}
	return int(min(bits, math.MaxInt))
}

// inFloat32 is naive for arguments of a small float type f.
func (w *world) inFloat32(s step, f ref.Format, args []tensor) (tensor, error) {
	for i, arg := range args {
		args[i] = w.cast(term{tensor: arg}, f32).tensor
	}
	wide, err := naive(s, args)
	if wide.format != f32 {
		return wide, err
	}
	if err != nil {
		return tensor{format: f}, err
	}
	t := w.cast(term{tensor: wide}, f).tensor
	for i, slack := range wide.slack {
		t.slack = append(t.slack, slack+ulp(f, wide.float(i)))
	}
	return t, nil
}

// index returns the index of a Get or a Store, with the given arguments for its arrays.
func (s step) index(arrays []term) []nd.Index {
	var items []nd.Index
	for _, x := range arrays {
		if s.Eager {
			items = append(items, s.eagerItem(x.tensor))
		} else {
			items = append(items, s.lazyItem(x.formula))
		}
	}
	return s.around(items)
}

func (s step) eagerIndex(arrays []tensor) []nd.Index {
	var items []nd.Index
	for _, t := range arrays {
		items = append(items, s.eagerItem(t))
	}
	return s.around(items)
}

func (s step) around(items []nd.Index) []nd.Index {
	switch s.Selector {
	case "":
		args := make([]any, len(items))
		for i, item := range items {
			args[i] = item
		}
		return []nd.Index{nd.S(s.Index, args...)}
	case "On":
		return []nd.Index{nd.On(s.Ints[0], items[0])}
	case "Flat":
		return []nd.Index{nd.Flat(items[0])}
	case "Outer":
		return []nd.Index{nd.Outer(items...)}
	}
	if s.Keep {
		items[0] = items[0].Keep()
	}
	return items
}

func (s step) eagerItem(t tensor) nd.Index {
	if t.format == boolean {
		return nd.Mask(arrayOf[bool](t))
	}
	numbers := make([]int, len(t.bits))
	for i, bits := range t.bits {
		numbers[i] = wholeNumber(t.format, bits)
	}
	switch positions := nd.Must(nd.Vector(numbers).Reshape(t.shape...)); s.Selector {
	case "Pick":
		return nd.Pick(s.Ints[0], positions)
	case "Coords":
		return nd.Coords(positions, s.Ints[0])
	default:
		return nd.Indices(positions)
	}
}

// positionTypes are those that lazyItem takes for positions.
var positionTypes = []ref.Format{counts, proptest.FormatOf[int8](), proptest.FormatOf[uint16](), proptest.FormatOf[int32](), proptest.FormatOf[uint64]()}

func (s step) lazyItem(formula any) nd.Index {
	switch v := formula.(type) {
	case calc.Value[int]:
		return lazyPositions(s, v)
	case calc.Value[int8]:
		return lazyPositions(s, v)
	case calc.Value[uint16]:
		return lazyPositions(s, v)
	case calc.Value[int32]:
		return lazyPositions(s, v)
	case calc.Value[uint64]:
		return lazyPositions(s, v)
	}
	return formula.(calc.Cond).Index()
}

func lazyPositions[I nd.Integer](s step, v calc.Value[I]) nd.Index {
	switch s.Selector {
	case "Pick":
		return calc.Pick(s.Ints[0], v)
	case "Coords":
		return calc.Coords(v, s.Ints[0])
	}
	return calc.Indices(v)
}

// differ describes the first element of got that is not that of want. NaNs are all alike, and so are trues.
func differ(got, want tensor) error {
	f := want.format
	if got.format != f || !slices.Equal(got.shape, want.shape) {
		return fmt.Errorf("got %s of shape %v, want %s of shape %v", got.format.Name, got.shape, f.Name, want.shape)
	}
	for i, w := range want.bits {
		switch g := got.bits[i]; {
		case g == w, f == boolean && g != 0 && w != 0, f.IsNaN(g) && f.IsNaN(w):
		case !isFloat(f):
			return fmt.Errorf("element %d is %#x, want %#x", i, g, w)
		case want.slack == nil || !math.IsInf(want.slack[i], 1) && !(math.Abs(f.Float(g)-f.Float(w)) <= want.slack[i]):
			return fmt.Errorf("element %d is %v, want %v", i, f.Float(g), f.Float(w))
		}
	}
	return nil
}

type values[T nd.Real] struct{ results[T] }

func (values[T]) dense(t tensor) any { return calc.Of(arrayOf[T](t)) }

// formulasOf returns the formula of each term.
func formulasOf[V any](terms []term) (formulas []V) {
	for _, t := range terms {
		formulas = append(formulas, t.formula.(V))
	}
	return formulas
}

func (values[T]) step(s step, args []term) any {
	type V = calc.Value[T]
	switch s.Op {
	case "Arange":
		return calc.Arange[T](s.Ints...)
	case "FromMask":
		return calc.FromMask[T](args[0].formula.(calc.Cond))
	case "Where":
		return calc.Where(args[0].formula.(calc.Cond), args[1].formula.(V), args[2].formula.(V))
	case "Concat":
		return calc.Concat(s.Ints[0], formulasOf[V](args)...)
	case "Stack":
		return calc.Stack(s.Ints[0], formulasOf[V](args)...)
	case "Of":
		return calc.Of(arrayOf[T](args[0].tensor), s.index(args[1:])...)
	}
	x, scalars := args[0].formula.(V), proptest.FromBits[T](s.Scalars...)
	switch s.Op {
	case "Get":
		return x.Get(s.index(args[1:])...)
	case "Windows":
		return x.Windows(s.Ints[0], s.Ints[1], s.Ints[2])
	case "Rearrange":
		return x.Rearrange(s.Index, s.Sizes)
	case "Pad":
		return x.Pad(scalars[0], s.widths()...)
	case "Extend":
		return x.Extend(borders[s.Border], s.widths()...)
	case "Resize":
		return x.Resize(s.Filter, s.Ints...)
	case "Sample":
		return x.Sample(s.Filter, formulasOf[calc.Value[float32]](args[1:])...)
	case "Quantile":
		return keptIf(s.Keep, x.Quantile(s.Q, s.Ints...))
	case "ArgMax":
		return keptIf(s.Keep, x.ArgMax(s.Ints[0]))
	case "ArgMin":
		return keptIf(s.Keep, x.ArgMin(s.Ints[0]))
	case "TopK", "ArgTopK":
		greatest, positions := x.TopK(s.Ints[0], s.Ints[1])
		return map[string]any{"TopK": greatest, "ArgTopK": positions}
	}
	alongOne := map[string]func(int) V{"CumSum": x.CumSum, "CumMax": x.CumMax, "CumMin": x.CumMin, "Softmax": x.Softmax, "LogSoftmax": x.LogSoftmax, "Sort": x.Sort}
	if method, ok := alongOne[s.Op]; ok {
		return method(s.Ints[0])
	}
	name := s.Op
	if len(scalars) == 1 {
		name += "Scalar"
	}
	switch method := map[string]any{
		"Add": x.Add, "Sub": x.Sub, "Mul": x.Mul, "Div": x.Div, "FloorDiv": x.FloorDiv, "Mod": x.Mod, "Minimum": x.Minimum, "Maximum": x.Maximum,
		"AddScalar": x.AddScalar, "SubScalar": x.SubScalar, "MulScalar": x.MulScalar, "DivScalar": x.DivScalar, "FloorDivScalar": x.FloorDivScalar,
		"ModScalar": x.ModScalar, "MinimumScalar": x.MinimumScalar, "MaximumScalar": x.MaximumScalar, "Clip": x.Clip,
		"Less": x.Less, "LessEqual": x.LessEqual, "Greater": x.Greater, "GreaterEqual": x.GreaterEqual, "Equal": x.Equal, "NotEqual": x.NotEqual,
		"LessScalar": x.LessScalar, "LessEqualScalar": x.LessEqualScalar, "GreaterScalar": x.GreaterScalar,
		"GreaterEqualScalar": x.GreaterEqualScalar, "EqualScalar": x.EqualScalar, "NotEqualScalar": x.NotEqualScalar, "IsNaN": x.IsNaN,
		"Neg": x.Neg, "Abs": x.Abs, "Floor": x.Floor, "Round": x.Round,
		"Pow": x.Pow, "PowScalar": x.PowScalar, "Ceil": x.Ceil, "Sign": x.Sign, "IsFinite": x.IsFinite, "Sin": x.Sin, "Cos": x.Cos, "Log1p": x.Log1p,
		"Sqrt": x.Sqrt, "Exp": x.Exp, "Log": x.Log, "Sigmoid": x.Sigmoid, "Tanh": x.Tanh,
		"Sum": x.Sum, "Prod": x.Prod, "Mean": x.Mean, "Min": x.Min, "Max": x.Max, "Transpose": x.Transpose, "Reshape": x.Reshape,
		"Var": x.Var, "Std": x.Std, "LogSumExp": x.LogSumExp, "Unsqueeze": x.Unsqueeze, "Roll": x.Roll,
	}[name].(type) {
	case func(V) V:
		return method(args[1].formula.(V))
	case func(V) calc.Cond:
		return method(args[1].formula.(V))
	case func(T) V:
		return method(scalars[0])
	case func(T) calc.Cond:
		return method(scalars[0])
	case func(T, T) V:
		return method(scalars[0], scalars[1])
	case func() V:
		return method()
	case func() calc.Cond:
		return method()
	case func(...int) V:
		return keptIf(s.Keep, method(s.Ints...))
	}
	panic("no step " + name)
}

func keptIf[V interface{ Keep() V }](keep bool, v V) V {
	if keep {
		return v.Keep()
	}
	return v
}

type conds struct{ results[bool] }

func (conds) dense(t tensor) any { return calc.Mask(arrayOf[bool](t)) }

func (conds) step(s step, args []term) any {
	if s.Op == "Of" {
		return calc.Mask(arrayOf[bool](args[0].tensor), s.index(args[1:])...)
	}
	c := args[0].formula.(calc.Cond)
	switch method := map[string]any{
		"And": c.And, "Or": c.Or, "Xor": c.Xor, "Not": c.Not, "Any": c.Any, "All": c.All, "Count": c.Count,
		"Transpose": c.Transpose, "Reshape": c.Reshape,
	}[s.Op].(type) {
	case func(calc.Cond) calc.Cond:
		return method(args[1].formula.(calc.Cond))
	case func() calc.Cond:
		return method()
	case func(...int) calc.Cond:
		return keptIf(s.Keep, method(s.Ints...))
	case func(...int) calc.Value[int]:
		return keptIf(s.Keep, method(s.Ints...))
	}
	return c.Get(s.index(args[1:])...)
}
