package elementwise

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// These loops serve any element type, pointers included, so they move elements
// only by typed assignment. They run in row-major order on the caller's goroutine.

// lines calls visit for each line of the operands, which broadcast to the shape of the first.
func lines(visit func(*walk.Line), operands ...*view.View) {
	if operands[0].Size() == 0 {
		return
	}
	w := walk.Over(operands[0])
	for _, v := range operands {
		w.Add(walk.Read, v, nil)
	}
	w.Merge()
	for l := range w.Lines {
		visit(l)
	}
	w.End()
}

// results returns the line's part of operand 0, which is row-major.
func results[T any](l *walk.Line) []T { return unsafe.Slice((*T)(l.At[0]), l.N) }

// Map sets each element of dst to f of that of x.
func Map[T, U any](dst, x *view.View, e walk.Element, f func(T) U) error {
	var c walk.Cursor
	defer c.End()
	c.Start(x, e, true)
	for out := unsafe.Slice((*U)(dst.Data), dst.Size()); ; out = out[c.N:] {
		if more, err := c.Next(); !more || err != nil {
			return err
		}
		map1(out[:c.N], c.First, c.Stride, f)
	}
}

func map1[T, U any](out []U, x unsafe.Pointer, step int, f func(T) U) {
	if step == int(unsafe.Sizeof(*new(T))) {
		for i, v := range unsafe.Slice((*T)(x), len(out)) {
			out[i] = f(v)
		}
		return
	}
	for i := range out {
		out[i] = f(*(*T)(unsafe.Add(x, i*step)))
	}
}

// Map2 sets each element of dst to f of those of x and y.
func Map2[T, U, V any](dst, x, y *view.View, f func(T, U) V) {
	lines(func(l *walk.Line) { map2(results[V](l), l.At[1], l.At[2], l.Stride[1], l.Stride[2], f) }, dst, x, y)
}

func map2[T, U, V any](out []V, x, y unsafe.Pointer, xStep, yStep int, f func(T, U) V) {
	for i := range out {
		out[i] = f(*(*T)(unsafe.Add(x, i*xStep)), *(*U)(unsafe.Add(y, i*yStep)))
	}
}

// Where sets each element of dst to that of x where the mask is true, and otherwise to that of y.
func Where[T any](dst, mask, x, y *view.View) {
	lines(func(l *walk.Line) {
		out := results[T](l)
		for i := range out {
			from := 3 - min(int(*(*uint8)(l.Element(1, i))), 1)
			out[i] = *(*T)(l.Element(from, i))
		}
	}, dst, mask, x, y)
}
