package walk

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// sumTerms writes the offset of each position of the current tile, and points the loops' X at them.
// It reports whether all were in range. The offsets are int32 if they can be, since those are quicker to sum.
func (r *runner) sumTerms() bool {
	if r.Narrow = r.NarrowTerms; r.Narrow && r.sumTermsAs(4) {
		return true
	}
	r.Narrow = false
	return r.sumTermsAs(8)
}

// sumTermsAs is sumTerms for offsets of the given width.
func (r *runner) sumTermsAs(width int) bool {
	p, offsets, count := &r.Plan, r.indexed.offsets[:], 1
	for d := len(p.Loops) - 1; d >= 0; d-- {
		if l := &p.Loops[d]; l.X != 0 {
			l.X = width * count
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
		loops, first := r.termLoops(buf[:0], t)
		if l := loops[0]; width == 4 {
			if len(loops) > 1 || !position.AddNarrow(position.Run{Data: unsafe.Add(t.Data, first), N: l.N, Stride: l.A, Size: t.Size, Type: t.Type}, sum) {
				return false
			}
		} else if !addTerm(t, loops, first, sum) {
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
func (r *runner) termLoops(loops []nest.Loop, t *index.Term) (_ []nest.Loop, first int) {
	const long = 8
	loops, first = append(loops, nest.Loop{N: 1}), t.Start
	for d, l := range r.Loops {
		if l.X != 0 {
			stride := t.Stride(r.Axis(d))
			loops, first = nest.Join(loops, nest.Loop{N: l.N, A: stride, X: l.X}), first+r.start(d)*stride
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

// pickRows runs a tile whose Row has a term of its own, as one pick or gather for each position.
func (r *runner) pickRows(a, b unsafe.Pointer) {
	t, positions := &r.Terms[r.RowTerm], unsafe.Pointer(&r.indexed.positions)
	stride := t.Stride(r.RowAxis)
	run := position.Run{Data: unsafe.Add(t.Data, r.start(len(r.Loops))*stride), N: r.Row.N, Stride: stride, Size: t.Size, Type: t.Type}
	if !position.Add(run, position.Sum{Data: positions, Stride: 8, Scale: 1}) {
		r.Failed = true
		return
	}
	k, loops := &r.indexed.row, &r.indexed.rowLoops
	*loops = [2]nest.Loop{{N: 1}, {N: r.Row.N, A: r.Row.A, B: r.Row.B, X: 8}}
	*k = nest.Nest{Loops: loops[:], Row: r.Cell, Size: t.Size, Step: t.Step, Width: r.Width, Type: r.Type, Family: nest.Gather, Op: r.Op, Leaf: r.Leaf}
	if r.Cell.N == 1 {
		k.Family = nest.Pick
	}
	if r.Op <= nest.Write && r.Leaf == nest.NoLeaf {
		k.Loops = loops[1:]
	}
	EachPosition(r.Loops, a, b, unsafe.Pointer(&r.indexed.offsets), func(a, b, x unsafe.Pointer) {
		if j := int(*(*int64)(x)); !r.DestRange.Excludes(j) {
			Invoke(r.element, k, unsafe.Add(a, j*r.Step), b, positions)
		}
	})
}

// EachPosition calls f with the operands at each position of the loops.
func EachPosition(loops []nest.Loop, a, b, x unsafe.Pointer, f func(a, b, x unsafe.Pointer)) {
	for i, l := 0, loops[0]; i < l.N; i++ {
		if a, b, x := unsafe.Add(a, i*l.A), unsafe.Add(b, i*l.B), unsafe.Add(x, i*l.X); len(loops) == 1 {
			f(a, b, x)
		} else {
			EachPosition(loops[1:], a, b, x, f)
		}
	}
}
