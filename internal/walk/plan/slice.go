package plan

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// Slice plans the work between the elements a and b, which broadcasts to a.
// No element of the destination depends on another, so the loops are put in
// the order that walks it forwards through memory.
func (p *Plan) Slice(a, b []view.Dim) {
	p.Family, p.Row = nest.Slice, nest.Loop{N: 1}
	read := p.Op == nest.Read
	if read {
		p.A, p.B, p.Op = p.B, p.A, nest.Write
	}
	loops := p.Loops
	for axis := range a {
		l := loopOn(axis, a, b)
		if read {
			l.A, l.B = l.B, l.A
		}
		if p.needless(l) {
			continue
		}
		if l.A < 0 {
			p.flip(&l)
		}
		loops = append(loops, l)
		for i := len(loops) - 1; i > 0 && loops[i-1].A < l.A; i-- {
			loops[i-1], loops[i] = l, loops[i-1]
		}
	}
	p.Loops = loops[:0]
	for _, l := range loops {
		p.push(l, true)
	}
	p.pad()
}

// flip makes l, along which no index varies, run the other way.
func (p *Plan) flip(l *nest.Loop) {
	p.A, p.B = unsafe.Add(p.A, (l.N-1)*l.A), unsafe.Add(p.B, (l.N-1)*l.B)
	l.A, l.B = -l.A, -l.B
}
