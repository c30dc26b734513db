package expr

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// Step returns the node of an elementwise operation on one argument or two.
func Step(op numeric.Op, args ...*Node) *Node {
	n, s := newNode[opStep](args...)
	s.op = op
	return n
}

type opStep struct{ op numeric.Op }

func (s *opStep) name() string                         { return s.op.String() }
func (s *opStep) lower(g *Graph, args []*Value) *Value { return g.arithmetic(s.op, args...) }

// WithScalar returns the node of an elementwise operation on x and y.
func WithScalar[T any](op numeric.Op, x *Node, y T) *Node {
	return withScalars(op, x, sideBySide(y, y))
}

// Clip returns the node of x limited to the range from lo to hi.
func Clip[T any](x *Node, lo, hi T) *Node { return withScalars(numeric.Clip, x, sideBySide(lo, hi)) }

func withScalars(op numeric.Op, x *Node, scalars [2]uint64) *Node {
	n, s := newNode[scalarStep](x)
	s.op, s.scalars = op, scalars
	return n
}

type scalarStep struct {
	op      numeric.Op
	scalars [2]uint64 // two elements side by side, as the loop of Clip takes its bounds
}

func (s *scalarStep) name() string {
	if s.op == numeric.Clip {
		return "Clip"
	}
	return s.op.String() + "Scalar"
}

func (s *scalarStep) lower(g *Graph, args []*Value) *Value {
	return g.arithmetic(s.op, args[0], g.constant(args[0].Type, &s.scalars[0]))
}

// IsNaN returns the node that marks the NaNs of x.
func IsNaN(x *Node) *Node {
	return withFunc("IsNaN", func(g *Graph, args []*Value) *Value { return g.arithmetic(numeric.NotEqual, args[0], args[0]) }, x)
}

// Convert returns the node that converts x, which has elements of type T, to U.
func Convert[U, T any](x *Node) *Node {
	n, s := newNode[castStep](x)
	s.to, s.loop = TypeOf[U](), typed.Cast[U, T]()
	return n
}

type castStep struct {
	to   *Type
	loop typed.Step
}

func (s *castStep) name() string                         { return "Cast" }
func (s *castStep) lower(g *Graph, args []*Value) *Value { return g.convert(args[0], s.to, &s.loop) }

// elementwise returns a value whose arguments broadcast together.
func (g *Graph) elementwise(kind Kind, t *Type, args ...*Value) *Value {
	return g.add(kind, t, g.broadcastShape(args), args...)
}

// broadcastShape returns the lengths that args broadcast to.
func (g *Graph) broadcastShape(args []*Value) []view.Dim {
	widest := args[0]
	for _, x := range args[1:] {
		if len(x.Dims) > len(widest.Dims) {
			widest = x
		}
	}
	dims := g.dims.Copy(widest.Dims)
	for _, x := range args {
		tail := dims[len(dims)-len(x.Dims):]
		for i, d := range x.Dims {
			n, ok := view.Join(tail[i].N, d.N)
			if !ok {
				g.fail(errBroadcast(args), nil)
				return dims
			}
			tail[i].N = n
		}
	}
	return dims
}

// errBroadcast reports the first two of args that do not broadcast with each other.
func errBroadcast(args []*Value) error {
	for i, x := range args {
		for _, y := range args[i+1:] {
			for back := 1; back <= min(len(x.Dims), len(y.Dims)); back++ {
				if _, ok := view.Join(x.Dims[len(x.Dims)-back].N, y.Dims[len(y.Dims)-back].N); !ok {
					return errs.Mismatch(errs.ErrShape, "shape %s does not broadcast with %s", view.ShapeOf(x.Dims), view.ShapeOf(y.Dims))
				}
			}
		}
	}
	return nil
}

// arithmetic returns op of one argument or two. Small floats are computed as float32.
func (g *Graph) arithmetic(op numeric.Op, args ...*Value) *Value {
	x, y, t := args[0], args[len(args)-1], args[0].Type
	wide := [2]*Value{g.widen(x)}
	wide[1] = wide[0]
	if y != x {
		wide[1] = g.widen(y)
	}
	result := wide[0].Type
	switch {
	case op == numeric.Div && t.DType.IsInteger():
		return g.fail(errFraction(t, "FloorDiv"), x)
	case op != numeric.Clip && result.Steps.Step(op, numeric.Arrays) == nil:
		return g.fail(errNotFloat(t), x)
	case op.Compares():
		result = TypeOf[bool]()
	case canFail(op, t) && y.isConstant && t.Steps.Step(op, numeric.Arrays).Refuses(y.Data):
		return g.fail(errOperand(op), x)
	}
	v := g.elementwise(Arithmetic, result, wide[:len(args)]...)
	v.Op = op
	return g.narrow(v, t)
}

// canFail reports whether some second arguments of op are an error.
func canFail(op numeric.Op, t *Type) bool { return op.CanFail() && t.DType.IsInteger() }

func errOperand(op numeric.Op) error { return errs.New(errs.ErrValue, "%s", op.Failure()) }

func errFraction(t *Type, otherwise string) error {
	return errs.New(errs.ErrValue, "%s cannot hold a fraction; Cast to float32 or float64 first, or use %s to round down", t.DType, otherwise)
}

func errNotFloat(t *Type) error {
	return errs.New(errs.ErrValue, "this step needs floats, not %s; Cast to float32 or float64 first", t.DType)
}

// convert returns x as another type.
func (g *Graph) convert(x *Value, to *Type, loop *typed.Step) *Value {
	if x.Type == to {
		return x
	}
	v := g.add(Cast, to, g.dims.Copy(x.Dims), x)
	v.Loop = loop
	return v
}

// widen returns a small float as float32, in which it is computed. It returns any other value as it is.
func (g *Graph) widen(x *Value) *Value {
	switch {
	case !x.Type.DType.IsSmallFloat():
		return x
	case x.isConstant:
		wide := g.constant(TypeOf[float32](), &g.numbers.Take(1)[0])
		x.Type.widen.Run(wide.Data, x.Data, nil, nil, 2) // both of Clip's bounds
		return wide
	}
	return g.convert(x, TypeOf[float32](), &x.Type.widen)
}

// narrow rounds the result of a step whose arguments were of type t, if that is a small float.
func (g *Graph) narrow(v *Value, t *Type) *Value {
	if !t.DType.IsSmallFloat() || !v.Type.DType.IsFloat() {
		return v
	}
	return g.convert(v, t, &t.narrow)
}

// filled returns a value with the lengths in dims, all of whose elements are the one that starts the given word.
func (g *Graph) filled(t *Type, dims []view.Dim, word *uint64) *Value {
	for i := range dims {
		dims[i].Stride = 0
	}
	return g.array(t, dims, unsafe.Pointer(word))
}
