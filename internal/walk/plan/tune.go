package plan

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// The sweep in bench/sweep sets these.
const (
	// streamFrom is the size of a copy that would only push other data out of the cache.
	streamFrom = 16 << 20
	// farBytes is the size of an indexed axis from which writes to single elements wait on memory.
	farBytes = 12 << 20
	// shortestMask is the fewest entries in a row of a mask that repay the call of a leaf.
	shortestMask = 32
	// Rows that are a multiple of collide bytes apart share a few sets of the cache, which then holds a line of only fewLines of them.
	collide, fewLines = 512, 16
	// fewBytes is the length of a row of one-byte floats below which the Go kernels' tables beat a leaf's conversions.
	fewBytes = 8
	// BlockBytes is the size of a tile that is passed over more than once, so must stay in the first-level cache.
	BlockBytes = 16 << 10
)

// Tune orders the loops for the cache and picks a leaf, for which it may fill filler or,
// from ShuffleFrom elements, Pattern. It returns the work in nanoseconds on one core, roughly.
func (p *Plan) Tune(filler *move.FillPattern) (cost int) {
	switch {
	case p.Family == nest.Slice:
		p.tuneSlice(filler)
	case p.Type == dtype.Other || p.Pair.Data != nil || p.Leaf == nest.Lookup:
	case p.Row.X != 0:
		if p.Cell.N > 1 {
			p.tuneRows(p.Cell, filler)
		}
	case p.Family == nest.Mask:
		p.tuneMask(filler)
	case p.shuffleChosen():
	case p.Family == nest.Gather,
		p.Op != nest.Read && p.Size*abs(p.Step) > farBytes && p.scattered(), // a pick gains only the prefetch,
		p.Op > nest.Write && p.Type.IsSmallFloat():                          // or conversions that Go has no instructions for
		p.tuneRows(p.Row, filler)
	}
	if p.Family == nest.Pick && p.Terms == nil && p.Leaf == nest.NoLeaf {
		p.blockColumns()
	}
	p.pad()
	return p.cost()
}

func abs(n int) int { return max(n, -n) }

// last returns the loop that is back loops from the innermost.
func (p *Plan) last(back int) *nest.Loop { return &p.Loops[len(p.Loops)-1-back] }

// tuneRows picks the Rows leaf if it can handle row, and reports whether it did.
func (p *Plan) tuneRows(row nest.Loop, filler *move.FillPattern) bool {
	fill := row.N > 1 && row.B == 0
	switch {
	case row.N > 1 && (row.A != p.Width || row.B != p.Width && !fill):
		return false
	case !fill && p.copiesRows(row.N*p.Width):
		return false
	case p.Family == nest.Mask && p.Op > nest.Add:
		return false
	case p.Op > nest.Write && p.Width == 1 && p.Type.IsSmallFloat() && row.N < fewBytes:
		return false
	case !move.MovesRows(&p.Nest, row.N*p.Width, fill) && (p.Family != nest.Mask || DenseMaskLeaf(&p.Nest, *p.last(0)) == nest.NoLeaf):
		return false
	case fill:
		if p.Op != nest.Write || !p.oneValue() {
			return false
		}
		filler.Paint(p.B, p.Width)
		p.B, p.UsesFill = unsafe.Pointer(filler), true
	}
	p.Leaf = nest.Rows
	return true
}

// copiesRows reports whether dense rows of the given bytes are better left to the
// runtime's copy, which on some processors need not read the lines that it overwrites.
func (p *Plan) copiesRows(bytes int) bool {
	const long = 2 << 10
	if move.UsesLongCopy(&p.Nest, bytes) && !p.outgrowsCache() {
		return false
	}
	if p.Family == nest.Gather { // the leaf prefetches, and can keep to a share
		return p.Op == nest.Read && bytes >= 4*long
	}
	return p.Op <= nest.Write && bytes >= long && !p.streams(bytes)
}

// streams reports whether a copy in rows of the given bytes should bypass the cache. The ends of a row cannot.
func (p *Plan) streams(bytes int) bool {
	return p.Family == nest.Slice && bytes >= 16<<10 && p.outgrowsCache()
}

