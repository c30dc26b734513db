// Package plan reduces a selection to the fewest loops that a kernel can run.
// It drops axes of length 1, merges axes that chain, picks the family and the
// leaf, and says how the loops may be tiled and shared between threads.
package plan

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/isa"
	"github.com/ndkernel/ndkernel/internal/mask"
	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/internal/view"
)

// Plan is a nest of any rank with its operands. Before Lower, the caller sets
// A and B, the nest's Op, Type and Width, and Loops to an empty buffer.
type Plan struct {
	nest.Nest
	A, B, X unsafe.Pointer

	// Terms is set if the kernel cannot read the index as it is. The engine then
	// sums the terms into offsets a tile at a time. A loop's X says only whether
	// any term varies along it, and Axis gives its place in the selection.
	Terms   []index.Term
	axes    [view.MaxRank]uint8 // by loop, from the innermost
	RowTerm int                 // if Row.X is not 0, the one term that varies along Row, and nowhere else
	RowAxis int
	Origin  int // the offset to start each sum from, so that none is negative

	MaskLoops int         // how many of the innermost loops walk the mask
	Tally     *mask.Tally // nil if the mask was not counted

	Block    [2]int // if not 0, the tile of the last two loops
	Least    int    // if not 0, the leaf needs this many turns of each of them, or all
	Swatched bool   // B is the leaf.Swatch given to Tune
}

// Axis returns the axis of the selection that loop d walks.
func (p *Plan) Axis(d int) int { return int(p.axes[len(p.Loops)-1-d]) }

// Lower plans the work on s, which is not empty. The dims b are those of the
// result or value, and broadcast to s. A mask must be the only term.
func (p *Plan) Lower(s *index.Selection, b []view.Dim) {
	p.Row = nest.Loop{N: 1}
	switch {
	case len(s.Terms) == 0:
		p.Slice(s.Dims, b)
	case s.Terms[0].Kind == index.Mask:
		p.mask(s, b)
	default:
		p.indexed(s, b)
	}
}

// loopOn returns the loop on one axis of a, with b broadcast to it.
func loopOn(axis int, a, b []view.Dim) nest.Loop {
	stride, _ := view.Stretch(b, len(a)-axis, a[axis].N)
	return nest.Loop{N: a[axis].N, A: a[axis].Stride, B: stride}
}

// push adds an inner loop, or merges it into the last one if they chain and merge is set.
func (p *Plan) push(l nest.Loop, merge bool) {
	if n := len(p.Loops); merge && n > 0 && l.Chains(p.Loops[n-1]) {
		l.N *= p.Loops[n-1].N
		p.Loops[n-1] = l
		return
	}
	p.Loops = append(p.Loops, l)
}

// needless reports whether l, along which no index varies, can be left out.
// One that writes the same elements over and over is cut to its last turn.
func (p *Plan) needless(l nest.Loop) bool {
	if l.A == 0 && p.Op == nest.Write {
		p.B = unsafe.Add(p.B, (l.N-1)*l.B)
		return true
	}
	return l.N == 1
}

// flip makes l, a loop of a slice, run the other way.
func (p *Plan) flip(l *nest.Loop) {
	p.A, p.B = unsafe.Add(p.A, (l.N-1)*l.A), unsafe.Add(p.B, (l.N-1)*l.B)
	l.A, l.B = -l.A, -l.B
}

// popRow moves the innermost loop to Row.
func (p *Plan) popRow() {
	last := len(p.Loops) - 1
	p.Row, p.Loops = p.Loops[last], p.Loops[:last]
}

// pad adds outer loops of one turn, up to the least rank that has a kernel.
func (p *Plan) pad() {
	least := 1
	if p.Op > nest.Write || p.Leaf != nest.NoLeaf {
		least = 2
	}
	for len(p.Loops) < least {
		p.Loops = slices.Insert(p.Loops, 0, nest.Loop{N: 1})
	}
}

// Slice plans the work between the elements a and b, which broadcasts to a.
// No element of the destination depends on another, so the loops are put in
// the order that walks it forwards through memory.
func (p *Plan) Slice(a, b []view.Dim) {
	p.Family, p.Row = nest.Slice, nest.Loop{N: 1}
	read := p.Op == nest.Read
	if read {
		p.A, p.B, p.Op = p.B, p.A, nest.Write
	}
	loops := p.Loops
	for axis := range a {
		l := loopOn(axis, a, b)
		if read {
			l.A, l.B = l.B, l.A
		}
		if p.needless(l) {
			continue
		}
		if l.A < 0 {
			p.flip(&l)
		}
		loops = append(loops, l)
		for i := len(loops) - 1; i > 0 && loops[i-1].A < l.A; i-- {
			loops[i-1], loops[i] = l, loops[i-1]
		}
	}
	p.Loops = loops[:0]
	for _, l := range loops {
		p.push(l, true)
	}
	p.pad()
}

