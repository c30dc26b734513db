package engine

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/plan"
	"github.com/ndkernel/ndkernel/internal/position"
	"github.com/ndkernel/ndkernel/internal/view"
)

// sumTerms writes the offset of each position of the tile that starts at at,
// and points the loops' X at them. It reports whether all were in range.
func sumTerms(p *plan.Plan, at []int, offsets []int64) bool {
	count, longest := 1, -1
	for d := len(p.Loops) - 1; d >= 0; d-- {
		if l := &p.Loops[d]; l.X != 0 {
			l.X = 8 * count
			count *= l.N
			if longest < 0 || p.Loops[longest].N < min(l.N, 8) {
				longest = d
			}
		}
	}
	offsets = offsets[:count]
	first := true
	for i := range p.Terms {
		if !p.Summed(i) {
			continue
		}
		t := &p.Terms[i]
		s := summer{Plan: p, term: t, along: longest, sum: position.Sum{Data: unsafe.Pointer(&offsets[0]), Scale: 1}}
		switch {
		case t.Over != nil:
		case first:
			s.sum.Base, s.sum.Scale = int64(p.Origin), int64(t.Step/p.Step)
		default:
			s.sum.Keep, s.sum.Scale = -1, int64(t.Step/p.Step)
		}
		first = false
		from := t.Start
		for d, l := range p.Loops {
			if l.X != 0 {
				from += at[d] * t.Stride(p.Axis(d))
			}
		}
		if !view.Hide(&s).loop(0, from, 0) {
			return false
		}
		if t.Over != nil {
			position.Unravel(offsets, t.Over, p.Step, int64(p.Origin))
		}
	}
	return true
}

// summer adds one term to the offsets of a tile, in runs along one loop.
type summer struct {
	*plan.Plan
	term  *index.Term
	along int // or -1 if there is one position
	sum   position.Sum
}

// loop handles loops d and up, from an offset in the term's data and one in the sums.
func (s *summer) loop(d, from, to int) bool {
	for d < len(s.Loops) && (d == s.along || s.Loops[d].X == 0 || s.Loops[d].N == 1) {
		d++
	}
	t := s.term
	if d < len(s.Loops) {
		stride := t.Stride(s.Axis(d))
		for i := range s.Loops[d].N {
			if !s.loop(d+1, from+i*stride, to+i*s.Loops[d].X) {
				return false
			}
		}
		return true
	}
	run, sum := position.Run{N: 1, Size: t.Size, Type: t.Type}, s.sum
	if s.along >= 0 {
		run.N, run.Stride, sum.Stride = s.Loops[s.along].N, t.Stride(s.Axis(s.along)), s.Loops[s.along].X
	}
	sum.Data = unsafe.Add(sum.Data, to)
	if t.Kind == index.Sequence {
		for i := range run.N {
			*(*int64)(unsafe.Add(sum.Data, i*sum.Stride)) = int64(from + i*run.Stride)
		}
		return true
	}
	run.Data = unsafe.Add(t.Data, from)
	return position.Add(run, sum)
}
