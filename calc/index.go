package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/nd"
)

// Get is the part of x that idx selects (x[idx]). It takes any index that [nd.Array.Get] does, and those made from formulas.
func (x Value[T]) Get(idx ...nd.Index) Value[T] {
	return Value[T]{node: expr.Get(x.node, itemsOf(idx))}
}

// Index is [nd.Mask] of c, which is computed along with the formula that it indexes (x[c]).
//
// An index made from a formula works wherever this package takes an index, inside [nd.S], [nd.On],
// [nd.Flat] and [nd.Outer] too. To package nd it is nd.ErrIndex: Eval the formula first.
func (c Cond) Index() nd.Index { return indexOf(expr.AsIndex(index.Array, c.node, 0)) }

// Indices is [nd.Indices] of a formula (x[v]). See [Cond.Index].
func Indices[I nd.Integer](v Value[I]) nd.Index { return indexOf(expr.AsIndex(index.Array, v.node, 0)) }

// Pick is [nd.Pick] of a formula (torch.gather). See [Cond.Index].
func Pick[I nd.Integer](axis int, v Value[I]) nd.Index {
	return indexOf(expr.AsIndex(index.Pick, v.node, axis))
}

// Coords is [nd.Coords] of a formula (ONNX GatherND). See [Cond.Index].
func Coords[I nd.Integer](v Value[I], batchDims int) nd.Index {
	return indexOf(expr.AsIndex(index.Coords, v.node, batchDims))
}
