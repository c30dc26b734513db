package resize

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/resample"
)

// The bytes of its source that a pass asks for at one time.
const (
	fewRows      = 32 << 10  // it cuts a box down to this, while that leaves it a few whole rows
	computedRows = 128 << 10 // or to this, if each Read has a cost (the benchmark's row "resize")
	mostRows     = 2 << 20   // and down to this in any case
)

// Reader gives a box of the input, which is valid until the next Read.
type Reader interface {
	Read(starts, lengths []int) (data unsafe.Pointer, dims []view.Dim)
}

// Worker is the scratch memory of one thread. It keeps the rows that the next box may share. The zero Worker is ready.
type Worker struct {
	stages          []stage // one for each pass
	box             []extent
	starts, lengths []int
	dims            []view.Dim
	sampler         sampler
}

// stage is what a Worker has for one pass.
type stage struct {
	source []extent // the box that it is reading
	table  resample.Table
	kept   buffer // some of its result
}

// Reset makes w forget its rows. Call it whenever the Resizer has been prepared again, or the input may have changed.
func (w *Worker) Reset() {
	for k := range w.stages {
		w.stages[k].kept.box = w.stages[k].kept.box[:0]
	}
}

// filling is one call of Fill.
type filling struct {
	*Resizer
	*Worker
	in Reader
}

// Fill computes the box at starts, with the lengths and strides in dims, into dst. The box lies in the part that was prepared.
func (r *Resizer) Fill(w *Worker, in Reader, dst unsafe.Pointer, dims []view.Dim, starts []int) {
	if view.SizeOfDims(dims) == 0 {
		return
	}
	for len(w.stages) < len(r.passes) {
		w.stages = append(w.stages, stage{})
	}
	w.box = append(w.box[:0], extent{n: 1})
	for _, axis := range r.order {
		w.box = append(w.box, extent{starts[axis], dims[axis].N, dims[axis].Stride})
	}
	first := 0
	if r.writesStraight(w.box) {
		first = 1
	}
	f := filling{r, w, in}
	f.compute(first, dst, w.box)
}

// writesStraight reports whether a box needs no move: it has dense rows with all their channels, and nothing is written past them.
func (r *Resizer) writesStraight(box []extent) bool {
	if len(r.passes) == 1 || r.passes[1].job == across {
		return false
	}
	p := &r.passes[1]
	return denseAxes(box, p.out) <= p.row && sizeOf(box[p.row+1:]) == sizeOf(p.part[p.row+1:])
}

// compute writes a box of the result of pass k to dst.
func (f *filling) compute(k int, dst unsafe.Pointer, box []extent) {
	p, s := &f.passes[k], &f.stages[k]
	s.source = append(s.source[:0], box...)
	if p.axis != 0 {
		s.source[p.axis] = p.source(box[p.axis])
	}
	readsInput := k == len(f.passes)-1
	if axis := p.cut(box, sizeOf(s.source)*float64(p.in), f.Stored); axis != 0 && (!readsInput || !f.Stored) {
		whole := box[axis]
		half := whole.n / 2
		if whole.n > resample.RowsAtOnce {
			half = roundUp(half, resample.RowsAtOnce)
		}
		box[axis].n = half
		f.compute(k, dst, box)
		box[axis].start, box[axis].n = whole.start+half, whole.n-half
		f.compute(k, unsafe.Add(dst, half*whole.stride), box)
		box[axis] = whole
		return
	}
	if readsInput {
		f.apply(k, dst, box, f.read(s.source))
	} else {
		f.apply(k, dst, box, f.fetch(k+1, s.source))
	}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// cut returns the axis along which to halve a box whose source has so many bytes, or 0 if it is small enough.
func (p *pass) cut(box []extent, bytes float64, stored bool) int {
	const worthSkipping = 1 << 10 // bytes for each row
	if n := box[p.axis].n; p.sparse && n > 1 && bytes > worthSkipping*float64(n) {
		return p.axis
	}
	if bytes <= fewRows || !stored && bytes <= computedRows {
		return 0
	}
	for axis, e := range box[:p.row] {
		// Any other cut than p.cuts would lose the rows that are kept for the next box.
		if e.n > resample.RowsAtOnce && (axis == p.cuts || p.cuts == 0) {
			return axis
		}
	}
	if bytes <= mostRows {
		return 0
	}
	return max(slices.IndexFunc(box, func(e extent) bool { return e.n > 1 }), 0)
}

// read returns the address of a box of the input, and sets its strides.
func (f *filling) read(box []extent) unsafe.Pointer {
	rank := len(f.order)
	f.starts, f.lengths = slices.Grow(f.starts[:0], rank)[:rank], slices.Grow(f.lengths[:0], rank)[:rank]
	for k, axis := range f.order {
		f.starts[axis], f.lengths[axis] = box[k+1].start, box[k+1].n
	}
	data, dims := f.in.Read(f.starts, f.lengths)
	for k, axis := range f.order {
		box[k+1].stride = dims[axis].Stride
	}
	return data
}

// sweep is one pass at work on one box.
type sweep struct {
	*pass
	number   *number
	table    *resample.Table
	to, from []extent
	inner    int // the first axis of the rows that the loop takes
	run      int // the elements in one
	rows     int // the axis along which it takes several
}

// apply runs pass k on its source, which is at src.
func (f *filling) apply(k int, dst unsafe.Pointer, box []extent, src unsafe.Pointer) {
	s := sweep{pass: &f.passes[k], number: &f.number, table: &f.stages[k].table, to: box, from: f.stages[k].source}
	if s.inner = s.axis; s.job != across {
		s.inner = max(denseAxes(s.to, s.out), denseAxes(s.from, s.in), s.axis+1)
	}
	s.run = int(sizeOf(box[s.inner:]))
	for axis, e := range box[:s.inner] {
		if e.n >= box[s.rows].n {
			s.rows = axis
		}
	}
	switch s.job {
	case down:
		s.rows = s.axis
	case across:
		f.dims = f.dims[:0]
		for axis := s.axis; axis < len(box); axis++ {
			f.dims = append(f.dims, view.Dim{N: box[axis].n, Stride: s.from[axis].stride})
		}
		s.table.Prepare(&s.weights, box[s.axis].start-s.recipe.start, f.dims, int(sizeOf(box[:s.axis])))
	}
	s.loop(0, dst, src)
}

// loop goes through the axes from the given one on that the loops of package resample do not take.
func (s *sweep) loop(axis int, dst, src unsafe.Pointer) {
	for ; axis < s.inner; axis++ {
		if to := s.to[axis]; to.n > 1 && axis != s.rows {
			for i := range to.n {
				s.loop(axis+1, unsafe.Add(dst, i*to.stride), unsafe.Add(src, i*s.from[axis].stride))
			}
			return
		}
	}
	rows := s.to[s.rows]
	to, from := resample.Rows{Data: dst, Stride: rows.stride}, resample.Rows{Data: src, Stride: s.from[s.rows].stride}
	switch s.job {
	case down:
		s.weights.Down(to, from, rows.start-s.recipe.start, rows.n, s.run)
	case across:
		s.table.Across(to, from, rows.n)
	default:
		for i := range rows.n {
			s.number.apply(s.job, to.At(i), from.At(i), s.run)
		}
	}
}
