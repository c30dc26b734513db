package formula

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/nd"
)

// verb is what a node or a value does.
type verb uint8

const (
	source     verb = iota // elements in memory
	arithmetic             // a numeric.Op on one argument or two
	cast
	where
	reduce
	cumSum
	get
	transpose
	reshape
	keep

	// Only nodes have these. They resolve to the verbs above.
	constant
	withScalar // arithmetic whose second argument is in the node
	isNaN
	logic
	not
	softmax
	logSoftmax

	// Only values have these.
	gather // a get that is not a view
	pick   // a view that takes evenly spaced positions from each axis, in any order of axes

	// Only instructions have this.
	spread // copies a value, repeating it to fill a block
)

// Node is one step of a formula. It never changes. A nil Node stands for a zero calc.Value.
type Node struct {
	args    [3]*Node
	kind    *kind // of a constant, of the result of a cast, or of the nodes that Of makes
	details *details
	scalars [2]uint64 // holds one or two elements side by side
	depth   int32     // the longest chain of steps before it

	verb      verb
	arity     uint8
	op        numeric.Op
	reduction numeric.Reduction
}

// details holds what only some nodes need.
type details struct {
	array *view.View
	cast  *typed.Step
	index []nd.Index
	ints  []int // axes or a shape
}

// link sets the arguments of n.
func (n *Node) link(args ...*Node) *Node {
	n.arity = uint8(copy(n.args[:], args))
	for _, arg := range args {
		if arg != nil {
			n.depth = max(n.depth, min(arg.depth+1, MaxSteps))
		}
	}
	return n
}

// withInts returns a node of x that holds a copy of ints. A few of them take no second allocation.
func withInts(v verb, x *Node, ints []int) *Node {
	b := new(struct {
		Node
		details details
		room    [4]int
	})
	b.details.ints = append(b.room[:0], ints...)
	b.verb, b.Node.details = v, &b.details
	return b.link(x)
}

// Of returns the node of a[idx].
func Of[T any](a nd.Array[T], idx []nd.Index) *Node {
	b := new(struct {
		Node
		details details
		array   view.View
	})
	b.array, b.details.array = *viewOf(&a), &b.array
	b.verb, b.kind, b.Node.details = source, kindOf[T](), &b.details
	if len(idx) == 0 {
		return &b.Node
	}
	n := Get(&b.Node, idx)
	n.kind = b.kind
	return n
}

// Const returns the node of x, which has rank 0.
func Const[T any](x T) *Node {
	return &Node{verb: constant, kind: kindOf[T](), scalars: sideBySide(x, x)}
}

// Step returns the node of an elementwise operation.
func Step(op numeric.Op, args ...*Node) *Node {
	return (&Node{verb: arithmetic, op: op}).link(args...)
}

// WithScalar returns the node of an elementwise operation on x and y.
func WithScalar[T any](op numeric.Op, x *Node, y T) *Node {
	return (&Node{verb: withScalar, op: op, scalars: sideBySide(y, y)}).link(x)
}

// Clip returns the node of x limited to the range from lo to hi.
func Clip[T any](x *Node, lo, hi T) *Node {
	return (&Node{verb: withScalar, op: numeric.Clip, scalars: sideBySide(lo, hi)}).link(x)
}

// IsNaN returns the node that marks the NaNs of x.
func IsNaN(x *Node) *Node { return (&Node{verb: isNaN}).link(x) }

// The operations on booleans are those that do the same to bytes of 0 and 1.
const (
	And = numeric.Minimum
	Or  = numeric.Maximum
	Xor = numeric.NotEqual
)

// Combine returns the node of And, Or or Xor of x and y.
func Combine(op numeric.Op, x, y *Node) *Node { return (&Node{verb: logic, op: op}).link(x, y) }

// Not returns the node that inverts the booleans of x.
func Not(x *Node) *Node { return (&Node{verb: not}).link(x) }

// Cast returns the node that converts x, which has elements of type T, to U.
func Cast[U, T any](x *Node) *Node {
	b := new(struct {
		Node
		details details
		step    typed.Step
	})
	b.step, b.details.cast = typed.Cast[U, T](), &b.step
	b.verb, b.kind, b.Node.details = cast, kindOf[U](), &b.details
	return b.link(x)
}

// Where returns the node that takes x where c is true, and y elsewhere.
func Where(c, x, y *Node) *Node { return (&Node{verb: where}).link(c, x, y) }

// Reduce returns the node that reduces x along the axes, or along all if there are none.
func Reduce(r numeric.Reduction, x *Node, axes []int) *Node {
	n := withInts(reduce, x, axes)
	n.reduction = r
	return n
}

// CumSum returns the node of the running sums of x along an axis.
func CumSum(x *Node, axis int) *Node { return withInts(cumSum, x, []int{axis}) }

// Softmax returns the node of the softmax of x along an axis.
func Softmax(x *Node, axis int) *Node { return withInts(softmax, x, []int{axis}) }

// LogSoftmax returns the node of the logarithm of the softmax of x along an axis.
func LogSoftmax(x *Node, axis int) *Node { return withInts(logSoftmax, x, []int{axis}) }

// Get returns the node of x[idx].
func Get(x *Node, idx []nd.Index) *Node {
	b := new(struct {
		Node
		details details
		room    [1]nd.Index
	})
	b.details.index = slices.Clip(append(b.room[:0], idx...))
	b.verb, b.Node.details = get, &b.details
	return b.link(x)
}

// Transpose returns the node of x with its axes permuted, or reversed if there are none.
func Transpose(x *Node, axes []int) *Node { return withInts(transpose, x, axes) }

// Reshape returns the node of x in another shape.
func Reshape(x *Node, shape []int) *Node { return withInts(reshape, x, shape) }

// Keep returns the node of the reduction x with the reduced axes left in, at length 1.
func Keep(x *Node) *Node { return (&Node{verb: keep}).link(x) }

var verbNames = [...]string{
	source: "Of", cast: "Cast", where: "Where", cumSum: "CumSum", get: "Get", transpose: "Transpose", reshape: "Reshape",
	keep: "Keep", constant: "Const", isNaN: "IsNaN", not: "Not", softmax: "Softmax", logSoftmax: "LogSoftmax",
}

// name returns the name of the function or method of package calc that made n.
func (n *Node) name() string {
	switch {
	case n.verb == get && n.kind != nil:
		return n.args[0].name()
	case n.verb == source && n.kind.dtype == dtype.Bool:
		return "Mask"
	case n.verb == logic:
		return [...]string{And: "And", Or: "Or", Xor: "Xor"}[n.op]
	case n.verb == reduce:
		return n.reduction.String()
	case n.verb == withScalar && n.op != numeric.Clip:
		return n.op.String() + "Scalar"
	case n.verb == arithmetic || n.verb == withScalar:
		return n.op.String()
	}
	return verbNames[n.verb]
}
