package elementwise

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// These loops serve any element type, pointers included, so they move elements
// only by typed assignment. They run in row-major order on the caller's goroutine.

// lines calls visit for each line of the operands, which broadcast to the shape of the first, until it returns false.
func lines(visit func(*walk.Line) bool, operands ...*view.View) {
	if operands[0].Size() == 0 {
		return
	}
	w := walk.Over(operands[0])
	for _, v := range operands {
		w.Add(walk.Read, v, nil)
	}
	w.Merge()
	w.Lines(visit)
	w.End()
}

// run returns an operand's part of a line as a slice, if its elements lie side by side.
func run[T any](l *walk.Line, operand int) ([]T, bool) {
	if l.Stride[operand] != int(unsafe.Sizeof(*new(T))) && l.N > 1 {
		return nil, false
	}
	return unsafe.Slice((*T)(l.At[operand]), l.N), true
}

// at returns the i'th of the elements that are stride bytes apart from first.
func at[T any](first unsafe.Pointer, stride, i int) T { return *(*T)(unsafe.Add(first, i*stride)) }

// Map sets each element of dst to f of that of x.
func Map[T, U any](dst, x *view.View, f func(T) U) {
	lines(func(l *walk.Line) bool {
		out, _ := run[U](l, 0)
		if in, dense := run[T](l, 1); dense {
			for i, v := range in[:len(out)] {
				out[i] = f(v)
			}
			return true
		}
		for i, x, step := 0, l.At[1], l.Stride[1]; i < len(out); i++ {
			out[i] = f(at[T](x, step, i))
		}
		return true
	}, dst, x)
}

// Map2 sets each element of dst to f of those of x and y.
func Map2[T, U, V any](dst, x, y *view.View, f func(T, U) V) {
	lines(func(l *walk.Line) bool {
		out, _ := run[V](l, 0)
		map2(out, l.At[1], l.At[2], l.Stride[1], l.Stride[2], f)
		return true
	}, dst, x, y)
}

func map2[T, U, V any](out []V, x, y unsafe.Pointer, xStep, yStep int, f func(T, U) V) {
	for i := range out {
		out[i] = f(*(*T)(unsafe.Add(x, i*xStep)), *(*U)(unsafe.Add(y, i*yStep)))
	}
}

// Where sets each element of dst to that of x where the mask is true, and otherwise to that of y.
func Where[T any](dst, mask, x, y *view.View) {
	lines(func(l *walk.Line) bool {
		out, _ := run[T](l, 0)
		for i := range out {
			from := 3 - min(int(*(*uint8)(l.Element(1, i))), 1)
			out[i] = *(*T)(l.Element(from, i))
		}
		return true
	}, dst, mask, x, y)
}

// Runs yields the elements of x, which is not mapped, as evenly spaced runs.
func Runs(x *view.View, yield func(first unsafe.Pointer, n, stride int) bool) {
	lines(func(l *walk.Line) bool { return yield(l.At[0], l.N, l.Stride[0]) }, x)
}
