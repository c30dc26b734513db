package walk

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// offsetWidth is the bytes in an offset, which is an int64.
const offsetWidth = 8

// sumTerms writes the offset of each position of the current tile, and gives the loops their strides
// through those. It reports whether all were in range.
func (r *runner) sumTerms() bool {
	offsets, count := r.indexed.offsets[:], 1
	for d := len(r.Loops) - 1; d >= 0; d-- {
		if r.Summed(d) {
			r.Loops[d].X = offsetWidth * count
			count *= r.Loops[d].N
		}
	}
	sum := position.Sum{Data: unsafe.Pointer(&offsets[0]), Base: int64(r.Origin)}
	for i := range r.Terms {
		t := &r.Terms[i]
		if t == r.Separate {
			continue
		}
		sum.Scale = int64(t.Step / r.Step)
		if t.Over != nil { // the only term
			sum.Base, sum.Scale = 0, 1
		}
		var buf [inlineLoops]nest.Loop
		if loops, first := r.termLoops(buf[:0], t); !addTerm(t, loops, first, sum) {
			return false
		}
		if t.Over != nil {
			position.Unravel(offsets[:count], t.Over, r.Step, int64(r.Origin))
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
		if r.Summed(d) {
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
		sum.Data = unsafe.Add(start, i*l.X)
		if len(loops) == 1 {
			*(*int64)(sum.Data) = int64(first + i*l.A)
		} else if !addTerm(t, loops[1:], first+i*l.A, sum) {
			return false
		}
	}
	return true
}

// runSeparate runs a tile that has a Separate term, as one pick or gather for each turn of the outer loops.
func (r *runner) runSeparate(a, b unsafe.Pointer) {
	t, last, positions := r.Separate, len(r.Loops)-1, unsafe.Pointer(&r.indexed.positions)
	l, stride := r.Loops[last], t.Stride(r.Axis(last))
	run := position.Run{Data: unsafe.Add(t.Data, r.start(last)*stride), N: l.N, Stride: stride, Size: t.Size, Type: t.Type}
	if !position.Add(run, position.Sum{Data: positions, Stride: offsetWidth, Scale: 1}) {
		r.Failed = true
		return
	}
	k, loops := &r.indexed.inner, &r.indexed.innerLoops
	*loops = [2]nest.Loop{{N: 1}, {N: l.N, A: l.A, B: l.B, X: offsetWidth}}
	*k = nest.Nest{Loops: loops[:], Row: r.Row, Size: t.Size, Step: t.Step, Width: r.Width, Type: r.Type, Family: r.Family, Op: r.Op, Leaf: r.Leaf}
	if !r.Op.IsArithmetic() && r.Leaf == nest.NoLeaf {
		k.Loops = loops[1:]
	}
	EachPosition(r.Loops[:last], a, b, unsafe.Pointer(&r.indexed.offsets), func(a, b, x unsafe.Pointer) {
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
