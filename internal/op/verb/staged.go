package verb

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// stagedCombiner is the kernel that applies a row-major copy of each tile of operand 1 to operand 0.
type stagedCombiner struct{ op nest.Op }

var stagedCombiners walk.Pool[stagedCombiner]

// Arithmetic is the Combine of c.Op. If a view's rows are dense but the value's are not, as when it is
// transposed, one leaf copies the value a tile at a time so that another can do the arithmetic.
func Arithmetic(c *Call, value walk.Operand) error {
	const fewest, shortestRow = 4096, 16 // elements that repay a walk, and a call of the leaf
	if len(c.sel.Terms) > 0 || view.SizeOfDims(c.sel.Dims) < fewest || !move.Accumulates(value.Type, c.Op) {
		return c.apply(c.Op, &value)
	}
	w := walk.OverDims(c.sel.Dims)
	defer w.End()
	w.AddLayout(walk.Written, c.Array.Shift(c.sel.Offset), c.sel.Dims, value.Width)
	w.AddLayout(walk.Read, value.Data, value.Dims, value.Width)
	a, b := &w.Operands[0], &w.Operands[1]
	a.Element, a.Type, b.Element, b.Type, b.Mapped = c.Elem, value.Type, c.Elem, value.Type, value.Mapped
	w.FollowMemory(0)
	w.Merge()
	if row := a.Inner(); row.Stride != a.Width || row.N < shortestRow || b.Inner().Stride == b.Width || b.Inner().Stride == 0 {
		return c.apply(c.Op, &value)
	}
	k := stagedCombiners.Get()
	defer stagedCombiners.Put(k)
	k.op = c.Op
	w.CutForStaging(2 * walk.SmallTile / a.Width)
	w.Run(k, walk.Cost(w.Size(), 4*a.Width))
	return nil
}

func (k *stagedCombiner) Run(t *walk.Tile) {
	for t.Next() {
		t.Stage(1)
		t.Combine(k.op, &t.Operands[0], &t.Operands[1])
	}
}
