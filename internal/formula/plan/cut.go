package plan

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Cut is how a pass with rows is tiled. Where the order of adding floats matters, it depends on the shape and the axes alone.
//
// The walk has the axes of a row last, so the tiles that share rows follow each other. Together they
// are a batch of rows. Each tile is seen as a matrix, in which the rows of the pass are the rows or the columns.
type Cut struct {
	Shape, Tile []int // in the order of the walk
	Kept        int   // how many axes are not a row's
	Columns     bool  // the rows of the pass lie side by side, and so are columns
	Length      int   // of a row
	Rows        int   // in a batch
	Tiles       int   // in a batch
	Split       bool  // there are too few batches for threads, so each is reduced in parts
	fitsCache   bool  // a batch is whole, and can be gone over more than once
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

// areColumns reports whether rows along a set of axes, of which run lie side by side, are taken as columns.
func areColumns(run int, axes uint64) bool { return run > 1 || axes == 0 }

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
func (p *Plan) cutRows(shape []int, axes uint64, run, scale int, inOrder bool) (c Cut) {
	c.Shape, c.Tile = p.ints.Take(len(shape))[:0], p.ints.Take(len(shape))
	size := 1
	for axis, n := range shape {
		size *= n
		if axes>>axis&1 == 0 {
			c.Shape = append(c.Shape, n)
		}
	}
	c.Kept, c.Length, c.Columns = len(c.Shape), 1, areColumns(run, axes)
	for axis, n := range shape {
		if axes>>axis&1 != 0 {
			c.Shape, c.Length = append(c.Shape, n), c.Length*n
		}
	}
	var batches, along int // along is the most that a tile takes of each row
	if c.Columns {
		c.Rows, batches = fit(c.Tile[:c.Kept], c.Shape[:c.Kept], columnsInTile(c.Length, run, scale))
		along = 2 * sizes.Sums.Tile * scale / c.Rows // twice the usual, since each tile ends with an update of every column's total
	} else {
		var rows int
		rows, along = rowsInTile(size, c.Length, trailing(shape, axes), scale)
		c.Rows, batches = fit(c.Tile[:c.Kept], c.Shape[:c.Kept], rows)
	}
	_, c.Tiles = fit(c.Tile[c.Kept:], c.Shape[c.Kept:], along)
	fits := c.Rows*c.Length <= sizes.Sums.Cache*scale
	tooFewBatches := batches == 1 || batches < sizes.MostGroups && !fits
	split := tooFewBatches && c.Tiles > 1 && size >= sizes.Sums.Shared
	c.Split, c.fitsCache = split && !inOrder, fits && !split
	return c
}

// columnsInTile returns how many columns of the given length a tile has room for, when run of them lie side by side.
func columnsInTile(length, run, scale int) int {
	s := &sizes.Sums
	block := s.ColumnBlock
	if length <= numeric.ShortColumn { // the whole tile is then one block
		block /= 2
	}
	room := scale * max(s.Columns, block/length)
	if run*length >= s.Block/2 { // columns that are not side by side would be staged, so a tile takes them only if it must
		return min(room, run)
	}
	return room
}

// rowsInTile returns how many rows a tile has room for and how much of each, when they are contiguous in pieces of the given length.
func rowsInTile(size, length, piece, scale int) (rows, along int) {
	s := &sizes.Sums
	rows, along = min(max(TileFor(size, scale)/length, 1), s.Rows*scale), s.Tile*scale
	if piece < length && piece > max(s.Block/8, 1) { // long pieces that lie apart would be staged, so a tile takes one of each row
		return max(rows, min(along/4/piece, s.Cache/length)), min(along, piece)
	}
	return rows, along
}

// TileFor returns the size of a tile in a walk of the given size. A short walk still gets a few, for threads to share.
func TileFor(size, scale int) int {
	most := sizes.Sums.Tile * scale
	return min(max(size/4, most/8), most)
}

// fit sets the lengths of tiles of about room positions that follow each other in
// row-major order, and are nearly equal. It returns their size and their number.
func fit(tile, shape []int, room int) (size, count int) {
	size, count = 1, 1
	for i, n := range slices.Backward(shape) {
		tile[i] = n
		if n <= room {
			room /= n
		} else {
			tile[i] = walk.EvenLength(n, room, trailing(shape[:i], ^uint64(0)))
			count, room = count*walk.CeilDiv(n, tile[i]), 1
		}
		size *= tile[i]
	}
	return size, count
}
