// Package arrange writes results in which each element is a copy of one of the source's, or of a
// fill value: padding, rolling, tiling, repeating and rearranging. Each is one strided copy or a few.
//
// The result is always row-major and overlaps no source. A mapped source needs view.Guard.
package arrange

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Follow sets dst, in row-major order, to the elements of src that path visits
// from its first. The path has as many positions as dst, and stays inside src.
func Follow(e walk.Element, dst, src *view.View, path []view.Dim) {
	if dst.Size() == 0 {
		return
	}
	c, rank, from := newCopier(e, src), 0, src.Data
	defer c.release()
	for _, d := range path {
		rank = c.add(rank, d.N, 0, d.Stride)
	}
	if bytes := c.repeatedBytes(rank); bytes > 0 {
		var loan alloc.Loan
		defer loan.Return()
		from = c.stage(rank, loan.Borrow(bytes), src)
	}
	for i, stride := rank-1, int(dst.Width); i >= 0; i-- {
		c.axes[i].A, stride = stride, stride*c.axes[i].N
	}
	c.copy(rank, dst.Data, from, false)
}

// repeatedBytes returns the size of the box's distinct elements, if they are far apart and it pays to stage
// them: they repeat often, or along the last axis, which leaves no transpose for the walker to find. Otherwise it returns 0.
func (c *copier) repeatedBytes(rank int) int {
	const often, cacheLine, least, most = 4, 64, 256, 16 << 20
	bytes, times, step := c.kernel.Width, 1, 0
	for _, l := range c.axes[:rank] {
		if l.B == 0 {
			times *= l.N
		} else {
			bytes, step = bytes*l.N, l.B
		}
	}
	if max(step, -step) < cacheLine || times < often && c.axes[rank-1].B != 0 || bytes < least || bytes > most || c.kernel.Type == dtype.Other {
		return 0
	}
	return bytes
}

// stage copies the box's distinct elements to buffer, which it makes the box's source and returns.
func (c *copier) stage(rank int, buffer unsafe.Pointer, src *view.View) unsafe.Pointer {
	first, n := newCopier(c.element, src), 0
	defer first.release()
	for _, l := range c.axes[:rank] {
		if l.B != 0 {
			n = first.add(n, l.N, 0, l.B)
		}
	}
	for i, k, stride := rank-1, n-1, c.kernel.Width; k >= 0; i-- {
		if l := &c.axes[i]; l.B != 0 {
			first.axes[k].A, l.B, stride, k = stride, stride, stride*l.N, k-1
		}
	}
	first.copy(n, buffer, src.Data, false)
	return buffer
}
