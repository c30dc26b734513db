package engine

import (
	"runtime"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/mask"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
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
	Fill                // Other is one element, on the stack
	FillOne             // the same, for a selection of exactly one element
)

// Call is one use of a verb.
type Call struct {
	Elem         Element
	Array, Other *view.View
	Ranges       []index.Range // for Resolve: receives what a view keeps of each axis
	Loan         alloc.Loan    // after Borrow, the caller returns it
	Room         int           // for Into
	// Combine, if set, applies the value of a Set in place of Op. A program that never names Mean does not link it.
	Combine Combiner
	Verb    Verb
	Op      nest.Op
	Copied  bool // set if the selection is not a view

	sel index.Selection
}

// Combiner applies a value to a call's selection.
type Combiner func(c *Call, value operand) error

// Do carries out the call with the given index.
func (c *Call) Do(items []index.Item) error {
	if c.Verb >= Set && c.Array.ReadOnly {
		return errs.ReadOnly()
	}
	s := &c.sel
	if err := s.Survey(c.Array, items); err != nil {
		return err
	}
	if c.Copied = s.Copies; c.Verb == Get && !s.Copies {
		s.Dims = c.Other.Derive(c.Array, s.Rank)
		err := s.Resolve(c.Array, items)
		if err == nil && c.Other.Size() > 0 {
			c.Other.Data = c.Array.Shift(s.Offset)
		}
		return err
	}
	mapped := c.Array.Owner != nil || c.Other.Owner != nil
	for i := range items {
		v := items[i].View()
		mapped = mapped || v != nil && v.Owner != nil
	}
	if mapped {
		return c.guarded(items)
	}
	return c.withRoom(items)
}

// guarded runs a call that reads a mapped file.
func (c *Call) guarded(items []index.Item) error {
	err := view.Guard(func() error {
		for i := range items {
			if v := items[i].View(); v != nil {
				v.Probe()
			}
		}
		return c.withRoom(items)
	}, c.Other)
	runtime.KeepAlive(c.Array.Owner)
	runtime.KeepAlive(items)
	return err
}

// withRoom gives the selection its room. Terms may point into the stack, so they stay on it however many there are.
func (c *Call) withRoom(items []index.Item) error {
	const fewTerms = 2
	if c.sel.Arrays > fewTerms {
		return c.withManyTerms(items)
	}
	return c.run(items, view.Hide(new([fewTerms]index.Term))[:0])
}

//go:noinline
func (c *Call) withManyTerms(items []index.Item) error {
	if c.sel.Arrays <= view.InlineRank {
		return c.run(items, view.Hide(new([view.InlineRank]index.Term))[:0])
	}
	return c.run(items, view.Hide(new([view.MaxRank]index.Term))[:0])
}

func (c *Call) run(items []index.Item, terms []index.Term) error {
	var room struct {
		dims  [3 * view.InlineRank]view.Dim
		tally mask.Tally
	}
	s := &c.sel
	s.Terms, s.Spare, s.Tally, s.Ranges = terms, view.Hide(&room.dims)[:], view.Hide(&room.tally), c.Ranges
	s.Dims = s.Borrow(s.Rank)
	// A fill needs no count, unless that may be what exceeds the limit.
	s.SkipCount = c.Verb == Fill && alloc.Allows(c.Array.Size(), int(c.Array.Width))
	defer s.Tally.Release()
	err := c.resolved(items)
	if c.Verb != Borrow {
		c.Loan.Return()
	}
	s.Dims, s.Terms, s.Spare, s.Tally = nil, nil, nil, nil // they point into this frame
	return err
}

func (c *Call) resolved(items []index.Item) error {
	s := &c.sel
	if err := s.Resolve(c.Array, items); err != nil {
		return err
	}
	size, err := s.Size()
	if err == nil && s.Copies && c.Verb != Resolve {
		err = alloc.Check(size, int(c.Array.Width))
	}
	// Kernels check positions as they read. But a write must know first, and
	// where no kernel can run, none will look.
	if err == nil && (c.Verb >= Set || c.Verb == Resolve || size == 0 || c.Array.Size() == 0) {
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

// checkPositions returns an error for the first index entry that is out of range.
func (c *Call) checkPositions() error {
	for i := range c.sel.Terms {
		if t := &c.sel.Terms[i]; t.Kind == index.Positions && !c.sel.Unchecked {
			if err := position.Check(t.Data, t.Dims, t.Type, t.Axis, t.Size); err != nil {
				return err
			}
		}
	}
	return nil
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

// apply runs op between the selection, which is not empty, and b.
func (c *Call) apply(op nest.Op, b operand, onStack stacked) error {
	k := nest.Nest{Op: op, Type: c.Array.Type, Width: int(c.Array.Width)}
	if applyTo(c.Elem, &k, c.Array.Shift(c.sel.Offset), &c.sel, b, onStack) {
		return nil
	}
	if err := c.checkPositions(); err != nil {
		return err
	}
	return errChanged()
}
