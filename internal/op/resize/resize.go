// Package resize reads an array between its elements, for the formula engine: [Resizer] on a
// regular grid, and [Sample] at given positions. It starts no threads and walks no result.
// The engine asks it for one box at a time.
//
// A resize is a list of passes, each of which changes one axis or the type. A pass asks the one
// before it for just the box that it needs, so only a few rows of any pass exist at one time.
// The arithmetic and the order of the axes follow from the filter, the type and the two shapes.
// So an element's bits do not depend on the layout, or on the box that it is computed in.
package resize

import (
	"cmp"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/resample"
)

const (
	// longRun is the fewest adjacent elements that pay for a call of a loop. A row is the innermost axes that have as many.
	longRun = 32
	// longRow is the most elements in a row that is always computed whole.
	longRow = 1 << 16
)

// job is what a pass does.
type job uint8

const (
	down   job = iota // resize an axis outside the rows
	across            // resize an axis of the rows
	widen             // convert to the type of sums
	clip              // saturate between two axes
	round
	narrow // convert back, which saturates
	move
)

// extent is a box's range on one axis, and its stride in bytes. A box lists its axes
// in the order of memory, after one of length 1 that stands for no axis.
type extent struct{ start, n, stride int }

func (e extent) end() int { return e.start + e.n }

// pass is one step of a resize.
type pass struct {
	job     job
	axis    int      // that it resizes, or 0
	part    []extent // all that it may be asked for
	row     int      // the first axis of the rows of part
	in, out int      // the widths of an element
	slides  int      // the axis along which its source is kept for the next box, or 0
	cuts    int      // the same, of the nearest pass up to this one that has such an axis
	sparse  bool     // whether it leaves out most rows of its source

	recipe  recipe
	weights resample.Weights
}

// source returns the range of the old elements that those in e are made from.
func (p *pass) source(e extent) extent {
	spans := p.weights.Spans[e.start-p.recipe.start:][:e.n]
	return extent{start: spans[0].First, n: spans[e.n-1].End() - spans[0].First}
}

// sharesRows reports whether neighbouring boxes need many of the same rows of the source.
func (p *pass) sharesRows() bool {
	return p.slides != 0 && (p.recipe.taps() > 2 || p.recipe.to > p.recipe.from)
}

// cost returns the work for each of its elements, in bytes streamed.
func (p *pass) cost() float64 {
	switch p.job {
	case down:
		return float64(p.out+1) * float64(1+p.recipe.taps())
	case across:
		return float64(p.out+3) * float64(2+p.recipe.taps())
	}
	return float64(p.out)
}

// Resizer computes boxes of a resized array. Its zero value is ready for Prepare, which uses its memory
// again, and its weights too if they are the same. After that, any number of Workers may share it.
type Resizer struct {
	// Stored says that Read gives views of memory, which cost nothing however large. Set it before Prepare.
	Stored bool

	number  number
	order   []int
	passes  []pass // from the result back to the input; the first is a move, which Fill leaves out if it can
	steps   []step
	part    []extent
	scratch []float64
	cost    int
}

// step is a pass before it has weights.
type step struct {
	job  job // down stands for across too
	axis int
	scaling
}

// Prepare plans the resize of an input of type t to shape, for the part from starts with the given lengths.
// in has the input's lengths, and the strides that Read will give or at least their order.
func (r *Resizer) Prepare(f Filter, t dtype.Type, in []view.Dim, shape, starts, lengths []int) error {
	if err := f.CheckResize(); err != nil {
		return err
	}
	r.sortAxes(in)
	r.passes, r.cost = r.passes[:0], t.Width()
	r.part = append(r.part[:0], extent{n: 1})
	for _, axis := range r.order {
		if in[axis].N == 0 && shape[axis] > 0 {
			return errs.New(errs.ErrShape, "axis %d is empty, and cannot be resized to %d", axis, shape[axis])
		}
		r.part = append(r.part, extent{start: starts[axis], n: lengths[axis]})
	}
	if slices.Contains(lengths, 0) {
		return nil
	}
	reads := 1
	for axis, d := range in {
		taps := scaling{f, d.N, shape[axis]}.taps()
		reads *= min(d.N/taps, lengths[axis]) * taps
	}
	if err := alloc.CheckWork(reads); err != nil && view.HasRepeats(in, t.Width()) {
		return err
	}
	r.listSteps(f, t, in, shape)
	return r.makePasses(in)
}

