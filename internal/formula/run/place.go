package run

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
)

// Offer says that the result v belongs in out, which has its shape. If that is private, it is row-major, overlaps
// nothing, and may be spoiled by an error. Otherwise v is computed straight into it only where that is safe.
func (r *Runner) Offer(g *expr.Graph, v *expr.Value, out *view.View, private bool) {
	if v.InMemory() || r.places[v.ID].offered != nil {
		return
	}
	s := r.plan.StepOf(v).Pass
	if private || s.Method == plan.Small || !r.mayFailMidway(s) && r.allowsOverlap(g, s, out) {
		r.places[v.ID].offered = out
	}
}

// Wrote reports whether v has been computed into out.
func (r *Runner) Wrote(v *expr.Value, out *view.View) bool {
	return r.places[v.ID].offered == out && r.places[v.ID].isFinal
}

// reserve returns where a stored step goes. One that goes in its reader's result needs that decided first, and so on outwards.
func (r *Runner) reserve(step *plan.Step) (elements, error) {
	r.nested = r.nested[:0]
	for s := step; r.places[s.ID].data == nil; s = s.Pass.Reader.Result {
		r.nested = append(r.nested, s)
		if !s.IsPlacedInReader() {
			break
		}
	}
	for _, s := range slices.Backward(r.nested) {
		if err := r.choosePlace(s); err != nil {
			return elements{}, s.Blame(err)
		}
	}
	return r.places[step.ID].elements, nil
}

func (r *Runner) choosePlace(step *plan.Step) error {
	p := &r.places[step.ID]
	if step.IsPlacedInReader() {
		whole := step.Pass.Reader.Result
		p.elements = r.within(whole.Value, r.places[whole.ID].elements, step.Value, step.Start)
	} else if p.offered != nil {
		p.elements = elements{p.offered.Data, p.offered.Dims()}
	}
	p.isFinal = p.data != nil && r.canWrite(step, p.dims)
	if p.isFinal {
		return nil
	}
	if err := alloc.Check(step.Size, step.Type.Width); err != nil {
		return err
	}
	p.scratch = r.spares.take(step.Value)
	p.elements = elements{p.scratch.data, step.Dims}
	return nil
}

// within returns the place of an argument of v, which is a Join or keeps the order of its elements. In a Join it is
// at the given start. There is no such place if v is a Reshape that the layout of whole cannot take backwards.
func (r *Runner) within(v *expr.Value, whole elements, arg *expr.Value, start int) elements {
	dims := r.dims.Copy(arg.Dims)
	if v.Kind == expr.Join {
		return elements{unsafe.Add(whole.data, start*whole.dims[v.Axis()].Stride), expr.Stretch(dims, whole.dims)}
	}
	if !view.Restride(dims, whole.dims) {
		return elements{}
	}
	return elements{whole.data, dims}
}

// canWrite reports whether the pass of a step can write it in the given layout.
func (r *Runner) canWrite(step *plan.Step, dims []view.Dim) bool {
	switch s := step.Pass; {
	case s.Method == plan.Relabel:
		return view.Restride(r.dims.Copy(step.Args[0].Dims), dims)
	case needsDense(s):
		return view.IsDense(dims, step.Type.Width)
	}
	return true
}

func needsDense(s *plan.Pass) bool {
	if s.Method == plan.Operation {
		return s.Result.Kind != expr.Join && s.Result.Kind != expr.Resize
	}
	return s.Method == plan.Fused && s.Rows.Cut.Split
}

// mayFailMidway reports whether an error could come after some of the result of last, the last pass, has been written.
func (r *Runner) mayFailMidway(last *plan.Pass) bool {
	failsLater := false
	for _, s := range slices.Backward(r.plan.Passes) {
		p := &r.places[s.Result.ID]
		p.feedsOut = s == last || s.Storage == plan.InReader && r.places[s.Reader.Result.ID].feedsOut
		failsLater = failsLater || canFail(s)
		if failsLater && p.feedsOut {
			return true
		}
	}
	return false
}

// canFail reports whether s can find an error in the elements, or be refused memory that the plan has not asked for.
func canFail(s *plan.Pass) bool {
	const weights = 256 // bytes, at most, for each position on an axis that is resized
	v := s.Result
	if s.Storage == plan.InReader && needsDense(s) && !alloc.Allows(v.Size, v.Type.Width) {
		return true
	}
	for axis := 0; v.Kind == expr.Resize && axis < len(v.Dims); axis++ {
		if !alloc.Allows(max(v.Dims[axis].N, v.Args[0].Dims[axis].N), weights) && s.Reader != nil {
			return true
		}
	}
	return slices.ContainsFunc(s.Steps, func(step *plan.Step) bool { return step.CanFail() }) ||
		slices.ContainsFunc(s.Operands, func(o plan.Operand) bool { return o.Boxes != nil && canFail(o.Boxes) })
}

// allowsOverlap reports whether s, the last pass, can write to out, given where the user's arrays lie.
func (r *Runner) allowsOverlap(g *expr.Graph, s *plan.Pass, out *view.View) bool {
	span := out.Span()
	overlaps := func(a *view.View) bool { return span.Overlaps(a.Span()) }
	if !slices.ContainsFunc(g.Arrays, overlaps) && !slices.ContainsFunc(g.Lists, span.Overlaps) {
		return true
	}
	to := elements{out.Data, out.Dims()}
	for s.Method == plan.Relabel && to.data != nil && !s.Result.Args[0].InMemory() {
		to = r.within(s.Result.Value, to, s.Result.Args[0], 0)
		s = r.plan.StepOf(s.Result.Args[0]).Pass
	}
	switch {
	case to.data == nil || s.Method == plan.Small: // it is complete before out is written
		return true
	case s.Method != plan.Fused:
		return s.Result.Kind == expr.Gather // which sees to its own overlaps
	}
	layout, inPlace := s.ResultLayout(r.dims.Take(len(s.Shape)+1), s.Result.Value, to.dims), false
	for i := range s.Operands {
		o := &s.Operands[i]
		switch data := arrayStart(o); {
		case o.Boxes != nil && r.readsFrom(o.Boxes, span):
			return false
		case o.Kind != expr.Array || !span.Overlaps(view.SpanAt(data, o.Type.Width).Across(o.Layout)):
		case data == to.data && o.Type.Width == int(out.Width) && !o.Constant && slices.Equal(o.Layout, layout):
			inPlace = true
		default:
			return false
		}
	}
	if inPlace && s.Result.Kind != expr.Reduce {
		r.inPlace = s
	}
	return !inPlace || r.inPlace == s
}

// readsFrom reports whether s, which is computed ByTile, reads any of the user's memory in a span.
func (r *Runner) readsFrom(s *plan.Pass, span view.Span) (reads bool) {
	r.plan.Reads(s, func(v *expr.Value) {
		reads = reads || v.Kind == expr.Array && span.Overlaps(view.SpanAt(v.Data, v.Type.Width).Across(v.Dims))
	})
	if v := s.Result; v.Kind == expr.Gather && len(v.Args) == 1 {
		r.describePositions(&r.result, v.Value)
		reads = reads || span.Overlaps(r.result.Span())
	}
	return reads
}

// arrayStart returns the first element that a pass reads of one of the user's arrays, or nil for any other operand.
func arrayStart(o *plan.Operand) unsafe.Pointer {
	if o.Kind != expr.Array {
		return nil
	}
	return unsafe.Add(o.Data, o.Offset)
}
