// Package run computes the passes of a plan.
//
// A Fused pass is compiled to a program, whose instructions each run one loop of package numeric
// or typed on one block of a tile, so that the values between them stay in the cache. compile.go
// has the steps of that in order. machine.go is the walker's kernel, which runs the program.
// small.go computes Small passes, operations.go the others, and boxes.go what is computed ByTile.
//
// A pointer here moves only within the shape of the array or buffer that it came from.
package run

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/op/verb"
)

// Runner holds the values of one graph that have been computed. The zero Runner is ready, and after Reset its memory is used again.
type Runner struct {
	plan    *plan.Plan
	places  []place    // by the ID of their value
	inPlace *plan.Pass // whose result is exactly one of its operands

	spares  spares
	nested  []*plan.Step // for reserve
	small   smallMemory
	dims    arena.Arena[view.Dim]
	headers []view.View // of the operands of an operation
	result  view.View   // and of its result
	items   []index.Item
	call    verb.Call
}

// elements is an array in memory.
type elements struct {
	data unsafe.Pointer
	dims []view.Dim
}

// place is where a value is, or is going to be.
type place struct {
	elements
	offered  *view.View // the caller's memory for it
	isFinal  bool       // it is in that memory, or in its place in its reader's result
	feedsOut bool       // its pass writes to the caller's memory
	scratch  growing
}

// Start prepares r to run p, which is a plan of some values of g.
func (r *Runner) Start(g *expr.Graph, p *plan.Plan) {
	r.plan, r.places = p, arena.Extended(r.places, len(g.Values))
}

// Reset gives back all of r's memory.
func (r *Runner) Reset() {
	for i := range r.places {
		r.places[i].scratch.release()
	}
	r.spares.release()
	r.places, r.inPlace = arena.Emptied(r.places), nil
	r.headers, r.items, r.result = arena.Emptied(r.headers), arena.Emptied(r.items), view.View{}
	r.dims.Reset()
}

// Run runs each pass in turn, and gives back scratch memory as soon as no later one needs it.
func (r *Runner) Run() error {
	for _, s := range r.plan.Passes {
		if s.Storage == plan.ByTile {
			continue
		}
		if err := r.run(s); err != nil || len(r.plan.Passes) == 1 {
			return err
		}
		r.plan.Reads(s, func(v *expr.Value) {
			if step := r.plan.StepOf(v); step.LastReader == s && !step.Wanted {
				r.Free(v)
			}
		})
	}
	return nil
}

func (r *Runner) run(s *plan.Pass) error {
	switch v := s.Result.Value; s.Method {
	case plan.Small:
		return r.runSmall(s)
	case plan.Alias:
		r.places[v.ID].elements = r.viewOf(v)
		return nil
	}
	out, err := r.reserve(s.Result)
	switch {
	case err != nil:
		return err
	case s.Method == plan.Fused:
		return r.runFused(s, out, nil)
	case s.InOneWalk:
		r.copyJoin(s.Result.Value, out)
		return nil
	}
	return r.operate(s.Result.Value, out)
}

// Free gives back the memory of v.
func (r *Runner) Free(v *expr.Value) {
	r.spares.keep(r.places[v.ID].scratch, v)
	r.places[v.ID] = place{}
}

// Describe makes dst the header of v, which is in memory.
func (r *Runner) Describe(dst *view.View, v *expr.Value) {
	e := r.elementsOf(v)
	v.Describe(dst, e.data, e.dims)
}

// Address returns that of the first element of v, which is in memory.
func (r *Runner) Address(v *expr.Value) unsafe.Pointer { return r.elementsOf(v).data }

// viewOf returns the elements of v, a View of a value in memory, where they lie.
func (r *Runner) viewOf(v *expr.Value) elements {
	x, dims := r.elementsOf(v.Args[0]), r.dims.Copy(v.Dims)
	return elements{unsafe.Add(x.data, v.Map.Follow(dims, x.dims)), dims}
}

func (r *Runner) elementsOf(v *expr.Value) elements {
	if v.Kind == expr.Array {
		return elements{v.Data, v.Dims}
	}
	return r.places[v.ID].elements
}
