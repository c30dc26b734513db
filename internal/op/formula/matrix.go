package formula

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// The loops work on matrices whose rows are contiguous. This file presents the
// walker's tiles as such: the leading axes run down the matrix, and the others across it.

// matrix says how the axes of a walk make a matrix.
type matrix struct {
	split      int  // how many axes lead
	transposed bool // the leading axes run across instead
	short      bool // the rows are too short for the loops, so blocks are made dense and taken as one row
	narrow     bool // they are too short for chains, though not for single steps
}

// parts returns the axes that run down the matrix, and across it.
func (m matrix) parts(dims []view.Dim) (down, across []view.Dim) {
	if m.transposed {
		return dims[m.split:], dims[:m.split]
	}
	return dims[:m.split], dims[m.split:]
}

// line returns the axes as one, and reports whether their elements are evenly spaced.
func line(dims []view.Dim) (d view.Dim, even bool) {
	d.N, even = 1, true
	for i := len(dims) - 1; i >= 0; i-- {
		switch next := dims[i]; {
		case next.N == 1:
		case d.N == 1:
			d = next
		default:
			even = even && next.Stride == d.N*d.Stride
			d.N *= next.N
		}
	}
	return d, even
}

// isShort reports whether a matrix is better taken as one row. The loops need a vector's worth of the narrowest type.
func isShort(rows, n, narrowest int) bool { return rows > 1 && (n < 32 || n*narrowest < 64) }

// staging says which of an operand's axes are copied to scratch memory.
type staging uint8

const (
	inPlace     staging = iota
	stageDown           // it has one element for each row
	stageAcross         // its rows are all the same
	stageBlock          // the same, but they are short, so they are repeated to fill a block
	stageAll
)

// place decides how a tile's part of an operand is reached, and returns the distance between its rows.
func (m matrix) place(r *register, dims []view.Dim) (s staging, stride int) {
	downDims, acrossDims := m.parts(dims)
	down, even := line(downDims)
	if r.scalar {
		switch {
		case down.N == 1:
			return inPlace, 0
		case even && down.Stride == r.width:
			return inPlace, r.width
		}
		return stageDown, r.width
	}
	across, contiguous := line(acrossDims)
	contiguous = contiguous && (across.N == 1 || across.Stride == r.width)
	switch dense := across.N * r.width; {
	case down.N == 1 && contiguous:
		return inPlace, dense
	case even && contiguous && (down.Stride == dense || !m.short || r.perRow):
		return inPlace, down.Stride
	case even && down.Stride == 0 && (!m.short || r.perRow) && down.N > 1:
		return stageAcross, 0
	case even && down.Stride == 0 && down.N > 1 && !m.transposed:
		return stageBlock, dense
	default:
		return stageAll, dense
	}
}

// isScalar reports whether an operand is the same all across each row of a tile.
func (m matrix) isScalar(dims []view.Dim) bool {
	_, across := m.parts(dims)
	d, even := line(across)
	return even && d.N > 1 && d.Stride == 0
}

// load points a register at its operand's part of the tile, which has n columns.
func (m *machine) load(r *register, t *walk.Tile, n int) {
	if r.home == inTable {
		r.point(m.gatherRows(r, t), n*r.width, n)
		return
	}
	o := &t.Operands[r.operand]
	how, stride := m.matrix.place(r, o.Dims)
	down, across := m.matrix.parts(o.Dims)
	if r.perRow && m.matrix.transposed {
		// Only the first row is looked at, whatever the later tiles of the band are like.
		stride, down = 0, nil
	}
	at := o.Data
	switch how {
	case stageDown:
		at = t.StagePart(r.operand, at, down)
	case stageAcross:
		at = t.StagePart(r.operand, at, across)
	case stageBlock:
		m.dims = append(append(m.dims[:0], view.Dim{N: min(view.SizeOfDims(down), max(m.program.block/n, 1))}), across...)
		at = t.StagePart(r.operand, at, m.dims)
	case stageAll:
		m.dims = append(append(m.dims[:0], down...), across...)
		at = t.StagePart(r.operand, at, m.dims)
	}
	if r.point(at, stride, n); how == stageBlock {
		r.down = 0
	}
}

// point makes r the matrix at an address, with n columns.
func (r *register) point(at unsafe.Pointer, stride, n int) {
	if r.at, r.stride, r.down, r.across = at, stride, stride, r.width; r.scalar {
		r.across = 0
	}
	r.flat = stride == n*r.across
}
