package engine

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// sumTerms writes the offset of each position of the tile that starts at at,
// and points the loops' X at them. It reports whether all were in range.
func sumTerms(p *plan.Plan, at []int, offsets []int64) bool {
	count := 1
	for d := len(p.Loops) - 1; d >= 0; d-- {
		if l := &p.Loops[d]; l.X != 0 {
			l.X = 8 * count
			count *= l.N
		}
	}
	sum := position.Sum{Data: unsafe.Pointer(&offsets[0]), Base: int64(p.Origin)}
	for i := range p.Terms {
		if !p.Summed(i) {
			continue
		}
		t := &p.Terms[i]
		if sum.Scale = int64(t.Step / p.Step); t.Over != nil { // the only term
			sum.Base, sum.Scale = 0, 1
		}
		var buf [inlineLoops]nest.Loop
		loops, first := termLoops(buf[:0], p, t, at)
		if !addTerm(t, loops, first, sum) {
			return false
		}
		if t.Over != nil {
			position.Unravel(offsets[:count], t.Over, p.Step, int64(p.Origin))
		}
		sum.Base, sum.Keep = 0, -1
	}
	return true
}

// termLoops appends the fewest loops that walk a tile of t's data, by A, and of
// the offsets, by X, with a long one innermost. It also returns where t's tile starts.
func termLoops(loops []nest.Loop, p *plan.Plan, t *index.Term, at []int) (_ []nest.Loop, first int) {
	const long = 8
	loops, first = append(loops, nest.Loop{N: 1}), t.Start
	for d, l := range p.Loops {
		if l.X != 0 {
			stride := t.Stride(p.Axis(d))
			loops, first = nest.Join(loops, nest.Loop{N: l.N, A: stride, X: l.X}), first+at[d]*stride
		}
	}
	last := len(loops) - 1
	for d := last - 1; d >= 0 && loops[last].N < long; d-- {
		if loops[d].N > loops[last].N {
			loops[d], loops[last] = loops[last], loops[d]
		}
	}
	return loops, first
}

// addTerm adds t, from the offset first in its data, to sum.
func addTerm(t *index.Term, loops []nest.Loop, first int, sum position.Sum) bool {
	l := loops[0]
	if len(loops) == 1 && t.Kind != index.Sequence {
		sum.Stride = l.X
		return position.Add(position.Run{Data: unsafe.Add(t.Data, first), N: l.N, Stride: l.A, Size: t.Size, Type: t.Type}, sum)
	}
	for i, start := 0, sum.Data; i < l.N; i++ {
		if sum.Data = unsafe.Add(start, i*l.X); len(loops) == 1 {
			*(*int64)(sum.Data) = int64(first + i*l.A)
		} else if !addTerm(t, loops[1:], first+i*l.A, sum) {
			return false
		}
	}
	return true
}