// Trim lets go of the weights if they are too large to keep for the next Prepare.
func (r *Resizer) Trim() {
	const mostKept = 64 << 20 // as for all scratch memory
	if slices.ContainsFunc(r.passes, func(p pass) bool { return p.weights.Bytes() > mostKept }) {
		clear(r.passes[:cap(r.passes)]) // a Worker may still point there
		*r = Resizer{}
	}
}

// sortAxes puts the longest strides first, and before them the axes that do not move.
func (r *Resizer) sortAxes(in []view.Dim) {
	r.order = r.order[:0]
	for axis := range in {
		r.order = append(r.order, axis)
	}
	distance := func(axis int) uint {
		return uint(max(in[axis].Stride, -in[axis].Stride)*min(in[axis].N-1, 1)) - 1
	}
	slices.SortStableFunc(r.order, func(a, b int) int { return cmp.Compare(distance(b), distance(a)) })
}

// listSteps chooses the arithmetic and the order of the axes, which decide the bits.
//
// Later axes go first where integers saturate in between, and for bytes with Pillow's filters, since they then round
// as Pillow's do. Otherwise those that shrink go before the rest, earliest first,
// since in a row-major array that leaves the fewest rows to be shuffled.
// But it reads whole rows, which is a waste if the filter skips nearly all of each.
func (r *Resizer) listSteps(f Filter, t dtype.Type, in []view.Dim, shape []int) {
	const nearlyAll = 16
	r.steps = r.steps[:0]
	taps := 1
	for axis, to := range slices.Backward(shape) {
		if s := (scaling{f, in[axis].N, to}); s.from != s.to {
			r.steps, taps = append(r.steps, step{down, 1 + slices.Index(r.order, axis), s}), max(taps, s.taps())
		}
	}
	if len(r.steps) == 0 {
		f = Nearest
	}
	r.number.set(f, t, taps, true)
	saturates := f.overshoots() && t.IsInteger()
	asPillow := saturates || f&antialias != 0 && t == dtype.Uint8
	if !asPillow && len(r.steps) > 1 && !r.steps[0].skips(nearlyAll) {
		for i, s := range r.steps {
			if s.to < s.from {
				copy(r.steps[1:], r.steps[:i])
				r.steps[0] = s
			}
		}
	}
	for i := len(r.steps) - 1; i > 0 && saturates && r.number.rounds(); i-- {
		r.steps = slices.Insert(r.steps, i, step{job: clip})
	}
	if r.number.rounds() {
		r.steps = append(r.steps, step{job: round})
	}
	if r.number.converts() {
		r.steps = append(slices.Insert(r.steps, 0, step{job: widen}), step{job: narrow})
	}
	r.steps = append(r.steps, step{job: move})
}

// makePasses goes back from the result, since each pass says what it needs of the one before.
func (r *Resizer) makePasses(in []view.Dim) error {
	for _, s := range slices.Backward(r.steps) {
		if err := r.addPass(s); err != nil {
			return err
		}
	}
	var err error
	switch first, row := &r.passes[len(r.passes)-1], rowOf(r.part); {
	case first.job == across || first.job == move:
	case !r.hasDenseRows(in, row): // a shuffle gathers them
		n := in[r.order[row-1]].N
		err = r.addPass(step{down, row, scaling{Nearest, n, n}})
	case first.sharesRows() && !r.Stored: // keep them, so that none is computed twice
		err = r.addPass(step{job: move})
	}
	cuts, bytes := 0, 0.0
	for k := len(r.passes) - 1; k >= 0; k-- {
		p := &r.passes[k]
		cuts = cmp.Or(p.slides, cuts)
		p.cuts = cuts
		bytes += sizeOf(p.part) * p.cost()
	}
	r.cost += int(min(bytes/sizeOf(r.passes[0].part), 1<<24))
	return err
}

