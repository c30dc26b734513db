package verb

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// write applies the value to the size elements of the selection, whose
// positions have been checked. All that can fail comes before the first store.
func (c *Call) write(size int) error {
	if c.Verb == FillOne && size != 1 {
		return errs.NotScalar(view.ShapeOf(c.sel.Dims), size)
	}
	var value walk.Operand
	c.describe(&value, c.Other.Data, c.Other.Dims(), c.Other.Owner != nil)
	if !broadcasts(value.Dims, c.sel.Dims) {
		return errs.Mismatch(errs.ErrShape, "cannot broadcast a value of shape %s to the selection, of shape %s", c.Other.Shape(), view.ShapeOf(c.sel.Dims))
	}
	if size == 0 {
		return nil
	}
	some, err := c.prepareMasks()
	if err != nil || !some {
		return err
	}
	span := c.span()
	for i := range c.sel.Terms {
		if t := &c.sel.Terms[i]; t.Span().Overlaps(span) {
			if err := c.detachIndex(t); err != nil {
				return err
			}
		}
	}
	if c.Verb >= Fill {
		return c.apply(nest.Write, &value)
	}
	if value.Span().Overlaps(span) {
		if value, err = walk.Detach(&value); err != nil {
			return err
		}
	}
	if c.Combine != nil {
		return c.Combine(c, value)
	}
	return c.apply(c.Op, &value)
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
