package engine

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/mask"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// write applies the value to the size elements of the selection, whose
// positions have been checked. All that can fail comes before the first store.
func (c *Call) write(size int) error {
	if c.Verb == FillOne && size != 1 {
		return errs.NotScalar(view.ShapeOf(c.sel.Dims), size)
	}
	value := operand{c.Other.Data, c.Other.Dims()}
	if !broadcasts(value.dims, c.sel.Dims) {
		return errs.Mismatch(errs.ErrShape, "cannot broadcast a value of shape %s to the selection, of shape %s", c.Other.Shape(), view.ShapeOf(c.sel.Dims))
	}
	if size == 0 {
		return nil
	}
	err := c.listMasks()
	if err != nil {
		return err
	}
	span := c.span()
	for i := range c.sel.Terms {
		if t := &c.sel.Terms[i]; t.Span().Overlaps(span) {
			own, err := c.detachIndex(t)
			if err != nil {
				return err
			}
			t.Data, t.Dims, t.OnStack = own.data, own.dims, false
			if t.Kind == index.Mask && !c.sel.Uncounted { // the copy's axes may merge differently, which moves the parts
				mask.Count(t.Data, t.Dims, t.Over, c.sel.Tally)
			}
		}
	}
	width := int(c.Array.Width)
	if c.Verb >= Fill { // a value that holds pointers cannot be copied as bytes for other threads
		return c.apply(nest.Write, value, stacked{b: width, all: c.Array.Type == dtype.Other})
	}
	if c.Other.Span().Overlaps(span) {
		if value, err = detach(c.Elem, c.Array.Type, width, value); err != nil {
			return err
		}
	}
	if c.Combine != nil {
		return c.Combine(c, value)
	}
	return c.apply(c.Op, value, stacked{})
}

// broadcasts reports whether value stretches to fill dims, ignoring extra leading axes of length 1.
func broadcasts(value, dims []view.Dim) bool {
	for i, d := range value {
		if axis := len(dims) - len(value) + i; d.N != 1 && (axis < 0 || d.N != dims[axis].N) {
			return false
		}
	}
	return true
}
