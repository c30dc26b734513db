package run

import (
	"cmp"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/op/verb"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// kernel is one run of a Fused pass. Threads share it.
type kernel struct {
	program
	makers []*maker
	parts  []part
	failed atomic.Pointer[expr.Value] // the first that has found an error
}

// part is the totals of a piece of a batch, when its rows are split among threads.
type part struct {
	totals      numeric.Work
	first, rows int // the rows' place in the result; there are none if the part is unused
}

var kernels = sync.Pool{New: func() any { return new(kernel) }}

// runFused computes the result of s into out. With starts, it computes only the
// box that begins there and has the lengths of out, on this thread; s then has no rows.
func (r *Runner) runFused(s *plan.Pass, out elements, starts []int) error {
	k, w := kernels.Get().(*kernel), startWalk(s, out, starts != nil)
	defer w.End()
	defer k.release()
	if err := k.compile(r, s, w, out, starts); err != nil {
		return err
	}
	switch cost := walk.Cost(s.Size, k.effort); {
	case starts != nil:
		w.Run(k, 0)
	case s.Rows.Cut.Split:
		k.runInParts(w, cost, out.data)
	default:
		w.Run(k, cost)
	}
	switch v := k.failed.Load(); {
	case v == nil:
		return nil
	case v.Kind == expr.Gather:
		// Which thread found a bad position first is chance, so the verb is asked for the first in order.
		return v.Blame(cmp.Or(r.gather(v, verb.Resolve, elements{}), errChanged()))
	default:
		return v.Failure()
	}
}

func startWalk(s *plan.Pass, out elements, isBox bool) *walk.Walk {
	if s.Rows.Exist && len(s.Shape) > 0 {
		return walk.Start(s.Rows.Cut.Shape...)
	}
	w := walk.Start(s.Shape...)
	if isBox {
		w.Shape = w.Shape[:0]
		for axis, d := range s.Result.Dims {
			if d.N != 1 {
				w.Shape = append(w.Shape, out.dims[axis].N)
			}
		}
	}
	if len(w.Shape) == 0 {
		w.Shape = append(w.Shape, 1)
	}
	return w
}

func (k *kernel) release() {
	for _, m := range k.makers {
		m.release()
	}
	k.makers, k.registers, k.instructions = arena.Emptied(k.makers), arena.Emptied(k.registers), arena.Emptied(k.instructions)
	k.pass, k.cut = nil, nil
	k.failed.Store(nil)
	kernels.Put(k)
}

// runInParts runs a reduction whose rows are split, and then merges the parts of each batch in order.
func (k *kernel) runInParts(w *walk.Walk, cost int, out unsafe.Pointer) {
	if k.parts == nil {
		k.parts = make([]part, 2*sizes.MostGroups) // a part ends where a group or a batch does
	}
	for i := range k.parts {
		k.parts[i].rows = 0
	}
	w.Run(k, cost)
	var first *part // of the batch that is being merged
	finish := func() {
		if v := k.pass.Result.Value; first != nil && !first.totals.Finish(unsafe.Add(out, first.first*v.Type.Width), k.cut.Length) {
			k.blame(v)
		}
	}
	for i := range k.parts {
		switch p := &k.parts[i]; {
		case p.rows == 0:
		case first != nil && p.first == first.first:
			first.totals.Merge(&p.totals)
		default:
			finish()
			first = p
		}
	}
	finish()
}

// blame notes that v has found an error. The earliest value is kept, whichever thread gets there first.
func (k *kernel) blame(v *expr.Value) {
	for {
		old := k.failed.Load()
		if old != nil && old.ID <= v.ID || k.failed.CompareAndSwap(old, v) {
			return
		}
	}
}
