// Package calc computes formulas over [nd.Array] values: a whole job of indexing, arithmetic,
// ranking and resizing, in as few passes over memory as it can, with one error check at the end.
//
//	rows := calc.Of(output)
//	found := rows.Get(rows.Max(1).GreaterScalar(0.25).Index())
//	err := calc.EvalAll(found.Max(1).As(&scores), found.ArgMax(1).As(&classes))
//
// [Of], [Mask], [Const] and [Arange] start a formula. Methods add steps, and operands
// broadcast as in NumPy. Both sides of a step have one type: [Cast] changes it.
// [Cond.Index], [Indices], [Pick] and [Coords] make one formula the index of another.
//
// # Computing
//
// Building reads nothing. [Value.Eval], [Value.EvalInto], [Value.Store] and [Value.Item] compute a
// formula, and [EvalAll] computes several. A value that is used twice is computed once.
// Only a pad, a roll or a small gather of elementwise steps may compute its part again.
// [Value.Shape] gives the shape of the result, and [Value.Explain] the passes that would compute it.
//
// A formula can be computed again, from any goroutine, and then sees the current
// contents of its operands. That allocates nothing but new results.
//
// Building never fails. The first error is returned when the formula is computed,
// names its step, and wraps one of the sentinels of package nd. An error writes nothing.
//
// # Numbers
//
// A result has the same bits on every processor, for any number of threads and any layout of the operands.
//
//   - Add, Sub, Mul, Div, Sqrt and the comparisons equal NumPy's bit for bit, apart from which NaN they give.
//   - Pow, Exp, Log, Log1p, Sin, Cos, Sigmoid and Tanh are within 4 ulp.
//   - Sums are pairwise or better along every axis, in an order that depends on the shape alone.
//   - Small floats, such as [nd.Float16], are rounded after each elementwise step, and reduced in float32.
//   - Div and Mean of integers are nd.ErrValue, like every step that needs floats. Cast first, or round down with FloorDiv.
//   - Integers wrap in elementwise steps. A divisor of 0, and a Sum, Prod or CumSum that does not fit its type, are nd.ErrValue.
package calc
