package expr

import (
	"math/bits"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// Reduction returns the node that reduces x along the axes, or along all if there are none.
func Reduction(r numeric.Reduction, x *Node, axes ...int) *Node {
	n, s := newNode[reduceStep](x)
	s.reduction, s.axes = r, append(s.room[:0], axes...)
	return n
}

type reduceStep struct {
	reduction numeric.Reduction
	axes      []int
	room      [2]int // spares a short list a second allocation
}

func (s *reduceStep) name() string { return s.reduction.String() }

func (s *reduceStep) lower(g *Graph, args []*Value) *Value {
	x := args[0]
	return g.narrow(g.reduce(s.reduction, g.widen(x), g.reducedAxes(x, s.axes)), x.Type)
}

// reducedAxes is axes for a node that drops them, and so takes Keep.
func (g *Graph) reducedAxes(x *Value, list []int) uint64 {
	g.current.reduced, g.current.canKeep = g.axes(x, list), true
	return g.current.reduced
}

// Keep returns the node of the reduction x with the reduced axes left in, at length 1.
func Keep(x *Node) *Node {
	return withFunc("Keep", func(g *Graph, args []*Value) *Value {
		reduction := g.current.args[0]
		if !reduction.canKeep {
			return g.fail(errs.New(errs.ErrShape, "only a reduction, such as Sum, has axes to keep, and this is %s", reduction.node.step.name()), nil)
		}
		return g.keep(args[0], reduction.reduced)
	}, x)
}

// reducedShape returns the lengths of x without a set of axes, and reports whether any of those is empty.
func (g *Graph) reducedShape(x *Value, axes uint64) (dims []view.Dim, ofNothing bool) {
	dims = g.dims.Take(len(x.Dims) - bits.OnesCount64(axes))[:0]
	for axis, d := range x.Dims {
		if axes>>axis&1 == 0 {
			dims = append(dims, view.Dim{N: d.N})
		} else if d.N == 0 {
			ofNothing = true
		}
	}
	return dims, ofNothing
}

func errOfNothing(kind error, what string, x *Value) error {
	e := errs.New(kind, "there is no %s of nothing, and shape %s is empty along a reduced axis", what, errs.Tuple(view.ShapeOf(x.Dims)))
	e.Shape = view.ShapeOf(x.Dims)
	return e
}

// reduce returns x reduced along a set of axes.
func (g *Graph) reduce(r numeric.Reduction, x *Value, axes uint64) *Value {
	dims, ofNothing := g.reducedShape(x, axes)
	t := x.Type
	isPosition := r == numeric.ArgMax || r == numeric.ArgMin
	if r == numeric.Count || isPosition {
		t = TypeOf[int]()
	}
	switch {
	case r == numeric.Mean && t.DType.IsInteger():
		return g.fail(errFraction(t, "Sum and FloorDiv"), x)
	case !ofNothing:
		v := g.add(Reduce, t, dims, x)
		v.Reduction, v.Axes = r, axes
		return g.rewrite(v)
	case r == numeric.Prod || r == numeric.All:
		return g.filled(t, dims, &t.one)
	case r == numeric.Sum || r == numeric.Count || r == numeric.Any:
		return g.filled(t, dims, &t.zero)
	case isPosition: // as in package nd
		return g.fail(errOfNothing(errs.ErrShape, r.String(), x), x)
	}
	return g.fail(errOfNothing(errs.ErrValue, g.current.node.step.name(), x), x)
}

// Running returns the node of the running sums, maxima or minima of x along an axis.
func Running(name string, r numeric.Reduction, x *Node, axis int) *Node {
	return withList(name, func(g *Graph, x *Value, axis []int) *Value {
		wide := g.widen(x)
		v := g.add(Scan, wide.Type, g.dims.Copy(x.Dims), wide)
		v.Reduction, v.Axes = r, g.axes(x, axis)
		return g.narrow(v, x.Type)
	}, x, axis)
}

// ofFloats lowers a step that needs floats, and goes along a set of axes. Small floats are rounded once, at its end.
func (g *Graph) ofFloats(f func(g *Graph, x *Value, axes uint64) *Value, x *Value, axes uint64) *Value {
	if !x.Type.DType.IsFloat() {
		g.fail(errNotFloat(x.Type), x)
	}
	if g.err != nil {
		return x
	}
	return g.narrow(f(g, g.widen(x), axes), x.Type)
}

// Softmax returns the node of the softmax of x along an axis.
func Softmax(x *Node, axis int) *Node {
	return withList("Softmax", func(g *Graph, x *Value, axis []int) *Value { return g.ofFloats(softmax, x, g.axes(x, axis)) }, x, axis)
}

func softmax(g *Graph, x *Value, axis uint64) *Value {
	if x.Size == 0 {
		return x
	}
	exps := g.arithmetic(numeric.ExpDiff, x, g.keep(g.reduce(numeric.Max, x, axis), axis))
	factor := g.arithmetic(numeric.Div, g.constant(x.Type, &x.Type.one), g.reduce(numeric.Sum, exps, axis))
	v := g.arithmetic(numeric.Mul, exps, g.keep(factor, axis))
	v.Axes = axis // for maxOfSoftmax
	return v
}

// LogSoftmax returns the node of the logarithm of the softmax of x along an axis.
func LogSoftmax(x *Node, axis int) *Node {
	return withList("LogSoftmax", func(g *Graph, x *Value, axis []int) *Value { return g.ofFloats(logSoftmax, x, g.axes(x, axis)) }, x, axis)
}

func logSoftmax(g *Graph, x *Value, axis uint64) *Value {
	if x.Size == 0 {
		return x
	}
	top := g.keep(g.reduce(numeric.Max, x, axis), axis)
	sum := g.reduce(numeric.Sum, g.arithmetic(numeric.ExpDiff, x, top), axis)
	return g.arithmetic(numeric.Sub, g.arithmetic(numeric.Sub, x, top), g.keep(g.arithmetic(numeric.Log, sum), axis))
}

// LogSumExp returns the node of the logarithm of the sum of the exponentials of x along the axes.
func LogSumExp(x *Node, axes []int) *Node {
	return withList("LogSumExp", func(g *Graph, x *Value, axes []int) *Value { return g.ofFloats(logSumExp, x, g.reducedAxes(x, axes)) }, x, axes...)
}

func logSumExp(g *Graph, x *Value, axes uint64) *Value {
	if x.Size == 0 {
		return g.arithmetic(numeric.Log, g.reduce(numeric.Sum, x, axes))
	}
	top := g.reduce(numeric.Max, x, axes)
	sum := g.reduce(numeric.Sum, g.arithmetic(numeric.ExpDiff, x, g.keep(top, axes)), axes)
	// An infinite top is the answer itself, though it makes the sum NaN.
	return g.where(g.arithmetic(numeric.IsFinite, top), g.arithmetic(numeric.Add, g.arithmetic(numeric.Log, sum), top), top)
}

// Var returns the node of the variance of x along the axes.
func Var(x *Node, axes []int) *Node {
	return withList("Var", func(g *Graph, x *Value, axes []int) *Value { return g.ofFloats(variance, x, g.reducedAxes(x, axes)) }, x, axes...)
}

// variance takes the mean away first, so that a small spread on a large mean is not lost.
func variance(g *Graph, x *Value, axes uint64) *Value {
	mean := g.reduce(numeric.Mean, x, axes)
	if g.err != nil {
		return x
	}
	centred := g.arithmetic(numeric.Sub, x, g.keep(mean, axes))
	return g.reduce(numeric.Mean, g.arithmetic(numeric.Mul, centred, centred), axes)
}

// Std returns the node of the standard deviation of x along the axes.
func Std(x *Node, axes []int) *Node {
	return withList("Std", func(g *Graph, x *Value, axes []int) *Value { return g.ofFloats(deviation, x, g.reducedAxes(x, axes)) }, x, axes...)
}

func deviation(g *Graph, x *Value, axes uint64) *Value {
	return g.arithmetic(numeric.Sqrt, variance(g, x, axes))
}
