package run

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// tile cuts the walk, and decides how its tiles are seen as matrices.
func (k *kernel) tile(w *walk.Walk) {
	narrowest, widest := k.pass.Widths()
	size := plan.TileFor(w.Size(), plan.Scale(widest))
	switch {
	case k.pass.Rows.Exist:
		k.cutAsPlanned(w, narrowest)
	case len(k.makers) > 0: // the axes are not merged, so that a tile's place tells its box
		w.CutTo(k.makers[0].tileOfWalk(w.Shape, size)...)
		k.chooseMatrix(w, narrowest)
	default:
		k.cutFreely(w, size, narrowest)
	}
	for i := range k.registers {
		if r := &k.registers[i]; r.storage == inBox {
			r.buffer = k.addBuffer(r.t.Width, k.tileSize())
		}
	}
}

func (g *program) tileSize() int { return view.SizeOfDims(g.registers[resultRegister].tile) }

func (g *program) cutAsPlanned(w *walk.Walk, narrowest int) {
	c := &g.pass.Rows.Cut
	w.CutTo(c.Tile...)
	g.cut, g.group, g.matrix.transposed = c, c.Tiles, c.Columns
	if c.Split {
		g.group = walk.CeilDiv(w.Tiles(), sizes.MostGroups)
	}
	w.Together(g.group)
	g.noteTile(w)
	g.arrange(c.Kept, narrowest)
}

// cutFreely cuts a walk without rows, whose positions may be taken in any order.
func (g *program) cutFreely(w *walk.Walk, size, narrowest int) {
	if !w.Operands[0].IsDense() {
		w.FollowMemory(0)
	}
	w.Merge()
	try := func(size int) float64 {
		w.CutForStaging(size)
		return g.chooseMatrix(w, narrowest)
	}
	cost, rank := try(size), len(w.Shape)
	if rank <= 2 {
		return
	}
	// A tile of several planes is no matrix for an operand that is broadcast across them, so single planes may cost less.
	if plane := w.Shape[rank-2] * w.Shape[rank-1]; plane < size && try(plane) >= cost {
		try(size)
	}
}

// noteTile gives each register the layout of its operand's part of the first tile.
func (g *program) noteTile(w *walk.Walk) {
	for i := range g.registers {
		if r := &g.registers[i]; r.storage == inOperand {
			r.tile = g.dims.Copy(w.Operands[r.operand].Dims)
			for axis := range r.tile {
				r.tile[axis].N = w.TileLength(axis)
			}
		}
	}
}

// chooseMatrix makes the best matrices of the tiles of a walk without rows. It estimates what they cost for each element, in bytes copied.
func (g *program) chooseMatrix(w *walk.Walk, narrowest int) float64 {
	const tileCost = 4096
	w.Even()
	g.noteTile(w)
	best, least := 0, math.MaxInt
	for split := range w.Shape {
		if cost := g.arrange(split, narrowest); cost < least {
			best, least = split, cost
		}
	}
	if best != g.matrix.split {
		g.arrange(best, narrowest)
	}
	return float64(least+tileCost) / float64(g.tileSize())
}

// arrange makes the tiles matrices with the given number of leading axes,
// and estimates what that costs for each, in bytes copied.
func (g *program) arrange(split, narrowest int) (cost int) {
	const rowCost = 128
	m := &g.matrix
	m.split = split
	down, across := m.parts(g.registers[resultRegister].tile)
	rows, n := view.SizeOfDims(down), view.SizeOfDims(across)
	m.short = isShort(rows, n, narrowest)
	m.narrow = !m.short && rows > 1 && n < sizes.Tuning.Chain
	if !m.short {
		cost = rowCost * rows
	}
	for i := range g.registers {
		r := &g.registers[i]
		if r.storage != inOperand {
			continue
		}
		r.scalar = r.perRow && !m.transposed || !r.written && m.isScalar(r.tile)
		if how, _ := m.place(r, r.tile); how == stageAll || r.scalar && m.short {
			cost += rows * n * r.t.Width
		}
	}
	return cost
}

// sizeBlocks chooses how many elements a block has, in a walk of the given size. Each instruction costs a call for each.
func (g *program) sizeBlocks(size int) {
	g.block = sizes.Sums.Block
	switch rounds := g.pass.Rows.Rounds; {
	case rounds && g.matrix.transposed:
		g.block = sizes.Sums.ColumnBlock
	case rounds && g.block%numeric.RowPiece != 0: // rows are added in pieces, and only a block of whole pieces leaves their sums as they are
	default:
		g.block *= g.blockFactor()
	}
	g.block = min(g.block, size)
	if g.cut == nil {
		return
	}
	g.block = max(g.block, g.cut.Rows) // the values of a batch's rows make one block
	if g.matrix.transposed && g.cut.Length <= numeric.ShortColumn {
		g.block = max(g.block, g.cut.Rows*g.cut.Length) // which spares their totals
	}
}

// blockFactor returns how many times the usual elements a block can have, with its buffers still in the first-level cache (the job "stability").
func (g *program) blockFactor() int {
	const unbuffered, columns, room = 16, 4, 10 // room is in bytes, for each element of a usual block
	bytes, counted := 0, uint64(0)
	for i := range g.registers {
		if r := &g.registers[i]; r.storage.isBlock() && !r.isHeld && counted>>r.buffer&1 == 0 {
			bytes, counted = bytes+r.t.Width, counted|1<<r.buffer
		}
	}
	switch {
	case bytes == 0:
		return unbuffered
	case g.matrix.transposed: // totals are updated for each block
		return columns
	}
	return min(max(room/bytes, 1), columns)
}
