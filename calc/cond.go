package calc

import (
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/op/formula"
	"github.com/ndkernel/ndkernel/nd"
)

// Cond is a [Value] of booleans.
type Cond struct {
	_    [0][]bool // forbids ==
	node *formula.Node
}

// Mask is [Of] for an array of booleans (m[idx]).
func Mask(m nd.Array[bool], idx ...nd.Index) Cond { return Cond{node: formula.Of(m, idx)} }

// And is c & d.
func (c Cond) And(d Cond) Cond { return Cond{node: formula.Combine(formula.And, c.node, d.node)} }

// Or is c | d.
func (c Cond) Or(d Cond) Cond { return Cond{node: formula.Combine(formula.Or, c.node, d.node)} }

// Xor is c ^ d.
func (c Cond) Xor(d Cond) Cond { return Cond{node: formula.Combine(formula.Xor, c.node, d.node)} }

// Not is ~c.
func (c Cond) Not() Cond { return Cond{node: formula.Not(c.node)} }

// Any is whether any of c is true along the axes, or along all if none are given (c.any(axes)).
func (c Cond) Any(axes ...int) Cond { return Cond{node: formula.Reduce(numeric.Any, c.node, axes)} }

// All is whether all of c is true along the axes, or along all if none are given (c.all(axes)).
func (c Cond) All(axes ...int) Cond { return Cond{node: formula.Reduce(numeric.All, c.node, axes)} }

// Count is how much of c is true along the axes, or along all if none are given (np.count_nonzero).
func (c Cond) Count(axes ...int) Value[int] {
	return Value[int]{node: formula.Reduce(numeric.Count, c.node, axes)}
}

// Keep is as [Value.Keep].
func (c Cond) Keep() Cond { return Cond{node: formula.Keep(c.node)} }

// Get is as [Value.Get].
func (c Cond) Get(idx ...nd.Index) Cond { return Cond{node: formula.Get(c.node, idx)} }

// Transpose is as [Value.Transpose].
func (c Cond) Transpose(axes ...int) Cond { return Cond{node: formula.Transpose(c.node, axes)} }

// Reshape is as [Value.Reshape].
func (c Cond) Reshape(shape ...int) Cond { return Cond{node: formula.Reshape(c.node, shape)} }

// Eval is as [Value.Eval].
func (c Cond) Eval() (nd.Array[bool], error) { return formula.Eval[bool](c.node) }

// EvalInto is as [Value.EvalInto].
func (c Cond) EvalInto(buf []bool) (nd.Array[bool], error) { return formula.EvalInto(c.node, buf) }

// Store is as [Value.Store].
func (c Cond) Store(dst nd.Array[bool], idx ...nd.Index) error {
	return formula.Store(c.node, dst, idx)
}
