// Package rank finds the greatest elements along an axis, and sorts along one.
//
// Its callers have checked shapes and axes and guard mapped files. A result is
// row-major and overlaps no source.
package rank

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"

	"github.com/ndkernel/ndkernel/internal/kernel/loops"
)

const intSize = int(unsafe.Sizeof(0))

// rowwise is the common part of the operations along an axis.
type rowwise struct {
	walk.Rows
	search *loops.Search
	order  loops.Order
}

// scratch is one thread's tile, with two small buffers.
type scratch struct {
	*walk.Tile
	buffers [2]unsafe.Pointer // of walk.SmallTile bytes
}

func scratchOf(t *walk.Tile) scratch {
	return scratch{t, [2]unsafe.Pointer{t.Scratch(walk.SmallTile), t.Scratch(walk.SmallTile)}}
}

// cost estimates the nanoseconds for all rows, given those for each on top of reading it.
func (r *rowwise) cost(perRow int) int {
	const plenty = 1 << 24 // keeps the product within 32 bits
	return min(walk.Cost(r.Size()*r.N, 1), plenty)*r.Width + min(r.Size(), plenty/perRow+1)*perRow
}

// checkVisit refuses a source that would take far too long to search. A row that repeats one element is not searched.
func checkVisit(src *walk.Source, axis int) error {
	if src.Dims()[axis].Stride == 0 {
		return nil
	}
	return view.CheckVisit(src.Dims(), int(src.Width))
}

// key returns the key of the i'th of the contiguous elements at x.
func (r *rowwise) key(x unsafe.Pointer, i int) int64 {
	return r.order.Key(loops.Load(unsafe.Add(x, i*r.Width), r.Width))
}

// above fills found, as far as it can, with the positions after i at which a key of x[:n] exceeds bar, counted from i.
func (r *rowwise) above(found []int, x unsafe.Pointer, i, n int, bar int64) []int {
	if i == n || bar == r.order.Greatest() {
		return nil
	}
	return found[:r.search.Above.For(n-i)(unsafe.Pointer(&found[0]), unsafe.Add(x, i*r.Width), len(found), n-i, r.order.Bits(bar), r.order.Flip, r.order.Inf)]
}

// keys writes the keys of the n elements at x, each xor invert.
func (r *rowwise) keys(dst, x unsafe.Pointer, n int, invert uint64) {
	r.search.Keys.For(n)(dst, x, nil, nil, n, r.order.Flip, r.order.Inf, invert)
}
