package plan

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// SplitsDest reports whether a write that has no loop to split gains from giving
// each thread a share of the indexed axis, and if so makes it ready for that.
func (p *Plan) SplitsDest() bool {
	if p.Op == nest.Read || p.Family != nest.Gather && p.Family != nest.Pick {
		return false
	}
	if p.Row.X != 0 { // the walker chooses each row itself, but rows may interleave, so the shares must be lines apart
		return p.Size*p.Step >= 1024 || anySplit
	}
	if p.Family == nest.Gather && p.Op > nest.Write && p.Leaf == nest.NoLeaf && p.Type != dtype.Other {
		const repaysBranch = 16 // elements in a row, for a Go kernel, which cannot predict whether the next is in its share
		return p.Row.N >= repaysBranch && p.Size*abs(p.Step) >= 1024 && abs(p.Row.A) == p.Width || anySplit
	}
	if p.Type == dtype.Other || p.Pair.Data != nil || !move.KeepsToRange(p.Size) {
		return false
	}
	const longRow, wideAxis = 16, 3 << 19 // bytes of either that repay reading the whole index on every thread
	m, entry := p.last(0), 8
	if p.Narrow {
		entry = 4
	}
	wide := wideAxis
	if p.Terms != nil { // every thread would sum them too
		wide = farBytes
	}
	switch {
	case m.A != 0 || m.X != entry:
		return false
	case p.Row.N*p.Width < longRow && (p.Size*abs(p.Step) < wide || !p.scattered()) && !anySplit:
		return false
	case p.Family == nest.Pick && p.tuneRows(p.Row, nil):
		p.pad()
	}
	return p.Leaf == nest.Rows
}

// TakeDestRange narrows p to one of parts shares, and reports whether that has any positions.
func (p *Plan) TakeDestRange(part, parts int) bool {
	lo, hi := parallel.Range(p.Size, part, parts)
	p.DestRange = nest.DestRange{First: lo, N: hi - lo}
	return hi > lo
}
