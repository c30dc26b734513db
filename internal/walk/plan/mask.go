package plan

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// MaxMaskParts is the most parts in which a mask is counted.
const MaxMaskParts = 16

// MaskCounts is the count of a mask in parts of its outermost loop, which tells
// each thread where its share of the chosen elements begins.
type MaskCounts struct {
	Parts, Turns int                   // how many parts there are, and the loop's turns in each but the last
	Before       [MaxMaskParts + 1]int // the true entries before each part, and in all

	MaskBits nest.MaskBits // the bits of a long mask, which spare reading it again
}

// LoopsOverMask appends the fewest loops, at least one, that walk a mask and the axes
// of the array that it covers. Neither may be empty.
func LoopsOverMask(dst []nest.Loop, mask, over []view.Dim) []nest.Loop {
	dst = append(dst, nest.Loop{N: 1})
	for i, d := range mask {
		dst = nest.Join(dst, nest.Loop{N: d.N, A: over[i].Stride, X: d.Stride})
	}
	return dst
}

// lowerMask plans the work under a lone mask. The innermost axis after the mask is
// the Row. Every other axis goes outside the mask, which it walks once a turn.
func (p *Plan) lowerMask(s *index.Selection, counts *MaskCounts, b []view.Dim) {
	t, outer := &s.Terms[0], 0
	for axis := range s.Dims {
		if axis == t.At {
			outer = len(p.Loops)
		} else if l := p.skipOverwritten(loopOn(axis, s.Dims, b)); l.N > 1 {
			p.push(l, axis < t.At || len(p.Loops) > outer)
		}
	}
	if len(p.Loops) > outer {
		p.Row = p.pop()
	}
	p.Family, p.X, p.TrueCount, p.TrueStep = nest.Mask, t.Data, math.MaxInt, loopOn(t.At, s.Dims, b).B
	if !s.Uncounted {
		p.TrueCount, p.Counts, p.MaskBits = t.Size, counts, counts.MaskBits
	}
	outer = len(p.Loops)
	p.Loops = LoopsOverMask(p.Loops, t.Dims, t.Over)
	p.MaskLoops = len(p.Loops) - outer
	p.pad()
}
