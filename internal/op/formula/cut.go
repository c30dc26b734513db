package formula

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/walk"
)

// sizes are the thresholds of planning, in elements. The order in which floats are
// added follows from them and the shape. BenchmarkShapes in package calc sets them.
var sizes = thresholds{
	block: 2048, columnBlock: 8192, tile: 16 << 10, rows: 1024, columns: 512, cache: 256 << 10, shared: 32 << 10, few: 1024, pass: 64,
}

type thresholds struct {
	block       int // of the values between two instructions, which stay in the first-level cache
	columnBlock int // the same, when rows lie side by side: totals are updated once for each block
	tile        int
	rows        int // in a tile, when each is contiguous
	columns     int // the same, when they lie side by side
	cache       int // that can be gone over again from the second-level cache
	shared      int // the least that is worth splitting a row for
	few         int // up to which computing a broadcast value for every repeat costs less than a pass of its own
	pass        int // the most values in one, which bounds its operands and buffers
}

// mostGroups is how many pieces the tiles are shared in when rows are split.
const mostGroups = 16

// Shrink divides the thresholds by n, at most 256, until restore is called. It
// is for tests, whose small arrays then take the paths of large ones.
func Shrink(n int) (restore func()) {
	s := sizes
	sizes = thresholds{
		s.block / n, s.columnBlock / n, s.tile / n, s.rows / n, s.columns / n, s.cache / n, s.shared / n, s.few / n, max(s.pass-n/4, 4),
	}
	return func() { sizes = s }
}

// cut is how a pass with rows is tiled. Where the order of adding floats matters, it depends on the shape and the axes alone.
//
// The walk has the axes of a row last, so the tiles that share rows follow each
// other. Together they are a band. The kernel sees each tile as a matrix, in which
// a row of the pass is a row if it includes the last axis, and otherwise a column.
type cut struct {
	shape, tile []int // in the order of the walk
	kept        int   // how many axes are not a row's
	columns     bool  // the rows are columns
	length      int   // of a row
	rows        int   // in a band
	tiles       int   // in a band
	split       bool  // there are too few bands for threads, so each is reduced in parts
	fitsCache   bool  // a band is whole, and can be gone over more than once
}

// rowMajorRun returns how many rows, along a set of axes, lie side by side in a row-major array.
func rowMajorRun(shape []int, axes uint64) int {
	run := 1
	for axis := len(shape) - 1; axis >= 0 && axes>>axis&1 == 0; axis-- {
		run *= shape[axis]
	}
	return run
}

// cutRows tiles a shape that has rows along a set of axes, of which run lie side by side.
// The sizes are multiplied by scale. With inOrder, a row cannot be split.
func (p *plan) cutRows(shape []int, axes uint64, run, scale int, inOrder bool) (c cut) {
	c.shape, c.tile = p.ints.take(len(shape))[:0], p.ints.take(len(shape))
	size := 1
	for axis, n := range shape {
		if size *= n; axes>>axis&1 == 0 {
			c.shape = append(c.shape, n)
		}
	}
	c.kept, c.length, c.columns = len(c.shape), 1, run > 1 || axes == 0
	for axis, n := range shape {
		if axes>>axis&1 != 0 {
			c.shape, c.length = append(c.shape, n), c.length*n
		}
	}
	room, along := min(max(tileFor(size, scale)/c.length, 1), sizes.rows*scale), sizes.tile*scale
	if c.columns {
		// Columns that are not side by side would be staged, so a tile takes them only if it must.
		if room = scale * max(sizes.columns, sizes.columnBlock/c.length); run*c.length >= sizes.block/2 {
			room = min(room, run)
		}
	}
	var bands int
	if c.rows, bands = fit(c.tile[:c.kept], c.shape[:c.kept], room); c.columns {
		along = 2 * along / c.rows
	}
	_, c.tiles = fit(c.tile[c.kept:], c.shape[c.kept:], along)
	fits := c.rows*c.length <= sizes.cache*scale
	split := c.tiles > 1 && size >= sizes.shared && bands < mostGroups && (bands == 1 || !fits)
	c.split, c.fitsCache = split && !inOrder, fits && !split
	return c
}

// tileFor returns the size of a tile in a walk of the given size. A short walk still gets a few, for threads to share.
func tileFor(size, scale int) int { return min(max(size/4, sizes.tile*scale/4), sizes.tile*scale) }

