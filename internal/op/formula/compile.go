package formula

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// compile sets up the walk of the pass s, which writes to out, and its program.
// It reports false if out, unless private, overlaps an operand in a way that the pass cannot take.
func (p *plan) compile(s *pass, w *walk.Walk, out *value, private bool) bool {
	g := &p.program
	*g = program{instructions: g.instructions[:0], registers: emptied(g.registers), buffers: g.buffers[:0], links: g.links[:0], group: 1}
	narrowest, widest := 8, 1
	g.result = p.addOperand(s, w, walk.Written, out, nil)
	for v := s.first; v != nil; v = v.next {
		for i, arg := range v.arguments() {
			if v.operands[i] = -1; arg.verb == source || arg.stored {
				v.operands[i] = p.addOperand(s, w, walk.Read, arg, v.argumentsVia())
			}
			narrowest, widest = min(narrowest, arg.kind.width), max(widest, arg.kind.width)
		}
		if v.verb != reduce {
			narrowest, widest = min(narrowest, v.kind.width), max(widest, v.kind.width)
		}
	}
	var inPlace, ok bool
	if !private {
		if inPlace, ok = g.overlap(w); !ok || inPlace && s.result.verb == reduce {
			return false
		}
	}
	p.tile(s, w, narrowest, widest)
	for i := range g.registers {
		if r := &g.registers[i]; r.home == inTable {
			r.buffer = g.newBuffer(r.width, view.SizeOfDims(g.registers[g.result].dims))
		}
	}
	// Only some loops may write over what they read. The others go through a block.
	direct := !inPlace || s.result.verb == arithmetic || s.result.verb == cumSum
	for v := s.first; v != nil; v = v.next {
		g.translate(v, v == s.result && direct)
	}
	if !direct {
		g.emit(instruction{verb: spread, arity: 1, args: [3]int{s.result.register}, value: s.result}, out.kind, s.reduced, true)
	}
	g.schedule()
	// As columns such a result is staged, and a staged tile is lost when the next one takes its place.
	if s.revisits && !inPlace && w.Operands[0].IsDense() && (!g.matrix.transposed || s.cut.tiles == 1) {
		g.carryInResult()
	}
	g.findChains()
	g.allocate()
	g.sizeBlocks(s)
	return true
}

// overlap reports whether an operand is exactly the result, and whether all others lie apart from it.
func (g *program) overlap(w *walk.Walk) (inPlace, ok bool) {
	out := &w.Operands[0]
	span := out.Span()
	for i := range g.registers {
		switch r := &g.registers[i]; {
		case i == g.result:
		case r.home == inConstant:
			if span.Overlaps(view.SpanAt(r.at, r.width)) {
				return false, false
			}
		case r.home == inTable:
			if span.Overlaps(r.gather.args[0].span()) || span.Overlaps(w.Operands[r.operand+1].Span()) {
				return false, false
			}
		case r.at == out.Data && r.width == out.Width && slices.Equal(w.Operands[r.operand].Dims, out.Dims):
			inPlace = true
		case span.Overlaps(w.Operands[r.operand].Span()):
			return false, false
		}
	}
	return inPlace, true
}

// addOperand returns the register of x, which is in memory, as the pass s sees it through via.
func (p *plan) addOperand(s *pass, w *walk.Walk, role walk.Role, x *value, via *value) int {
	if x.verb == gather && x.at == nil {
		return p.addTable(s, w, x, via)
	}
	g := &p.program
	r := register{home: inConstant, at: x.at, scalar: true, perRow: true, flat: true, width: x.kind.width, kind: x.kind}
	if x.size > 1 || role == walk.Written {
		l := p.locate(x.dims, s, via)
		repeats := l.repeats()
		if r.at = unsafe.Add(x.at, l.offset); repeats != 1<<len(l.dims)-1 || role == walk.Written {
			r.home, r.scalar, r.perRow = inOperand, false, s.hasRows && repeats&s.axes == s.axes
			if role == walk.Written {
				r.perRow = s.reduced
			}
			dims := p.inWalkOrder(l.dims, s.axes)
			for i := range g.registers {
				if old := &g.registers[i]; i != g.result && old.home == inOperand && old.at == r.at && old.kind == r.kind &&
					slices.Equal(w.Operands[old.operand].Dims, dims) {
					return i
				}
			}
			r.operand = w.AddLayout(role, r.at, dims, r.width)
			o := &w.Operands[r.operand]
			o.Element, o.Type, o.Mapped = x.kind.element, x.kind.dtype, x.owner != nil
			g.effort += r.width
		}
	}
	g.registers = append(g.registers, r)
	return len(g.registers) - 1
}

// inWalkOrder returns dims with a set of axes moved to the end. A walk has at least one axis.
func (p *plan) inWalkOrder(dims []view.Dim, last uint64) []view.Dim {
	if len(dims) == 0 {
		return append(p.dims.take(1)[:0], view.Dim{N: 1})
	}
	if last == 0 {
		return dims
	}
	ordered := p.dims.take(len(dims))[:0]
	for bit := range uint64(2) {
		for axis, d := range dims {
			if last>>axis&1 == bit {
				ordered = append(ordered, d)
			}
		}
	}
	return ordered
}
