package formula

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// This file makes the values that compute, from the few kinds of loop that there are.

// elementwise returns a value whose arguments broadcast together.
func (p *plan) elementwise(verb verb, k *kind, args ...*value) *value {
	widest := args[0]
	for _, x := range args[1:] {
		if len(x.dims) > len(widest.dims) {
			widest = x
		}
	}
	dims := p.copyOf(widest.dims)
	for _, x := range args {
		tail := dims[len(dims)-len(x.dims):]
		for i, d := range x.dims {
			n, ok := view.Join(tail[i].N, d.N)
			if !ok {
				return p.fail(errBroadcast(args, x), widest)
			}
			tail[i].N = n
		}
	}
	return p.add(verb, k, dims, args...)
}

// errBroadcast reports the first of args that x does not broadcast with, and x, in their order.
func errBroadcast(args []*value, x *value) error {
	first, second := x, x
	for _, other := range args {
		for back := 1; back <= min(len(x.dims), len(other.dims)); back++ {
			if _, ok := view.Join(x.dims[len(x.dims)-back].N, other.dims[len(other.dims)-back].N); !ok {
				if first, second = other, x; args[0] == x {
					first, second = x, other
				}
			}
		}
	}
	return errs.Mismatch(errs.ErrShape, "shape %s does not broadcast with %s", view.ShapeOf(first.dims), view.ShapeOf(second.dims))
}

// arithmetic returns op of x and y, or of x alone if y is nil.
func (p *plan) arithmetic(op numeric.Op, x, y *value) *value {
	k, args := x.kind, []*value{x, y}
	if y == nil {
		args = args[:1]
	}
	for i := range args {
		args[i] = p.widen(args[i])
	}
	result := args[0].kind
	switch {
	case op == numeric.Div && k.dtype.IsInteger():
		return p.fail(errs.New(errs.ErrValue, "%s cannot hold a fraction; Cast to float32 or float64 first, or use FloorDiv to round down", k.dtype), x)
	case op != numeric.Clip && result.steps.Step(op, numeric.Arrays) == nil:
		return p.fail(errNotFloat(k), x)
	case op.Compares():
		result = kindOf[bool]()
	case op.CanFail() && k.dtype.IsInteger() && y.isConstant() && k.steps.Step(op, numeric.Arrays).Refuses(y.at):
		return p.fail(errRefused(op), x)
	}
	v := p.elementwise(arithmetic, result, args...)
	v.op = op
	return p.narrow(v, k)
}

// logic returns And, Or or Xor of x and y. In an array any byte but 0 is true, and in a result only 1 is.
func (p *plan) logic(op numeric.Op, x, y *value) *value {
	truth := func(v *value) *value { return p.arithmetic(numeric.NotEqual, v, p.constant(v.kind, v.kind.zero)) }
	isTidy := func(v *value) bool { return v.verb == arithmetic || v.verb == reduce }
	// An argument that is broadcast is the cheaper place to tidy.
	size := max(x.size, y.size)
	if !isTidy(x) && (op == Xor || x.size < size) {
		x = truth(x)
	}
	if !isTidy(y) && (op == Xor || y.size < size) {
		y = truth(y)
	}
	v := p.arithmetic(op, x, y)
	if !isTidy(x) || !isTidy(y) {
		v = truth(v)
	}
	return v
}

// isConstant reports whether v is a number that was given when the formula was built, and so cannot change.
func (v *value) isConstant() bool {
	return v.verb == source && v.size == 1 && (v.node.verb == constant || v.node.verb == withScalar)
}

// canFail reports whether computing v can find an error in the elements.
func (v *value) canFail() bool {
	switch v.verb {
	case arithmetic:
		return v.op.CanFail() && v.kind.dtype.IsInteger() && !v.args[1].isConstant()
	case reduce:
		return (v.reduction == numeric.Sum || v.reduction == numeric.Prod) && v.kind.dtype.IsInteger()
	}
	return v.verb == cumSum && v.kind.dtype.IsInteger()
}

// failure returns the error that computing v has found.
func (v *value) failure() error {
	switch v.verb {
	case arithmetic:
		return v.node.blame(errRefused(v.op))
	case gather:
		return v.node.blame(errChanged())
	}
	wider := "a wider type"
	if v.kind.width == 8 {
		wider = "float64"
	}
	return v.node.blame(errs.New(errs.ErrValue, "the result does not fit %s; Cast to %s first", v.kind.dtype, wider))
}

