// Package formula computes the formulas of package calc, in three stages. Each has
// its own types, and the next stage only reads them:
//
//   - [expr] is what the user wrote: steps, their shapes and types, and every error that needs no elements.
//   - [plan] is what is computed together: passes, what is stored between them, and how a pass is tiled.
//   - [run] computes each pass as instructions over blocks, on the walker.
//
// All three run on every call, in pooled memory. This package only takes a formula through them.
package formula

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/formula/run"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/op/verb"
)

// engine is one computation. All its memory is used again by a later one.
type engine struct {
	graph  expr.Graph
	plan   plan.Plan
	runner run.Runner

	headers []view.View // of the results, and of what else a call needs
	value   view.View   // that is being copied to one of them
	word    uint64      // the result of Item
	call    verb.Call
	text    *explanation // if Explain has asked for it
}

var engines = sync.Pool{New: func() any { return new(engine) }}

func start() *engine { return engines.Get().(*engine) }

func (e *engine) end() {
	const mostKept = 1 << 15 // values, which take a few hundred bytes each
	e.runner.Reset()
	if len(e.graph.Values) > mostKept {
		return
	}
	e.plan.Reset()
	e.graph.Reset()
	e.headers, e.text = arena.Emptied(e.headers), nil
	engines.Put(e)
}

// lower takes one formula through the first stage, for the method of package calc that is named.
func (e *engine) lower(n *expr.Node, method string) (*expr.Value, error) {
	if err := e.graph.Add(n, method); err != nil {
		return nil, err
	}
	if err := e.graph.Lower(e); err != nil {
		return nil, err
	}
	return e.graph.Results[0], nil
}

// compute takes the results of the graph through the other two. The first of them go to outs, and the rest to scratch memory.
// Private outs are row-major, overlap nothing, and may be spoiled by an error.
func (e *engine) compute(outs []view.View, private bool) error {
	g := &e.graph
	if err := e.plan.Make(g, g.Results, false); err != nil {
		return err
	}
	e.runner.Start(g, &e.plan)
	for i := range outs {
		e.runner.Offer(g, g.Results[i], &outs[i], private)
	}
	if err := view.Guard(e.runner.Run, g.Arrays...); err != nil {
		return err
	}
	for i := range outs {
		if v := g.Results[i]; v.Size > 0 && !e.runner.Wrote(v, &outs[i]) {
			if err := e.set(&outs[i], v, nil); err != nil {
				return v.Blame(err)
			}
		}
	}
	return nil
}

// set does dst[items] = v, which is in memory.
func (e *engine) set(dst *view.View, v *expr.Value, items []index.Item) (err error) {
	e.runner.Describe(&e.value, v)
	e.call = verb.Call{Verb: verb.Set, Op: nest.Write, Elem: v.Type.Element, Array: dst, Other: &e.value}
	if !e.call.Quick(items) {
		err = e.call.Do(items)
	}
	e.value = view.View{}
	return err
}

// Compute computes a mask in the midst of the first stage. What else it stores on the way, and will be needed again, is kept.
func (e *engine) Compute(mask *expr.Value) (unsafe.Pointer, error) {
	g := &e.graph
	for _, v := range g.Unused {
		e.runner.Free(v)
	}
	g.Unused = g.Unused[:0]
	if err := e.plan.Make(g, []*expr.Value{mask}, true); err != nil {
		return nil, err
	}
	e.text.add(&e.plan)
	e.runner.Start(g, &e.plan)
	if err := view.Guard(e.runner.Run, g.Arrays...); err != nil {
		return nil, err
	}
	for _, s := range e.plan.Passes {
		for _, step := range s.Steps {
			if step.Wanted {
				g.SetComputed(step.Value)
			}
		}
	}
	return e.runner.Address(mask), nil
}
