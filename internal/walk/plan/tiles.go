package plan

import (
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/machine"
)

const (
	// SmallTile is the bytes of a tile that is passed over more than once, and so must stay in the first-level cache.
	SmallTile = machine.L1 / 2
	// LargeTile and tileElements bound one call of a kernel, since assembly cannot be preempted.
	LargeTile    = machine.L2 / 2
	tileElements = 128 << 10
	// TilePositions is the most offsets summed at a time. They stay in the first-level cache.
	TilePositions = 1024
	// SeparatePositions is the most positions of a Separate term in a tile. More are converted again for each turn.
	SeparatePositions = 8 << 10
	// A tile of a mapped file waits for the disk at most tileFaults times, if each wait brings in faultBytes.
	tileFaults, faultBytes = 32, 2 * machine.Page
)

// OneTile reports whether a kernel can run the whole of p as it stands.
func (p *Plan) OneTile() bool {
	n, most := p.Elements(), LargeTile
	if p.tile[0] != 0 {
		most = SmallTile
	}
	return p.KernelCanRun() && n <= tileElements && n*p.Width <= most && !p.mayWait()
}

// KernelCanRun reports whether there is a kernel for all of p's loops and for its index, however long they are.
func (p *Plan) KernelCanRun() bool { return p.Terms == nil && len(p.Loops) <= nest.MaxRank }

// mayWait reports whether the kernel may wait for the disk in assembly: a leaf, or the runtime's copy of a row.
func (p *Plan) mayWait() bool { return p.Mapped && (p.Family != nest.Pick || p.Leaf != nest.NoLeaf) }

// turnsPerFault returns how many turns of loop d read from one piece of the source's file.
func (p *Plan) turnsPerFault(d int) int {
	stride := p.Loop(d).B
	if p.Op == nest.Read {
		if p.indexes(d) && p.AxisBytes() > LargeTile {
			return 1
		}
		stride = p.Loop(d).A
	}
	return max(faultBytes/max(abs(stride), 1), 1)
}

// Tiles appends the tile's extent on each loop and on Row. Tiles taken in
// row-major order keep the order of the elements, except in a transposition.
func (p *Plan) Tiles(tiles []int) []int {
	row := len(p.Loops) // the number that Loop gives Row
	for range row + 1 {
		tiles = append(tiles, 1)
	}
	room := max(min(LargeTile/max(p.Width, 1), tileElements)/max(p.absorbed, 1), 1)
	positions, faults := TilePositions, tileFaults
	for d := row; d >= max(row-nest.MaxRank, 0); d-- {
		l := p.Loop(d)
		n := min(l.N, room)
		underMask := d == row && p.Family == nest.Mask
		transposed := p.tile[0] != 0 && row-2 <= d && d < row
		switch {
		case underMask: // each piece of a row would count the mask again, so a mask over long rows is listed
			n = l.N
		case p.isSeparate(d):
			n = min(n, SeparatePositions)
		case p.Summed(d):
			n = min(n, positions)
			positions /= n
		case transposed:
			n = min(l.N, p.tile[d-(row-2)])
		}
		if p.mayWait() && !underMask && (d < row || l.B != 0) {
			turns := p.turnsPerFault(d)
			n = min(n, max(faults*turns, p.Least))
			faults = max(faults/((n+turns-1)/turns), 1)
		}
		if p.Family == nest.Mask && nest.Word < n && n < l.N {
			n &^= nest.Word - 1
		}
		tiles[d], room = n, max(room/n, 1)
		if n < l.N && (!transposed || d == row-2) { // the loops outside go a turn at a time
			break
		}
	}
	return tiles
}
