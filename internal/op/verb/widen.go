package verb

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// loneIndex returns the selection's only term, if that is an array of positions on one axis, and otherwise nil.
func (c *Call) loneIndex() *index.Term {
	if terms := c.sel.Terms; len(terms) == 1 && terms[0].Kind == index.Positions && terms[0].Over == nil {
		return &terms[0]
	}
	return nil
}

// widenPositions replaces a lone short vector of a type that no kernel reads by a copy in int64. The walker
// would convert it again for every tile, and could neither reorder the loops nor make a pattern of it.
// A vector with a position out of range is left for the walker to find. The benchmark is "channels by bytes".
func (c *Call) widenPositions() {
	t := c.loneIndex()
	if t == nil || plan.KernelsRead(c.Op, t.Type, t.Size) {
		return
	}
	if isShortVector := len(t.Dims) == 1 && t.Dims[0].N <= plan.TilePositions; !isShortVector {
		return
	}
	d := &t.Dims[0]
	wide := c.sel.Room(placeWidth * d.N)
	if position.Add(position.Run{Data: t.Data, N: d.N, Stride: d.Stride, Size: t.Size, Type: t.Type}, position.Sum{Data: wide, Stride: placeWidth, Scale: 1}) {
		t.Data, t.Type, d.Stride = wide, dtype.Int64, placeWidth
	}
}
