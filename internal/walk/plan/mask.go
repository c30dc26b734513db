package plan

import (
	"math"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/mask"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// mask plans the work under a lone mask. The innermost axis after the mask is
// the Row. Every other axis goes outside the mask, which it walks once a turn.
func (p *Plan) mask(s *index.Selection, b []view.Dim) {
	t, outer := &s.Terms[0], 0
	for axis := range s.Dims {
		if axis == t.At {
			outer = len(p.Loops)
		} else if l := loopOn(axis, s.Dims, b); !p.needless(l) {
			p.push(l, axis < t.At || len(p.Loops) > outer)
		}
	}
	if len(p.Loops) > outer {
		p.popRow()
	}
	p.Family, p.X, p.Size, p.Step, p.Tally = nest.Mask, t.Data, t.Size, loopOn(t.At, s.Dims, b).B, s.Tally
	if s.Uncounted {
		p.Size, p.Tally = math.MaxInt, nil
	} else {
		p.Snapshot = s.Tally.Snapshot
	}
	outer = len(p.Loops)
	p.Loops = mask.Loops(p.Loops, t.Dims, t.Over)
	p.MaskLoops = len(p.Loops) - outer
	p.pad()
}
