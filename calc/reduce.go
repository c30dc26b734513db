package calc

import (
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/op/formula"
)

// Sum is the sum of x along the axes, or along all if none are given (x.sum(axes)).
// An integer sum that does not fit T is nd.ErrValue: [Cast] to a wider type first.
func (x Value[T]) Sum(axes ...int) Value[T] {
	return Value[T]{node: formula.Reduce(numeric.Sum, x.node, axes)}
}

// Prod is the product of x along the axes, or along all if none are given (x.prod(axes)).
// A product of floats overflows or underflows only if the whole of it does. An integer product
// that does not fit T is nd.ErrValue.
func (x Value[T]) Prod(axes ...int) Value[T] {
	return Value[T]{node: formula.Reduce(numeric.Prod, x.node, axes)}
}

// Mean is the mean of x along the axes, or along all if none are given (x.mean(axes)).
// It needs floats. The mean of nothing is nd.ErrValue.
func (x Value[T]) Mean(axes ...int) Value[T] {
	return Value[T]{node: formula.Reduce(numeric.Mean, x.node, axes)}
}

// Min is the least of x along the axes, or along all if none are given (x.min(axes)).
// A NaN spreads. The least of nothing is nd.ErrValue.
func (x Value[T]) Min(axes ...int) Value[T] {
	return Value[T]{node: formula.Reduce(numeric.Min, x.node, axes)}
}

// Max is the greatest of x along the axes, or along all if none are given (x.max(axes)).
// A NaN spreads. The greatest of nothing is nd.ErrValue.
func (x Value[T]) Max(axes ...int) Value[T] {
	return Value[T]{node: formula.Reduce(numeric.Max, x.node, axes)}
}

// Keep leaves the axes of the reduction x in place, with length 1, so that it
// broadcasts with what was reduced (keepdims=True). It must come straight after the reduction.
func (x Value[T]) Keep() Value[T] { return Value[T]{node: formula.Keep(x.node)} }

// CumSum is the running sum of x along an axis (x.cumsum(axis)). As in PyTorch, float32s are added up in float64.
// An integer sum that does not fit T is nd.ErrValue.
func (x Value[T]) CumSum(axis int) Value[T] { return Value[T]{node: formula.CumSum(x.node, axis)} }

// Softmax is exp(x) over its sum along an axis (torch.softmax). It needs floats.
// It does not overflow, and gives 0 for -Inf. As in PyTorch, a row is all NaN
// if it holds NaN or +Inf, or nothing but -Inf.
func (x Value[T]) Softmax(axis int) Value[T] { return Value[T]{node: formula.Softmax(x.node, axis)} }

// LogSoftmax is the logarithm of [Value.Softmax], and stays finite where that underflows (torch.log_softmax).
func (x Value[T]) LogSoftmax(axis int) Value[T] {
	return Value[T]{node: formula.LogSoftmax(x.node, axis)}
}
