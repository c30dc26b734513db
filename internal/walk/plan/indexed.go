package plan

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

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
	switch {
	case p.Op != nest.Write || len(p.Loops) < 2 || !p.oneValue():
	case !direct:
		p.followTerms()
	case p.Pair.Data == nil:
		p.followMemory()
	}
	if len(s.Terms) == 1 && t.Over == nil {
		p.chooseRows(t.Step)
	}
	p.Family = nest.Pick
	if n := len(p.Loops); n > 0 && p.Loops[n-1].X == 0 {
		p.Family = nest.Gather
		p.popRow()
	}
	if !direct && p.separates() {
		p.Family, p.Cell = nest.Gather, p.Row
		p.popRow()
	}
	if !direct {
		slices.Reverse(p.axes[:len(p.Loops)])
		p.measureTerms()
	}
	p.pad()
}

// KernelsRead reports whether the kernels of op read positions of type t, on an axis of the given size.
func KernelsRead(op nest.Op, t dtype.Type, size int) bool {
	return t == dtype.Int64 || t == dtype.Int32 && op <= nest.Add && size <= nest.MostNarrow
}

// readsDirectly reports whether a kernel can read the index as it lies: one
// array, or for single elements two that are laid out alike, of a type it knows.
func (p *Plan) readsDirectly(s *index.Selection) bool {
	t := &s.Terms[0]
	if t.Over != nil || t.Kind != index.Positions || !KernelsRead(p.Op, t.Type, t.Size) {
		return false
	}
	if len(s.Terms) == 1 {
		return true
	}
	u := &s.Terms[1]
	if len(s.Terms) > 2 || u.Type != t.Type || p.Op > nest.Add || !KernelsRead(p.Op, u.Type, u.Size) {
		return false
	}
	// A write has had to check the pair already. It makes up for that by summing it in vectors, unless reading it takes most of the time.
	if p.Op != nest.Read && t.Type == dtype.Int32 && view.SizeOfDims(t.Dims) >= TilePositions && view.IsDense(t.Dims, 4) && move.SumsNarrow(t.Type) {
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
	const shortest = 8   // positions that repay a call of the kernel
	const longCell = 512 // bytes beside which summing an offset costs nothing
	last, found := len(p.Loops)-1, 0
	if len(p.Terms) < 2 || last < 1 || p.Loops[last].N < shortest || p.Row.N*p.Width > longCell {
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
	p.NarrowTerms = p.Row.X == 0 && KernelsRead(p.Op, dtype.Int32, p.Size)
	for i := 0; i < len(p.Terms) && p.NarrowTerms; i++ {
		t := &p.Terms[i]
		p.NarrowTerms = t.Kind == index.Positions && t.Over == nil && move.SumsNarrow(t.Type)
	}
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
