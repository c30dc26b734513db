package tiled

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/internal/op/engine"
)

// rowwise is the common part of the operations along an axis. A row is the
// elements along that axis, and the grid holds the other axes, with the source
// as operand 0.
type rowwise struct {
	tiling
	search  *loops.Search
	order   loops.Order
	element engine.Element
	width   int
	n       int // the length of a row
	step    int // the stride within a row of the source
}

// init lays out the rows of src, and those of the results, which have lost axis already.
func (r *rowwise) init(search *loops.Search, order loops.Order, src Source, axis int, results ...*view.View) {
	var outer view.View
	outer.Drop(&src.View, axis, 0)
	operands := [maxOperands]*view.View{&outer}
	for i, v := range results { // copy would make them escape
		operands[i+1] = v
	}
	r.set(operands[:1+len(results)]...)
	d := src.Dims()[axis]
	r.search, r.order, r.element, r.width, r.n, r.step = search, order, src.Element, int(src.Width), d.N, d.Stride
	if r.n == 1 {
		r.step = r.width
	}
}

// cutRows makes tiles of whole rows that fit a scratch, and enough of them to share.
func (r *rowwise) cutRows() {
	const enough = 8
	rows := r.v[0].Size()
	size := min(runBytes/r.width/r.n, ceilDiv(rows, enough))
	if r.step != r.width { // a staged tile should use whole cache lines
		size = min(runBytes/r.width/r.n, max(size, 64/r.width))
	}
	r.cutRowMajor(max(size, min(rows, tileBytes/r.width/r.n), 1))
}

// cost estimates the nanoseconds for all rows, given those for each on top of reading it.
func (r *rowwise) cost(perRow int) int {
	const plenty = 1 << 24 // keeps the product within 32 bits
	rows := r.v[0].Size()
	return min(cost(rows*r.n, 1), plenty)*r.width + min(rows, plenty/perRow+1)*perRow
}

// block returns the source's part of tile, with n positions of the row from
// start as a further axis, placed first or last.
func (r *rowwise) block(tile *grid, start, n int, first bool) (v view.View) {
	outer, row := tile.v[0].Dims(), view.Dim{N: n, Stride: r.step}
	dims := v.Derive(&tile.v[0], len(outer)+1)
	if first {
		dims[0] = row
		copy(dims[1:], outer)
	} else {
		dims[copy(dims, outer)] = row
	}
	v.Data = unsafe.Add(v.Data, start*r.step)
	return v
}

// rows visits lines of rows in the tiles from lo to hi, with the stride within
// those rows. They are contiguous unless one is too long for a scratch.
func (r *rowwise) rows(lo, hi int, s *scratch, visit func(l Line, step int)) {
	var tile grid
	for t := lo; t < hi; t++ {
		r.tile(&tile, t)
		step := r.step
		if step != r.width && r.n <= runBytes/r.width {
			v := r.block(&tile, 0, r.n, false)
			s.stage(r.element, &v, unsafe.Pointer(&s.rows))
			tile.v[0].Drop(&v, v.Rank()-1, 0)
			step = r.width
		}
		tile.lines(func(l Line) { visit(l, step) })
	}
}

// pieces visits positions lo to hi of one row as contiguous pieces of bounded length.
func (r *rowwise) pieces(row unsafe.Pointer, step, lo, hi int, s *scratch, visit func(x unsafe.Pointer, start, n int)) {
	for n := 0; lo < hi; lo += n {
		n = min(hi-lo, runBytes/r.width)
		x := unsafe.Add(row, lo*step)
		if step != r.width {
			var v view.View
			v.Derive(&r.v[0], 1)[0] = view.Dim{N: n, Stride: step}
			v.Data, x = x, unsafe.Pointer(&s.rows)
			s.stage(r.element, &v, x)
		}
		visit(x, lo, n)
	}
}

// key returns the key of the i'th of the contiguous elements at x.
func (r *rowwise) key(x unsafe.Pointer, i int) int64 {
	return r.order.Key(loops.Load(unsafe.Add(x, i*r.width), r.width))
}

// above fills found, as far as it can, with the positions after i at which a key of x[:n] exceeds bar, counted from i.
func (r *rowwise) above(found []int, x unsafe.Pointer, i, n int, bar int64) []int {
	if i == n || bar == r.order.Greatest() {
		return nil
	}
	return found[:r.search.Above.For(n-i)(view.HidePointer(unsafe.Pointer(&found[0])), unsafe.Add(x, i*r.width), len(found), n-i, r.order.Bits(bar), r.order.Flip, r.order.Inf)]
}

// keys writes the keys of the n elements at x, each xor invert.
func (r *rowwise) keys(dst, x unsafe.Pointer, n int, invert uint64) {
	r.search.Keys.For(n)(dst, x, nil, nil, n, r.order.Flip, r.order.Inf, invert)
}
