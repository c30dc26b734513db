package walk

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/machine"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// Rows is a walk for an operation along one axis. A row is the elements along that axis,
// and the walk's shape is that of the other axes. The source is operand 0.
type Rows struct {
	*Walk
	N     int // the length of a row
	Step  int // the stride within a row of the source
	Width int
}

// StartRows begins a walk over the rows of src, which is not empty, and adds the results, which
// lack the axis. Rows that broadcasting repeats are walked each time. The caller must End it.
func StartRows(src *Source, axis int, results ...*view.View) Rows {
	var others view.View
	others.Drop(&src.View, axis, 0)
	w := Over(&others)
	w.Add(Read, &others, src.Element)
	for _, v := range results {
		w.Add(Written, v, nil)
	}
	w.Merge()
	r := Rows{Walk: w, N: src.Dims()[axis].N, Step: src.Dims()[axis].Stride, Width: int(src.Width)}
	if r.N == 1 {
		r.Step = r.Width
	}
	return r
}

// IsOneBlock reports whether the rows of v along axis lie one after another, and are not worth
// sharing among threads at the given cost. An operation then needs no walk.
func IsOneBlock(v *view.View, axis, rows, cost int) bool {
	dims := v.Dims()
	return (rows == 1 || axis == len(dims)-1 && !parallel.Worth(cost)) && view.IsDense(dims, int(v.Width))
}

// DenseRows returns the tile's rows of an operand, which have n elements step bytes apart, one after another.
// They are staged unless they lie so already.
func DenseRows(t *Tile, operand, n, step int) unsafe.Pointer {
	var buf [view.InlineRank + 1]view.Dim
	o := &t.Operands[operand]
	dims := append(append(buf[:0], o.Dims...), view.Dim{N: n, Stride: step})
	if view.IsDense(dims, o.Width) {
		return o.Data
	}
	return t.StagePart(operand, o.Data, dims)
}

// CutRows makes tiles of whole rows that can be staged, and enough of them to share.
func (r *Rows) CutRows() {
	const enough = 8
	rows, most := r.Size(), LargeTile/r.Width/r.N
	size := min(most, CeilDiv(rows, enough))
	if r.Step != r.Width { // a staged tile should use whole cache lines
		size = min(most, max(size, machine.CacheLine/r.Width))
	}
	r.Cut(max(size, min(rows, SmallTile/r.Width/r.N), 1))
}

// Lines visits the lines of rows in each of t's tiles, with the stride within
// those rows. They are contiguous unless one is too long to stage.
func (r *Rows) Lines(t *Tile, visit func(l *Line, step int)) {
	for t.Next() {
		step := r.Step
		if o := &t.Operands[0]; step != r.Width && r.N <= LargeTile/r.Width {
			var buf [view.InlineRank + 1]view.Dim
			o.Data, step = t.StagePart(0, o.Data, append(append(buf[:0], o.Dims...), view.Dim{N: r.N, Stride: r.Step})), r.Width
			view.Pack(o.Dims, r.N*r.Width)
		}
		for l := range t.Lines {
			visit(l, step)
		}
	}
}

// Columns returns n positions from start of every row in the tile, staged so that the rows lie side by side.
func (r *Rows) Columns(t *Tile, start, n int) unsafe.Pointer {
	var buf [view.InlineRank + 1]view.Dim
	o := &t.Operands[0]
	return t.StagePart(0, unsafe.Add(o.Data, start*r.Step), append(append(buf[:0], view.Dim{N: n, Stride: r.Step}), o.Dims...))
}

// Pieces visits positions lo to hi of one row, whose stride is step, as contiguous pieces of bounded length.
func (r *Rows) Pieces(t *Tile, row unsafe.Pointer, step, lo, hi int, visit func(x unsafe.Pointer, start, n int)) {
	for n := 0; lo < hi; lo += n {
		n = min(hi-lo, LargeTile/r.Width)
		x := unsafe.Add(row, lo*step)
		if step != r.Width {
			x = t.StagePart(0, x, []view.Dim{{N: n, Stride: step}})
		}
		visit(x, lo, n)
	}
}
