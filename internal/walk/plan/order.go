package plan

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// chooseRows turns a pick whose positions are cache lines apart, as in a transposed array,
// into a gather whose row is a dense outer loop. That pays if the first-level
// cache cannot hold a line for each position, or if they are too few for a loop and the row is compact in b too.
func (p *Plan) chooseRows(step int) {
	const lines, fewest = 512, 4
	last := len(p.Loops) - 1
	if last < 1 || p.Loops[last].X == 0 || p.Loops[last].A != 0 || abs(step) < line {
		return
	}
	n := p.Loops[last].N
	d := slices.IndexFunc(p.Loops, func(l nest.Loop) bool {
		dense := l.X == 0 && l.A != 0 && abs(l.A) <= line/fewest && fewest <= l.N && l.N <= lines
		return dense && (n > lines || n < 2*fewest && l.N > 4*n && abs(l.B) <= 2*line)
	})
	for ; 0 <= d && d < last; d++ {
		p.swapWithNext(d)
	}
}

func (p *Plan) swapWithNext(d int) {
	p.Loops[d], p.Loops[d+1] = p.Loops[d+1], p.Loops[d]
	p.axes[d], p.axes[d+1] = p.axes[d+1], p.axes[d]
}

// followTerms is followMemory for a plan with Terms. A last loop whose elements are
// cache lines apart changes places with an indexed one whose elements are side by side.
func (p *Plan) followTerms() {
	const fewest = 8
	d := len(p.Loops) - 2
	if p.last(0).X != 0 || abs(p.last(0).A) < line || p.Loops[d].X == 0 || p.Loops[d].N < fewest && !anySplit {
		return
	}
	for i := range p.Terms {
		if t := &p.Terms[i]; t.Stride(int(p.axes[d])) != 0 && (t.Over != nil || abs(t.Step) >= line) {
			return
		}
	}
	p.swapWithNext(d)
}

// followMemory reorders the loops of a fill, whose order does not matter, to walk a with the widest strides outermost.
func (p *Plan) followMemory() {
	stride := func(l nest.Loop) int {
		if l.X != 0 { // these keep their order, in which the index is best read
			return abs(p.Step)
		}
		return abs(l.A)
	}
	loops := p.Loops
	slices.SortStableFunc(loops, func(a, b nest.Loop) int { return cmp.Compare(stride(b), stride(a)) })
	p.Loops = loops[:0]
	for _, l := range loops {
		if l.X == 0 && l.A < 0 {
			p.flip(&l)
		}
		p.push(l, true)
	}
}

// scattered reports whether the positions of the innermost loop seem to jump about, going by a few from its middle.
// Positions that are sorted, clustered or few find their lines in the cache, however long the axis is.
func (p *Plan) scattered() bool {
	const near = 4 * line
	var offsets [12]int
	m, nearby := p.last(0), 0
	if p.Terms != nil || m.N < 2*len(offsets) {
		return true
	}
	for i := range offsets {
		j, _ := p.Position(unsafe.Add(p.X, (m.N/2+i)*m.X))
		offsets[i] = j * p.Step
		if slices.ContainsFunc(offsets[:i], func(earlier int) bool { return abs(earlier-offsets[i]) <= near }) {
			nearby++
		}
	}
	return nearby < len(offsets)/3
}

// blockColumns takes a few columns of a pick at a time, if the outer loop keeps coming back to
// their cache lines, and those collide. No two columns share an element, so their order does not matter.
func (p *Plan) blockColumns() {
	if len(p.Loops) < 2 || p.Size*abs(p.Step) > 2*BlockBytes/fewLines { // longer columns would not stay in the cache anyway
		return
	}
	if inner, outer := p.last(0), p.last(1); inner.A != 0 && inner.A%collide == 0 && inner.N > 2*fewLines && abs(outer.A) < line {
		p.Block = narrowBlock
	}
}
