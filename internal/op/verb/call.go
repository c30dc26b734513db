// Package verb carries out the verbs on untyped arrays: it resolves the index,
// enforces the guarantees, and has the walker move the elements.
//
// A Call, its arrays' headers and its items are on the caller's stack, hidden from
// escape analysis. Nothing here keeps a pointer to them: all
// that the walker needs is first copied into a pooled frame.
package verb

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/op/group"
	"github.com/ndkernel/ndkernel/internal/op/mask"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// Verb says what a Call does with its selection.
type Verb uint8

// The verbs.
const (
	Resolve Verb = iota // Other receives the shape; Array needs no data
	Get                 // Other receives a view, or a new array
	Into                // Other points to a buffer of Room elements, and receives the array at its front
	Clone               // Other receives a new array
	Borrow              // the same, in scratch memory if the elements hold no pointers
	Set                 // Other is the value, applied by Op
	Fill                // Other is one element, which no array holds
	FillOne             // the same, for a selection of exactly one element
)

// Call is one use of a verb.
type Call struct {
	Elem         walk.Element
	Array, Other *view.View
	Ranges       []index.Range // for Resolve: on the heap; receives what a view keeps of each axis
	Loan         alloc.Loan    // after Borrow, the caller returns it
	Room         int           // for Into
	// Combine, if set, applies the value of a Set in place of Op. A program that never accumulates does not link it.
	Combine Combiner
	Mean    *group.Arithmetic // for the Combine of that name
	// Tally, if set, may do the whole of a Set before its positions are checked. It reports whether it has.
	Tally  func(c *Call, size int) bool
	Verb   Verb
	Op     nest.Op
	Copied bool // set if the selection is not a view

	*frame
}

// frame is the part of a call that other threads may read.
type frame struct {
	sel      index.Selection
	counts   plan.MaskCounts // of the last mask
	scratch  alloc.Loan
	selector walk.Selector
}

var frames = sync.Pool{New: func() any { return new(frame) }}

// Count counts a mask of the selection.
func (f *frame) Count(t *index.Term) (int, error) {
	return mask.CountParts(&f.counts, &f.scratch, t.Data, t.Dims, t.Over)
}

// Combiner applies a value to a call's selection.
type Combiner func(c *Call, value walk.Operand) error

// Do carries out the call with the given index.
func (c *Call) Do(items []index.Item) error {
	if err := c.Array.CheckReleased(); err != nil {
		return err
	}
	if c.Verb >= Set && c.Array.ReadOnly {
		return errs.ReadOnly()
	}
	if c.Verb == Get {
		if isView, err := c.view(items); isView || err != nil {
			return err
		}
	}
	c.frame = frames.Get().(*frame)
	err := c.guarded(items)
	c.sel.Reset()
	c.scratch.Return()
	c.counts.MaskBits = nest.MaskBits{}
	frames.Put(c.frame)
	return err
}

// view makes Other the view that the items select, unless they select a copy.
func (c *Call) view(items []index.Item) (isView bool, err error) {
	var s index.Selection
	if err := s.Survey(c.Array, items); err != nil || s.Copies {
		return false, err
	}
	s.Dims = c.Other.Derive(c.Array, s.Rank)
	if err = s.Resolve(c.Array, items); err == nil && c.Other.Size() > 0 {
		c.Other.Data = c.Array.Shift(s.Offset)
	}
	return true, err
}

// guarded looks over the operands, and runs the call under a guard if any is mapped.
func (c *Call) guarded(items []index.Item) error {
	if err := c.Other.CheckReleased(); err != nil {
		return err
	}
	mapped, workspace := c.Array.Owner != nil || c.Other.Owner != nil, c.Array.Workspace
	for i := range items {
		if v := items[i].View(); v != nil {
			if v.Released() {
				return v.CheckReleased()
			}
			mapped = mapped || v.Owner != nil
			if workspace == nil {
				workspace = v.Workspace
			}
		}
	}
	if c.Verb < Set {
		c.Other.Workspace = workspace
	}
	if !mapped {
		return c.run(items)
	}
	err := view.GuardAlways(func() error {
		for i := range items {
			if v := items[i].View(); v != nil {
				v.Probe()
			}
		}
		return c.run(items)
	}, c.Other)
	runtime.KeepAlive(c.Array.Owner)
	runtime.KeepAlive(items)
	return err
}

func (c *Call) run(items []index.Item) error {
	s := &c.sel
	if err := s.Survey(c.Array, items); err != nil {
		return err
	}
	c.Copied, s.Dims, s.Ranges, s.Counter = s.Copies, s.NewDims(s.Rank), c.Ranges, c.frame
	// A fill needs no count, unless that may be what exceeds the limit.
	s.SkipCount = c.Verb == Fill && alloc.CheckWork(c.Array.Size()) == nil
	if err := s.Resolve(c.Array, items); err != nil {
		return err
	}
	size, err := s.Size()
	if err == nil && s.Copies {
		err = c.checkSize(size)
	}
	if err == nil && c.Tally != nil && c.Tally(c, size) {
		return nil
	}
	if err == nil && size > 0 && c.Verb != Resolve {
		c.widenPositions()
	}
	// Kernels check positions as they read. But a write must know first, and
	// where no kernel can run, none will look.
	noKernel := c.Verb == Resolve || size == 0 || c.Array.Size() == 0
	if err == nil && (c.Verb >= Set || noKernel) {
		err = c.checkPositions()
	}
	switch {
	case err != nil:
		return err
	case c.Verb >= Set:
		return c.write(size)
	}
	return c.read(size)
}

// checkSize refuses a selection by index arrays that is too large to store or, where none is stored, to go through.
func (c *Call) checkSize(size int) error {
	switch c.Verb {
	case Resolve:
		return nil
	case Get, Clone, Borrow:
		return alloc.Check(size, int(c.Array.Width))
	}
	return alloc.CheckWork(size)
}

func errChanged() error { return errs.New(errs.ErrIndex, "an index array changed while it was in use") }

// span returns the memory that the selection, which is not empty, may touch.
func (c *Call) span() view.Span {
	span := view.SpanAt(c.Array.Shift(c.sel.Offset), int(c.Array.Width)).Across(c.sel.Dims)
	for i := range c.sel.Terms {
		span = c.sel.Terms[i].Reach(span)
	}
	return span
}

// describe makes the zero Operand o some elements of the array's type.
func (c *Call) describe(o *walk.Operand, data unsafe.Pointer, dims []view.Dim, mapped bool) {
	o.Data, o.Dims, o.Element, o.Width, o.Type, o.Mapped = data, dims, c.Elem, int(c.Array.Width), c.Array.Type, mapped
}

// apply runs op between the selection, which is not empty, and b.
func (c *Call) apply(op nest.Op, b *walk.Operand) error {
	var a walk.Operand
	c.describe(&a, c.Array.Data, nil, c.Array.Owner != nil)
	if c.selector.Apply(op, &a, &c.sel, &c.counts, b) {
		return nil
	}
	if err := c.checkPositions(); err != nil {
		return err
	}
	return errChanged()
}
