package engine

import (
	"unsafe"

	"github.com/ndkernel/ndkernel"
	"github.com/ndkernel/ndkernel/internal/alloc"
	"github.com/ndkernel/ndkernel/internal/dtype"
	"github.com/ndkernel/ndkernel/internal/errs"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/mask"
	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/internal/view"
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
			own, err := detach(octets{}, dtype.Uint8, 1, operand{t.Data, t.Dims}, t.Type.Width())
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
		if value, err = detach(c.Elem, c.Array.Type, width, value, 1); err != nil {
			return err
		}
	}
	if c.Verb == Mean {
		return c.mean(value)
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

// detach returns a copy of o, each of whose entries is parts elements of the
// given type and width. Axes that repeat one entry still do.
func detach(e Element, t dtype.Type, width int, o operand, parts int) (own operand, err error) {
	from := make([]view.Dim, 0, len(o.dims)+1)
	for _, d := range o.dims {
		if d.Stride == 0 {
			d.N = 1
		}
		from = append(from, d)
	}
	from = append(from, view.Dim{N: parts, Stride: width})
	to := append([]view.Dim(nil), from...)
	if own.data, err = e.Allocate(view.Pack(to, width) / width); err != nil {
		return own, err
	}
	slice(e, &nest.Nest{Op: nest.Write, Type: t, Width: width}, operand{own.data, to}, operand{o.data, from}, stacked{})
	for i, d := range o.dims {
		if d.Stride == 0 {
			to[i] = d
		}
	}
	own.dims = to[:len(o.dims)]
	return own, nil
}

// octets is the Element that copies an index of any type.
type octets struct{}

func (octets) Run(k *nest.Nest, a, b, x unsafe.Pointer) { ndkernel.Uint8(k, a, b, x) }

func (octets) Allocate(n int) (unsafe.Pointer, error) {
	if err := alloc.Check(n, 1); err != nil {
		return nil, err
	}
	return alloc.Unzeroed(n), nil
}
