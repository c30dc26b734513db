package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/nd"
)

// MaxSteps is the most steps in one formula. A step that is used twice counts
// once. Computing a longer formula is nd.ErrTooLarge.
const MaxSteps = expr.MaxSteps

// Value is an array of T that has not been computed yet, or an error. It never
// changes, and goroutines may share it. Computing the zero Value is nd.ErrValue.
type Value[T nd.Real] struct {
	_    [0][]T // forbids == and conversion to another element type
	node *expr.Node
}

// Of is the array a, or the part of it that idx selects (a[idx]). It copies
// nothing: a and any index arrays are read each time the formula is computed.
func Of[T nd.Real](a nd.Array[T], idx ...nd.Index) Value[T] {
	return Value[T]{node: expr.Of(expr.TypeOf[T](), headerOf(&a), itemsOf(idx))}
}

// Const is the number x, with rank 0, so it broadcasts to any shape.
func Const[T nd.Real](x T) Value[T] { return Value[T]{node: expr.Const(x)} }

// Arange is the vector that [nd.Arange] makes of the same bounds (np.arange).
func Arange[T nd.Real](bounds ...int) Value[T] { return Value[T]{node: expr.Arange[T](bounds)} }

// FromMask is 1 where c is true and 0 elsewhere (c.astype(T)).
func FromMask[T nd.Real](c Cond) Value[T] { return Value[T]{node: expr.FromMask[T](c.node)} }

// Cast is x converted to U, by the rules of [nd.Cast] (x.astype(U)).
func Cast[U, T nd.Real](x Value[T]) Value[U] { return Value[U]{node: expr.Convert[U, T](x.node)} }

// Where is x where c is true and y elsewhere (np.where). The three broadcast
// together. Both x and y are computed everywhere, so an error in either counts.
func Where[T nd.Real](c Cond, x, y Value[T]) Value[T] {
	return Value[T]{node: expr.Choose(c.node, x.node, y.node)}
}
