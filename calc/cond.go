package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/nd"
)

// Cond is a [Value] of booleans.
type Cond struct {
	_    [0][]bool // forbids ==
	node *expr.Node
}

// Mask is [Of] for an array of booleans (m[idx]).
func Mask(m nd.Array[bool], idx ...nd.Index) Cond {
	return Cond{node: expr.Of(expr.TypeOf[bool](), headerOf(&m), itemsOf(idx))}
}

// And is c & d.
func (c Cond) And(d Cond) Cond { return Cond{node: expr.And(c.node, d.node)} }

// Or is c | d.
func (c Cond) Or(d Cond) Cond { return Cond{node: expr.Or(c.node, d.node)} }

// Xor is c ^ d.
func (c Cond) Xor(d Cond) Cond { return Cond{node: expr.Xor(c.node, d.node)} }

// Not is ~c.
func (c Cond) Not() Cond { return Cond{node: expr.Not(c.node)} }

// Any is whether any of c is true along the axes, or along all if none are given (c.any(axes)).
func (c Cond) Any(axes ...int) Cond { return Cond{node: expr.Reduction(numeric.Any, c.node, axes...)} }

// All is whether all of c is true along the axes, or along all if none are given (c.all(axes)).
func (c Cond) All(axes ...int) Cond { return Cond{node: expr.Reduction(numeric.All, c.node, axes...)} }

// Count is how much of c is true along the axes, or along all if none are given (np.count_nonzero).
func (c Cond) Count(axes ...int) Value[int] {
	return Value[int]{node: expr.Reduction(numeric.Count, c.node, axes...)}
}

// Keep is as [Value.Keep].
func (c Cond) Keep() Cond { return Cond{node: expr.Keep(c.node)} }

// Get is as [Value.Get].
func (c Cond) Get(idx ...nd.Index) Cond { return Cond{node: expr.Get(c.node, itemsOf(idx))} }

// Transpose is as [Value.Transpose].
func (c Cond) Transpose(axes ...int) Cond { return Cond{node: expr.Transpose(c.node, axes)} }

// Reshape is as [Value.Reshape].
func (c Cond) Reshape(shape ...int) Cond { return Cond{node: expr.Reshaped(c.node, shape)} }
