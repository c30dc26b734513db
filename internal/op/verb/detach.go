package verb

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// detachIndex replaces an index or mask that overlaps the destination of a write by a copy.
// In the array's own memory it is nearly always of the array's width, so the array's kernels can copy it.
func (c *Call) detachIndex(t *index.Term) error {
	var o walk.Operand
	c.describe(&o, t.Data, t.Dims, false)
	if width := t.Type.Width(); o.Type.Width() != width {
		o.Element, o.Type, o.Width = opaque(width), dtype.Other, width
	}
	own, err := walk.Detach(&o)
	if err != nil {
		return err
	}
	t.Data, t.Dims = own.Data, own.Dims
	if t.Kind == index.Mask && !c.sel.Uncounted { // the copy's axes may merge differently, which moves the parts
		_, err = c.Count(t)
	}
	return err
}

// opaque is an Element of that many bytes without pointers. It can only copy
// slices, and slowly, but it adds no kernels to a program.
type opaque int

func (o opaque) Run(k *nest.Nest, a, b, x unsafe.Pointer) {
	walk.EachPosition(k.Loops, a, b, x, func(a, b, _ unsafe.Pointer) {
		copy(unsafe.Slice((*byte)(a), o), unsafe.Slice((*byte)(b), o))
	})
}

func (o opaque) Allocate(n int) (unsafe.Pointer, error) {
	if err := alloc.Check(n, int(o)); err != nil {
		return nil, err
	}
	return alloc.Unzeroed(max(n*int(o), 8)), nil
}