// outgrowsCache reports whether a copy would only push other data out of the cache. A source that repeats takes little room there.
func (p *Plan) outgrowsCache() bool {
	bytes := p.Elements() * p.Width
	if bytes >= streamFrom && slices.ContainsFunc(p.Loops, func(l nest.Loop) bool { return l.N > 3 && l.B == 0 }) {
		bytes = bytes / 3 * 2
	}
	return bytes >= streamFrom
}

// oneValue reports whether b is the same element throughout.
func (p *Plan) oneValue() bool {
	return (p.Family != nest.Mask || p.Step == 0) && (p.Row.X == 0 || p.Row.B == 0) &&
		!slices.ContainsFunc(p.Loops, func(l nest.Loop) bool { return l.B != 0 })
}

func (p *Plan) tuneMask(filler *move.FillPattern) {
	const shortestJoined = 4 * shortestMask // it has a table to build
	m := *p.last(0)
	joins := p.MaskLoops > 1 && move.JoinsRows(*p.last(1), m) && p.last(1).N*m.N >= shortestJoined
	if (joins || move.UsesLongCopy(&p.Nest, p.Row.N*p.Width) || m.N >= shortestMask && (p.Op != nest.Add || m.N >= 8*shortestMask)) && p.tuneRows(p.Row, filler) && m.N >= shortestMask {
		p.Leaf = DenseMaskLeaf(&p.Nest, m)
	}
}

// DenseMaskLeaf returns the best leaf for k, whose rows are dense, under the mask that m walks.
func DenseMaskLeaf(k *nest.Nest, m nest.Loop) nest.Leaf {
	switch bytes := k.Row.N * k.Width; {
	case k.Type == dtype.Other || m.N < shortestMask:
	case m.A == bytes && move.MovesMasked(k, bytes):
		return nest.Masked
	case move.MovesRows(k, bytes, k.Row.N > 1 && k.Row.B == 0):
		return nest.Rows
	}
	return nest.NoLeaf
}

func (p *Plan) tuneSlice(filler *move.FillPattern) {
	asBytes := p.Type != dtype.Other // whether a leaf may move the elements
	if p.Op > nest.Write {
		if asBytes && p.last(0).N*p.Width >= 16 && p.tuneRows(*p.last(0), filler) {
			p.popRow()
		} else if !slices.ContainsFunc(p.Loops, func(l nest.Loop) bool { return l.N > 1 && l.A == 0 }) { // each element changes once, so any order will do
			p.cross(0, p.Width)
		}
		return
	}
	// A short dense run moves as one wide element.
	runs, unit := 0, p.Width
	if l := p.last(0); len(p.Loops) > 1 && l.A == unit && l.B == unit && l.N*unit < 64 {
		runs, unit = 1, l.N*unit
	}
	crossed := p.cross(runs, unit)
	switch {
	case !asBytes:
	case crossed && runs == 0 && p.weave():
	case crossed && p.last(runs).N > 4 && p.transposes(runs, unit):
	case p.shuffleSlice():
	case crossed && p.transposes(runs, unit):
	case p.last(0).N > 1 && p.tuneRows(*p.last(0), filler):
		p.Stream = !p.UsesFill && p.streams(p.last(0).N*p.Width)
		p.popRow()
	}
	switch {
	case p.Leaf != nest.NoLeaf || !crossed:
	case runs == 1: // the Go kernel's tile is two loops, and the run is one
		p.Block = [2]int{}
	case p.last(0).B%collide == 0 && p.last(0).N > fewLines:
		p.Block = narrowBlock
	}
}

// narrowBlock is a tile that touches only fewLines of the rows that its inner loop crosses.
var narrowBlock = [2]int{BlockBytes / fewLines / 4, fewLines}

// absorb drops the innermost loops, which the leaf does as a whole. Row keeps their size, and is never split.
func (p *Plan) absorb(loops int) {
	for range loops {
		n := p.Row.N * p.last(0).N
		p.popRow()
		p.Row = nest.Loop{N: n}
	}
}
