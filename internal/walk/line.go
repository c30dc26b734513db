package walk

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/machine"
)

// Line is a run of N evenly spaced elements in each operand.
type Line struct {
	At     []unsafe.Pointer
	Stride []int
	N      int
}

// Element returns the address of the i'th element of an operand.
func (l *Line) Element(operand, i int) unsafe.Pointer {
	return unsafe.Add(l.At[operand], i*l.Stride[operand])
}

// Lines yields the tile's elements in row-major order. A line runs along the
// last axis, and on through earlier ones while every operand stays evenly spaced.
func (t *Tile) Lines(yield func(*Line) bool) {
	l, operands := &t.line, t.Operands
	l.At, l.Stride = l.At[:0], l.Stride[:0]
	for i := range operands {
		l.At, l.Stride = append(l.At, operands[i].Data), append(l.Stride, operands[i].Inner().Stride)
	}
	var breaks uint64
	for i := 0; i < len(operands) && len(operands[0].Dims) > 1; i++ {
		breaks |= view.Breaks(operands[i].Dims)
	}
	dims := operands[0].Dims
	first := len(dims) - 1 // the first axis of a line
	for l.N = dims[first].N; first > 0 && breaks>>first&1 == 0 && l.N > 1; l.N *= dims[first].N {
		first--
	}
	if first == 0 {
		yield(l)
		return
	}
	// The axis just outside the line is a plain loop, because lines may be short.
	rows := first - 1
	t.outer = t.outer[:0]
	for _, d := range dims[:rows] {
		t.outer = t.outer.add(d.N, 1, 0)
	}
	for more := true; more; more = t.outer.next() {
		for i := range operands {
			offset := 0
			for axis := range t.outer {
				offset += t.outer[axis].Start * operands[i].Dims[axis].Stride
			}
			l.At[i] = unsafe.Add(operands[i].Data, offset)
		}
		for left := dims[rows].N - 1; ; left-- {
			if !yield(l) {
				return
			}
			if left == 0 { // no address may pass the end
				break
			}
			for i := range l.At {
				l.At[i] = unsafe.Add(l.At[i], operands[i].Dims[rows].Stride)
			}
		}
	}
}

// LinesOfRows is Lines without the last axis, so that each element of a line is the start of a row. The tile keeps only the other axes.
func (t *Tile) LinesOfRows(yield func(*Line) bool) {
	for i := range t.Operands {
		o := &t.Operands[i]
		o.Dims = o.Dims[:len(o.Dims)-1]
	}
	t.Lines(yield)
}

// LinesInAnyOrder is Lines along whichever axis is quickest to read in the first operand.
func (t *Tile) LinesInAnyOrder(yield func(*Line) bool) {
	// The effort for each element is that of its share of a cache line, and of starting a line.
	const start = 4 * machine.CacheLine
	effort := func(d view.Dim) int { return min(abs(d.Stride), machine.CacheLine) + start/d.N }
	dims := t.Operands[0].Dims
	best := len(dims) - 1
	for axis, d := range slices.Backward(dims) {
		if d.N > 1 && effort(d) < effort(dims[best]) {
			best = axis
		}
	}
	swapAxes(t.Operands, best, len(dims)-1)
	t.Lines(yield)
}
