package arrange

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/machine"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Each axis of an extended array falls into a few runs: the source's own positions, and the
// borders. Each combination of runs is a box that one strided copy fills. Since those of a last
// axis share cache lines, a large result is done a tile at a time, while that is in the cache.
// Benchmark for that: "pad feature maps".

// Extend sets dst from src, which has the same rank and continues beyond its ends as the border says.
// The first axes of src start at the given positions of dst, and the others at 0. For Constant,
// fill points to the value, on the heap. For the others, src is not empty unless dst is.
func Extend(e walk.Element, dst, src *view.View, starts []int, border Border, fill unsafe.Pointer) {
	size, to, from := dst.Size(), dst.Dims(), src.Dims()
	if size == 0 || dst.Width == 0 {
		return
	}
	for n := len(starts); n > 0 && starts[n-1] == 0 && to[n-1].N == from[n-1].N; n-- {
		starts = starts[:n-1] // that axis stays as it is
	}
	empty := src.Size() == 0
	if !empty && size*int(dst.Width) > walk.LargeTile && interleave(to, from, len(starts)) {
		extendTiles(e, dst, src, starts, border, fill)
		return
	}
	b := boxes{copier: newCopier(e, src), dst: dst.Data, src: src.Data, fill: fill, border: border}
	if a := (layout{to: to, from: from, starts: starts}); empty {
		b.fillFrom(&a, 0, 0, 0)
	} else {
		b.cut(&a, 0, 0, 0, 0)
	}
	b.release()
}

// interleave reports whether a tile would hold parts of several boxes, when so many axes change. A
// transposed source is left to the tiles of each copy, which take whole cache lines of it.
func interleave(to, from []view.Dim, changed int) bool {
	if changed < 2 {
		return false
	}
	last, step := to[changed-1], from[len(from)-1].Stride
	return last.N*last.Stride < walk.LargeTile && max(step, -step) < machine.CacheLine
}

// extension is the kernel of extendTiles.
type extension struct {
	element  walk.Element
	dst, src view.View
	fill     unsafe.Pointer
	border   Border
	changed  int
	starts   [view.MaxRank]int
}

var extensions walk.Pool[extension]

func extendTiles(e walk.Element, dst, src *view.View, starts []int, border Border, fill unsafe.Pointer) {
	x, w := extensions.Get(), walk.Over(dst)
	defer extensions.Put(x)
	defer w.End()
	x.element, x.dst, x.src, x.fill, x.border, x.changed = e, *dst, *src, fill, border, copy(x.starts[:], starts)
	w.Cut(walk.LargeTile / int(dst.Width))
	w.Even()
	w.Run(x, walk.Cost(dst.Size(), 2*int(dst.Width)))
}

func (x *extension) Run(t *walk.Tile) {
	b := boxes{copier: newCopier(x.element, &x.src), dst: x.dst.Data, src: x.src.Data, fill: x.fill, border: x.border}
	for t.Next() {
		b.cut(&layout{x.dst.Dims(), x.src.Dims(), x.starts[:x.changed], t.Axes}, 0, 0, 0, 0)
	}
	b.release()
}

// layout says where the source lies in the result, and which part of that to fill.
type layout struct {
	to, from []view.Dim
	starts   []int
	tile     []walk.Cut // nil for the whole; it cuts no axis after those of starts
}

// span returns the tile's positions on an axis.
func (a *layout) span(axis int) (at, end int) {
	if a.tile == nil {
		return 0, a.to[axis].N
	}
	return a.tile[axis].Start, a.tile[axis].Start + a.tile[axis].N
}

// boxes is one thread's work. Its layout is kept apart, which lets the compiler leave that on the stack.
type boxes struct {
	*copier
	dst, src, fill unsafe.Pointer
	border         Border
}

// cut cuts the axes from the given one on into runs, and copies each combination of them.
// The earlier ones have given the box rank axes, and its offsets in bytes to and from.
func (b *boxes) cut(a *layout, axis, rank, to, from int) {
	if axis == len(a.starts) {
		for ; axis < len(a.to); axis++ {
			rank = b.add(rank, a.to[axis].N, a.to[axis].Stride, a.from[axis].Stride)
		}
		b.copy(rank, unsafe.Add(b.dst, to), unsafe.Add(b.src, from), false)
		return
	}
	at, end := a.span(axis)
	// Whole periods are one more axis of the box, or a short source would take a copy for each.
	if period := b.border.Period(a.from[axis].N); period > 0 && (end-at)/2 >= period {
		times := (end - at) / period
		b.cutRuns(a, axis, at, at+period, b.add(rank, times, period*a.to[axis].Stride, 0), to, from)
		at += times * period
	}
	b.cutRuns(a, axis, at, end, rank, to, from)
}

// cutRuns is cut for the positions from at up to end.
func (b *boxes) cutRuns(a *layout, axis, at, end, rank, to, from int) {
	d, s := a.to[axis], a.from[axis]
	for at < end {
		first, step, n := b.border.Run(at-a.starts[axis], s.N)
		n = min(n, end-at)
		deeper := b.add(rank, n, d.Stride, step*s.Stride)
		if first >= 0 {
			b.cut(a, axis+1, deeper, to+at*d.Stride, from+first*s.Stride)
		} else {
			b.fillFrom(a, axis+1, deeper, to+at*d.Stride)
		}
		at += n
	}
}

// fillFrom is cut for a box that holds the constant throughout.
func (b *boxes) fillFrom(a *layout, axis, rank, to int) {
	for ; axis < len(a.to); axis++ {
		at, end := a.span(axis)
		rank, to = b.add(rank, end-at, a.to[axis].Stride, 0), to+at*a.to[axis].Stride
	}
	b.copy(rank, unsafe.Add(b.dst, to), b.fill, true)
}
