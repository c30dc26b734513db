package plan

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// fuse puts each step in a pass. It takes them from last to first, so that each is placed after everything that uses it.
func (p *Plan) fuse() {
	for _, step := range slices.Backward(p.order) {
		if (step.Stored || !p.join(step)) && !p.shareWalk(step) {
			p.begin(step)
		}
		if step.Kind == expr.Reduce {
			p.lastReduction = step
		}
		s := step.Pass
		s.count++
		s.Rows.Rounds = s.Rows.Rounds || rounds(step.Value)
		storesArguments := s.Method != Fused || step.Kind == expr.Reshape && !p.canReshape(step.Value)
		for _, arg := range step.Args {
			if arg.InMemory() {
				continue
			}
			from := p.StepOf(arg)
			if storesArguments {
				from.store()
				from.isReshaped = from.isReshaped || s.Method == Fused
			}
			p.use(from, s, step.argumentsThrough())
		}
	}
}

// rounds reports whether the bits of v depend on the order in which it takes the elements of a row.
func rounds(v *expr.Value) bool {
	return v.Kind == expr.Reduce && v.Type.DType.IsFloat() && v.Reduction != numeric.Min && v.Reduction != numeric.Max
}

// argumentsThrough returns the nearest view or reduction between the arguments of a step and the result of its pass.
func (step *Step) argumentsThrough() *Step {
	if step.IsView() || step.Kind == expr.Reduce {
		return step
	}
	return step.through
}

// use notes that the pass s needs x. It is stored if it is needed in two passes, or in two arrangements.
func (p *Plan) use(x *Step, s *Pass, through *Step) {
	if x.firstUse == nil || s.number > x.firstUse.number {
		x.firstUse = s
	}
	switch {
	case x.Pass == nil:
		x.Pass, x.through = s, through
	case x.Stored:
	case x.Pass != s:
		x.store()
	case x.through != through && !p.locate(x.Dims, s, x.through).equal(p.locate(x.Dims, s, through)):
		x.store()
	}
	if x.Stored {
		s.wait(x)
	}
}

// store notes that a step cannot be computed in the pass that first needed it.
func (step *Step) store() {
	if !step.Stored && step.Pass != nil {
		step.Pass.wait(step)
	}
	step.Stored = true
}

// wait notes that x is kept in memory until s has run.
func (s *Pass) wait(x *Step) {
	if x.Size >= sizes.Tuning.Large {
		s.waiting++
	}
}

// shareWalk reports whether a reduction that must be stored can be computed by the pass of the one
// after it, and if so puts it there. They must take the same rows of one value, and nothing may need it sooner (BenchmarkStatistics).
func (p *Plan) shareWalk(step *Step) bool {
	other := p.lastReduction
	if step.Kind != expr.Reduce || other == nil || other.Args[0] != step.Args[0] || other.Axes != step.Axes {
		return false
	}
	s := other.Pass
	isNeededSooner := step.firstUse != nil && step.firstUse.number >= s.number
	if isNeededSooner || !other.Stored || s.Rows.Cut.Split || p.isFull(s, step) {
		return false
	}
	step.store()
	step.Pass, step.through = s, nil
	return true
}

// begin makes a step the result of a new pass.
func (p *Plan) begin(step *Step) {
	s := &p.passRoom.Take(1)[0]
	p.begun++
	s.Result, s.number = step, p.begun
	isOnlyUser := step.Uses == 1 && !step.Wanted
	if isOnlyUser && step.Pass.takesInPlace() {
		s.Storage, s.Reader = InReader, step.Pass
	} else if !step.Stored || isOnlyUser {
		step.reader = step.Pass
	}
	step.store()
	step.Pass = s
	switch {
	case step.IsOperation():
		s.Method = Operation
	case step.KeepsOrder() && p.hasOneUse(step.Args[0]):
		s.Method = Relabel
	case step.Kind == expr.View && !step.Wanted && !step.isReshaped && p.isBetterAsAlias(step.Value):
		s.Method, s.Storage, s.Reader = Alias, Nowhere, nil
	case step.HasRows():
		step.through = nil
		p.adopt(s, step.Value)
	default:
		step.through = nil
		s.Shape, _ = squeezed(p.ints.Take(len(step.Dims))[:0], step.Dims, 0)
		s.Size = step.Size
	}
}

// takesInPlace reports whether the result of s is just its arguments, each in its place.
func (s *Pass) takesInPlace() bool { return s.Method == Relabel || s.Result.Kind == expr.Join }

// hasOneUse reports whether v is in memory, or only one step needs it.
func (p *Plan) hasOneUse(v *expr.Value) bool { return v.InMemory() || p.StepOf(v).Uses == 1 }

// isBetterAsAlias reports whether the View v is larger than its argument, as windows are, or that will be in memory anyway.
func (p *Plan) isBetterAsAlias(v *expr.Value) bool {
	x := v.Args[0]
	isStored := x.InMemory() || p.StepOf(x).Uses > 1 || x.Kind == expr.Join || x.Kind == expr.Gather || x.Kind == expr.Call
	return isStored || v.Size > x.Size
}

// adopt gives s the shape and the rows that v, a Reduce or a Scan, goes over.
func (p *Plan) adopt(s *Pass, v *expr.Value) {
	s.Shape, s.Rows.Axes = p.rowsOf(v)
	s.Size, s.Rows.Exist, s.Rows.Reduced = v.Args[0].Size, true, v.Kind == expr.Reduce
	s.Rows.Cut = p.cutRows(s.Shape, s.Rows.Axes, rowMajorRun(s.Shape, s.Rows.Axes), 1, v.Kind == expr.Scan)
}

