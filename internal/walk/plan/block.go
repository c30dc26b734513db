package plan

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/machine"
)

// The loops inside the last one along which an index varies span a block: the same slice, at each position.
// The gather kernels take a block a row at a time. If it is a transposition or a shuffle, a plan of
// its own is several times faster. Benchmark: "gather planes of images".

// The fewest elements in a block that repay running a plan for it, and in all that repay making one.
const smallestBlock, fewestInBlocks = 256, 4096

// blockLoops returns how many of the innermost loops are in the block, besides Row.
func (p *Plan) blockLoops() (n int) {
	for n < len(p.Loops) && !p.indexes(len(p.Loops)-1-n) {
		n++
	}
	return n
}

// MayCopyBlocks reports whether p is a gather whose block is worth planning.
func (p *Plan) MayCopyBlocks() bool {
	plainGather := p.Family == nest.Gather && p.Leaf == nest.NoLeaf && p.Separate == nil
	copiesBytes := !p.Op.IsArithmetic() && p.Type != dtype.Other && !p.Mapped
	if !plainGather || !copiesBytes || p.isDense(p.Row) && p.Row.N*p.Width >= machine.CacheLine {
		return false
	}
	size := p.Row.N
	for back := range p.blockLoops() {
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
	block.LowerSlice(a, b)
}

// LeaveBlocks drops the loops of the block, which has a plan of its own, and returns how many blocks there are.
func (p *Plan) LeaveBlocks() int {
	p.absorb(p.blockLoops())
	p.pad()
	return p.Elements() / p.absorbed
}
