package numeric

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// productFold multiplies x by y as the step Mul does, and then folds the products as the sum of floats does.
// Doing just that, by way of scratch memory, is its twin.
type productFold func(dst, x, y unsafe.Pointer, n, rows, xStride, yStride int)

// The leaves of products.
const (
	productRows = iota
	productColumns
	scaledColumns // y has one element for each row
	productShapes
)

// products holds what a sum of floats needs to take in products.
type products struct {
	mul    *[forms]Step
	leaves *[productShapes]table.Slot[productFold]
}

// Times has the next call of AddRows, AddColumns, Rows or Columns take the products of its x with y, in
// place of x. The form is Arrays or ScalarY, and the reduction is the Sum or Mean of floats. The bits
// are those of Mul followed by that call, but the products are seldom stored.
func (w *Work) Times(y unsafe.Pointer, yStride int, form Form) {
	w.factor, w.form = block{y: y, yStride: yStride}, form
}

// block is the input of a reduction: x, or if y is not nil the products of x and y, in the form that the Work holds.
// It has no more than the four fields that Go keeps in registers.
type block struct {
	x, y            unsafe.Pointer
	stride, yStride int
}

// take returns the block of x, and uses up what Times gave.
func (w *Work) take(x unsafe.Pointer, stride int) block {
	if w.factor.y == nil {
		return block{x: x, stride: stride}
	}
	b := w.factor
	b.x, b.stride, w.factor.y = x, stride, nil
	return b
}

// from returns the part of b that starts at a row, and some bytes along it.
func (w *Work) from(b block, row, bytes int) block {
	if b.x = unsafe.Add(b.x, row*b.stride+bytes); b.y != nil && w.form == Arrays {
		b.y = unsafe.Add(b.y, row*b.yStride+bytes)
	} else if b.y != nil {
		b.y = unsafe.Add(b.y, row*b.yStride)
	}
	return b
}

// cut returns the first row of b as rows of so many bytes.
func (w *Work) cut(b block, bytes int) block {
	if b.stride, b.yStride = bytes, 0; w.form == Arrays {
		b.yStride = bytes
	}
	return b
}

// denseBytes is the room for a block that is copied or multiplied.
const denseBytes = 32 << 10

// widen returns side*height rows of b as height rows, each of which is side of them end to end.
func (w *Work) widen(b block, n, side, height int) block {
	bytes := n * w.reducer.width
	if b.y != nil && w.form == Arrays && b.stride == bytes && b.yStride == bytes {
		return w.cut(b, side*bytes)
	}
	return block{x: w.densely(b, n, side*height), stride: side * bytes}
}

// densely returns the elements of b with no gaps between the rows, in scratch memory if need be.
func (w *Work) densely(b block, n, rows int) unsafe.Pointer {
	bytes := n * w.reducer.width
	if b.y == nil && b.stride == bytes {
		return b.x
	}
	if w.dense == nil {
		w.dense = new([denseBytes / 8]uint64)
	}
	room := slice[byte](unsafe.Pointer(w.dense), denseBytes)[:rows*bytes]
	switch {
	case b.y == nil:
		for i := range rows {
			copy(room[i*bytes:], slice[byte](unsafe.Add(b.x, i*b.stride), bytes))
		}
	case w.form == Arrays && b.stride == bytes && b.yStride == bytes:
		w.reducer.products.mul[Arrays].Run(unsafe.Pointer(w.dense), b.x, b.y, n*rows, 1, 0, 0, 0)
	default:
		w.reducer.products.mul[w.form].Run(unsafe.Pointer(w.dense), b.x, b.y, n, rows, bytes, b.stride, b.yStride)
	}
	return unsafe.Pointer(w.dense)
}

func (w *Work) foldProductRows(dst unsafe.Pointer, b block, n, rows int) {
	r := w.reducer
	if w.form == Arrays {
		if leaf := r.products.leaves[productRows].For(n); leaf != nil {
			leaf.Run(dst, b.x, b.y, n, rows, b.stride, b.yStride)
			return
		}
	}
	for i, most := 0, denseBytes/(n*r.width); i < rows; i += most {
		count := min(rows-i, most)
		r.fold.rows(unsafe.Add(dst, i*r.width), w.densely(w.from(b, i, 0), n, count), n, count, n*r.width)
	}
}

func (w *Work) foldProductColumns(dst unsafe.Pointer, b block, n, rows int) {
	r, shape := w.reducer, productColumns
	if w.form == ScalarY {
		shape = scaledColumns
	}
	if leaf := r.products.leaves[shape].For(n); leaf != nil {
		leaf.Run(dst, b.x, b.y, n, rows, b.stride, b.yStride)
		return
	}
	for j, most := 0, denseBytes/(rows*r.width); j < n; j += most {
		count := min(n-j, most)
		r.fold.columns(unsafe.Add(dst, j*r.width), w.densely(w.from(b, 0, j*r.width), count, rows), count, rows, count*r.width)
	}
}
