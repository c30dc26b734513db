package plan

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// shortestMask is the fewest entries in a row of a mask that repay the call of a leaf.
const shortestMask = 32

// Buffers holds what Tune builds for a leaf. The plan points to it afterwards.
type Buffers struct {
	pattern nest.Pattern
	fill    move.FillPattern
}

// Tune orders the loops for the cache and chooses a leaf. It returns the work in nanoseconds on one core, roughly.
func (p *Plan) Tune(buf *Buffers) (cost int) {
	switch {
	case p.Family == nest.Slice && p.Op.IsArithmetic():
		p.tuneArithmetic(buf)
	case p.Family == nest.Slice:
		p.tuneCopy(buf)
	case p.Family == nest.Mask:
		p.tuneMask(buf)
	case p.Type != dtype.Other && p.Pair.Data == nil && p.Leaf == nest.NoLeaf:
		p.tuneIndexed(buf)
	}
	p.pad()
	return p.cost()
}

func (p *Plan) tuneIndexed(buf *Buffers) {
	if start, ok := p.compileIndex(&buf.pattern); ok {
		p.useIndexPattern(&buf.pattern, start)
		return
	}
	// A pick gains only where Go has no instructions for its conversions. Benchmark: "add halves".
	converts := p.Op.IsArithmetic() && p.Type.IsSmallFloat()
	if (p.Family == nest.Gather || converts) && p.suitsRows(p.Row) {
		p.useRows(buf)
	}
}

func (p *Plan) tuneMask(buf *Buffers) {
	m, shortest := *p.last(0), shortestMask
	if p.Op == nest.Add {
		shortest *= 8
	}
	if (m.N >= shortest || move.UsesLongCopy(&p.Nest, p.Row.N*p.Width)) && p.suitsRows(p.Row) {
		p.useRows(buf)
		if m.N >= shortestMask {
			p.Leaf = DenseMaskLeaf(&p.Nest, m)
		}
	}
}

// DenseMaskLeaf returns the best leaf for k, whose rows are dense, under the mask that m walks.
func DenseMaskLeaf(k *nest.Nest, m nest.Loop) nest.Leaf {
	switch bytes := k.Row.N * k.Width; {
	case k.Type == dtype.Other || m.N < shortestMask:
	case m.A == bytes && move.MovesMasked(k, bytes):
		return nest.Masked
	case move.MovesRows(k, bytes, k.Row.IsFill()):
		return nest.Rows
	}
	return nest.NoLeaf
}

func (p *Plan) tuneArithmetic(buf *Buffers) {
	const shortestRow = 16 // bytes
	if p.last(0).N*p.Width >= shortestRow && p.suitsRows(*p.last(0)) {
		p.Row = p.pop()
		p.useRows(buf)
		return
	}
	anyOrder := !slices.ContainsFunc(p.Loops, func(l nest.Loop) bool { return l.N > 1 && l.A == 0 }) // each element changes once
	if c := p.crossing(); c.isTransposed() && anyOrder {                                             // Benchmark: "add transposed".
		p.cross(c)
		p.tileForGo(c)
	}
}

func (p *Plan) tuneCopy(buf *Buffers) {
	c := p.crossing()
	if c.isTransposed() {
		p.cross(c)
	}
	if p.Type != dtype.Other {
		p.chooseCopyLeaf(buf, c)
	}
	if c.isTransposed() && p.Leaf == nest.NoLeaf {
		p.tileForGo(c)
	}
}

// chooseCopyLeaf takes the first leaf that suits a copy, from the most particular to the most general.
func (p *Plan) chooseCopyLeaf(buf *Buffers, c crossing) {
	inner, transposes := *p.last(0), c.isTransposed() && p.suitsTranspose(c)
	if c.isTransposed() && c.run == 0 && p.compileChannels(&buf.pattern) {
		p.useChannels(&buf.pattern)
	} else if transposes && p.last(c.run).N > nest.MostWindows {
		p.useTranspose(c)
	} else if p.suitsRepeat(inner) {
		p.Leaf = nest.Repeat
	} else if loops, ok := p.compileSlice(&buf.pattern); ok {
		p.useShuffle(&buf.pattern, loops)
	} else if transposes {
		p.useTranspose(c)
	} else if inner.N > 1 && p.suitsRows(inner) {
		p.Row = p.pop()
		p.useRows(buf)
	}
}

// suitsRepeat reports whether each turn of the outer loops fills a dense row with an element of its own. Benchmark: "repeat elements".
func (p *Plan) suitsRepeat(row nest.Loop) bool {
	return row.IsFill() && row.A == p.Width && !p.oneValue() && typed.FillOf(p.Width).Has(row.N)
}

// isDense reports whether l walks elements that lie side by side in a, and in b too unless it repeats one.
func (p *Plan) isDense(l nest.Loop) bool { return l.A == p.Width && (l.B == p.Width || l.B == 0) }

// suitsRows reports whether the Rows leaf can handle row, and gains by it.
func (p *Plan) suitsRows(row nest.Loop) bool {
	const fewBytes = 8 // in a row of one-byte floats, below which the Go kernels' lookups beat a leaf's conversions
	bytes, underMask := row.N*p.Width, p.Family == nest.Mask
	switch {
	case p.Type == dtype.Other, row.N > 1 && !p.isDense(row), underMask && !p.Op.IsCommon():
		return false
	case row.IsFill() && (p.Op != nest.Write || !p.oneValue()), !row.IsFill() && p.prefersRuntimeCopy(bytes):
		return false
	case p.Op.IsArithmetic() && p.Type.IsSmallFloat() && p.Width == 1 && bytes < fewBytes:
		return false
	}
	return move.MovesRows(&p.Nest, bytes, row.IsFill()) || underMask && DenseMaskLeaf(&p.Nest, *p.last(0)) != nest.NoLeaf
}

// useRows gives Row, which suits it, to the Rows leaf.
func (p *Plan) useRows(buf *Buffers) {
	p.Leaf = nest.Rows
	if p.Row.IsFill() {
		buf.fill.Paint(p.B, p.Width)
		p.B, p.UsesFill = unsafe.Pointer(&buf.fill), true
	}
}

// prefersRuntimeCopy reports whether dense rows of the given bytes are better left to the
// runtime's copy, which on some processors need not read the lines that it overwrites.
func (p *Plan) prefersRuntimeCopy(bytes int) bool {
	const long = 2 << 10
	switch {
	case move.UsesLongCopy(&p.Nest, bytes):
		return false
	case p.Family == nest.Gather: // the leaf prefetches, and can keep to a range
		return p.Op == nest.Read && bytes >= 4*long
	}
	return !p.Op.IsArithmetic() && bytes >= long
}

// oneValue reports whether b is the same element for every turn of the loops.
func (p *Plan) oneValue() bool {
	return p.TrueStep == 0 && !slices.ContainsFunc(p.Loops, func(l nest.Loop) bool { return l.B != 0 })
}
