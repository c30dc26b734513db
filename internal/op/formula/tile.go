package formula

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// tile cuts the walk of s, and decides how its tiles are seen as matrices and gone over in blocks.
func (p *plan) tile(s *pass, w *walk.Walk, narrowest, widest int) {
	g := &p.program
	scale := max(4/widest, 1) // narrow types get more elements; no float is narrow
	if s.hasRows {
		if !s.rounds || s.cut.length <= numeric.EitherWay {
			p.recut(s, w, scale, narrowest)
		}
		c := &s.cut
		w.CutTo(c.tile...)
		if g.cut, g.group, g.matrix = c, c.tiles, (matrix{split: c.kept, transposed: c.columns}); c.split {
			g.group = walk.CeilDiv(w.Tiles(), mostGroups)
		}
		w.Together(g.group)
		p.noteTile(w)
		g.arrange(c.kept, narrowest)
		return
	}
	if !w.Operands[0].IsDense() {
		w.FollowMemory(0)
	}
	w.Merge()
	size, rank := tileFor(s.size, scale), len(w.Shape)
	cost := p.cutTo(w, size, narrowest)
	// A tile of several planes is no matrix for an operand that is broadcast across them, so single planes may cost less.
	if rank > 2 && w.Shape[rank-2]*w.Shape[rank-1] < size && p.cutTo(w, w.Shape[rank-2]*w.Shape[rank-1], narrowest) >= cost {
		p.cutTo(w, size, narrowest)
	}
}

// noteTile gives each register the layout of its operand's part of the first tile.
func (p *plan) noteTile(w *walk.Walk) {
	for i := range p.program.registers {
		if r := &p.program.registers[i]; r.home == inOperand {
			r.dims = p.copyOf(w.Operands[r.operand].Dims)
			for axis := range r.dims {
				r.dims[axis].N = w.TileLength(axis)
			}
		}
	}
}

// cutTo cuts a walk without rows into tiles of about a size, and makes the best matrices
// of them. It estimates what that costs for each element, in bytes copied.
func (p *plan) cutTo(w *walk.Walk, size, narrowest int) float64 {
	const tileCost = 4096
	g := &p.program
	w.CutForStaging(size)
	w.Even()
	p.noteTile(w)
	best, least := 0, math.MaxInt
	for split := range w.Shape {
		if cost := g.arrange(split, narrowest); cost < least {
			best, least = split, cost
		}
	}
	if best != g.matrix.split {
		g.arrange(best, narrowest)
	}
	return float64(least+tileCost) / float64(view.SizeOfDims(g.registers[g.result].dims))
}

// sizeBlocks chooses how many elements a block has: as many as leave all that is used twice in the
// first-level cache, since each instruction costs a call, unless the result depends on it.
func (g *program) sizeBlocks(s *pass) {
	if g.block = sizes.block; g.matrix.transposed && s.rounds {
		g.block = sizes.columnBlock
	}
	// Rows are added in pieces of a fixed length, so a block of whole pieces leaves their sums as they are.
	if !s.rounds || !g.matrix.transposed && g.block%numeric.RowPiece == 0 {
		bytes := g.cached
		for _, b := range g.buffers {
			if b.cached {
				bytes += b.width
			}
		}
		switch {
		case bytes == 0:
			g.block *= 16
		case bytes <= 2 || g.matrix.transposed:
			g.block *= 4
		case bytes <= 5:
			g.block *= 2
		}
	}
	if g.block = min(g.block, s.size); g.cut == nil {
		return
	}
	g.block = max(g.block, g.cut.rows) // the values of a band's rows make one block
	if g.matrix.transposed && g.cut.length <= numeric.ShortColumn {
		g.block = max(g.block, g.cut.rows*g.cut.length) // which spares their totals
	}
}

// arrange makes the tiles matrices with the given number of leading axes,
// and estimates what that costs for each, in bytes copied.
func (g *program) arrange(split, narrowest int) (cost int) {
	const rowCost = 128
	g.matrix.split, g.cached = split, 0
	downDims, acrossDims := g.matrix.parts(g.registers[g.result].dims)
	down, _ := line(downDims)
	across, _ := line(acrossDims)
	if g.matrix.short = isShort(down.N, across.N, narrowest); !g.matrix.short {
		cost = rowCost * down.N
	}
	g.matrix.narrow = !g.matrix.short && down.N > 1 && across.N < sizes.chain
	for i := range g.registers {
		r := &g.registers[i]
		if r.home != inOperand {
			continue
		}
		r.scalar = r.perRow && !g.matrix.transposed || i != g.result && g.matrix.isScalar(r.dims)
		if how, _ := g.matrix.place(r, r.dims); how == stageAll || r.scalar && g.matrix.short {
			cost += down.N * across.N * r.width
		} else if how == stageBlock {
			g.cached += r.width
		}
	}
	return cost
}
