package plan

import (
	"math/bits"

	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/machine"
)

// Densest returns which of n axes has the shortest stride other than 0, or the last if that has none shorter.
// Any other answer means that the array is transposed.
func Densest(n int, stride func(axis int) int) int {
	densest := n - 1
	for axis := range n - 1 {
		if s := abs(stride(axis)); s != 0 && s < abs(stride(densest)) {
			densest = axis
		}
	}
	return densest
}

// A crossing says how the source of a slice lies across its destination.
type crossing struct {
	run    int // 1 if the innermost loop is a short dense run, which moves as one wide element, or else 0
	unit   int // the bytes in that element
	along  int // the loop outside any run, along which the destination is densest
	across int // the loop along which the source is densest
}

func (c crossing) isTransposed() bool { return c.across != c.along }

// crossing finds p's crossing. Benchmark for the runs: "turn a photo".
func (p *Plan) crossing() crossing {
	c, l := crossing{unit: p.Width}, p.last(0)
	denseInBoth := l.A == p.Width && l.B == p.Width
	if p.Op == nest.Write && len(p.Loops) > 1 && denseInBoth && l.N*p.Width < machine.CacheLine {
		c.run, c.unit = 1, l.N*p.Width
	}
	c.along = len(p.Loops) - 1 - c.run
	c.across = Densest(c.along+1, func(d int) int { return p.Loops[d].B })
	return c
}

// cross moves the source's densest loop next to the destination's, and gives the two a square tile.
func (p *Plan) cross(c crossing) {
	l := p.Loops[c.across]
	if l.B < 0 {
		p.flip(&l)
	}
	copy(p.Loops[c.across:c.along], p.Loops[c.across+1:])
	p.Loops[c.along-1] = l
	room := max(SmallTile/max(c.unit, 1), 1)
	side := 1 << (bits.Len(uint(room)) / 2)
	across := min(l.N, max(side, room/p.Loops[c.along].N))
	p.tile = [2]int{across, max(room/across, 1)}
}

// suitsTranspose reports whether the Transpose leaf can take the loops that cross has put together.
func (p *Plan) suitsTranspose(c crossing) bool {
	const fewest = 16 // elements in the two loops, which no more than repay a call
	across, along := p.last(c.run+1), p.last(c.run)
	dense := across.B == c.unit && along.A == c.unit
	long := across.N*along.N >= fewest && min(across.N, along.N)*c.unit >= move.TransposeBytes
	return dense && long && move.Transposes(c.unit)
}

func (p *Plan) useTranspose(c crossing) {
	const mostRows, leastBytes = 128, 4 * machine.CacheLine // of the source in a tile: few enough for their pages to stay mapped
	p.absorb(c.run)
	across, along := p.last(1), p.last(0)
	p.Leaf, p.Least = nest.Transpose, move.TransposeBytes/c.unit
	p.Stream = p.Elements()*p.Width >= machine.L3 && across.N*along.N*c.unit >= SmallTile // Benchmark: "square transpose".
	rows := min(along.N, max(mostRows, leastBytes/c.unit))
	p.tile = [2]int{max(LargeTile/(rows*c.unit)&^(machine.CacheLine-1), machine.CacheLine), rows}
}

// tileForGo adjusts the tile of a transposition that has no leaf.
func (p *Plan) tileForGo(c crossing) {
	const fewLines = 16 // all that the cache holds of rows that collide in it
	switch along := p.last(0); {
	case c.run == 1: // the kernel's tile is two loops, and the run is one
		p.tile = [2]int{}
	case along.B%(machine.CollidingStride/2) == 0 && along.N > fewLines: // Benchmark: "square transpose", in the Go tier.
		p.tile = [2]int{SmallTile / fewLines / 4, fewLines}
	}
}
