package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/nd"
)

// Eval computes x into a new row-major array. That is in the workspace of the
// first operand that has one, and otherwise on the heap.
func (x Value[T]) Eval() (a nd.Array[T], err error) {
	err = formula.Eval(x.node, headerOf(&a))
	return a, err
}

// EvalInto computes x into the front of buf, in row-major order, and returns a
// view of that (out=). If buf is too short it returns nd.ErrShortBuffer with the
// size needed. The buffer may overlap operands, and an error writes nothing.
func (x Value[T]) EvalInto(buf []T) (a nd.Array[T], err error) {
	err = formula.EvalInto(x.node, headerOf(&a), addressOf(buf), len(buf))
	return a, err
}

// Store computes x into the part of dst that idx selects, by the rules of
// [nd.Array.Set] (dst[idx] = x). The destination may be an operand or overlap
// one, and an error writes nothing.
func (x Value[T]) Store(dst nd.Array[T], idx ...nd.Index) error {
	return formula.Store(x.node, headerOf(&dst), itemsOf(idx))
}

// Item computes x, which must have exactly one element, and returns that (x.item()). Any other size is nd.ErrShape.
func (x Value[T]) Item() (T, error) { return item[T](x.node) }

func item[T any](n *expr.Node) (T, error) {
	word, err := formula.Item(n)
	return elementIn[T](word), err
}

// Result is a formula, and the variable that [EvalAll] is to set to it.
type Result struct{ output formula.Output }

// As pairs x with a variable, for [EvalAll]. That sets *dst to a new array, as from [Value.Eval].
func (x Value[T]) As(dst *nd.Array[T]) Result {
	return Result{formula.Output{Node: x.node, Header: headerOf(dst)}}
}

// EvalAll computes several formulas together, so that a stored step which they share, such
// as a sort or a mask, is computed once. After an error it has set none of the variables.
func EvalAll(results ...Result) error {
	var room [4]formula.Output
	outputs := room[:0]
	for _, r := range results {
		outputs = append(outputs, r.output)
	}
	return formula.EvalAll(outputs)
}

// Shape returns the shape that x will have, in a new slice, or any error that needs
// no elements. Of the formula it computes only the masks in its indices, to count them.
func (x Value[T]) Shape() ([]int, error) { return formula.Shape(x.node) }

// String returns the type and [Value.Shape] of x, as in "float32 (2, 3)", or its error.
func (x Value[T]) String() string { return formula.String(x.node) }

// Explain returns the passes that would compute x: their shapes, their steps, and
// what each stores. Like [Value.Shape], it computes only masks. The text is for people, and may change.
func (x Value[T]) Explain() string { return formula.Explain(x.node) }

// Eval is as [Value.Eval].
func (c Cond) Eval() (a nd.Array[bool], err error) {
	err = formula.Eval(c.node, headerOf(&a))
	return a, err
}

// EvalInto is as [Value.EvalInto].
func (c Cond) EvalInto(buf []bool) (a nd.Array[bool], err error) {
	err = formula.EvalInto(c.node, headerOf(&a), addressOf(buf), len(buf))
	return a, err
}

// Store is as [Value.Store].
func (c Cond) Store(dst nd.Array[bool], idx ...nd.Index) error {
	return formula.Store(c.node, headerOf(&dst), itemsOf(idx))
}

// Item is as [Value.Item].
func (c Cond) Item() (bool, error) {
	b, err := item[uint8](c.node)
	return b != 0, err
}

// As is as [Value.As].
func (c Cond) As(dst *nd.Array[bool]) Result {
	return Result{formula.Output{Node: c.node, Header: headerOf(dst)}}
}

// Shape is as [Value.Shape].
func (c Cond) Shape() ([]int, error) { return formula.Shape(c.node) }

// String is as [Value.String].
func (c Cond) String() string { return formula.String(c.node) }

// Explain is as [Value.Explain].
func (c Cond) Explain() string { return formula.Explain(c.node) }
