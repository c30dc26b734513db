package plan

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
)

// For small values, planning and walking would take longer than the work.

// isSmall reports whether one Small pass can take every step.
func (p *Plan) isSmall() bool {
	const mostSteps = 256 // their values are all kept until the pass ends
	return len(p.order) <= mostSteps && areSmall(p.order)
}

func areSmall(steps []*Step) bool {
	for _, step := range steps {
		if step.Size > sizes.Tuning.Small || step.Kind == expr.Reduce && step.Args[0].Size > sizes.Tuning.Small {
			return false
		}
	}
	return true
}

func (p *Plan) oneSmallPass() {
	if len(p.order) == 0 {
		return
	}
	s := &p.passRoom.Take(1)[0]
	s.Method, s.Steps, s.Result = Small, p.order, p.order[len(p.order)-1]
	for _, step := range p.order {
		step.Pass = s
	}
	p.Passes = append(p.Passes, s)
}

// AsColumns reports whether the rows of v, a small Reduce, must be taken as columns, to give the bits that a Fused pass would.
func AsColumns(v *expr.Value) bool {
	var room [8]int
	shape, axes := squeezed(room[:0], v.Args[0].Dims, v.Axes)
	return areColumns(rowMajorRun(shape, axes), axes)
}
