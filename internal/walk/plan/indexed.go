package plan

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// lowerIndexed plans a gather, if no index varies along the innermost loop, or else a pick.
func (p *Plan) lowerIndexed(s *index.Selection, b []view.Dim) {
	if p.readsDirectly(s) {
		p.loopOverIndex(s, b)
	} else {
		p.loopOverTerms(s, b)
	}
	p.Family = nest.Pick
	if n := len(p.Loops); n > 0 && !p.indexes(n-1) {
		p.Family, p.Row = nest.Gather, p.pop()
	}
	if p.Terms != nil {
		p.Separate = p.separableTerm()
		p.measureTerms()
	}
	p.pad()
}

// KernelsRead reports whether the kernels of op read positions of type t, on an axis of the given size.
func KernelsRead(op nest.Op, t dtype.Type, size int) bool {
	return t == dtype.Int64 || t == dtype.Int32 && op.IsCommon() && size <= nest.MostNarrow
}

// readsDirectly reports whether a kernel can read the index as it lies: one array of a
// type that it knows, or for single elements two that are laid out alike. Benchmark: "pixel pairs".
func (p *Plan) readsDirectly(s *index.Selection) bool {
	t := &s.Terms[0]
	if !t.IsPlain() || !KernelsRead(p.Op, t.Type, t.Size) {
		return false
	}
	if len(s.Terms) != 2 {
		return len(s.Terms) == 1
	}
	u := &s.Terms[1]
	if u.Type != t.Type || !p.Op.IsCommon() || !KernelsRead(p.Op, u.Type, u.Size) {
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

// loopOverIndex makes the loops for an index that the kernel reads directly.
func (p *Plan) loopOverIndex(s *index.Selection, b []view.Dim) {
	t := &s.Terms[0]
	for axis := range s.Dims {
		l := loopOn(axis, s.Dims, b)
		l.X = t.Stride(axis)
		if l.X == 0 {
			l = p.skipOverwritten(l)
		}
		if l.N > 1 {
			p.push(l, true)
		}
	}
	p.X, p.Size, p.Step, p.Narrow = t.Data, t.Size, t.Step, t.Type == dtype.Int32
	if len(s.Terms) == 2 {
		p.Pair = nest.Pair{Data: s.Terms[1].Data, First: t.Data, Size: s.Terms[1].Size, Step: s.Terms[1].Step}
	} else if p.Op == nest.Write && p.oneValue() { // Benchmark: "fill transposed rows".
		p.followMemory()
	}
}

// loopOverTerms makes the loops for an index that the walker sums.
func (p *Plan) loopOverTerms(s *index.Selection, b []view.Dim) {
	p.Terms = s.Terms
	for axis := range s.Dims {
		l, varies := loopOn(axis, s.Dims, b), Varies(s.Terms, axis)
		if !varies {
			l = p.skipOverwritten(l)
		}
		if l.N == 1 {
			continue
		}
		p.push(l, len(p.Loops) > 0 && chain(s.Terms, p.Axis(len(p.Loops)-1), axis, l.N))
		d := len(p.Loops) - 1
		p.axes[d] = uint8(axis)
		if varies {
			p.varying |= 1 << d
		}
	}
}

// Axis returns the axis of the selection that loop d walks, along which some of Terms vary.
func (p *Plan) Axis(d int) int { return int(p.axes[d]) }

// indexes reports whether the index or the mask varies along loop d.
func (p *Plan) indexes(d int) bool { return p.Loop(d).X != 0 || p.varying>>d&1 != 0 }

// Summed reports whether the sum of Terms varies along loop d.
func (p *Plan) Summed(d int) bool { return p.varying>>d&1 != 0 && !p.isSeparate(d) }

func (p *Plan) isSeparate(d int) bool { return p.Separate != nil && d == len(p.Loops)-1 }

// separableTerm returns the one term that varies along the innermost loop, if it varies along no other, as
// in an outer product. Its positions then serve every turn of the others. Benchmark: "submatrix".
func (p *Plan) separableTerm() (found *index.Term) {
	const shortest = 8  // positions that repay a call of the kernel
	const longRow = 512 // bytes beside which summing an offset costs nothing
	last := len(p.Loops) - 1
	if len(p.Terms) < 2 || last < 1 || p.Loops[last].N < shortest || p.Row.N*p.Width > longRow {
		return nil
	}
	for i := range p.Terms {
		if t := &p.Terms[i]; t.Stride(p.Axis(last)) != 0 {
			if found != nil {
				return nil
			}
			found = t
		}
	}
	for d := range last {
		if found == nil || found.Stride(p.Axis(d)) != 0 {
			return nil
		}
	}
	return found
}

// measureTerms makes the indexed axis a run of elements over all that the summed terms can reach.
func (p *Plan) measureTerms() {
	p.Step = max(p.Width, 1)
	var reach view.Span
	for i := range p.Terms {
		if t := &p.Terms[i]; t != p.Separate {
			reach = t.Reach(reach)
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
