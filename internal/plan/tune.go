package plan

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/dtype"
	"github.com/ndkernel/ndkernel/internal/isa"
	"github.com/ndkernel/ndkernel/internal/leaf"
	"github.com/ndkernel/ndkernel/internal/nest"
)

// The sweep in bench/sweep sets these.
const (
	// longestRow is the most bytes that a leaf moves for one position. The runtime's copy takes longer ones.
	longestRow = tileBytes
	// streamFrom is the size of a copy that would only push other data out of the cache.
	streamFrom = 16 << 20
	// farBytes is the size of an indexed axis from which writes to single elements wait on memory.
	farBytes = 12 << 20
	// shortestMask is the fewest entries in a row of a mask that repay the call of a leaf.
	shortestMask = 32
	// blockBytes is the size of a tile that is passed over more than once, so must stay in the first-level cache.
	blockBytes = 16 << 10
)

// Tune orders the loops for the cache and picks a leaf, for which it may fill
// pattern or swatch. It returns the work in nanoseconds on one core, roughly.
func (p *Plan) Tune(pattern *nest.Pattern, swatch *leaf.Swatch) (cost int) {
	vector := isa.Active() != isa.Go && p.Type != dtype.Other
	switch {
	case p.Family == nest.Slice:
		p.tuneSlice(vector, pattern, swatch)
	case !vector || p.Row.X != 0 || p.Pair.Data != nil:
	case p.Family == nest.Mask:
		p.tuneMask(swatch)
	case p.shuffleChosen(pattern):
	case p.Family == nest.Gather || p.Op != nest.Read && p.Size*abs(p.Step) > farBytes: // a pick gains only the prefetch
		p.tuneRows(p.Row, swatch)
	}
	p.pad()
	return p.cost()
}

func abs(n int) int { return max(n, -n) }

// last returns the loop that is back loops from the innermost.
func (p *Plan) last(back int) *nest.Loop { return &p.Loops[len(p.Loops)-1-back] }

// tuneRows picks the Rows leaf if it can handle row, and reports whether it did.
func (p *Plan) tuneRows(row nest.Loop, swatch *leaf.Swatch) bool {
	fill := row.N > 1 && row.B == 0
	switch {
	case row.N > 1 && (row.A != p.Width || row.B != p.Width && !fill):
		return false
	case p.Family == nest.Mask && (row.N*p.Width > longestRow || p.Op > nest.Write):
		return false
	case p.Op > nest.Write && (fill || !leaf.Accumulates(p.Type, p.Op)):
		return false
	case fill:
		if p.Op != nest.Write || !p.oneValue() {
			return false
		}
		swatch.Paint(p.B, p.Width)
		p.B, p.Swatched = unsafe.Pointer(swatch), true
	}
	p.Leaf = nest.Rows
	return true
}

// oneValue reports whether b is the same element throughout.
func (p *Plan) oneValue() bool {
	return (p.Family != nest.Mask || p.Step == 0) && !slices.ContainsFunc(p.Loops, func(l nest.Loop) bool { return l.B != 0 })
}

func (p *Plan) tuneMask(swatch *leaf.Swatch) {
	m, bytes := p.last(0), p.Row.N*p.Width
	if m.N >= shortestMask && p.tuneRows(p.Row, swatch) && m.A == bytes && leaf.HasLanes(&p.Nest, bytes) {
		p.Leaf = nest.Lanes
	}
}

func (p *Plan) tuneSlice(vector bool, pattern *nest.Pattern, swatch *leaf.Swatch) {
	if p.Op > nest.Write {
		if vector && p.last(0).N*p.Width >= 16 && p.tuneRows(*p.last(0), swatch) {
			p.popRow()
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
	case !vector:
		if crossed && runs == 1 { // the Go kernel's tile is two loops, and the run is one
			p.Block = [2]int{}
		}
	case crossed && p.last(runs).N > 4 && p.transposes(runs, unit):
	case p.shuffleSlice(pattern):
	case crossed && p.transposes(runs, unit):
	case p.last(0).N > 1 && p.tuneRows(*p.last(0), swatch):
		p.Stream = !p.Swatched && p.Elements()*p.Width >= streamFrom
		p.popRow()
	}
}

// cross handles a transposition: if the source is densest along another loop
// than the destination's, which is runs loops from the innermost, that loop is
// moved next to it and the two are tiled. It reports whether it was.
func (p *Plan) cross(runs, unit int) bool {
	inner := len(p.Loops) - 1 - runs
	densest := inner
	for d, l := range p.Loops[:inner] {
		if l.B != 0 && abs(l.B) < abs(p.Loops[densest].B) {
			densest = d
		}
	}
	if densest == inner {
		return false
	}
	l := p.Loops[densest]
	if l.B < 0 {
		p.flip(&l)
	}
	copy(p.Loops[densest:inner], p.Loops[densest+1:])
	p.Loops[inner-1] = l
	room := max(blockBytes/max(unit, 1), 1)
	side := 1 << (bits.Len(uint(room)) / 2)
	across := min(l.N, max(side, room/p.Loops[inner].N))
	p.Block = [2]int{across, max(room/across, 1)}
	return true
}

// transposes picks the Transpose leaf if the crossed loops are dense in elements of unit bytes.
func (p *Plan) transposes(runs, unit int) bool {
	across, along := *p.last(runs + 1), *p.last(runs)
	if unit > 16 || unit&(unit-1) != 0 || across.B != unit || along.A != unit || min(across.N, along.N)*unit < 16 {
		return false
	}
	p.fold(runs)
	p.Leaf, p.Least, p.Stream = nest.Transpose, 16/unit, 2*p.Elements()*p.Width > streamFrom
	rows := min(along.N, max(128, 256/unit)) // of the source: few enough for their pages to stay mapped
	p.Block = [2]int{max(tileBytes/(rows*unit)&^63, 64), rows}
	return true
}

// fold drops the innermost loops, which the leaf does as a whole. Row keeps their size, and is never split.
func (p *Plan) fold(loops int) {
	for range loops {
		n := p.Row.N * p.last(0).N
		p.popRow()
		p.Row = nest.Loop{N: n}
	}
}

// cost estimates the work from what it moves: bytes in vectors, rows or elements one by one, and cache lines far apart.
func (p *Plan) cost() int {
	elements := float32(p.Elements())
	rows, bytes, stride := elements/float32(p.Row.N), elements*float32(p.Width), max(abs(p.last(0).A), abs(p.last(0).B))
	cost := bytes / 64
	switch {
	case p.Leaf == nest.Shuffle:
		return int(min(cost+rows/float32(p.Pattern.Group), math.MaxInt32))
	case p.Leaf == nest.Transpose || p.Leaf == nest.Lanes:
		return int(min(2*cost+rows/64, math.MaxInt32))
	case p.Leaf == nest.Rows || p.Row.N > 4 && p.Row.X == 0 && p.Row.A == p.Width && p.Op <= nest.Write:
		cost += rows / 3
	case p.Family == nest.Slice && p.Op == nest.Write && stride == p.Width:
	default:
		cost += elements / 4
	}
	if stride >= 256 || p.Family != nest.Mask && p.Size*abs(p.Step) > 1<<20 {
		cost += rows
	}
	return int(min(cost+rows*float32(len(p.Terms)+min(p.Pair.Size, 1))/8, math.MaxInt32))
}
