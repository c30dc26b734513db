package plan

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/machine"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// A write by an index may have no loop to split, since any two turns can meet. Each
// thread then takes a range of the indexed axis, and follows the whole index in order.

// SuitsDestRanges reports whether p gains from that.
func (p *Plan) SuitsDestRanges() bool {
	const longGoRow = 16 // elements that repay a branch, which a Go kernel cannot predict
	wideEnough := p.AxisBytes() >= writeApart
	switch {
	case p.Op == nest.Read || p.Family == nest.Slice || p.Family == nest.Mask:
		return false
	case p.Separate != nil: // the walker chooses each turn itself. Benchmark: "set submatrix".
		return wideEnough || anySplit
	case p.Type == dtype.Other || p.Pair.Data != nil:
		return false
	case p.Family == nest.Gather && p.Op.IsArithmetic() && p.Leaf == nest.NoLeaf: // Benchmark: "add half rows", in the Go tier.
		return wideEnough && p.Row.N >= longGoRow && abs(p.Row.A) == p.Width || anySplit
	}
	hasLeaf := p.Leaf == nest.Rows || p.Family == nest.Pick && p.suitsRows(p.Row)
	return hasLeaf && move.KeepsToRange(p.Size) && p.endsInDenseIndex() && p.repaysRereading()
}

// endsInDenseIndex reports whether the innermost loop goes through entries that lie side by side, and moves a only by them.
func (p *Plan) endsInDenseIndex() bool {
	l := p.last(0)
	return l.A == 0 && (l.X == p.EntryWidth() || p.Summed(len(p.Loops)-1))
}

// repaysRereading reports whether the writes take long enough that every
// thread may as well read the whole index. Benchmarks: "segment sum" and "scatter elements".
func (p *Plan) repaysRereading() bool {
	const longRow = 16 // bytes
	wide := 3 * machine.L2
	if p.Terms != nil { // every thread would sum them too
		wide = machine.L3 * 3 / 4
	}
	return p.Row.N*p.Width >= longRow || p.AxisBytes() >= wide || anySplit
}

// UseDestRanges makes p, which suits them, ready for TakeDestRange.
func (p *Plan) UseDestRanges() {
	if p.Family == nest.Pick && p.Separate == nil { // its Go kernels do not keep to a range
		p.Leaf = nest.Rows
		p.pad()
	}
}

// TakeDestRange narrows p to one of parts ranges, which may be empty.
func (p *Plan) TakeDestRange(part, parts int) {
	lo, hi := parallel.Range(p.Size, part, parts)
	p.DestRange = nest.DestRange{First: lo, N: hi - lo}
}