// indexed plans a gather, if no index varies along the innermost loop, or else a pick.
func (p *Plan) indexed(s *index.Selection, b []view.Dim) {
	t := &s.Terms[0]
	direct := p.readsDirectly(s)
	for axis := range s.Dims {
		l := loopOn(axis, s.Dims, b)
		if direct {
			l.X = t.Stride(axis)
		}
		if l.X == 0 && (direct || !Varies(s.Terms, axis)) && p.needless(l) {
			continue
		}
		n := len(p.Loops)
		p.push(l, direct || n > 0 && chain(s.Terms, int(p.axes[n-1]), axis, l.N))
		p.axes[len(p.Loops)-1] = uint8(axis)
	}
	if direct {
		p.X, p.Size, p.Step, p.Narrow = t.Data, t.Size, t.Step, t.Type == dtype.Int32
		if len(s.Terms) == 2 {
			p.Pair = nest.Pair{Data: s.Terms[1].Data, First: t.Data, Size: s.Terms[1].Size, Step: s.Terms[1].Step}
		}
	} else {
		p.Terms = s.Terms
		for d := range p.Loops {
			if Varies(s.Terms, int(p.axes[d])) {
				p.Loops[d].X = 8
			}
		}
	}
	p.Family = nest.Pick
	if n := len(p.Loops); n > 0 && (p.Loops[n-1].X == 0 || !direct && p.separates()) {
		p.Family = nest.Gather
		p.popRow()
	}
	if !direct {
		slices.Reverse(p.axes[:len(p.Loops)])
		p.measureTerms()
	}
	p.pad()
}

// readsDirectly reports whether a kernel can read the index as it lies: one
// array, or for single elements two that are laid out alike, of a type it knows.
func (p *Plan) readsDirectly(s *index.Selection) bool {
	t := &s.Terms[0]
	if t.Over != nil || t.Kind != index.Positions || t.Type != dtype.Int64 && (t.Type != dtype.Int32 || p.Op > nest.Add) {
		return false
	}
	if len(s.Terms) == 1 {
		return true
	}
	u := &s.Terms[1]
	if len(s.Terms) > 2 || u.Type != t.Type || p.Op > nest.Add || t.OnStack || u.OnStack {
		return false
	}
	if p.Op != nest.Read && isa.Active() != isa.Go && t.Size*abs(t.Step)+u.Size*abs(u.Step) > farBytes { // a leaf does better
		return false
	}
	innermost := false
	for axis, d := range s.Dims {
		if t.Stride(axis) != u.Stride(axis) {
			return false
		}
		if d.N > 1 {
			innermost = t.Stride(axis) != 0
		}
	}
	return innermost
}

// separates reports whether one term alone varies along the innermost loop, and
// along no other, as in an outer product. Its positions then serve every row.
func (p *Plan) separates() bool {
	const shortest = 8 // elements that repay a call of the kernel
	last, found := len(p.Loops)-1, 0
	if len(p.Terms) < 2 || last == 0 || p.Loops[last].N < shortest {
		return false
	}
	p.RowAxis = int(p.axes[last])
	for i := range p.Terms {
		if p.Terms[i].Stride(p.RowAxis) != 0 {
			p.RowTerm, found = i, found+1
		}
	}
	return found == 1 && !slices.ContainsFunc(p.axes[:last], func(axis uint8) bool { return p.Terms[p.RowTerm].Stride(int(axis)) != 0 })
}

// Summed reports whether term i is part of the offsets of the positions, and not that of Row.
func (p *Plan) Summed(i int) bool { return p.Row.X == 0 || i != p.RowTerm }

// measureTerms makes the indexed axis a run of elements over all that the terms can reach.
func (p *Plan) measureTerms() {
	p.Step = max(p.Width, 1)
	var reach view.Span
	for i := range p.Terms {
		if p.Summed(i) {
			reach = p.Terms[i].Reach(reach)
		}
	}
	p.A, p.Size, p.Origin = unsafe.Add(p.A, int(reach.Lo)), int(reach.Hi-reach.Lo)/p.Step+1, -int(reach.Lo)/p.Step
}

// Varies reports whether any of the terms changes along an axis of their selection.
func Varies(terms []index.Term, axis int) bool {
	for i := range terms {
		if terms[i].Stride(axis) != 0 {
			return true
		}
	}
	return false
}

// chain reports whether every term continues on axis outer where it ends on axis inner, of length n.
func chain(terms []index.Term, outer, inner, n int) bool {
	for i := range terms {
		if terms[i].Stride(outer) != n*terms[i].Stride(inner) {
			return false
		}
	}
	return true
}

// mask plans the work under a lone mask. The innermost axis after the mask is
// the Row. Every other axis goes outside the mask, which it walks once a turn.
func (p *Plan) mask(s *index.Selection, b []view.Dim) {
	t, outer := &s.Terms[0], 0
	for axis := range s.Dims {
		if axis == t.At {
			outer = len(p.Loops)
		} else if l := loopOn(axis, s.Dims, b); !p.needless(l) {
			p.push(l, axis < t.At || len(p.Loops) > outer)
		}
	}
	if len(p.Loops) > outer {
		p.popRow()
	}
	p.Family, p.X, p.Size, p.Step, p.Tally = nest.Mask, t.Data, t.Size, loopOn(t.At, s.Dims, b).B, s.Tally
	if s.Uncounted {
		p.Size, p.Tally = math.MaxInt, nil
	}
	outer = len(p.Loops)
	p.Loops = mask.Loops(p.Loops, t.Dims, t.Over)
	p.MaskLoops = len(p.Loops) - outer
	p.pad()
}

// Loop returns loop d, where the one after the last is Row.
func (p *Plan) Loop(d int) *nest.Loop {
	if d == len(p.Loops) {
		return &p.Row
	}
	return &p.Loops[d]
}

// Elements returns how many elements the loops visit, chosen or not.
func (p *Plan) Elements() int {
	n := p.Row.N
	for _, l := range p.Loops {
		n, _ = view.Mul(n, l.N)
	}
	return n
}
