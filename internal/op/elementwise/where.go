package elementwise

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This loop serves any element type, pointers included, so it moves elements
// only by typed assignment. It runs in row-major order on the caller's goroutine.

// Where sets each element of dst to that of x where the mask is true, and otherwise to that of y.
func Where[T any](dst, mask, x, y *view.View) {
	if dst.Size() == 0 {
		return
	}
	w := walk.Over(dst)
	defer w.End()
	for _, v := range [...]*view.View{dst, mask, x, y} {
		w.Add(walk.Read, v, nil)
	}
	w.Merge()
	for l := range w.Lines {
		out := unsafe.Slice((*T)(l.At[0]), l.N)
		for i := range out {
			from := 3 - min(int(*(*uint8)(l.Element(1, i))), 1)
			out[i] = *(*T)(l.Element(from, i))
		}
	}
}
