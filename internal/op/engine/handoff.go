package engine

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/mask"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// This is the one place where a plan reaches other goroutines. The caller's
// stack can move while they run, so the job holds no pointer into it: the plan
// is copied, and so is each operand that may be there. Those are a fill value
// and Go slices of positions or booleans of up to view.StackMost bytes. The
// elements of an Array are always on the heap.

// byShares stands for the loop of a job that is split by destination.
const byShares = -1

// shared is the one job, guarded by the reservation. Its buffers are reused.
var shared job

type job struct {
	_           cpu.CacheLinePad
	plan        plan.Plan
	elem        Element
	loop, parts int
	failed      parallel.Flag
	inline      [inlineLoops]nest.Loop // beside the plan, so that a worker fetches both at once

	terms   []index.Term
	dims    []view.Dim
	words   []uint64 // copies of operands
	tally   mask.Tally
	pattern nest.Pattern
	_       cpu.CacheLinePad
}

// handOff runs p on several threads if it can, and then reports whether every position was in range.
func handOff(e Element, p *plan.Plan, cost int, onStack stacked) (ok, done bool) {
	parts := parallel.Reserve(cost)
	if parts < 2 {
		return false, false
	}
	defer parallel.Release()
	j := &shared
	if j.loop, j.parts = p.Split(parts); (j.parts < 2 || p.CutsShortRows(j.loop)) && p.Shares() {
		j.loop, j.parts = byShares, parallel.Threads()
	}
	if j.parts < 2 {
		return false, false
	}
	defer j.forget()
	j.adopt(e, p, onStack)
	parallel.Run(j, j.parts)
	return !j.failed.Load(), true
}

func (j *job) adopt(e Element, p *plan.Plan, onStack stacked) {
	own := *p // made safe here, on the stack, before any of it is stored
	j.words, j.dims, j.terms = j.words[:0], j.dims[:0], j.terms[:0]
	own.Loops = append(j.inline[:0], p.Loops...)
	if p.X == nil {
		onStack.x = 0 // a short index has become a pattern
	}
	own.B, own.X = j.rescue(p.B, onStack.b), j.rescue(p.X, onStack.x)
	if p.Tally != nil {
		j.tally, own.Tally = *p.Tally, &j.tally
	}
	if own.Pattern = nil; p.Leaf == nest.Shuffle {
		j.pattern, own.Pattern = *p.Pattern, &j.pattern
	}
	for _, t := range p.Terms {
		t.Data, t.Dims, t.Over = j.rescue(t.Data, stackBytes(&t)), j.keep(t.Dims), j.keep(t.Over)
		j.terms = append(j.terms, t)
		own.Terms = j.terms
	}
	j.plan, j.elem = own, e
	j.failed.Clear()
}

// stackBytes returns the size of t's data if that may be on the stack, or else 0.
func stackBytes(t *index.Term) int {
	if !t.OnStack {
		return 0
	}
	s := t.Span()
	return int(s.Hi - s.Lo)
}

// rescue returns a copy of the bytes at p, unless there are none or too many to be on a stack.
func (j *job) rescue(p unsafe.Pointer, bytes int) unsafe.Pointer {
	if bytes == 0 || bytes > view.StackMost {
		return p
	}
	start := len(j.words)
	j.words = slices.Grow(j.words, bytes/8+1)[:start+bytes/8+1]
	own := unsafe.Pointer(&j.words[start])
	copy(unsafe.Slice((*byte)(own), bytes), unsafe.Slice((*byte)(p), bytes))
	return own
}

func (j *job) keep(dims []view.Dim) []view.Dim {
	if dims == nil {
		return nil
	}
	j.dims = append(j.dims, dims...)
	return j.dims[len(j.dims)-len(dims):]
}

// forget lets the garbage collector have the operands.
func (j *job) forget() {
	j.plan.A, j.plan.B, j.plan.X, j.plan.Pair, j.plan.Snapshot.First, j.tally.Snapshot.First = nil, nil, nil, nest.Pair{}, nil, nil
	clear(j.terms)
}

// Run runs one part, on a plan of its own.
func (j *job) Run(part int) {
	var loops [inlineLoops]nest.Loop
	own := j.plan
	p := view.Hide(&own)
	p.Loops = append(view.Hide(&loops)[:0], p.Loops...)
	first, ok := 0, false
	if j.loop == byShares {
		ok = p.TakeShare(part, j.parts)
	} else {
		first, ok = p.Part(j.loop, part, j.parts)
	}
	if ok && !walk(j.elem, p, max(j.loop, 0), first) {
		j.failed.Store(true)
	}
}
