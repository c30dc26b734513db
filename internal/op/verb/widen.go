package verb

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// widenPositions replaces a lone short vector of a type that no kernel reads by a copy in int64. The walker
// would convert it again for every tile, and could neither reorder the loops nor make a pattern of it.
// A vector with a position out of range is left for the walker to find.
func (c *Call) widenPositions() {
	if len(c.sel.Terms) != 1 {
		return
	}
	t := &c.sel.Terms[0]
	if t.Kind != index.Positions || t.Over != nil || plan.KernelsRead(c.Op, t.Type, t.Size) || len(t.Dims) != 1 || t.Dims[0].N > plan.TilePositions {
		return
	}
	d := &t.Dims[0]
	wide := c.sel.Room(8 * d.N)
	if position.Add(position.Run{Data: t.Data, N: d.N, Stride: d.Stride, Size: t.Size, Type: t.Type}, position.Sum{Data: wide, Stride: 8, Scale: 1}) {
		t.Data, t.Type, d.Stride = wide, dtype.Int64, 8
	}
}
