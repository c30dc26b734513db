package formula

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// compute stores root in p.result, which has its shape but for leading axes of length 1.
// A result that is private is row-major, overlaps nothing, and may be spoiled by an error.
func (p *plan) compute(root *value, private bool) error {
	if root.size == 0 {
		return nil
	}
	if root.verb == source {
		root = p.copied(root)
	}
	out := p.add(source, root.kind, p.broadcast(p.result.Dims(), root.dims))
	out.at = p.result.Data
	// A last step that only reshapes is applied to the result instead, backwards.
	for root.keepsOrder() {
		dims := p.copyOf(root.args[0].dims)
		if !view.Restride(dims, out.dims) {
			break
		}
		root, out.dims = root.args[0], dims
	}
	p.fuse(root)
	for _, v := range p.values[:root.number+1] {
		if v.isResult() {
			if err := p.checkEffort(v.pass); err != nil {
				return err
			}
		}
	}
	return view.Guard(func() error { return p.runPasses(root, out, private) }, p.arrays...)
}

func (v *value) isResult() bool { return v.stored && v.verb != source }

// checkEffort refuses a pass over a vast broadcast: one that is past the limit on work, and larger than every operand.
func (p *plan) checkEffort(s *pass) error {
	err := alloc.CheckWork(s.size)
	if err == nil {
		return nil
	}
	covers := func(a *view.View) bool {
		span := a.Span()
		return a.Size() >= s.size && (span.Hi-span.Lo)/uintptr(a.Width) >= uintptr(s.size)
	}
	if slices.ContainsFunc(p.arrays, covers) || covers(&p.result) {
		return nil
	}
	return s.result.node.blame(err)
}

// runPasses runs each pass in turn, and gives back scratch memory as soon as no later one needs it.
func (p *plan) runPasses(root, out *value, private bool) error {
	for _, v := range p.values[:root.number] {
		if !v.isResult() || v.gathersByTile() {
			continue
		}
		// A value that the last pass can overwrite as it goes waits in the result, which saves the cache.
		if private && v.reader == root && p.canOverwrite(root.pass, v) {
			v.at, private = out.at, false
		}
		if err := p.runInScratch(v); err != nil {
			return err
		}
		for member := v.pass.first; member != nil; member = member.next {
			for _, arg := range member.arguments() {
				if arg.reader == v {
					arg.loan.Return()
				}
			}
		}
	}
	if ran, err := p.run(root.pass, out, private); ran {
		return err
	}
	if err := p.runInScratch(root); err != nil {
		return err
	}
	p.copy(out, root)
	return nil
}

// canOverwrite reports whether the pass s reads each element of v at the position where it stores one as wide.
func (p *plan) canOverwrite(s *pass, v *value) bool {
	if s.result.verb != arithmetic || s.reduced || v.size != s.size || v.kind.width != s.result.kind.width {
		return false
	}
	for member := s.first; member != nil; member = member.next {
		if member.canFail() {
			return false
		}
		if member.reads(v) {
			if l := p.locate(v.dims, s, member.argumentsVia()); !l.isWhole(v) {
				return false
			}
		}
	}
	return true
}

// runInScratch computes v, in scratch memory unless it has been given other.
func (p *plan) runInScratch(v *value) (err error) {
	if v.at == nil {
		err = v.borrow()
	}
	if err == nil {
		_, err = p.run(v.pass, v, true)
	}
	return err
}

func (p *plan) copy(dst, src *value) {
	dst.describe(&p.to)
	src.describe(&p.from)
	walk.Copy(dst.kind.element, &p.to, &p.from)
}

func (v *value) span() view.Span { return view.SpanAt(v.at, v.kind.width).Across(v.dims) }

// run runs the pass s into out. If that is not private, it may decline, because of
// an overlap, a layout that it cannot write, or an error that would show only midway.
func (p *plan) run(s *pass, out *value, private bool) (ran bool, err error) {
	v := s.result
	switch isCopy := v.verb == gather && v.index == nil; {
	case isCopy && (private || !out.span().Overlaps(v.args[0].span())):
		p.copy(out, v.args[0])
		return true, nil
	case isCopy, (v.verb == gather || s.cut.split) && !out.isDense():
		return false, nil
	case v.verb == gather:
		out.describe(&p.to)
		v.args[0].describe(&p.from)
		copy(p.from.SetRank(len(v.over)), p.broadcast(v.args[0].dims, v.over))
		return true, v.node.blame(v.kind.gather(&p.to, &p.from, v.index))
	}
	for member := s.first; member != nil && !private; member = member.next {
		if member.canFail() {
			return false, nil
		}
	}
	shape := s.shape
	if s.hasRows {
		shape = s.cut.shape
	}
	w := walk.Start(shape...)
	defer w.End()
	if len(shape) == 0 {
		w.Shape = append(w.Shape, 1)
	}
	if !p.compile(s, w, out, private) {
		return false, nil
	}
	if p.failed.Store(nil); s.cut.split {
		p.runInParts(w, s, out)
	} else {
		w.Run(p, walk.Cost(s.size, p.program.effort))
	}
	if failed := p.failed.Load(); failed != nil {
		return true, failed.failure()
	}
	return true, nil
}

// runInParts runs a reduction whose rows are split, and then merges the parts of each band in order.
func (p *plan) runInParts(w *walk.Walk, s *pass, out *value) {
	if p.parts == nil {
		p.parts = make([]part, 2*mostGroups) // a part ends where a group or a band does
	}
	for i := range p.parts {
		p.parts[i].rows = 0
	}
	w.Run(p, walk.Cost(s.size, p.program.effort))
	for i := 0; i < len(p.parts) && p.parts[i].rows > 0; {
		first := &p.parts[i]
		for i++; i < len(p.parts) && p.parts[i].rows > 0 && p.parts[i].first == first.first; i++ {
			first.totals.Merge(&p.parts[i].totals)
		}
		if !first.totals.Finish(unsafe.Add(out.at, first.first*out.kind.width), s.cut.length) {
			p.blame(s.result)
		}
		// Where a group and a band end together, a number is skipped.
		if i < len(p.parts) && p.parts[i].rows == 0 {
			i++
		}
	}
}

// blame notes that v has found an error. The earliest value is kept, whichever thread gets there first.
func (p *plan) blame(v *value) {
	for {
		old := p.failed.Load()
		if old != nil && old.number <= v.number || p.failed.CompareAndSwap(old, v) {
			return
		}
	}
}

func errChanged() error { return errs.New(errs.ErrIndex, "an index changed while it was in use") }
