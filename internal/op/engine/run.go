// Package engine carries out the verbs on untyped arrays: it resolves the
// index, enforces the guarantees, and runs the plan in tiles and on threads.
//
// Its callers hide their stack from escape analysis (see view.Hide). So nothing
// here may keep a pointer it was given, or put one on the heap; the one place
// where operands reach other goroutines is handoff.go.
package engine

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/leaf"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// Element is what the engine needs of an element type.
type Element interface {
	// Run runs the type's kernel for k.
	Run(k *nest.Nest, a, b, x unsafe.Pointer)
	// Allocate returns room for n elements, which must all be written before a user sees them.
	Allocate(n int) (unsafe.Pointer, error)
}

// tinyElements is the work below which tuning a plan costs more than it saves.
const tinyElements = 48

// inlineLoops is the most loops that a plan holds without allocating.
const inlineLoops = 10

// stacked says which operands of a plan may be on the caller's stack, by their size in bytes.
type stacked struct {
	b, x int
	all  bool // any may be, so other threads cannot help
}

// execute runs p, and reports whether every position was in range.
func execute(e Element, p *plan.Plan, onStack stacked) bool {
	switch n := p.Elements(); {
	case n < tinyElements && !parallel.Worth(0):
		return walk(e, p, 0, 0)
	case n >= plan.ShuffleFrom && p.Pattern == nil:
		p.Pattern = view.Hide(new(nest.Pattern))
	}
	cost := p.Tune(view.Hide(new(leaf.Swatch)))
	if p.Swatched {
		onStack.b = len(leaf.Swatch{})
	}
	if !onStack.all && parallel.Worth(cost) {
		if ok, done := handOff(e, p, cost, onStack); done {
			return ok
		}
	}
	return walk(e, p, 0, 0)
}

// operand is the memory and layout of an array, of any rank.
type operand struct {
	data unsafe.Pointer
	dims []view.Dim
}

// slice applies k's operation between a, which is not empty, and b.
func slice(e Element, k *nest.Nest, a, b operand, onStack stacked) {
	var loops [inlineLoops]nest.Loop
	p := view.Hide(&plan.Plan{A: a.data, B: b.data})
	p.Op, p.Type, p.Width, p.Pattern, p.Loops = k.Op, k.Type, k.Width, k.Pattern, view.Hide(&loops)[:0]
	p.Slice(a.dims, b.dims)
	execute(e, p, onStack)
}

// applyTo runs k's operation between the selection s from a, and b.
func applyTo(e Element, k *nest.Nest, a unsafe.Pointer, s *index.Selection, b operand, onStack stacked) bool {
	var loops [inlineLoops]nest.Loop
	p := view.Hide(&plan.Plan{A: a, B: b.data})
	p.Op, p.Type, p.Width, p.Loops = k.Op, k.Type, k.Width, view.Hide(&loops)[:0]
	p.Lower(s, b.dims)
	if p.X != nil {
		onStack.x = stackBytes(&s.Terms[0])
	}
	return execute(e, p, onStack)
}
