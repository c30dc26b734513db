package formula

import "github.com/ndkernel/ndkernel/internal/kernel/numeric"

// A value that two passes need is normally stored. But if it is too large for the cache and is
// a few cheap steps from an operand, such as x less its mean, each pass does better to compute it again.

// computeAgain gives v copies of its own of those arguments that another pass is going to compute. It returns them.
func (p *plan) computeAgain(v *value) (copies [3]*value) {
	const mostSteps = 4
	for i, x := range v.arguments() {
		if x.pass == nil || x.pass == v.pass || x.stored || x.size < sizes.cache || x.size < v.size || v.pass.count >= sizes.pass || !x.isCheap(mostSteps) {
			continue
		}
		c := p.add(x.verb, x.kind, x.dims, x.arguments()...)
		c.op, c.loop, c.node, copies[i] = x.op, x.loop, x.node, c
		for j := i; j < len(v.args); j++ {
			if v.args[j] == x {
				v.args[j] = c
			}
		}
	}
	return copies
}

// isCheap reports whether v is at most so many quick steps from one dense operand, and from much smaller values.
func (v *value) isCheap(steps int) bool {
	const smaller = 8
	switch {
	case v.verb == source:
		return v.isDense()
	case steps == 0 || v.verb != cast && (v.verb != arithmetic || v.op != numeric.Add && v.op != numeric.Sub && v.op != numeric.Mul):
		return false
	}
	var large *value
	for _, x := range v.arguments() {
		if x.size > v.size/smaller {
			if large != nil || x.size != v.size || x.kind.width > v.kind.width {
				return false
			}
			large = x
		}
	}
	return large != nil && large.isCheap(steps-1)
}
