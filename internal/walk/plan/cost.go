package plan

import (
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/machine"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// The nanoseconds that parts of the work take, beside one for each cache line that is moved.
const (
	perElement = 1.0 / 4  // that a Go kernel moves by itself
	perRow     = 1.0 / 3  // that is moved as a whole
	perLane    = 1.0 / 64 // for each row that is one lane of a vector
	perTerm    = 1.0 / 8  // for each row, to sum a term or read a second index
	perMiss    = 1        // for each row that is far from the last
	nearShare  = 2.0 / 3  // of the time for a cache line, in a plain copy within a core's own cache
)

// cost estimates the nanoseconds of work. Unlike walk.Cost, which is for passes that
// stream through memory, it counts rows and elements that are moved one by one, and those that are far apart.
func (p *Plan) cost() int {
	elements := float32(p.Elements()) * p.chosenShare()
	rows, bytes := elements/float32(p.perTurn()), elements*float32(p.Width)
	if p.Separate != nil && p.Row.N == 1 { // the walker finds each turn of the outer loops, not each element
		rows /= float32(p.last(0).N)
	}
	lines := bytes / machine.CacheLine
	switch p.Leaf {
	case nest.Shuffle:
		return capped(lines + rows*float32(p.Pattern.Vectors)/float32(p.Pattern.Group))
	case nest.Lookup:
		return capped(lines + rows*float32(p.Entry.Width())*perLane)
	case nest.Transpose, nest.Masked:
		return capped(2*lines + rows*perLane)
	case nest.Repeat:
		return capped(lines*nearShare + rows/float32(p.last(0).N)*perRow)
	}
	if bytes < machine.L2*3/4 {
		lines *= nearShare
	}
	stride := max(abs(p.last(0).A), abs(p.last(0).B))
	copiesRows := p.Row.N > nest.MostUnrolled && p.Row.A == p.Width && !p.Op.IsArithmetic()
	copiesRuns := p.Family == nest.Slice && p.Op == nest.Write && stride == p.Width
	moves := elements * perElement
	if p.Leaf == nest.Rows || copiesRows {
		moves = rows * perRow
	} else if copiesRuns {
		moves = 0
	}
	if stride >= 4*machine.CacheLine || p.missesCache() {
		moves += rows * perMiss
	}
	return capped(lines + moves + rows*float32(len(p.Terms)+min(p.Pair.Size, 1))*perTerm)
}

func capped(cost float32) int { return int(min(cost, parallel.MaxCost)) }

// chosenShare returns the share of the elements that cost anything: a mask passes over long rows for next to nothing.
func (p *Plan) chosenShare() float32 {
	if p.Counts == nil || p.Row.N*p.Width < machine.CacheLine/2 {
		return 1
	}
	share := float32(p.TrueCount)
	for _, l := range p.Loops[len(p.Loops)-p.MaskLoops:] {
		share /= float32(l.N)
	}
	return share
}

// missesCache reports whether an index chooses among so many lines that each position fetches another.
func (p *Plan) missesCache() bool {
	const far = 2 * machine.L2
	reach := float32(p.AxisBytes())
	for _, l := range p.Loops {
		reach += float32((l.N - 1) * abs(l.A))
	}
	return reach > far && p.AxisBytes() > min(far, machine.CacheLine*p.last(0).N)
}
