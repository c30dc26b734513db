// Package arrange writes results in which each element is a copy of one of the source's, or of a
// fill value: padding, rolling, tiling, repeating and rearranging. Each is one strided copy or a few.
//
// The result is always row-major and overlaps no source. A mapped source needs view.Guard.
package arrange

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Follow sets dst, in row-major order, to the elements of src that path visits
// from its first. The path has as many positions as dst, and stays inside src.
func Follow(e walk.Element, dst, src *view.View, path []view.Dim) {
	if dst.Size() == 0 {
		return
	}
	axes, rank := axesPool.Get().(*axes), 0
	for _, d := range path {
		rank = axes.add(rank, d.N, 0, d.Stride)
	}
	a, b := operand(e, dst, dst.Data, axes.to[:rank]), operand(e, src, src.Data, axes.from[:rank])
	view.Pack(a.Dims, a.Width)
	walk.Combine(nest.Write, &a, &b)
	axesPool.Put(axes)
}

// axes is room for those of a copy, which may have more than a View holds without allocating.
type axes struct{ to, from [view.MaxRank]view.Dim }

var axesPool = sync.Pool{New: func() any { return new(axes) }}

// add sets the axis after the first rank, and returns the new rank. It leaves out
// an axis of length 1, so that no copy whose size an int can count has too many.
func (a *axes) add(rank, n, to, from int) int {
	if n == 1 {
		return rank
	}
	a.to[rank], a.from[rank] = view.Dim{N: n, Stride: to}, view.Dim{N: n, Stride: from}
	return rank + 1
}

// operand returns some elements of v: those of dims, from the one at data.
func operand(e walk.Element, v *view.View, data unsafe.Pointer, dims []view.Dim) walk.Operand {
	return walk.Operand{Data: data, Dims: dims, Element: e, Width: int(v.Width), Type: v.Type, Mapped: v.Owner != nil}
}