// addPass adds the pass that gives r.part, and sets r.part to what that needs.
func (r *Resizer) addPass(s step) error {
	r.passes = slices.Grow(r.passes, 1)[:len(r.passes)+1]
	p, element, sum := &r.passes[len(r.passes)-1], r.number.element.Width(), r.number.sum.Width()
	p.job, p.axis, p.part, p.row = s.job, s.axis, append(p.part[:0], r.part...), rowOf(r.part)
	p.in, p.out, p.slides, p.sparse = sum, sum, 0, false
	kind := r.number.kind
	switch {
	case s.job == widen:
		p.in = element
	case s.job == narrow:
		p.out = element
	case s.job == move, s.job == down && s.filter.copies():
		p.in, p.out, kind = element, element, resample.Copy
	}
	if s.job != down {
		return nil
	}
	switch {
	case p.axis >= p.row:
		p.job = across
	case s.skips(2):
		p.sparse = true
	default:
		p.slides = p.axis
	}
	if want := (recipe{s.scaling, kind, p.out, r.part[p.axis].start, r.part[p.axis].n}); want != p.recipe {
		var err error
		if r.scratch, err = want.weigh(&p.weights, r.scratch); err != nil {
			return err
		}
		p.recipe = want
	}
	r.part[p.axis] = p.source(r.part[p.axis])
	return nil
}

// hasDenseRows reports whether the elements in a row of r.part lie side by side in the input.
func (r *Resizer) hasDenseRows(in []view.Dim, row int) bool {
	for k, axis := range r.order {
		r.part[k+1].stride = in[axis].Stride
	}
	return denseAxes(r.part, r.number.element.Width()) <= row
}

// denseAxes returns the first of the innermost axes whose elements lie side by side.
func denseAxes(box []extent, width int) int {
	inner := len(box)
	for stride := width; inner > 1; inner-- {
		e := box[inner-1]
		if e.n > 1 && e.stride != stride {
			break
		}
		stride *= e.n
	}
	return inner
}

// rowOf returns the first axis of a box's rows.
func rowOf(box []extent) int {
	row := max(len(box)-1, 1)
	for row > 1 && sizeOf(box[row:]) < longRun {
		row--
	}
	return row
}

// sizeOf returns the number of elements in a box, as a float that cannot overflow.
func sizeOf(box []extent) float64 {
	n := 1.0
	for _, e := range box {
		n *= float64(e.n)
	}
	return n
}

// Order returns the axes, outermost first, in the order in which Fill writes fastest.
func (r *Resizer) Order() []int { return r.order }

// Suits reports whether the rows of a result with the given strides are dense in that order. Fill writes others an element at a time.
func (r *Resizer) Suits(dims []view.Dim) bool {
	last, stride := &r.passes[0], r.passes[0].out
	for _, axis := range slices.Backward(r.order[last.row-1:]) {
		if dims[axis].N > 1 && dims[axis].Stride != stride {
			return false
		}
		stride *= dims[axis].N
	}
	return true
}

// Cost returns the work for each element of the result, in bytes streamed.
func (r *Resizer) Cost() int { return r.cost }

// Tile sets the lengths of the boxes of about room elements that Fill computes best.
// They have whole rows, a few of them, unless a row is very long.
func (r *Resizer) Tile(room int, tile []int) {
	for axis := range tile {
		tile[axis] = 1
	}
	if len(r.passes) == 0 {
		return
	}
	const mostCost = 4 << 20 // so that threads can share the thumbnail of a large photo
	last := &r.passes[0]
	room = min(room, mostCost/r.cost)
	if row := sizeOf(last.part[last.row:]); row <= longRow {
		room = max(room, resample.RowsAtOnce*int(row))
	}
	for k, axis := range slices.Backward(r.order) {
		n := last.part[k+1].n
		if n > room {
			tile[axis] = max(room/resample.RowsAtOnce*resample.RowsAtOnce, min(room, resample.RowsAtOnce), 1)
			return
		}
		tile[axis], room = n, room/n
	}
}
