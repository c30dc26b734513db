package plan

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// The loops inside the last one along which an index varies span a block: the same slice, at each position.
// The gather kernels take a block a row at a time. If it is a transposition or a shuffle, a plan of its own is several times faster.

// The fewest elements in a block that repay running a plan for it, and in all that repay making one.
const smallestBlock, fewestInBlocks = 256, 4096

// blockLoops returns how many of the innermost loops are in the block, besides Row.
func (p *Plan) blockLoops() (n int) {
	for n < len(p.Loops) && p.last(n).X == 0 {
		n++
	}
	return n
}

// MayCopyBlocks reports whether p is a gather whose block is worth planning.
func (p *Plan) MayCopyBlocks() bool {
	if p.Family != nest.Gather || p.Op > nest.Write || p.Leaf != nest.NoLeaf || p.Row.X != 0 || p.Type == dtype.Other || p.Mapped ||
		p.Row.A == p.Width && (p.Row.B == p.Width || p.Row.B == 0) && p.Row.N*p.Width >= line {
		return false
	}
	n, size := p.blockLoops(), p.Row.N
	for back := range n {
		size *= p.last(back).N
	}
	return size >= smallestBlock && p.Elements() >= fewestInBlocks || anySplit
}

// PlanBlock makes block, which has p's operands and no loops, the copy of the block at position 0.
func (p *Plan) PlanBlock(block *Plan) {
	var roomA, roomB [view.InlineRank]view.Dim
	a, b := roomA[:0], roomB[:0]
	for d := len(p.Loops) - p.blockLoops(); d <= len(p.Loops); d++ {
		l := p.Loop(d)
		a, b = append(a, view.Dim{N: l.N, Stride: l.A}), append(b, view.Dim{N: l.N, Stride: l.B})
	}
	block.Slice(a, b)
}

// LeaveBlocks drops the loops of the block, which has a plan of its own, and returns how many blocks there are.
func (p *Plan) LeaveBlocks() int {
	n, all := p.blockLoops(), p.Elements()
	copy(p.axes[:], p.axes[n:])
	p.Loops, p.Row = p.Loops[:len(p.Loops)-n], nest.Loop{N: 1}
	p.pad()
	blocks := p.Elements()
	p.Cell.N = all / blocks
	return blocks
}
