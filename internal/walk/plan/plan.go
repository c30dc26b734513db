// Package plan reduces a selection to the fewest loops that a kernel can run. It does so in steps:
//
//  1. [Plan.Lower] makes the loops and chooses the family of kernel: plan.go, indexed.go, lookup.go and mask.go.
//  2. [Plan.Tune] orders them for the cache and chooses a leaf: tune.go, transpose.go and shuffle.go.
//     A gather of transposed blocks takes block.go instead. Tiny work skips this step and the next.
//  3. [Plan.Split] and [Plan.Part] share them among threads: split.go, or failing that destrange.go.
//  4. [Plan.Tiles] cuts a share into calls of the kernel: tiles.go.
//
// A method that answers a question leaves the plan as it is. One that changes the plan is named for what it does.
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

	// Terms is set if the kernel cannot read the index as it is. The walker then sums the terms into
	// offsets a tile at a time, and gives each loop that is Summed its stride through those.
	Terms    []index.Term
	Origin   int                 // the offset to start each sum from, so that none is negative
	Separate *index.Term         // if not nil, it alone varies along the last loop, and is left out of the sums
	varying  uint64              // a bit for each loop along which some of Terms vary
	axes     [view.MaxRank]uint8 // for each of those loops, the axis of the selection that it walks

	MaskLoops int         // how many of the innermost loops walk the mask
	Counts    *MaskCounts // nil if the mask was not counted

	absorbed int    // if not 0, the elements of the loops that a leaf or the plan of a block has taken over
	tile     [2]int // if not 0, the turns of the last two loops in a tile
	Least    int    // if not 0, the leaf needs this many turns of each of them, or all
	Mapped   bool   // the source is a mapped file
	UsesFill bool   // B points to the fill value in the Buffers given to Tune
}

// Lower plans the work on s, which is not empty. The dims b are those of the
// result or value, and broadcast to s. A mask must be the only term, and counts are its own.
func (p *Plan) Lower(s *index.Selection, counts *MaskCounts, b []view.Dim) {
	p.Row = nest.Loop{N: 1}
	if len(s.Terms) == 0 {
		p.LowerSlice(s.Dims, b)
	} else if s.Terms[0].Kind == index.Mask {
		p.lowerMask(s, counts, b)
	} else if rows, row := p.lookupShape(s); rows > 0 {
		p.lowerLookup(&s.Terms[0], rows, row)
	} else {
		p.lowerIndexed(s, b)
	}
}

// LowerSlice plans the work between the elements a and b, which broadcasts to a.
func (p *Plan) LowerSlice(a, b []view.Dim) {
	p.Family, p.Row = nest.Slice, nest.Loop{N: 1}
	if p.Op == nest.Read { // which is a write the other way, and b has the whole shape
		p.A, p.B, p.Op, a, b = p.B, p.A, nest.Write, b, a
	}
	for axis := range a {
		if l := p.skipOverwritten(loopOn(axis, a, b)); l.N > 1 {
			p.Loops = append(p.Loops, l)
		}
	}
	p.followMemory()
	p.pad()
}

// loopOn returns the loop on one axis of a, with b broadcast to it.
func loopOn(axis int, a, b []view.Dim) nest.Loop {
	stride, _ := view.Stretch(b, len(a)-axis, a[axis].N)
	return nest.Loop{N: a[axis].N, A: a[axis].Stride, B: stride}
}

// skipOverwritten returns l, along which no index varies. If its turns all
// write the same elements, it moves the plan on to the last, and returns only that.
func (p *Plan) skipOverwritten(l nest.Loop) nest.Loop {
	if l.A == 0 && p.Op == nest.Write {
		p.B, l.N = unsafe.Add(p.B, (l.N-1)*l.B), 1
	}
	return l
}

// followMemory puts the loops in the order that walks a forwards through memory, and merges them.
// It is for work whose order does not matter. The loops of an index keep their order, in which it is best read.
func (p *Plan) followMemory() {
	loops := p.Loops
	stride := func(d int) int {
		if loops[d].X != 0 {
			return abs(p.Step)
		}
		return loops[d].A
	}
	for d := range loops {
		if stride(d) < 0 {
			p.flip(&loops[d])
		}
		for ; d > 0 && stride(d-1) < stride(d); d-- {
			loops[d-1], loops[d] = loops[d], loops[d-1]
		}
	}
	p.Loops = loops[:0]
	for _, l := range loops {
		p.push(l, true)
	}
}

// flip makes l, along which no index varies, run the other way.
func (p *Plan) flip(l *nest.Loop) {
	p.A, p.B = unsafe.Add(p.A, (l.N-1)*l.A), unsafe.Add(p.B, (l.N-1)*l.B)
	l.A, l.B = -l.A, -l.B
}

// push adds an inner loop, or merges it into the last one if they chain and merge is set.
func (p *Plan) push(l nest.Loop, merge bool) {
	if merge && len(p.Loops) > 0 {
		p.Loops = nest.Join(p.Loops, l)
	} else {
		p.Loops = append(p.Loops, l)
	}
}

// pop removes the innermost loop, and returns it.
func (p *Plan) pop() nest.Loop {
	l := *p.last(0)
	p.Loops = p.Loops[:len(p.Loops)-1]
	return l
}

// absorb drops Row and some of the innermost loops, which something else now does as a whole.
func (p *Plan) absorb(loops int) {
	p.absorbed, p.Row = p.Row.N, nest.Loop{N: 1}
	for range loops {
		p.absorbed *= p.pop().N
	}
}

// pad adds outer loops of one turn, up to the least rank that has a kernel.
func (p *Plan) pad() {
	least := 1
	if p.Op.IsArithmetic() || p.Leaf != nest.NoLeaf {
		least = 2
	}
	for len(p.Loops) < least {
		p.Loops = append(p.Loops, nest.Loop{N: 1})
		p.Loops[0], *p.last(0) = *p.last(0), p.Loops[0] // there was at most one
		p.varying, p.axes[1] = p.varying<<1, p.axes[0]
	}
}

// Loop returns loop d, where the one after the last is Row.
func (p *Plan) Loop(d int) *nest.Loop {
	if d == len(p.Loops) {
		return &p.Row
	}
	return &p.Loops[d]
}

// last returns the loop that is back loops from the innermost.
func (p *Plan) last(back int) *nest.Loop { return &p.Loops[len(p.Loops)-1-back] }

// perTurn returns how many elements one turn of the innermost loop visits.
func (p *Plan) perTurn() int { return p.Row.N * max(p.absorbed, 1) }

// Elements returns how many elements the loops visit, chosen or not.
func (p *Plan) Elements() int {
	n := p.perTurn()
	for _, l := range p.Loops {
		n, _ = view.Mul(n, l.N)
	}
	return n
}

func abs(n int) int { return max(n, -n) }
