package formula

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// recut cuts the rows of s again, to suit its types and the layout of its operands. No result may depend on the cut.
func (p *plan) recut(s *pass, w *walk.Walk, scale, narrowest int) {
	run := rowMajorRun(s.shape, s.axes)
	gathers := slices.ContainsFunc(p.program.registers, func(r register) bool { return r.home == inTable })
	if s.cut.kept > 0 && s.axes != 0 && !gathers {
		if run = s.runOf(largest(w.Operands[1:]), run); run == 1 && s.gainsByPlanes(w, narrowest) {
			run = s.size / s.cut.length
		}
	}
	if scale == 1 && run == 1 && !s.cut.columns {
		return
	}
	if c := p.cutRows(s.shape, s.axes, run, scale, !s.cut.split); c.fitsCache || !s.revisits {
		s.cut = c
	}
}

// largest returns the operand that reaches over the most memory, or nil.
func largest(operands []walk.Operand) (found *walk.Operand) {
	var most uintptr
	for i := range operands {
		if span := operands[i].Span(); span.Hi-span.Lo > most {
			found, most = &operands[i], span.Hi-span.Lo
		}
	}
	return found
}

// runOf is rowMajorRun for the layout of an operand, given what that returns.
func (s *pass) runOf(o *walk.Operand, run int) int {
	if o == nil {
		return run
	}
	_, even := line(o.Dims[s.cut.kept:])
	switch last := o.Dims[s.cut.kept-1]; {
	case !even && s.cut.length <= numeric.ShortColumn: // it is staged either way
		return s.size / s.cut.length
	case last.Stride == o.Width && run == 1:
		return last.N
	case o.Inner().Stride == o.Width && (even || o.Inner().N >= shortPiece):
		return 1
	}
	return run
}

// gainsByPlanes reports whether it pays to stage very short rows as columns, which makes planes of pixels. As
// rows, bytes are reduced in lanes four times as wide, running sums take one element at a time, and a repeated row fills a block.
func (s *pass) gainsByPlanes(w *walk.Walk, narrowest int) bool {
	if s.cut.length > numeric.EitherWay || s.size < sizes.few {
		return false
	}
	repeats := func(o walk.Operand) bool {
		return o.Inner().Stride != 0 && slices.ContainsFunc(o.Dims, func(d view.Dim) bool { return d.Stride == 0 })
	}
	return s.result.verb == cumSum || s.reduced && (narrowest == 1 || slices.ContainsFunc(w.Operands[1:], repeats))
}
