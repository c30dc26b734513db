package plan

import (
	"cmp"
	"slices"

	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
)

// collect lists the steps that the results need, in the order of the graph. It goes back no further than values in memory.
func (p *Plan) collect(g *expr.Graph, results []*expr.Value) {
	p.steps = arena.Extended(p.steps, len(g.Values))
	last, open := 0, 0 // open counts the steps that are needed, and not yet listed
	for _, v := range results {
		if step := p.StepOf(v); !v.InMemory() && !step.needed {
			step.needed, step.Stored, step.Wanted = true, true, true
			last, open = max(last, v.ID), open+1
		}
	}
	for id := last; open > 0; id-- {
		step := &p.steps[id]
		if !step.needed {
			continue
		}
		step.Value, p.order, open = g.Values[id], append(p.order, step), open-1
		if p.more && (step.later || step.Users > step.Uses) {
			p.keepForLater(step)
		}
		for _, arg := range step.Args {
			if arg.InMemory() {
				continue
			}
			from := p.StepOf(arg)
			from.Uses++
			if !from.needed {
				from.needed, open = true, open+1
			}
		}
	}
	slices.Reverse(p.order)
}

// keepForLater has a value stored for the caller. Of a view that repeats elements, the argument is stored instead.
func (p *Plan) keepForLater(step *Step) {
	if step.Kind != expr.View || step.Size <= step.Args[0].Size {
		step.Stored, step.Wanted = true, true
	} else if arg := step.Args[0]; !arg.InMemory() {
		p.StepOf(arg).later = true
	}
}

// turn is what decides when a step is computed.
type turn struct {
	depth int     // the longest chain of steps before it
	frees float64 // the stored values that it lets go of, with those before it; each use of a value has an equal share in that
	time  int
}

// interleave orders the steps so that few values are alive at one time.
//
// So far each chain is complete before the next begins. If two chains share their terms, as a sum and a sum of squares
// do, every term would wait for the second. So each new shared term moves the time on, a step that lets
// go of a whole value runs as early as its arguments allow, and any other as late as its users do.
func (p *Plan) interleave() {
	for i, step := range p.order {
		t := &step.turn
		for _, arg := range step.Args {
			if from := p.StepOf(arg); from.needed {
				t.depth, t.time = max(t.depth, from.turn.depth+1), max(t.time, from.turn.time)
				t.frees += from.share()
			}
		}
		if t.frees < 1 && step.Uses > 1 {
			t.time = i
		}
	}
	if len(p.order) <= sizes.Tuning.Steps/4 { // too few for the order to matter
		return
	}
	for _, step := range p.order {
		if step.turn.frees < 1 {
			step.turn.time = len(p.order)
		}
	}
	for _, step := range slices.Backward(p.order) {
		for _, arg := range step.Args {
			if from := p.StepOf(arg); from.needed {
				from.turn.time = min(from.turn.time, step.turn.time)
			}
		}
	}
	slices.SortStableFunc(p.order, func(a, b *Step) int { return cmp.Compare(a.turn.time, b.turn.time) })
}

// share returns what one use of a step adds to what its user frees.
func (step *Step) share() float64 {
	if step.Uses == 1 {
		return step.turn.frees
	}
	return max(step.turn.frees, 1) / float64(step.Uses)
}
