package plan

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/internal/parallel"
)

const (
	// A tile is one call of a kernel. Assembly cannot be preempted, so tiles are bounded.
	tileBytes    = 256 << 10
	tileElements = 128 << 10
	// TilePositions is the most offsets summed at a time. They stay in the first-level cache.
	TilePositions = 1024
)

// OneTile reports whether a kernel can run the whole of p as it stands.
func (p *Plan) OneTile() bool {
	n := p.Elements()
	return p.Terms == nil && len(p.Loops) <= nest.MaxRank && n <= tileElements &&
		(n*p.Width <= blockBytes || n*p.Width <= tileBytes && p.Block[0] == 0)
}

// Tiles appends the tile's extent on each loop and on Row. Tiles taken in
// row-major order keep the order of the elements, except under Block.
func (p *Plan) Tiles(tiles []int) []int {
	rank := len(p.Loops)
	for range rank + 1 {
		tiles = append(tiles, 1)
	}
	room, positions := max(min(tileBytes/max(p.Width, 1), tileElements), 1), TilePositions
	for d := rank; d >= max(rank-nest.MaxRank, 0); d-- {
		l := p.Loop(d)
		n := min(l.N, room)
		switch {
		case d == rank && p.Family == nest.Mask: // each piece of a row would count the mask again
			n = l.N
		case d == rank && l.X != 0:
			n = min(n, TilePositions)
		case p.Terms != nil && l.X != 0:
			n = min(n, positions)
			positions /= n
		case p.Block[0] != 0 && rank-2 <= d && d < rank:
			n = min(l.N, p.Block[d-(rank-2)])
		}
		tiles[d], room = n, max(room/n, 1)
		if n < l.N && (p.Block[0] == 0 || d != rank-1) {
			break
		}
	}
	return tiles
}

// Split returns the loop to share between threads in up to the given number of
// parts, and how many it can make. Fewer than 2 means that there is none.
func (p *Plan) Split(parts int) (loop, can int) {
	best := 0
	for d := range len(p.Loops) + 1 {
		n, firstMask := p.Loop(d).N, len(p.Loops)-p.MaskLoops
		switch {
		case p.Op != nest.Read && p.Loop(d).A == 0: // turns may write the same element, so their order counts
			continue
		case p.Family != nest.Mask || p.Tally == nil || d < firstMask || d == len(p.Loops):
		case d == firstMask && p.Tally.Parts > 1:
		default: // no count says where a part's share of b begins
			continue
		}
		if d >= len(p.Loops)-2 && p.Least > 0 {
			n /= p.Least
		}
		if p.Op != nest.Read && d >= len(p.Loops)-1 && p.Loop(d).N*p.Loop(d).A < parts*256 && !parallel.Worth(0) {
			continue // the threads would fight over cache lines
		}
		if n > best {
			loop, best = d, n
		}
		if n >= 8*parts || n > 0 && n%parts == 0 { // the outermost that divides evenly enough
			loop, best = d, n
			break
		}
	}
	if p.byTally(loop) {
		best = p.Tally.Parts
	}
	return loop, min(best, parts)
}

func (p *Plan) byTally(loop int) bool { return p.Tally != nil && loop == len(p.Loops)-p.MaskLoops }

// Part narrows p to one of the parts that Split offered. It returns the part's
// first position on that loop, and whether the part has anything to do.
func (p *Plan) Part(loop, part, parts int) (first int, ok bool) {
	l := p.Loop(loop)
	lo, hi := parallel.Range(l.N, part, parts)
	if grain := 64; l.N >= 4*grain*parts { // whole vectors, tiles and cache lines
		lo, hi = parallel.Range((l.N+grain-1)/grain, part, parts)
		lo, hi = lo*grain, min(hi*grain, l.N)
	}
	if p.byTally(loop) {
		from, to := parallel.Range(p.Tally.Parts, part, parts)
		lo, _ = parallel.Range(l.N, from, p.Tally.Parts)
		hi, _ = parallel.Range(l.N, to, p.Tally.Parts)
		if p.Size = p.Tally.Before[to] - p.Tally.Before[from]; p.Size == 0 {
			return 0, false
		}
		p.B = unsafe.Add(p.B, p.Tally.Before[from]*p.Step)
	}
	l.N = hi - lo
	p.A, p.B = unsafe.Add(p.A, lo*l.A), unsafe.Add(p.B, lo*l.B)
	if p.Terms == nil {
		p.X = unsafe.Add(p.X, lo*l.X)
	}
	return lo, true
}
