package plan

import (
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// mostCost is a second: far past any threshold, and within a 32-bit int.
const mostCost = 1e9

// nearBytes is the size of a copy whose source and destination both fit the second-level cache.
const nearBytes = 384 << 10

const line = 64 // bytes in a cache line

// reach returns the most bytes of a that lie between two elements of a gather or pick.
func (p *Plan) reach() float32 {
	bytes := float32(p.Size * abs(p.Step))
	for _, l := range p.Loops {
		bytes += float32((l.N - 1) * abs(l.A))
	}
	return bytes
}

// cost estimates the work from what it moves: bytes in vectors, rows or elements one by one, and cache lines far apart.
func (p *Plan) cost() int {
	elements := float32(p.Elements())
	if p.Counts != nil && p.Row.N*p.Width >= 32 { // the rows that are not chosen cost next to nothing
		entries := float32(1)
		for _, l := range p.Loops[len(p.Loops)-p.MaskLoops:] {
			entries *= float32(l.N)
		}
		elements *= float32(p.Size) / entries
	}
	rows, bytes, stride := elements/float32(p.Row.N), elements*float32(p.Width), max(abs(p.last(0).A), abs(p.last(0).B))
	if p.Cell.N > 1 {
		rows = elements / float32(p.Cell.N)
	}
	cost := bytes / line
	if bytes < nearBytes && p.Leaf <= nest.Rows { // plain copies go faster within a core's own cache
		cost *= 2.0 / 3
	}
	switch {
	case p.Leaf == nest.Shuffle:
		return int(min(cost+rows*float32(p.Pattern.Vectors)/float32(p.Pattern.Group), mostCost))
	case p.Leaf == nest.Lookup:
		return int(min(cost+rows*float32(p.Entry.Width())/64, mostCost))
	case p.Leaf == nest.Transpose || p.Leaf == nest.Masked:
		return int(min(2*cost+rows/64, mostCost))
	case p.Leaf == nest.Rows && p.Row.X != 0: // it moves a cell at a time
		cost += elements / float32(3*p.Cell.N)
	case p.Leaf == nest.Rows || p.Row.N > 4 && p.Row.X == 0 && p.Row.A == p.Width && p.Op <= nest.Write:
		cost += rows / 3
	case p.Family == nest.Slice && p.Op == nest.Write && stride == p.Width:
	default:
		cost += elements / 4
	}
	if stride >= 256 || p.Family != nest.Mask && p.Size*abs(p.Step) > min(1<<20, line*p.last(0).N) && p.reach() > 1<<20 {
		cost += rows
	}
	return int(min(cost+rows*float32(len(p.Terms)+min(p.Pair.Size, 1))/8, mostCost))
}
