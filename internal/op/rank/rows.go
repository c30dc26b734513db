// Package rank sorts along an axis, finds the greatest or lowest elements along one, and searches a sorted vector.
//
// Its callers have checked shapes and axes and guard mapped files. A result is
// row-major and overlaps no source.
package rank

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

const intSize, recordSize = int(unsafe.Sizeof(0)), 8

// rowwise is the common part of the operations along an axis.
type rowwise struct {
	walk.Rows
	Keyer
}

// scratch is one thread's tile, with two small buffers.
type scratch struct {
	*walk.Tile
	buffers [2]unsafe.Pointer // of walk.SmallTile bytes
}

func scratchOf(t *walk.Tile) scratch {
	return scratch{t, [2]unsafe.Pointer{t.Scratch(walk.SmallTile), t.Scratch(walk.SmallTile)}}
}

// cost estimates the nanoseconds for so many rows, given those for each on top of reading it.
func (r *rowwise) cost(rows, perRow int) int {
	return walk.CostEach(walk.Cost(rows*r.N, 1), r.Width) + walk.CostEach(rows, perRow)
}

// checkVisit refuses a source that would take far too long to search. A row that repeats one element is not searched.
func checkVisit(src *walk.Source, axis int) error {
	if src.Dims()[axis].Stride == 0 {
		return nil
	}
	return view.CheckVisit(src.Dims(), int(src.Width))
}