// rowsOf returns the shape that v, a Reduce or a Scan, goes over, and the axes of its rows.
func (p *Plan) rowsOf(v *expr.Value) (shape []int, axes uint64) {
	return squeezed(p.ints.Take(len(v.Args[0].Dims))[:0], v.Args[0].Dims, v.Axes)
}

// join reports whether a step can be computed in the pass that uses it. It may give that pass rows.
func (p *Plan) join(step *Step) bool {
	s := step.Pass
	switch {
	case step.IsOperation() || p.isFull(s, step):
		return false
	case step.IsView():
		return step.Kind == expr.View || step.Args[0].Kind != expr.Array // strides cannot express that reshape, so it is a copy
	case step.HasRows():
		return p.joinRows(step)
	case step.through == nil && step.Size == s.Result.Size:
		return true
	}
	l := p.locate(step.Dims, s, step.through)
	repeats := l.repeats()
	switch {
	case step.CanFail() && !l.isWhole(step.Value): // whether there is an error must not depend on what is fused
		return false
	case l.visits() > step.Size: // as under windows that overlap
		return s.Size <= sizes.Tuning.Few
	case repeats == 0 || s.Rows.Exist && repeats == s.Rows.Axes:
		return true
	}
	// A value with one element for each row may be on its way from a reduction that is yet to be placed.
	if r := reducedFrom(step.Value); r != nil && !s.Rows.Exist && p.takeRows(s, r, repeats) {
		return true
	}
	return s.Size <= sizes.Tuning.Few
}

// isFull reports whether s should take no more steps like this one. Every value that a pass reads is
// in memory at once, so when it reads several large ones, a long chain is better continued in another pass.
func (p *Plan) isFull(s *Pass, step *Step) bool {
	const mostWaiting = 4
	longChain := 8
	if len(p.order) > sizes.Tuning.Steps/2 { // there are so many passes that one more hardly counts
		longChain = 3
	}
	return s.count >= sizes.Tuning.Steps || s.waiting >= mostWaiting && step.turn.depth >= longChain
}

// reducedFrom returns a reduction of the same size that v is computed from in a few steps, or nil.
func reducedFrom(v *expr.Value) *expr.Value {
	for range sizes.Tuning.Steps {
		i := slices.IndexFunc(v.Args, func(arg *expr.Value) bool { return arg.Size == v.Size && !arg.InMemory() })
		if i < 0 || v.IsOperation() {
			return nil
		}
		v = v.Args[i]
		if v.Kind == expr.Reduce {
			return v
		}
	}
	return nil
}

// takeRows reports whether s can go along the rows of v, a Reduce or a Scan, and if so makes it.
// The result of a reduction must repeat along just those axes, and is used while its row is in the cache.
func (p *Plan) takeRows(s *Pass, v *expr.Value, repeats uint64) bool {
	shape, axes := p.rowsOf(v)
	rows, reduces := &s.Rows, v.Kind == expr.Reduce
	if !slices.Equal(shape, s.Shape) || rows.Exist && axes != rows.Axes || reduces && repeats != axes {
		return false
	}
	c := rows.Cut
	if !rows.Exist {
		c = p.cutRows(shape, axes, rowMajorRun(shape, axes), 1, !reduces)
	}
	if c.Split || reduces && !c.fitsCache {
		return false
	}
	rows.Exist, rows.Axes, rows.Cut, rows.Revisits = true, axes, c, rows.Revisits || reduces
	return true
}

// joinRows is join for a Reduce or a Scan.
func (p *Plan) joinRows(step *Step) bool {
	s, v := step.Pass, step.Value
	l := p.locate(v.Dims, s, step.through)
	switch repeats := l.repeats(); {
	case !l.isWhole(v):
		return false
	case v.Kind == expr.Scan:
		return repeats == 0 && p.takeRows(s, v, 0)
	case !s.Rows.Exist && repeats == 0:
		// So far the pass has one position for each row of v. Now it goes along them.
		wider := *s
		p.adopt(&wider, v)
		kept, _ := squeezed(p.ints.Take(len(v.Dims))[:0], v.Dims, 0)
		if wider.Rows.Cut.Split || !slices.Equal(kept, s.Shape) {
			return false
		}
		*s = wider
		return true
	case l.outer && s.Rows.Reduced:
		// Another reduction of the same rows shares the walk, however long they are.
		shape, axes := p.rowsOf(v)
		return axes == s.Rows.Axes && repeats == axes && slices.Equal(shape, s.Shape)
	default:
		return p.takeRows(s, v, repeats)
	}
}

// listPasses gives each pass its steps, and lists the passes in the order of their results.
func (p *Plan) listPasses() {
	for _, step := range p.order {
		s := step.Pass
		if s.Steps == nil {
			s.Steps = p.stepRoom.Take(s.count)[:0]
		}
		step.number, s.Steps = len(s.Steps), append(s.Steps, step)
		if step != s.Result {
			continue
		}
		if s.Method == Fused && areSmall(s.Steps) {
			s.Method = Small
		}
		if step.Kind == expr.Join {
			p.placeParts(step.Value)
		}
		p.Passes = append(p.Passes, s)
	}
}

// placeParts notes where each computed part of a Join starts.
func (p *Plan) placeParts(join *expr.Value) {
	start := 0
	for _, part := range join.Args {
		if !part.InMemory() {
			p.StepOf(part).Start = start
		}
		start += part.Dims[join.Axis()].N
	}
}
