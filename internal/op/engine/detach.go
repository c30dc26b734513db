package engine

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// detach returns a copy of o, which overlaps the destination of a write. Axes that repeat one element still do.
func detach(e Element, t dtype.Type, width int, o operand) (own operand, err error) {
	from := slices.Clone(o.dims)
	for i, d := range from {
		if d.Stride == 0 {
			from[i].N = 1
		}
	}
	own.dims = slices.Clone(from)
	if own.data, err = e.Allocate(view.Pack(own.dims, width) / width); err != nil {
		return own, err
	}
	slice(e, &nest.Nest{Op: nest.Write, Type: t, Width: width}, own, operand{o.data, from}, stacked{})
	for i, d := range o.dims {
		if d.Stride == 0 {
			own.dims[i] = d
		}
	}
	return own, nil
}

// detachIndex is detach for an index or mask. In the array's own memory it is
// nearly always of the array's width, so the array's kernels can copy it.
func (c *Call) detachIndex(t *index.Term) (operand, error) {
	e, typ, width := c.Elem, c.Array.Type, t.Type.Width()
	if typ.Width() != width {
		e, typ = opaque(width), dtype.Other
	}
	return detach(e, typ, width, operand{t.Data, t.Dims})
}

// opaque is an Element of that many bytes without pointers. It can only copy
// slices, and slowly, but it adds no kernels to a program.
type opaque int

func (o opaque) Run(k *nest.Nest, a, b, x unsafe.Pointer) {
	eachPosition(k.Loops, a, b, x, func(a, b, _ unsafe.Pointer) {
		copy(unsafe.Slice((*byte)(a), o), unsafe.Slice((*byte)(b), o))
	})
}

func (o opaque) Allocate(n int) (unsafe.Pointer, error) {
	if err := alloc.Check(n, int(o)); err != nil {
		return nil, err
	}
	return alloc.Unzeroed(max(n*int(o), 8)), nil
}