// recut cuts the rows of s again, to suit its types and the layout of its operands. No result may depend on the cut.
func (p *plan) recut(s *pass, w *walk.Walk, scale int) {
	run, most := rowMajorRun(s.shape, s.axes), 0
	for _, o := range w.Operands[1:] {
		span := o.Span()
		if reach := int(span.Hi - span.Lo); reach > most && s.cut.kept > 0 && s.axes != 0 {
			if last := o.Dims[s.cut.kept-1]; last.Stride == o.Width && run == 1 {
				run = last.N
			} else if o.Inner().Stride == o.Width {
				run = 1
			}
			most = reach
		}
	}
	if scale == 1 && run > 1 == s.cut.columns {
		return
	}
	if c := p.cutRows(s.shape, s.axes, run, scale, !s.cut.split); c.fitsCache || !s.revisits {
		s.cut = c
	}
}

// fit sets the lengths of tiles of about room positions that follow each other in
// row-major order, and are nearly equal. It returns their size and their number.
func fit(tile, shape []int, room int) (size, count int) {
	const vector = 64 // positions; a multiple keeps the leaves' accesses aligned
	size, count = 1, 1
	for i := len(shape) - 1; i >= 0; i-- {
		if tile[i] = shape[i]; shape[i] <= room {
			room /= shape[i]
		} else {
			tile[i] = walk.CeilDiv(shape[i], walk.CeilDiv(shape[i], room))
			if whole := (tile[i] + vector - 1) &^ (vector - 1); whole <= room {
				tile[i] = whole
			}
			count, room = count*walk.CeilDiv(shape[i], tile[i]), 1
		}
		size *= tile[i]
	}
	return size, count
}

// tile cuts the walk of s, and decides how its tiles are seen as matrices and gone over in blocks.
func (p *plan) tile(s *pass, w *walk.Walk, narrowest, widest int) {
	g := &p.program
	scale := max(4/widest, 1) // narrow types get more elements; no float is narrow
	if s.hasRows {
		if !s.rounds {
			p.recut(s, w, scale)
		}
		c := &s.cut
		w.CutTo(c.tile...)
		if g.cut, g.group, g.matrix = c, c.tiles, (matrix{split: c.kept, transposed: c.columns}); c.split {
			g.group = walk.CeilDiv(w.Tiles(), mostGroups)
		}
	} else {
		if !w.Operands[0].IsDense() {
			w.FollowMemory(0)
		}
		w.Merge()
		w.CutForStaging(tileFor(s.size, scale))
	}
	w.Together(g.group)
	for i := range g.registers {
		if r := &g.registers[i]; r.home == inOperand {
			r.dims = p.copyOf(w.Operands[r.operand].Dims)
			for axis := range r.dims {
				r.dims[axis].N = w.TileLength(axis)
			}
		}
	}
	if !s.hasRows && len(w.Shape) > 1 {
		best, least := 0, math.MaxInt
		for split := range w.Shape {
			if cost := g.arrange(split, narrowest); cost < least {
				best, least = split, cost
			}
		}
		g.matrix.split = best
	}
	g.arrange(g.matrix.split, narrowest)
}

// sizeBlocks chooses how many elements a block has: as many as leave its buffers in the
// first-level cache, since each instruction costs a call, unless the result depends on it.
func (g *program) sizeBlocks(s *pass) {
	if g.block = sizes.block; g.matrix.transposed {
		g.block = sizes.columnBlock
	}
	if !s.rounds {
		bytes := 0 // for each element
		for _, b := range g.buffers {
			if b.size == 0 {
				bytes += b.width
			}
		}
		switch {
		case len(g.instructions) == 1 && bytes == 0:
			g.block = s.size
		case bytes <= 2:
			g.block = max(g.block, 4*sizes.block)
		case bytes <= 5:
			g.block = max(g.block, 2*sizes.block)
		}
	}
	if g.block = min(g.block, s.size); g.cut != nil {
		g.block = max(g.block, g.cut.rows) // the values of a band's rows make one block
	}
}

// arrange makes the tiles matrices with the given number of leading axes,
// and estimates what that costs for each, in bytes copied.
func (g *program) arrange(split, narrowest int) (cost int) {
	const rowCost = 128
	g.matrix.split = split
	downDims, acrossDims := g.matrix.parts(g.registers[g.result].dims)
	down, _ := line(downDims)
	across, _ := line(acrossDims)
	if g.matrix.short = isShort(down.N, across.N, narrowest); !g.matrix.short {
		cost = rowCost * down.N
	}
	for i := range g.registers {
		r := &g.registers[i]
		if r.home != inOperand {
			continue
		}
		r.scalar = r.perRow && !g.matrix.transposed || i != g.result && g.matrix.isScalar(r.dims)
		if how, _ := g.matrix.place(r, r.dims); how == stageAll || r.scalar && g.matrix.short {
			cost += down.N * across.N * r.width
		}
	}
	return cost
}
