package verb

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// read copies the size elements of the selection to a row-major result.
func (c *Call) read(size int) (err error) {
	r := c.Other
	r.Width, r.Type = c.Array.Width, c.Array.Type
	dims := r.SetRank(len(c.sel.Dims))
	copy(dims, c.sel.Dims)
	bytes := view.Pack(dims, int(r.Width))
	switch {
	case size == 0 && c.Verb != Into && c.Verb != Resolve && r.Workspace != nil: // so that it is released like any other result
		return r.Allocate(c.Elem, 0)
	case c.Verb == Resolve || size == 0:
		return nil
	case c.Verb == Into && size > c.Room:
		return errs.ShortBuffer(c.Room, size)
	case c.Verb == Into && c.reads(view.SpanAt(r.Data, bytes)):
		return walk.ThroughTemporary(c.Elem, r, func(temporary view.View) error { return c.readTo(&temporary) })
	case c.Verb == Borrow && r.Type != dtype.Other:
		r.Data, err = c.Loan.BorrowChecked(size, int(r.Width))
	case c.Verb != Into:
		err = r.Allocate(c.Elem, size)
	}
	if err != nil {
		return err
	}
	return c.readTo(r)
}

func (c *Call) readTo(r *view.View) error {
	if _, err := c.prepareMasks(); err != nil {
		return err
	}
	if c.Array.Owner != nil {
		c.readAhead()
	}
	var b walk.Operand
	c.describe(&b, r.Data, r.Dims(), false)
	return c.apply(nest.Read, &b)
}

// reads reports whether any operand of a read lies in span.
func (c *Call) reads(span view.Span) bool {
	for i := range c.sel.Terms {
		if c.sel.Terms[i].Span().Overlaps(span) {
			return true
		}
	}
	// A bad position shows only midway, and must leave even the array's unselected elements alone.
	return c.Array.Span().Overlaps(span) && (len(c.sel.Terms) > 0 || c.span().Overlaps(span))
}
