package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// Sum is the sum of x along the axes, or along all if none are given (x.sum(axes)).
// An integer sum that does not fit T is nd.ErrValue: [Cast] to a wider type first.
func (x Value[T]) Sum(axes ...int) Value[T] {
	return Value[T]{node: expr.Reduction(numeric.Sum, x.node, axes...)}
}

// Prod is the product of x along the axes, or along all if none are given (x.prod(axes)).
// A product of floats overflows or underflows only if the whole of it does. An integer product
// that does not fit T is nd.ErrValue.
func (x Value[T]) Prod(axes ...int) Value[T] {
	return Value[T]{node: expr.Reduction(numeric.Prod, x.node, axes...)}
}

// Mean is the mean of x along the axes, or along all if none are given (x.mean(axes)).
// It needs floats. The mean of nothing is nd.ErrValue.
func (x Value[T]) Mean(axes ...int) Value[T] {
	return Value[T]{node: expr.Reduction(numeric.Mean, x.node, axes...)}
}

// Min is the least of x along the axes, or along all if none are given (x.min(axes)).
// A NaN spreads. The least of nothing is nd.ErrValue.
func (x Value[T]) Min(axes ...int) Value[T] {
	return Value[T]{node: expr.Reduction(numeric.Min, x.node, axes...)}
}

// Max is the greatest of x along the axes, or along all if none are given (x.max(axes)).
// A NaN spreads. The greatest of nothing is nd.ErrValue.
func (x Value[T]) Max(axes ...int) Value[T] {
	return Value[T]{node: expr.Reduction(numeric.Max, x.node, axes...)}
}

// Var is the variance of x along the axes, or along all if none are given (x.var(axes)). It divides by
// the number of elements, and does not lose a small spread on a large mean. It needs floats.
func (x Value[T]) Var(axes ...int) Value[T] { return Value[T]{node: expr.Var(x.node, axes)} }

// Std is the square root of [Value.Var] (x.std(axes)).
func (x Value[T]) Std(axes ...int) Value[T] { return Value[T]{node: expr.Std(x.node, axes)} }

// LogSumExp is the logarithm of the sum of exp(x) along the axes, or along all if none are
// given (torch.logsumexp). It neither overflows nor underflows on the way. It needs floats.
func (x Value[T]) LogSumExp(axes ...int) Value[T] {
	return Value[T]{node: expr.LogSumExp(x.node, axes)}
}

// Quantile is the value that a share q, from 0 to 1, of x lies below, along the axes or along all if none are
// given (np.quantile). It interpolates between the two nearest elements, and a NaN spreads. It needs floats.
func (x Value[T]) Quantile(q float64, axes ...int) Value[T] {
	return Value[T]{node: expr.Quantile(x.node, q, axes)}
}

// Keep leaves the axes of the reduction x in place, with length 1, so that it
// broadcasts with what was reduced (keepdims=True). It must come straight after the reduction.
func (x Value[T]) Keep() Value[T] { return Value[T]{node: expr.Keep(x.node)} }

// CumSum is the running sum of x along an axis (x.cumsum(axis)). As in PyTorch, float32s are added up in float64.
// An integer sum that does not fit T is nd.ErrValue.
func (x Value[T]) CumSum(axis int) Value[T] {
	return Value[T]{node: expr.Running("CumSum", numeric.Sum, x.node, axis)}
}

// CumMax is the greatest of x so far along an axis (np.maximum.accumulate). A NaN spreads onwards.
func (x Value[T]) CumMax(axis int) Value[T] {
	return Value[T]{node: expr.Running("CumMax", numeric.Max, x.node, axis)}
}

// CumMin is the least of x so far along an axis (np.minimum.accumulate). A NaN spreads onwards.
func (x Value[T]) CumMin(axis int) Value[T] {
	return Value[T]{node: expr.Running("CumMin", numeric.Min, x.node, axis)}
}

// Softmax is exp(x) over its sum along an axis (torch.softmax). It needs floats.
// It does not overflow, and gives 0 for -Inf. As in PyTorch, a row is all NaN
// if it holds NaN or +Inf, or nothing but -Inf.
func (x Value[T]) Softmax(axis int) Value[T] { return Value[T]{node: expr.Softmax(x.node, axis)} }

// LogSoftmax is the logarithm of [Value.Softmax], and stays finite where that underflows (torch.log_softmax).
func (x Value[T]) LogSoftmax(axis int) Value[T] {
	return Value[T]{node: expr.LogSoftmax(x.node, axis)}
}
