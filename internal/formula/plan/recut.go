package plan

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// recut cuts the rows of s again, to suit its types and the layout of its operands, if no result depends on the cut.
func (p *Plan) recut(s *Pass) {
	rows := &s.Rows
	if !rows.Exist || rows.Rounds && rows.Cut.Length > numeric.EitherWay {
		return
	}
	narrowest, widest := s.Widths()
	run, scale := rowMajorRun(s.Shape, rows.Axes), Scale(widest)
	if rows.Cut.Kept > 0 && rows.Axes != 0 && !s.HasBoxes() {
		run = s.runOf(largest(s.Operands), run)
		if run == 1 && s.gainsByPlanes(narrowest) {
			run = s.Size / rows.Cut.Length
		}
	}
	if scale == 1 && run == 1 && !rows.Cut.Columns {
		return
	}
	if c := p.cutRows(s.Shape, rows.Axes, run, scale, !rows.Cut.Split); c.fitsCache || !rows.Revisits {
		rows.Cut = c
	}
}

// HasBoxes reports whether an operand of s is computed ByTile.
func (s *Pass) HasBoxes() bool {
	return slices.ContainsFunc(s.Operands, func(o Operand) bool { return o.Boxes != nil })
}

// largest returns the operand that reaches over the most memory, or nil if all are constants.
func largest(operands []Operand) (found *Operand) {
	var most uintptr
	for i := range operands {
		o := &operands[i]
		if span := (view.Span{Hi: uintptr(o.Type.Width)}).Across(o.Layout); !o.Constant && span.Hi-span.Lo > most {
			found, most = o, span.Hi-span.Lo
		}
	}
	return found
}

// runOf is rowMajorRun for the layout of an operand, given what that returns.
func (s *Pass) runOf(o *Operand, run int) int {
	if o == nil {
		return run
	}
	c := &s.Rows.Cut
	even := view.Breaks(o.Layout[c.Kept:]) == 0
	switch lastKept, last := o.Layout[c.Kept-1], o.Layout[len(o.Layout)-1]; {
	case !even && c.Length <= numeric.ShortColumn: // it is staged either way
		return s.Size / c.Length
	case lastKept.Stride == o.Type.Width && run == 1:
		return lastKept.N
	case last.Stride == o.Type.Width && (even || last.N >= shortPiece):
		return 1
	}
	return run
}

// gainsByPlanes reports whether it pays to stage very short rows as columns, which makes planes of pixels. As
// rows, bytes are reduced in lanes four times as wide, running sums take one element at a time, and a repeated row fills a block.
func (s *Pass) gainsByPlanes(narrowest int) bool {
	searches := func(step *Step) bool {
		return step.Kind == expr.Reduce && (step.Reduction == numeric.ArgMax || step.Reduction == numeric.ArgMin)
	}
	switch length := s.Rows.Cut.Length; {
	case s.Size < sizes.Tuning.Few:
		return false
	case length <= numeric.ShortSearch && slices.ContainsFunc(s.Steps, searches):
		return true
	case length > numeric.EitherWay:
		return false
	}
	repeatsRow := func(o Operand) bool { return !o.PerRow && (layout{dims: o.Layout}).repeats() != 0 }
	return s.Result.Kind == expr.Scan || s.Rows.Reduced && (narrowest == 1 || slices.ContainsFunc(s.Operands, repeatsRow))
}
