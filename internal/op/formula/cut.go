package formula

import (
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// sizes are the thresholds of planning, in elements. The order in which floats are
// added follows from them and the shape. BenchmarkShapes in package calc shows their effect.
var sizes = thresholds{
	block: 2048, columnBlock: 16 << 10, tile: 32 << 10, rows: 4096, columns: 512, cache: 256 << 10, shared: 32 << 10, few: 1024, pass: 64, chain: 48,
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
	chain       int // the shortest rows for one; below that, finding each link takes longer than storing each value
}

// mostGroups is how many pieces the tiles are shared in when rows are split.
const mostGroups = 16

// Shrink divides the thresholds by n, at most 256, until restore is called. It
// is for tests, whose small arrays then take the paths of large ones.
func Shrink(n int) (restore func()) {
	s := sizes
	sizes = thresholds{
		s.block / n, s.columnBlock / n, s.tile / n, s.rows / n, s.columns / n, s.cache / n, s.shared / n, s.few / n, max(s.pass-n/4, 4), s.chain / n,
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

// shortPiece is the fewest adjacent elements that are worth staging as a piece of a row.
const shortPiece = 16

// rowMajorRun returns how many rows, along a set of axes, are best taken side by side from a row-major array.
func rowMajorRun(shape []int, axes uint64) int {
	kept, length := 1, 1
	for axis, n := range shape {
		if axes>>axis&1 == 0 {
			kept *= n
		} else {
			length *= n
		}
	}
	if piece := trailing(shape, axes); 1 < piece && piece < min(length, shortPiece) { // as in pooling: they are staged either way
		return kept
	}
	return trailing(shape, ^axes)
}

// trailing returns the size of the last axes of a shape that are all in a set.
func trailing(shape []int, axes uint64) int {
	size := 1
	for axis := len(shape) - 1; axis >= 0 && axes>>axis&1 != 0; axis-- {
		size *= shape[axis]
	}
	return size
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
	switch piece := trailing(shape, axes); {
	case c.columns:
		if room = scale * max(sizes.columns, sizes.columnBlock/c.length); c.length <= numeric.ShortColumn {
			room = scale * max(sizes.columns, sizes.columnBlock/2/c.length) // the tile is one block
		}
		// Columns that are not side by side would be staged, so a tile takes them only if it must.
		if run*c.length >= sizes.block/2 {
			room = min(room, run)
		}
	case piece < c.length && piece > max(sizes.block/8, 1): // and so would pieces of a row that lie apart
		room, along = max(room, min(along/4/piece, sizes.cache/c.length)), min(along, piece)
	}
	var bands int
	if c.rows, bands = fit(c.tile[:c.kept], c.shape[:c.kept], room); c.columns {
		along = 2 * along / c.rows // a tile ends with its totals, which have an element for each column
	}
	_, c.tiles = fit(c.tile[c.kept:], c.shape[c.kept:], along)
	fits := c.rows*c.length <= sizes.cache*scale
	split := c.tiles > 1 && size >= sizes.shared && bands < mostGroups && (bands == 1 || !fits)
	c.split, c.fitsCache = split && !inOrder, fits && !split
	return c
}

// tileFor returns the size of a tile in a walk of the given size. A short walk still gets a few, for threads to share.
func tileFor(size, scale int) int { return min(max(size/4, sizes.tile*scale/8), sizes.tile*scale) }

// fit sets the lengths of tiles of about room positions that follow each other in
// row-major order, and are nearly equal. It returns their size and their number.
func fit(tile, shape []int, room int) (size, count int) {
	size, count = 1, 1
	for i := len(shape) - 1; i >= 0; i-- {
		if tile[i] = shape[i]; shape[i] <= room {
			room /= shape[i]
		} else {
			times := 1
			for _, n := range shape[:i] {
				times *= n
			}
			tile[i] = walk.EvenLength(shape[i], room, times)
			count, room = count*walk.CeilDiv(shape[i], tile[i]), 1
		}
		size *= tile[i]
	}
	return size, count
}
