// Package calc computes formulas over [nd.Array] values: the scaling, comparing
// and summing between two indexing steps. It does so in one pass over memory
// where it can, a cache-sized block at a time, with one error check at the end.
//
//	p := calc.Of(logits).Softmax(-1)
//	rare, err := p.Less(p.Max(-1).Keep().MulScalar(0.05)).Eval()
//
// [Of], [Mask] and [Const] start a formula. Methods add steps, and operands
// broadcast as in NumPy. Both sides of a step have one type: [Cast] changes it.
//
// # Computing
//
// Nothing is read until [Value.Eval], [Value.EvalInto] or [Value.Store] runs. A
// formula can be computed again, from any goroutine, and then sees the current
// contents of its operands. That allocates nothing but the result of Eval.
//
// Building never fails. The first error is returned when the formula is computed,
// names its step, and wraps one of the sentinels of package nd. An error writes nothing.
//
// # Numbers
//
// A result has the same bits on every processor, for any number of threads and any layout of the operands.
//
//   - Add, Sub, Mul, Div, Sqrt and the comparisons equal NumPy's bit for bit, apart from which NaN they give.
//   - Exp, Log, Sigmoid and Tanh are within 4 ulp.
//   - Sums are pairwise or better along every axis, in an order that depends on the shape alone.
//   - Small floats, such as [nd.Float16], are rounded after each elementwise step, and reduced in float32.
//   - Integers wrap in elementwise steps, and Div and Mod round down. A divisor of 0, a Sum, Prod or CumSum
//     that does not fit its type, and a step that needs floats are nd.ErrValue.
package calc
