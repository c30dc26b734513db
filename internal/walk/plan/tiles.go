package plan

import "github.com/ndkernel/ndkernel/internal/kernel/nest"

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
	room, positions := max(min(tileBytes/max(p.Width, 1), tileElements)/max(p.Cell.N, 1), 1), TilePositions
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
		if p.Family == nest.Mask && nest.Word < n && n < l.N {
			n &^= nest.Word - 1
		}
		tiles[d], room = n, max(room/n, 1)
		if n < l.N && (p.Block[0] == 0 || d != rank-1) {
			break
		}
	}
	return tiles
}
