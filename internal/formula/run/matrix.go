package run

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// The loops work on matrices whose rows are contiguous. This file presents the walker's tiles as such: the
// leading axes run down the matrix, and the others across it. It decides what to stage, and the walker stages it.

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

// line returns the axes as one, and reports whether their elements are evenly spaced. It is
// view.Merge for the case of one axis, which is asked of every operand of every tile.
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
func isShort(rows, n, narrowest int) bool {
	const leastElements, leastBytes = 32, 64
	return rows > 1 && (n < leastElements || n*narrowest < leastBytes)
}

// staging says which of an operand's axes are copied to scratch memory.
type staging uint8

const (
	stageNothing staging = iota
	stageDown            // it has one element for each row
	stageAcross          // its rows are all the same
	stageBlock           // the same, but they are short, so they are repeated to fill a block
	stageAll
)

// place decides how a tile's part of an operand is reached, and returns the distance between its rows.
func (m matrix) place(r *register, dims []view.Dim) (s staging, stride int) {
	downDims, acrossDims := m.parts(dims)
	down, even := line(downDims)
	width := r.t.Width
	if r.scalar {
		switch {
		case down.N == 1:
			return stageNothing, 0
		case even && down.Stride == width:
			return stageNothing, width
		}
		return stageDown, width
	}
	across, evenAcross := line(acrossDims)
	contiguous, dense := evenAcross && (across.N == 1 || across.Stride == width), across.N*width
	takesAnyStride, rowsRepeat := !m.short || r.perRow, even && down.Stride == 0 && down.N > 1
	switch {
	case contiguous && down.N == 1:
		return stageNothing, dense
	case contiguous && even && (takesAnyStride || down.Stride == dense):
		return stageNothing, down.Stride
	case rowsRepeat && takesAnyStride:
		return stageAcross, 0
	case rowsRepeat && !m.transposed:
		return stageBlock, dense
	}
	return stageAll, dense
}

// isScalar reports whether an operand is the same all across each row of a tile.
func (m matrix) isScalar(dims []view.Dim) bool {
	_, across := m.parts(dims)
	d, even := line(across)
	return even && d.N > 1 && d.Stride == 0
}

// load points the cursor of a register at its part of the tile, which has n columns.
func (m *machine) load(register int, t *walk.Tile, n int) {
	r, c := &m.kernel.registers[register], &m.cursors[register]
	if r.storage == inBox {
		if !m.kernel.makers[r.maker].fillTile(m.workers[r.maker], t, m.matrix, m.buffers[r.buffer]) {
			m.kernel.blame(m.kernel.makers[r.maker].value)
		}
		c.point(m.buffers[r.buffer], n*c.width, n)
		return
	}
	o := &t.Operands[r.operand]
	how, stride := m.matrix.place(r, o.Dims)
	down, across := m.matrix.parts(o.Dims)
	if r.perRow && m.matrix.transposed {
		// Only the first row is looked at, whatever the later tiles of the batch are like.
		stride, down = 0, nil
	}
	at := o.Data
	switch how {
	case stageDown:
		at = t.StagePart(r.operand, at, down)
	case stageAcross:
		at = t.StagePart(r.operand, at, across)
	case stageBlock:
		rows := view.Dim{N: min(view.SizeOfDims(down), max(m.kernel.block/n, 1))}
		m.dims = append(append(m.dims[:0], rows), across...)
		c.point(t.StagePart(r.operand, at, m.dims), stride, n)
		c.down = 0 // every block is the same
		return
	case stageAll:
		m.dims = append(append(m.dims[:0], down...), across...)
		at = t.StagePart(r.operand, at, m.dims)
	}
	c.point(at, stride, n)
}
