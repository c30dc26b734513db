package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// ArgMax is the position of the greatest of x along an axis (x.argmax(axis)). The first of
// equals wins, and NaN beats any number. It takes [Value.Keep]. An empty axis is nd.ErrShape.
func (x Value[T]) ArgMax(axis int) Value[int] {
	return Value[int]{node: expr.Reduction(numeric.ArgMax, x.node, axis)}
}

// ArgMin is like [Value.ArgMax] for the least (x.argmin(axis)). NaN still wins.
func (x Value[T]) ArgMin(axis int) Value[int] {
	return Value[int]{node: expr.Reduction(numeric.ArgMin, x.node, axis)}
}

// Sort is x from least to greatest along an axis, as by [nd.Sort] (np.sort). NaN comes last.
func (x Value[T]) Sort(axis int) Value[T] { return Value[T]{node: expr.Sort[T](x.node, axis)} }

// TopK is the k greatest of x along an axis, greatest first, and their positions, as by [nd.TopK] (torch.topk).
func (x Value[T]) TopK(k, axis int) (Value[T], Value[int]) {
	values, positions := expr.TopK[T](x.node, k, axis)
	return Value[T]{node: values}, Value[int]{node: positions}
}
