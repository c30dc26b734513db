package calc_test

import (
	"fmt"
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// This file takes steps that are data, both in package calc and in the naive evaluator.

// term is a calc.Value or a calc.Cond, and what it should compute.
type term struct {
	formula any
	tensor
}

// world holds what depends on the types in one formula: some T, float32, int and bool.
type world struct {
	main  ref.Format
	types map[ref.Format]elementType
	casts map[[2]ref.Format]func(term) term // by source and result
}

// elementType calls package calc for one type.
type elementType interface {
	step(s step, args []any) any
	dense(t tensor) any
	eval(formula any) (tensor, error)
	operand(c *proptest.Case, t tensor) any
	check(c *proptest.Case, root term, fails bool)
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
	return term{calc.Cast[U](formula), tensorOf(nd.Cast[U](arrayOf[T](x.tensor)))}
}

func (w *world) cast(x term, to ref.Format) term { return w.casts[[2]ref.Format{x.format, to}](x) }

func arrayOf[T nd.Element](t tensor) nd.Array[T] {
	return nd.Must(nd.Vector(proptest.FromBits[T](t.bits...)).Reshape(t.shape...))
}

func tensorOf[T nd.Element](a nd.Array[T]) tensor {
	return tensor{format: proptest.FormatOf[T](), shape: a.Shape(), bits: proptest.Bits(a.ToSlice()...)}
}

// take takes a step in both ways. The error is the one that computing the formula should give.
func (w *world) take(s step, args ...term) (term, error) {
	if s.Op == "Cast" {
		for f := range w.types {
			if f.Name == s.To {
				return w.cast(args[0], f), nil
			}
		}
	}
	f := args[len(args)-1].format
	var formulas []any
	var tensors []tensor
	for _, arg := range args {
		formulas, tensors = append(formulas, arg.formula), append(tensors, arg.tensor)
	}
	for _, bits := range s.Scalars {
		tensors = append(tensors, tensor{format: f, bits: []uint64{bits}})
	}
	result := term{formula: w.types[f].step(s, formulas)}
	widens := isSmallFloat(f) && !slices.Contains([]string{"Where", "Get", "Transpose", "Reshape"}, s.Op)
	for i := 0; widens && i < len(tensors); i++ {
		tensors[i] = w.cast(term{tensor: tensors[i]}, f32).tensor
	}
	var err error
	if result.tensor, err = naive(s, tensors); widens && result.format == f32 {
		wide := result.tensor
		if err != nil {
			return term{result.formula, tensor{format: f, shape: wide.shape}}, err
		}
		result.tensor = w.cast(term{tensor: wide}, f).tensor
		for i, slack := range wide.slack {
			result.slack = append(result.slack, slack+ulp(f, wide.float(i)))
		}
	}
	return result, err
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

type values[T nd.Real] struct{}

func (values[T]) dense(t tensor) any { return calc.Of(arrayOf[T](t)) }

func (values[T]) eval(formula any) (tensor, error) {
	a, err := formula.(calc.Value[T]).Eval()
	return tensorOf(a), err
}

func (values[T]) step(s step, args []any) any {
	type V = calc.Value[T]
	if s.Op == "Where" {
		return calc.Where(args[0].(calc.Cond), args[1].(V), args[2].(V))
	}
	x, scalars := args[0].(V), proptest.FromBits[T](s.Scalars...)
	if method, ok := map[string]func(int) V{"CumSum": x.CumSum, "Softmax": x.Softmax, "LogSoftmax": x.LogSoftmax}[s.Op]; ok {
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
	}[name].(type) {
	case func(V) V:
		return method(args[1].(V))
	case func(V) calc.Cond:
		return method(args[1].(V))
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
	return x.Get(nd.S(s.Index))
}

func keptIf[V interface{ Keep() V }](keep bool, v V) V {
	if keep {
		return v.Keep()
	}
	return v
}

type conds struct{}

func (conds) dense(t tensor) any { return calc.Mask(arrayOf[bool](t)) }

func (conds) eval(formula any) (tensor, error) {
	a, err := formula.(calc.Cond).Eval()
	return tensorOf(a), err
}

func (conds) step(s step, args []any) any {
	c := args[0].(calc.Cond)
	switch method := map[string]any{
		"And": c.And, "Or": c.Or, "Xor": c.Xor, "Not": c.Not, "Any": c.Any, "All": c.All, "Count": c.Count,
		"Transpose": c.Transpose, "Reshape": c.Reshape,
	}[s.Op].(type) {
	case func(calc.Cond) calc.Cond:
		return method(args[1].(calc.Cond))
	case func() calc.Cond:
		return method()
	case func(...int) calc.Cond:
		return keptIf(s.Keep, method(s.Ints...))
	case func(...int) calc.Value[int]:
		return keptIf(s.Keep, method(s.Ints...))
	}
	return c.Get(nd.S(s.Index))
}
