// Package plan reduces a selection to the fewest loops that a kernel can run.
// It drops axes of length 1, merges axes that chain, picks the family and the
// leaf, and says how the loops may be tiled and shared between threads.
package plan

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// Plan is a nest of any rank with its operands. Before Lower, the caller sets
// A and B, the nest's Op, Type and Width, and Loops to an empty buffer.
type Plan struct {
	nest.Nest
	A, B, X unsafe.Pointer

	// Terms is set if the kernel cannot read the index as it is. The walker then
	// sums the terms into offsets a tile at a time. A loop's X says only whether
	// any term varies along it, and Axis gives its place in the selection.
	Terms   []index.Term
	axes    [view.MaxRank]uint8 // by loop, from the innermost
	RowTerm int                 // if Row.X is not 0, the one term that varies along Row, and nowhere else
	RowAxis int
	Cell    nest.Loop // then, the elements at each of its positions
	Origin  int       // the offset to start each sum from, so that none is negative
	// NarrowTerms says that the sums fit an int32, which the kernel reads, and that leaves can make them.
	NarrowTerms bool

	MaskLoops int         // how many of the innermost loops walk the mask
	Counts    *MaskCounts // nil if the mask was not counted

	Block    [2]int // if not 0, the tile of the last two loops
	Least    int    // if not 0, the leaf needs this many turns of each of them, or all
	Mapped   bool   // the source is a mapped file
	UsesFill bool   // B is the move.FillPattern given to Tune
}

// Axis returns the axis of the selection that loop d walks.
func (p *Plan) Axis(d int) int { return int(p.axes[len(p.Loops)-1-d]) }

// Lower plans the work on s, which is not empty. The dims b are those of the
// result or value, and broadcast to s. A mask must be the only term, and counts are its own.
func (p *Plan) Lower(s *index.Selection, counts *MaskCounts, b []view.Dim) {
	p.Row = nest.Loop{N: 1}
	switch {
	case len(s.Terms) == 0:
		p.Slice(s.Dims, b)
	case s.Terms[0].Kind == index.Mask:
		p.mask(s, counts, b)
	case !p.lookUp(s):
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
	if merge && len(p.Loops) > 0 {
		p.Loops = nest.Join(p.Loops, l)
	} else {
		p.Loops = append(p.Loops, l)
	}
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
		p.Loops = append(p.Loops, nest.Loop{N: 1})
		p.Loops[0], *p.last(0) = *p.last(0), p.Loops[0] // there was at most one
	}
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
	n, _ := view.Mul(p.Row.N, max(p.Cell.N, 1))
	for _, l := range p.Loops {
		n, _ = view.Mul(n, l.N)
	}
	return n
}
