package formula

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// pass is values that are computed together, in one walk. A pass with reductions
// or running sums has one set of axes that they all go along. A row is the
// elements that differ only on those axes, wherever they are in the shape.
type pass struct {
	result *value
	first  *value // the values are linked in order from here to the result
	count  int

	shape   []int // the result's, or that of a reduction's argument; without axes of length 1
	size    int
	hasRows bool
	axes    uint64 // of a row
	reduced bool   // the result has one element for each row
	cut     cut    // if it has rows

	revisits bool // it goes over a row again after reducing it
	rounds   bool // it adds or multiplies the floats of a row, so the cut decides the bits of the result
}

// fuse puts root and all that it needs in passes. It takes the values from last
// to first, so that each is placed after everything that uses it.
func (p *plan) fuse(root *value) {
	root.stored = true
	for _, v := range slices.Backward(p.values[:root.number+1]) {
		if v.verb == source || v.pass == nil && !v.stored {
			continue
		}
		if v.stored || !p.join(v) {
			p.begin(v)
		}
		p.place(v)
	}
}

// place adds v to the front of its pass, and notes what it needs.
func (p *plan) place(v *value) {
	s := v.pass
	v.next, s.first = s.first, v
	s.count++
	s.rounds = s.rounds || v.verb == reduce && v.kind.dtype.IsFloat() && v.reduction != numeric.Min && v.reduction != numeric.Max
	if v.verb == gather || v.verb == reshape && !p.canReshape(v) {
		v.args[0].stored = true
	}
	copies := p.computeAgain(v)
	for _, arg := range v.arguments() {
		p.use(arg, s, v.argumentsVia())
	}
	for _, c := range copies {
		if c != nil {
			p.place(c)
		}
	}
}

// argumentsVia returns the nearest view or reduction between the arguments of v and the result of its pass.
func (v *value) argumentsVia() *value {
	if v.verb == pick || v.verb == reshape || v.verb == reduce {
		return v
	}
	return v.via
}

// use notes that the pass s needs x. It is stored if it is needed in two passes, or in two arrangements.
func (p *plan) use(x *value, s *pass, via *value) {
	if x.uses++; x.reader == nil || x.reader.number < s.result.number {
		x.reader = s.result
	}
	switch {
	case x.verb == source || x.stored:
	case x.pass == nil:
		x.pass, x.via = s, via
	case x.pass != s:
		x.stored = true
	case x.via != via:
		a, b := p.locate(x.dims, s, x.via), p.locate(x.dims, s, via)
		x.stored = a.offset != b.offset || !slices.Equal(a.dims, b.dims)
	}
}

// begin makes v the result of a new pass.
func (p *plan) begin(v *value) {
	s := &p.passes.take(1)[0]
	*s = pass{result: v}
	v.stored, v.pass, v.via = true, s, nil
	if v.verb != reduce && v.verb != cumSum {
		s.shape, _ = p.squeezed(v.dims, 0)
		s.size = v.size
		return
	}
	p.adopt(s, v)
	s.reduced = v.verb == reduce
}

// squeezed returns the lengths in dims other than 1, and what becomes of a set of its axes.
func (p *plan) squeezed(dims []view.Dim, axes uint64) (shape []int, kept uint64) {
	shape = p.ints.take(len(dims))[:0]
	for axis, d := range dims {
		if d.N != 1 {
			kept |= axes >> axis & 1 << len(shape)
			shape = append(shape, d.N)
		}
	}
	return shape, kept
}

// adopt gives s the shape and the rows that v, a reduce or a cumSum, goes over.
func (p *plan) adopt(s *pass, v *value) {
	s.shape, s.axes = p.squeezed(v.args[0].dims, v.axes)
	s.size, s.hasRows = v.args[0].size, true
	s.cut = p.cutRows(s.shape, s.axes, rowMajorRun(s.shape, s.axes), 1, v.verb == cumSum)
}

// join reports whether v can be computed in the pass that uses it. It may give that pass rows.
func (p *plan) join(v *value) bool {
	s := v.pass
	switch {
	case v.verb == gather || s.count >= sizes.pass:
		return false
	case v.verb == pick || v.verb == reshape:
		return true
	case v.verb == reduce || v.verb == cumSum:
		return p.joinRows(v)
	case v.via == nil && v.size == s.result.size:
		return true
	}
	l := p.locate(v.dims, s, v.via)
	switch repeats := l.repeats(); {
	case v.canFail() && !l.isWhole(v): // whether there is an error must not depend on what is fused
		return false
	case repeats == 0 || s.hasRows && repeats == s.axes:
		return true
	}
	// A value with one element for each row may be on its way from a reduction that is yet to be placed.
	if r := v.reducedFrom(); r != nil && !s.hasRows && p.takeRows(s, r, l.repeats()) {
		return true
	}
	return s.size <= sizes.few
}

// reducedFrom returns a reduction of the same size that v is computed from in a few steps, or nil.
func (v *value) reducedFrom() *value {
	for range sizes.pass {
		var next *value
		for _, arg := range v.arguments() {
			if arg.size == v.size && arg.verb != source && next == nil {
				next = arg
			}
		}
		if v = next; v == nil || v.verb == reduce {
			return v
		}
	}
	return nil
}

// takeRows reports whether s can go along the rows of v, a reduce or a cumSum, and if so makes it.
// The result of a reduction must repeat along just those axes, and is used while its row is in the cache.
func (p *plan) takeRows(s *pass, v *value, repeats uint64) bool {
	shape, axes := p.squeezed(v.args[0].dims, v.axes)
	if !slices.Equal(shape, s.shape) || s.hasRows && axes != s.axes || v.verb == reduce && repeats != axes {
		return false
	}
	c := s.cut
	if !s.hasRows {
		c = p.cutRows(shape, axes, rowMajorRun(shape, axes), 1, v.verb == cumSum)
	}
	if c.split || v.verb == reduce && !c.fitsCache {
		return false
	}
	s.hasRows, s.axes, s.cut, s.revisits = true, axes, c, s.revisits || v.verb == reduce
	return true
}

// joinRows is join for a reduce or a cumSum.
func (p *plan) joinRows(v *value) bool {
	s := v.pass
	l := p.locate(v.dims, s, v.via)
	switch repeats := l.repeats(); {
	case !l.isWhole(v):
		return false
	case v.verb == cumSum:
		return repeats == 0 && p.takeRows(s, v, 0)
	case !s.hasRows && repeats == 0:
		// So far the pass has one position for each row of v. Now it goes along them.
		wider := *s
		kept, _ := p.squeezed(v.dims, 0)
		if p.adopt(&wider, v); wider.cut.split || !slices.Equal(kept, s.shape) {
			return false
		}
		*s = wider
		s.reduced = true
		return true
	case l.outer && s.reduced:
		// Another reduction of the same rows shares the walk, however long they are.
		shape, axes := p.squeezed(v.args[0].dims, v.axes)
		return axes == s.axes && repeats == axes && slices.Equal(shape, s.shape)
	default:
		return p.takeRows(s, v, repeats)
	}
}
