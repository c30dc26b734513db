package arrange

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Each axis of an extended array falls into a few runs: the source's own positions, and the
// borders. Each combination of runs is a box that one strided copy fills. Since those of a last
// axis share cache lines, a large result is done a tile at a time, while that is in the cache.

// tileBytes leaves room in the second-level cache for the source. The rows of set "arrange" in bench/compare set it.
const tileBytes = walk.LargeTile / 2

// extension is the kernel of Extend.
type extension struct {
	dst, src walk.Operand
	fill     unsafe.Pointer
	starts   []int
	border   Border
}

var extensions = sync.Pool{New: func() any { return new(extension) }}

// Extend sets dst from src, which has the same rank and continues beyond its ends as the border says.
// The first axes of src start at the given positions of dst, and the others at 0. For Constant,
// fill points to the value, on the heap. For the others, src is not empty unless dst is.
func Extend(e walk.Element, dst, src *view.View, starts []int, border Border, fill unsafe.Pointer) {
	if dst.Size() == 0 || dst.Width == 0 {
		return
	}
	x := extensions.Get().(*extension)
	x.dst = operand(e, dst, dst.Data, append(x.dst.Dims[:0], dst.Dims()...))
	x.src = operand(e, src, src.Data, append(x.src.Dims[:0], src.Dims()...))
	for n := len(starts); n > 0 && starts[n-1] == 0 && x.dst.Dims[n-1].N == x.src.Dims[n-1].N; n-- {
		starts = starts[:n-1] // that axis stays as it is
	}
	x.starts, x.border, x.fill = append(x.starts[:0], starts...), border, fill
	switch {
	case src.Size() == 0: // it has no addresses to step through
		walk.Combine(nest.Write, &x.dst, &walk.Operand{Data: fill})
	case x.needsTiles():
		w := walk.Over(dst)
		w.Cut(tileBytes / x.dst.Width)
		w.Run(x, walk.Cost(dst.Size(), 2*x.dst.Width))
		w.End()
	default:
		x.copyBoxes(nil)
	}
	x.dst.Data, x.src.Data, x.fill = nil, nil, nil
	extensions.Put(x)
}

// needsTiles reports whether the boxes interleave in a result of several tiles. A transposed
// source is left to the tiles of each copy, which take whole cache lines of it.
func (x *extension) needsTiles() bool {
	const cacheLine = 64
	if len(x.starts) < 2 || x.dst.Width > cacheLine {
		return false
	}
	first, last, step := x.dst.Dims[0], x.dst.Dims[len(x.starts)-1], x.src.Inner().Stride
	return first.N*first.Stride > tileBytes && last.N*last.Stride < tileBytes && max(step, -step) < cacheLine
}

func (x *extension) Run(t *walk.Tile) {
	for t.Next() {
		x.copyBoxes(t.Axes)
	}
}

// copyBoxes fills a tile of the result, or all of it if tile is nil. A tile cuts none of the axes after those of starts.
func (x *extension) copyBoxes(tile []walk.Cut) {
	b := boxes{x, tile, axesPool.Get().(*axes)}
	b.cut(0, 0, 0, 0)
	axesPool.Put(b.axes)
}

// boxes is one thread's work on a tile.
type boxes struct {
	*extension
	tile []walk.Cut
	axes *axes // of the box so far
}

// cut cuts the axes from the given one on into runs, and copies each combination of them.
// The earlier ones have given the box rank axes, and its offsets in bytes to and from.
func (b *boxes) cut(axis, rank, to, from int) {
	if axis == len(b.starts) {
		for ; axis < len(b.dst.Dims); axis++ {
			rank = b.axes.add(rank, b.dst.Dims[axis].N, b.dst.Dims[axis].Stride, b.src.Dims[axis].Stride)
		}
		b.copy(rank, to, unsafe.Add(b.src.Data, from), b.axes.from[:rank])
		return
	}
	at, end := b.span(axis)
	if period := b.border.period(b.src.Dims[axis].N); period > 0 && (end-at)/2 >= period {
		times := (end - at) / period
		b.cutRuns(axis, at, at+period, b.axes.add(rank, times, period*b.dst.Dims[axis].Stride, 0), to, from)
		at += times * period
	}
	b.cutRuns(axis, at, end, rank, to, from)
}

// cutRuns is cut for the positions from at up to end.
func (b *boxes) cutRuns(axis, at, end, rank, to, from int) {
	d, s := b.dst.Dims[axis], b.src.Dims[axis]
	for at < end {
		first, step, n := b.border.run(at-b.starts[axis], s.N)
		n = min(n, end-at)
		deeper := b.axes.add(rank, n, d.Stride, step*s.Stride)
		if first >= 0 {
			b.cut(axis+1, deeper, to+at*d.Stride, from+first*s.Stride)
		} else {
			b.fillFrom(axis+1, deeper, to+at*d.Stride)
		}
		at += n
	}
}

// fillFrom is cut for a box that holds the constant throughout.
func (b *boxes) fillFrom(axis, rank, to int) {
	for ; axis < len(b.dst.Dims); axis++ {
		at, end := b.span(axis)
		stride := b.dst.Dims[axis].Stride
		rank, to = b.axes.add(rank, end-at, stride, 0), to+at*stride
	}
	b.copy(rank, to, b.fill, nil)
}

// span returns the tile's positions on an axis.
func (b *boxes) span(axis int) (at, end int) {
	if b.tile == nil {
		return 0, b.dst.Dims[axis].N
	}
	return b.tile[axis].Start, b.tile[axis].Start + b.tile[axis].N
}

func (b *boxes) copy(rank, to int, from unsafe.Pointer, fromDims []view.Dim) {
	dst, src := b.dst, b.src
	dst.Data, dst.Dims = unsafe.Add(dst.Data, to), b.axes.to[:rank]
	src.Data, src.Dims = from, fromDims
	walk.Combine(nest.Write, &dst, &src)
}