func errRefused(op numeric.Op) error { return errs.New(errs.ErrValue, "%s", op.Failure()) }

func errNotFloat(k *kind) error {
	return errs.New(errs.ErrValue, "this step needs floats, not %s; Cast to float32 or float64 first", k.dtype)
}

// convert returns x as another type.
func (p *plan) convert(x *value, to *kind, step *typed.Step) *value {
	if x.kind == to {
		return x
	}
	return p.withLoop(step, p.add(cast, to, p.copyOf(x.dims), x))
}

// withLoop gives the new value v its loop.
func (*plan) withLoop(loop *typed.Step, v *value) *value {
	v.loop = loop
	return v
}

// widen returns a small float as float32, in which it is computed. It returns any other value as it is.
func (p *plan) widen(x *value) *value {
	switch {
	case !x.kind.dtype.IsSmallFloat():
		return x
	case x.wide != nil:
	case x.isConstant():
		x.wide = p.constant(kindOf[float32](), unsafe.Pointer(&p.numbers.take(1)[0]))
		x.kind.widen.Run(x.wide.at, x.at, nil, nil, 2) // both of Clip's bounds
	case x.verb == source: // converting again costs less than storing the result for another pass
		return p.convert(x, kindOf[float32](), &x.kind.widen)
	default:
		x.wide = p.convert(x, kindOf[float32](), &x.kind.widen)
	}
	return x.wide
}

// narrow rounds the result of a step whose arguments were the small float k.
func (p *plan) narrow(v *value, k *kind) *value {
	if !k.dtype.IsSmallFloat() || !v.kind.dtype.IsFloat() {
		return v
	}
	return p.convert(v, k, &k.narrow)
}

// reduce returns x reduced along a set of axes.
func (p *plan) reduce(r numeric.Reduction, x *value, axes uint64) *value {
	if r == numeric.Mean && x.kind.dtype.IsInteger() {
		return p.fail(errs.New(errs.ErrValue, "%s cannot hold a fraction; Cast to float32 or float64 first, or use Sum and FloorDiv to round down", x.kind.dtype), x)
	}
	if r == numeric.Max && x.peak != nil && x.axes == axes {
		return x.peak
	}
	dims, k, nothing := p.dims.take(len(x.dims) - bits.OnesCount64(axes))[:0], x.kind, false
	for axis, d := range x.dims {
		if axes>>axis&1 == 0 {
			dims = append(dims, view.Dim{N: d.N})
		} else if d.N == 0 {
			nothing = true
		}
	}
	if r == numeric.Count {
		k = kindOf[int]()
	}
	if !nothing {
		v := p.add(reduce, k, dims, x)
		v.reduction, v.axes = r, axes
		return v
	}
	v := p.add(source, k, dims)
	switch r {
	case numeric.Min, numeric.Max, numeric.Mean:
		e := errs.New(errs.ErrValue, "there is no %s of nothing, and shape %s is empty along a reduced axis", r, errs.Tuple(view.ShapeOf(x.dims)))
		e.Shape = view.ShapeOf(x.dims)
		p.fail(e, v)
	case numeric.Prod, numeric.All:
		v.at = k.one
	default:
		v.at = k.zero
	}
	return v
}

// cumSum returns the running sums of x along the one axis in a set.
func (p *plan) cumSum(x *value, axis uint64) *value {
	v := p.add(cumSum, x.kind, p.copyOf(x.dims), x)
	v.axes = axis
	return v
}

// softmax returns the softmax of x, or its logarithm, along the one axis in a set.
func (p *plan) softmax(x *value, axis uint64, log bool) *value {
	if !x.kind.dtype.IsFloat() {
		return p.fail(errNotFloat(x.kind), x)
	}
	if x.size == 0 || p.err != nil {
		return x
	}
	top := p.keep(p.reduce(numeric.Max, x, axis), axis)
	exps := p.arithmetic(numeric.ExpDiff, x, top)
	sum := p.reduce(numeric.Sum, exps, axis)
	if log {
		return p.arithmetic(numeric.Sub, p.arithmetic(numeric.Sub, x, top), p.keep(p.arithmetic(numeric.Log, sum, nil), axis))
	}
	// The greatest of the exps is exactly 1, so the greatest result is the factor itself.
	factor := p.arithmetic(numeric.Div, p.constant(x.kind, x.kind.one), sum)
	v := p.arithmetic(numeric.Mul, exps, p.keep(factor, axis))
	v.axes, v.peak = axis, factor
	return v
}
