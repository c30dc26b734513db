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
	axes := axesPool.Get().(*axes)
	from := axes.from[:0]
	for _, d := range path {
		if d.N > 1 { // so at most 62 are left
			from = append(from, d)
		}
	}
	a, b := operand(e, dst, dst.Data, append(axes.to[:0], from...)), operand(e, src, src.Data, from)
	view.Pack(a.Dims, a.Width)
	walk.Combine(nest.Write, &a, &b)
	axesPool.Put(axes)
}

// axes is room for those of a copy, which may have more than a View holds without allocating.
type axes struct{ to, from [view.MaxRank]view.Dim }

var axesPool = sync.Pool{New: func() any { return new(axes) }}

// operand returns some elements of v: those of dims, from the one at data.
func operand(e walk.Element, v *view.View, data unsafe.Pointer, dims []view.Dim) walk.Operand {
	return walk.Operand{Data: data, Dims: dims, Element: e, Width: int(v.Width), Type: v.Type, Mapped: v.Owner != nil}
}

// Border says what lies beyond the ends of an axis.
type Border uint8

// The borders. Package nd exports and documents all but Constant.
const (
	Edge Border = iota
	Reflect
	Symmetric
	Wrap
	Constant
)

// Extend sets dst from src, which has the same rank and continues beyond its ends as the border says.
// The first axes of src start at the given positions of dst, and the others at 0.
// For Constant, fill is the value; for the others, src is not empty unless dst is.
func Extend(e walk.Element, dst, src *view.View, starts []int, border Border, fill *view.View) {
	if dst.Size() == 0 || dst.Width == 0 {
		return
	}
	if src.Size() == 0 {
		walk.Copy(e, dst, fill)
		return
	}
	x := extension{e, dst, src, fill, starts, border}
	var room [2 * view.InlineRank]loop
	x.copyFrom(0, room[:0], 0, 0)
}

type extension struct {
	element        walk.Element
	dst, src, fill *view.View
	starts         []int
	border         Border
}

// loop is one axis of a copy: its length, and its strides in the result and in the source.
type loop struct{ n, to, from int }

// copyFrom cuts the axes from the given one on into runs, and copies each combination
// of them. The earlier axes have given the loops, and the offsets in bytes to and from.
func (x *extension) copyFrom(axis int, loops []loop, to, from int) {
	dst, src := x.dst.Dims(), x.src.Dims()
	if axis == len(x.starts) {
		for ; axis < len(dst); axis++ {
			loops = append(loops, loop{dst[axis].N, dst[axis].Stride, src[axis].Stride})
		}
		x.copy(loops, x.dst.Shift(to), x.src, x.src.Shift(from))
		return
	}
	d, at := dst[axis], 0
	if period := x.border.period(src[axis].N); period > 0 && d.N/2 >= period {
		x.copyRuns(axis, 0, period, append(loops, loop{d.N / period, period * d.Stride, 0}), to, from)
		at = d.N - d.N%period
	}
	x.copyRuns(axis, at, d.N, loops, to, from)
}

// copyRuns is copyFrom for the positions from at up to end.
func (x *extension) copyRuns(axis, at, end int, loops []loop, to, from int) {
	d, s := x.dst.Dims()[axis], x.src.Dims()[axis]
	for at < end {
		first, step, n := x.border.run(at-x.starts[axis], s.N)
		n = min(n, end-at)
		if first >= 0 {
			x.copyFrom(axis+1, append(loops, loop{n, d.Stride, step * s.Stride}), to+at*d.Stride, from+first*s.Stride)
		} else {
			width := int(x.dst.Width)
			x.copy(append(loops, loop{n * d.Stride / width, width, 0}), x.dst.Shift(to+at*d.Stride), x.fill, x.fill.Data)
		}
		at += n
	}
}

func (x *extension) copy(loops []loop, to unsafe.Pointer, src *view.View, from unsafe.Pointer) {
	var a, b view.View
	rank := 0
	for _, l := range loops {
		rank += min(l.n-1, 1)
	}
	as, bs := a.Derive(x.dst, rank), b.Derive(src, rank)
	i := 0
	for _, l := range loops {
		if l.n > 1 {
			if src == x.fill {
				l.from = 0
			}
			as[i], bs[i] = view.Dim{N: l.n, Stride: l.to}, view.Dim{N: l.n, Stride: l.from}
			i++
		}
	}
	a.Data, b.Data = to, from
	walk.Copy(x.element, &a, &b)
}
