package plan

import (
	"math/bits"

	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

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
	room := max(BlockBytes/max(unit, 1), 1)
	side := 1 << (bits.Len(uint(room)) / 2)
	across := min(l.N, max(side, room/p.Loops[inner].N))
	p.Block = [2]int{across, max(room/across, 1)}
	return true
}

// transposes picks the Transpose leaf if the crossed loops are dense in elements of unit bytes.
func (p *Plan) transposes(runs, unit int) bool {
	const fewest = 16 // elements in the two loops, which no more than repay a call
	across, along := *p.last(runs + 1), *p.last(runs)
	if across.B != unit || along.A != unit || across.N*along.N < fewest || min(across.N, along.N)*unit < 16 || !move.Transposes(unit) {
		return false
	}
	p.absorb(runs)
	p.Leaf, p.Least, p.Stream = nest.Transpose, 16/unit, p.Elements()*p.Width >= streamFrom && across.N*along.N*unit >= BlockBytes
	rows := min(along.N, max(128, 256/unit)) // of the source: few enough for their pages to stay mapped
	p.Block = [2]int{max(TileBytes/(rows*unit)&^63, 64), rows}
	return true
}
