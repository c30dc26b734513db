package plan

import "github.com/ndkernel/ndkernel/internal/kernel/nest"

const (
	// TileBytes bounds one call of a kernel, since assembly cannot be preempted.
	TileBytes    = 256 << 10
	tileElements = 128 << 10
	// TilePositions is the most offsets summed at a time. They stay in the first-level cache.
	TilePositions = 1024
	// RowPositions is the most positions of a Row with a term of its own. A longer one is converted again for each turn.
	RowPositions = 8 << 10
	// A tile of a mapped file waits for the disk at most tileFaults times, if each wait brings in faultBytes.
	tileFaults, faultBytes = 32, 8 << 10
)

// OneTile reports whether a kernel can run the whole of p as it stands.
func (p *Plan) OneTile() bool {
	n := p.Elements()
	return p.Terms == nil && len(p.Loops) <= nest.MaxRank && n <= tileElements && !p.mayWait() &&
		(n*p.Width <= BlockBytes || n*p.Width <= TileBytes && p.Block[0] == 0)
}

// mayWait reports whether the kernel may wait for the disk in assembly: a leaf, or the runtime's copy of a row.
func (p *Plan) mayWait() bool { return p.Mapped && (p.Family != nest.Pick || p.Leaf != nest.NoLeaf) }

// turnsPerFault returns how many turns of l read from one piece of the source's file.
func (p *Plan) turnsPerFault(l *nest.Loop) int {
	stride := abs(l.B)
	if p.Op == nest.Read {
		if stride = abs(l.A); l.X != 0 && p.Family != nest.Mask && p.Size*abs(p.Step) > TileBytes {
			return 1
		}
	}
	return max(faultBytes/max(stride, 1), 1)
}

// Tiles appends the tile's extent on each loop and on Row. Tiles taken in
// row-major order keep the order of the elements, except under Block.
func (p *Plan) Tiles(tiles []int) []int {
	rank := len(p.Loops)
	for range rank + 1 {
		tiles = append(tiles, 1)
	}
	room, positions := max(min(TileBytes/max(p.Width, 1), tileElements)/max(p.Cell.N, 1), 1), TilePositions
	faults := tileFaults
	for d := rank; d >= max(rank-nest.MaxRank, 0); d-- {
		l := p.Loop(d)
		n := min(l.N, room)
		switch {
		case d == rank && p.Family == nest.Mask: // each piece of a row would count the mask again, so a mask over long rows is listed
			n = l.N
		case d == rank && l.X != 0:
			n = min(n, RowPositions)
		case p.Terms != nil && l.X != 0:
			n = min(n, positions)
			positions /= n
		case p.Block[0] != 0 && rank-2 <= d && d < rank:
			n = min(l.N, p.Block[d-(rank-2)])
		}
		if p.mayWait() && (d < rank || p.Family != nest.Mask && l.B != 0) {
			turns := p.turnsPerFault(l)
			n = min(n, max(faults*turns, p.Least))
			faults = max(faults/((n+turns-1)/turns), 1)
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
