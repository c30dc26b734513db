package calc

import (
	"github.com/ndkernel/ndkernel/internal/op/formula"
	"github.com/ndkernel/ndkernel/nd"
)

// MaxSteps is the most steps in one formula. A step that is used twice counts
// once. Computing a longer formula is nd.ErrTooLarge.
const MaxSteps = formula.MaxSteps

// Value is an array of T that has not been computed yet, or an error. It never
// changes, and goroutines may share it. Computing the zero Value is nd.ErrValue.
type Value[T nd.Real] struct {
	_    [0][]T // forbids == and conversion to another element type
	node *formula.Node
}

// Of is the array a, or the part of it that idx selects (a[idx]). It copies
// nothing: a and any index arrays are read each time the formula is computed.
func Of[T nd.Real](a nd.Array[T], idx ...nd.Index) Value[T] {
	return Value[T]{node: formula.Of(a, idx)}
}

// Const is the number x, with rank 0, so it broadcasts to any shape.
func Const[T nd.Real](x T) Value[T] { return Value[T]{node: formula.Const(x)} }

// Cast is x converted to U, by the rules of [nd.Cast] (x.astype(U)).
func Cast[U, T nd.Real](x Value[T]) Value[U] { return Value[U]{node: formula.Cast[U, T](x.node)} }

// Where is x where c is true and y elsewhere (np.where). The three broadcast
// together. Both x and y are computed everywhere, so an error in either counts.
func Where[T nd.Real](c Cond, x, y Value[T]) Value[T] {
	return Value[T]{node: formula.Where(c.node, x.node, y.node)}
}

// Get is the part of x that idx selects (x[idx]). It takes any index that [nd.Array.Get] does.
func (x Value[T]) Get(idx ...nd.Index) Value[T] { return Value[T]{node: formula.Get(x.node, idx)} }

// Transpose is x with axes[i] as its axis i (x.transpose(axes)). With no axes it reverses them (x.T).
func (x Value[T]) Transpose(axes ...int) Value[T] {
	return Value[T]{node: formula.Transpose(x.node, axes)}
}

// Reshape is the elements of x, in row-major order, in another shape (x.reshape(shape)).
// One length may be -1, and is inferred. It works on any layout.
func (x Value[T]) Reshape(shape ...int) Value[T] {
	return Value[T]{node: formula.Reshape(x.node, shape)}
}

// Eval computes x into a new row-major array. That is in the workspace of the
// first operand that has one, and otherwise on the heap.
func (x Value[T]) Eval() (nd.Array[T], error) { return formula.Eval[T](x.node) }

// EvalInto computes x into the front of buf, in row-major order, and returns a
// view of that (out=). If buf is too short it returns nd.ErrShortBuffer with the
// size needed. The buffer may overlap operands, and an error writes nothing.
func (x Value[T]) EvalInto(buf []T) (nd.Array[T], error) { return formula.EvalInto(x.node, buf) }

// Store computes x into the part of dst that idx selects, by the rules of
// [nd.Array.Set] (dst[idx] = x). The destination may be an operand or overlap
// one, and an error writes nothing.
func (x Value[T]) Store(dst nd.Array[T], idx ...nd.Index) error {
	return formula.Store(x.node, dst, idx)
}
