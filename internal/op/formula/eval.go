package formula

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/nd"
)

// plan is one computation of a formula. All its memory is used again by a later one.
type plan struct {
	values []*value     // each after its arguments
	arrays []*view.View // the user's, in the order that they were met
	few    []resolved
	many   map[*Node]*value
	steps  int

	node *Node // that is being resolved
	err  error // in resolving it

	slots   arena[value]
	passes  arena[pass]
	dims    arena[view.Dim]
	ints    arena[int]
	origins arena[origin]
	numbers arena[uint64]

	outline  nd.Selection
	result   view.View
	to, from view.View // of a copy

	// These belong to the pass that is running.
	program program
	parts   []part
	failed  atomic.Pointer[value] // the first that has found an error
}

var plans = sync.Pool{New: func() any { return new(plan) }}

// release ends the computation.
func (p *plan) release() {
	const mostKept = 1 << 15 // values, which take a few hundred bytes each
	for _, v := range p.values {
		v.loan.Return()
		*v = value{}
	}
	if len(p.values) > mostKept {
		return
	}
	if len(p.few) == fewNodes {
		clear(p.many)
	}
	p.values, p.arrays, p.few, p.steps, p.node, p.err = p.values[:0], emptied(p.arrays), emptied(p.few), 0, nil, nil
	p.program.registers = emptied(p.program.registers)
	p.result, p.to, p.from, p.outline = view.View{}, view.View{}, view.View{}, nd.Selection{}
	p.slots.reset()
	p.passes.reset()
	p.dims.reset()
	p.ints.reset()
	p.origins.reset()
	p.numbers.reset()
	plans.Put(p)
}

// start resolves the formula n, for the method of package calc that is named.
func (p *plan) start(n *Node, method string) (*value, error) {
	if n == nil {
		return nil, errs.During(method, errZero())
	}
	return p.resolve(n)
}

// Eval computes n into a new array.
func Eval[T any](n *Node) (nd.Array[T], error) { return evalTo[T](n, "calc: Eval", nil, -1) }

// EvalInto computes n into the front of buf.
func EvalInto[T any](n *Node, buf []T) (nd.Array[T], error) {
	return evalTo[T](n, "calc: EvalInto", unsafe.Pointer(unsafe.SliceData(buf)), len(buf))
}

func evalTo[T any](n *Node, method string, buf unsafe.Pointer, room int) (nd.Array[T], error) {
	p := plans.Get().(*plan)
	defer p.release()
	if err := p.eval(n, method, buf, room); err != nil {
		return nd.Array[T]{}, err
	}
	return arrayOf[T](&p.result), nil
}

// eval computes n into p.result. That has room elements at buf, or new memory if room is negative.
func (p *plan) eval(n *Node, method string, buf unsafe.Pointer, room int) error {
	root, err := p.start(n, method)
	if err != nil {
		return err
	}
	root.describe(&p.result)
	p.result.Data, p.result.Owner, p.result.Workspace = buf, nil, root.workspace
	if room < 0 {
		err = p.result.Allocate(root.kind.element, root.size)
	} else if room < root.size {
		err = errs.ShortBuffer(room, root.size)
	}
	if err != nil {
		return errs.During(method, err)
	}
	p.result.Pack()
	return p.compute(root, room < 0)
}

// Store computes n into dst[idx].
func Store[T any](n *Node, dst nd.Array[T], idx []nd.Index) error {
	const method = "calc: Store"
	p := plans.Get().(*plan)
	defer p.release()
	root, err := p.start(n, method)
	if err != nil {
		return err
	}
	if dst.IsReadOnly() {
		return errs.During(method, errs.ReadOnly())
	}
	if err := viewOf(&dst).CheckReleased(); err != nil {
		return errs.During(method, err)
	}
	if len(idx) > 0 {
		s, err := p.selection(viewOf(&dst).Dims(), idx)
		if err == nil && s.IsView {
			dst, err = dst.Get(idx...)
			idx = nil
		}
		if err != nil {
			return errs.During(method, err)
		}
	}
	if p.result = *viewOf(&dst); len(idx) == 0 && root.verb != source && sameShape(root.dims, p.result.Dims()) {
		return p.compute(root, false)
	}
	// Set does the rest: it broadcasts the value, or scatters it.
	if root.describe(&p.result); root.verb != source {
		if err := root.borrow(); err != nil {
			return err
		}
		p.result.Data = root.at
		if err := p.compute(root, true); err != nil {
			return err
		}
	}
	return errs.During(method, dst.Set(arrayOf[T](&p.result), idx...))
}

// sameShape reports whether two shapes differ only by leading axes of length 1.
func sameShape(a, b []view.Dim) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	extra := len(a) - len(b)
	return !slices.ContainsFunc(a[:extra], func(d view.Dim) bool { return d.N != 1 }) &&
		slices.EqualFunc(a[extra:], b, func(a, b view.Dim) bool { return a.N == b.N })
}

// describe makes dst the header of v.
func (v *value) describe(dst *view.View) {
	*dst = view.View{Data: v.at, Owner: v.owner, Width: uint32(v.kind.width), Type: v.kind.dtype}
	copy(dst.SetRank(len(v.dims)), v.dims)
}

// borrow gives v scratch memory.
func (v *value) borrow() (err error) {
	v.at, err = v.loan.BorrowChecked(v.size, v.kind.width)
	return v.node.blame(err)
}

// selection applies idx to the lengths in dims.
func (p *plan) selection(dims []view.Dim, idx []nd.Index) (*index.Outline, error) {
	var err error
	p.outline, err = nd.Resolve(p.shapeOf(dims), idx...)
	return (*index.Outline)(unsafe.Pointer(&p.outline)), err
}

func (p *plan) shapeOf(dims []view.Dim) []int {
	shape := p.ints.take(len(dims))
	for i, d := range dims {
		shape[i] = d.N
	}
	return shape
}

// A Selection is its Outline and nothing else.
var _ [unsafe.Sizeof(index.Outline{})]byte = [unsafe.Sizeof(nd.Selection{})]byte{}
