package tiled

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
)

// maxOperands is a result and three sources.
const maxOperands = 4

// grid walks several arrays of one shape, which is not empty, together.
type grid struct {
	n int
	v [maxOperands]view.View
}

// Line is a run of N elements in each operand of a grid.
type Line struct {
	At     [maxOperands]unsafe.Pointer
	Stride [maxOperands]int
	N      int
}

// Element returns the address of the i'th element of an operand.
func (l *Line) Element(operand, i int) unsafe.Pointer {
	return unsafe.Add(l.At[operand], i*l.Stride[operand])
}

// Lines visits, in row-major order, the elements of operands that broadcast to the shape of the first.
func Lines(visit func(Line), operands ...*view.View) {
	if operands[0].Size() > 0 {
		var g grid
		g.set(operands...)
		g.lines(visit)
	}
}

// set makes g the grid of the operands, each broadcast to the shape of the
// first. It keeps as few axes as they allow, and at least one.
func (g *grid) set(operands ...*view.View) {
	var buf [maxOperands][view.InlineRank]view.Dim
	dims := [maxOperands][]view.Dim{buf[0][:0], buf[1][:0], buf[2][:0], buf[3][:0]}
	shape, rank := operands[0].Dims(), 0
	for axis, d := range shape {
		if d.N == 1 {
			continue
		}
		var strides [maxOperands]int
		chains := rank > 0
		for i, v := range operands {
			strides[i], _ = view.Stretch(v.Dims(), len(shape)-axis, d.N)
			chains = chains && dims[i][rank-1].Stride == d.N*strides[i]
		}
		if chains {
			rank--
			d.N *= dims[0][rank].N
		}
		for i := range operands {
			dims[i] = append(dims[i][:rank], view.Dim{N: d.N, Stride: strides[i]})
		}
		rank++
	}
	g.n = len(operands)
	for i, v := range operands {
		merged := g.v[i].Derive(v, max(rank, 1))
		merged[0] = view.Dim{N: 1, Stride: int(v.Width)}
		copy(merged, dims[i])
	}
}

// inner returns an operand's last axis.
func (g *grid) inner(operand int) view.Dim { return g.v[operand].Dims()[g.v[operand].Rank()-1] }

// lines visits the elements in row-major order. A line runs along the last
// axis, and on through earlier ones while every operand stays evenly spaced.
func (g *grid) lines(visit func(Line)) {
	line, outer := Line{N: g.inner(0).N}, g.v[0].Rank()-1
	for i := range g.n {
		line.At[i], line.Stride[i] = g.v[i].Data, g.inner(i).Stride
	}
	for ; outer > 0 && g.continues(&line, outer-1); outer-- {
		line.N *= g.v[0].Dims()[outer-1].N
	}
	if outer == 0 {
		visit(line)
	} else {
		g.walk(line, 0, outer, visit)
	}
}

func (g *grid) continues(line *Line, axis int) bool {
	for i := range g.n {
		if d := g.v[i].Dims()[axis]; d.N != 1 && d.Stride != line.N*line.Stride[i] {
			return false
		}
	}
	return true
}

func (g *grid) walk(line Line, axis, outer int, visit func(Line)) {
	var strides [maxOperands]int
	for i := range g.n {
		strides[i] = g.v[i].Dims()[axis].Stride
	}
	for left := g.v[0].Dims()[axis].N; ; {
		if axis+1 == outer {
			visit(line)
		} else {
			g.walk(line, axis+1, outer, visit)
		}
		if left--; left == 0 {
			return
		}
		at := &line.At
		at[0], at[1] = unsafe.Add(at[0], strides[0]), unsafe.Add(at[1], strides[1])
		at[2], at[3] = unsafe.Add(at[2], strides[2]), unsafe.Add(at[3], strides[3])
	}
}

// tiling cuts a grid into boxes, numbered in row-major order.
type tiling struct {
	grid
	box   view.View // only its lengths matter
	tiles int
}

// cutRowMajor chooses boxes of at most size elements that follow each other in row-major order.
func (t *tiling) cutRowMajor(size int) { t.cut(size, 0, 1) }

// cut chooses boxes of at most size elements that reach across the given
// number of positions of axis, and otherwise favour the last axes.
func (t *tiling) cut(size, axis, across int) {
	const vector = 64 // elements; a multiple keeps the leaves' accesses aligned
	dims := t.v[0].Dims()
	box, room := t.box.SetRank(len(dims)), size/across
	t.tiles = 1
	for i := len(dims) - 1; i >= 0; i-- {
		if i == axis {
			room *= across
		}
		n := min(dims[i].N, room)
		if n < dims[i].N && n > vector {
			n -= n % vector
		}
		box[i].N, room = n, room/n
		t.tiles *= ceilDiv(dims[i].N, n)
	}
}

// tile sets g to one box, and returns the row-major position of its first element.
func (t *tiling) tile(g *grid, number int) (first int) {
	g.n = t.n
	for i := range t.n {
		copy(g.v[i].Derive(&t.v[i], t.v[i].Rank()), t.v[i].Dims())
	}
	dims, box, size := t.v[0].Dims(), t.box.Dims(), 1
	for axis := len(dims) - 1; axis >= 0; axis-- {
		if n := box[axis].N; n < dims[axis].N {
			count := ceilDiv(dims[axis].N, n)
			start := number % count * n
			number /= count
			first += start * size
			for i := range t.n {
				d := &g.v[i].Dims()[axis]
				d.N = min(n, d.N-start)
				g.v[i].Data = unsafe.Add(g.v[i].Data, start*d.Stride)
			}
		}
		size *= dims[axis].N
	}
	return first
}
