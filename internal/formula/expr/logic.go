package expr

import "github.com/ndkernel/ndkernel/internal/kernel/numeric"

// The operations on booleans are those that do the same to bytes of 0 and 1.

// And returns the node of x & y.
func And(x, y *Node) *Node {
	return withFunc("And", func(g *Graph, args []*Value) *Value { return g.logic(numeric.Minimum, args[0], args[1]) }, x, y)
}

// Or returns the node of x | y.
func Or(x, y *Node) *Node {
	return withFunc("Or", func(g *Graph, args []*Value) *Value { return g.logic(numeric.Maximum, args[0], args[1]) }, x, y)
}

// Xor returns the node of x ^ y.
func Xor(x, y *Node) *Node {
	return withFunc("Xor", func(g *Graph, args []*Value) *Value {
		return g.arithmetic(numeric.NotEqual, g.zeroOrOne(args[0]), g.zeroOrOne(args[1]))
	}, x, y)
}

// Not returns the node of ~x.
func Not(x *Node) *Node {
	return withFunc("Not", func(g *Graph, args []*Value) *Value {
		return g.arithmetic(numeric.Equal, args[0], g.constant(args[0].Type, &args[0].Type.zero))
	}, x)
}

// isZeroOrOne reports whether the booleans x have no other bytes. In the user's arrays any byte but 0 is true.
func isZeroOrOne(x *Value) bool { return x.Kind == Arithmetic || x.Kind == Reduce }

// zeroOrOne returns the booleans x with 1 for true.
func (g *Graph) zeroOrOne(x *Value) *Value {
	if isZeroOrOne(x) {
		return x
	}
	return g.arithmetic(numeric.NotEqual, x, g.constant(x.Type, &x.Type.zero))
}

// logic returns the Minimum or the Maximum of booleans, with 1 for true. An argument that is broadcast is the cheaper place to see to that.
func (g *Graph) logic(op numeric.Op, x, y *Value) *Value {
	if x.Size < y.Size {
		x = g.zeroOrOne(x)
	} else if y.Size < x.Size {
		y = g.zeroOrOne(y)
	}
	v := g.arithmetic(op, x, y)
	if isZeroOrOne(x) && isZeroOrOne(y) {
		return v
	}
	return g.arithmetic(numeric.NotEqual, v, g.constant(v.Type, &v.Type.zero))
}

// Choose returns the node that takes x where c is true, and y elsewhere.
func Choose(c, x, y *Node) *Node {
	return withFunc("Where", func(g *Graph, args []*Value) *Value { return g.where(args[0], args[1], args[2]) }, c, x, y)
}

// FromMask returns the node that is 1 where c is true, and 0 elsewhere.
func FromMask[T any](c *Node) *Node {
	t := TypeOf[T]()
	return withFunc("FromMask", func(g *Graph, args []*Value) *Value {
		return g.where(args[0], g.constant(t, &t.one), g.constant(t, &t.zero))
	}, c)
}

func (g *Graph) where(c, x, y *Value) *Value {
	v := g.elementwise(Where, x.Type, c, x, y)
	v.Loop = &x.Type.blend
	return v
}
