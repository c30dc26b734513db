// Package engine carries out the verbs on untyped arrays: it resolves the
// index, enforces the guarantees, and runs the plan in tiles and on threads.
//
// Its callers hide their stack from escape analysis (see view.Hide). So nothing
// here may keep a pointer it was given, or put one on the heap; the one place
// where operands reach other goroutines is handoff.go.
package engine

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/dtype"
	"github.com/ndkernel/ndkernel/internal/leaf"
	"github.com/ndkernel/ndkernel/internal/mask"
	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/internal/parallel"
	"github.com/ndkernel/ndkernel/internal/plan"
	"github.com/ndkernel/ndkernel/internal/view"
)

// Element is what the engine needs of an element type.
type Element interface {
	// Run runs the type's kernel for k.
	Run(k *nest.Nest, a, b, x unsafe.Pointer)
	// Allocate returns room for n elements, which must all be written before a user sees them.
	Allocate(n int) (unsafe.Pointer, error)
}

// Kernel identifies one run of a kernel, for Trace.
//
// Each element type has the kernels of ranks 1 to 6 for Slice with Write, and
// for Gather, Pick and Mask with Read and Write; those of Gather and Pick come
// Narrow (int32 index) or not. Numbers also have ranks 2 to 6 for every family
// with Add, Mul, Min, Max and Divide (the last step of a mean), Narrow only for Add.
// Rank counts the plan's loops, not the Row of a Gather or Mask.
type Kernel struct {
	Type   dtype.Type
	Family nest.Family
	Op     nest.Op
	Rank   int
	Narrow bool
	Pair   bool      // a Pick with Read, Write or Add has two indices
	Shared bool      // the write keeps to a nest.Share
	Leaf   nest.Leaf // if not NoLeaf, it runs in place of the two innermost Go loops
}

// Trace is told of every kernel run, from any goroutine, if a test sets it while the library is idle.
var Trace func(Kernel)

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
	if p.Elements() < tinyElements && !parallel.Worth(0) {
		return walk(e, p, 0, 0)
	}
	cost := p.Tune(view.Hide(new(nest.Pattern)), view.Hide(new(leaf.Swatch)))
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

func invoke(e Element, k *nest.Nest, a, b, x unsafe.Pointer) {
	if Trace != nil {
		Trace(Kernel{k.Type, k.Family, k.Op, len(k.Loops), k.Narrow, k.Pair.Data != nil, k.Share.N > 0, k.Leaf})
	}
	e.Run(k, a, b, x)
}

// Copy copies src, which broadcasts to the shape of dst, into dst. They must
// not overlap, both must be on the heap, and a mapped src needs view.Guard.
func Copy(e Element, dst, src *view.View) { copyView(e, dst, src, stacked{}) }

// CopyHere is Copy on the calling goroutine alone, so the operands may be anywhere.
func CopyHere(e Element, dst, src *view.View) { copyView(e, dst, src, stacked{all: true}) }

func copyView(e Element, dst, src *view.View, onStack stacked) {
	if to, from := view.Hide(dst), view.Hide(src); to.Size() > 0 {
		k := nest.Nest{Op: nest.Write, Type: to.Type, Width: int(to.Width)}
		slice(e, &k, operand{to.Data, to.Dims()}, operand{from.Data, from.Dims()}, onStack)
	}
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
	p.Op, p.Type, p.Width, p.Loops = k.Op, k.Type, k.Width, view.Hide(&loops)[:0]
	p.Slice(a.dims, b.dims)
	execute(e, p, onStack)
}

// Count returns the number of true entries in a mask. A mapped one needs view.Guard.
func Count(entries *view.View) int {
	m := view.Hide(entries)
	return mask.Count(m.Data, m.Dims(), m.Dims(), nil)
}
