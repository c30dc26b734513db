// Package arrange writes results in which each element is a copy of one of the source's, or of a
// fill value: padding, rolling, tiling, repeating and rearranging. Each is one strided copy or a few.
//
// The result is always row-major and overlaps no source. A mapped source needs view.Guard.
package arrange

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Follow sets dst, in row-major order, to the elements of src that path visits
// from its first. The path has as many positions as dst, and stays inside src.
func Follow(e walk.Element, dst, src *view.View, path []view.Dim) {
	if dst.Size() == 0 {
		return
	}
	c, rank := newCopier(e, src), 0
	defer c.release()
	for _, d := range path {
		rank = c.add(rank, d.N, 0, d.Stride)
	}
	for i, stride := rank-1, int(dst.Width); i >= 0; i-- {
		c.axes[i].A, stride = stride, stride*c.axes[i].N
	}
	c.copy(rank, dst.Data, src.Data, false)
}
