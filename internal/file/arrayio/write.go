package arrayio

import (
	"io"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
)

const (
	// pieceSize is the most bytes that are gathered at a time.
	pieceSize = 8 << 20
	// denseSize is the most bytes that are handed to a writer at a time, straight from an array.
	denseSize = 256 << 20
	// window is the most of a mapped file that is read before its pages are released.
	window = 8 << 20
	// maxReach is how much of a mapped file one piece is gathered from, where the order
	// allows. A thin column of a huge file is then written steadily, not all at the end.
	maxReach = 256 << 20
)

// Write writes the elements of s, which must have no Err, to w. It needs at most pieceSize
// and window bytes of memory, and never shows w the memory of a read-only or mapped array.
func (s Source) Write(w io.Writer) error {
	switch v := &s.view; {
	case s.Size == 0:
		return nil
	case v.Dense() && !v.ReadOnly && !s.foreign():
		for piece := range slices.Chunk(bytesOf(v), denseSize) {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}
	return s.writePieces(w, s.view, unwritten(int(min(s.Size, pieceSize))))
}

// writePieces halves v along its outermost axis until the pieces fit in buf.
func (s Source) writePieces(w io.Writer, v view.View, buf []byte) error {
	axis := slices.IndexFunc(v.Dims(), func(d view.Dim) bool { return d.N > 1 })
	if v.Size() > len(buf)/int(v.Width) || sprawls(&v, maxReach) && axis == longestStep(&v) {
		first, second := halves(&v, axis)
		if err := s.writePieces(w, first, buf); err != nil {
			return err
		}
		return s.writePieces(w, second, buf)
	}
	packed := view.View{Type: v.Type, Width: v.Width}
	copy(packed.SetRank(v.Rank()), v.Dims())
	packed.Pack()
	place(&packed, buf, nil)
	if err := s.gather(packed, v); err != nil {
		return err
	}
	piece := bytesOf(&packed)
	if s.foreign() {
		swap(v.Type, piece)
	}
	_, err := w.Write(piece[:len(piece):len(piece)])
	return err
}

// gather copies src to dst. A mapped src is halved along the axis with the longest
// steps until each part lies within a window, whose pages are then released.
func (s Source) gather(dst, src view.View) error {
	if !sprawls(&src, window) {
		if owner := ownerOf(&src); owner != nil {
			defer owner.release(src.Span())
		}
		return s.copy(dst, src)
	}
	axis := longestStep(&src)
	dst1, dst2 := halves(&dst, axis)
	src1, src2 := halves(&src, axis)
	if err := s.gather(dst1, src1); err != nil {
		return err
	}
	return s.gather(dst2, src2)
}

// sprawls reports whether v is mapped, and reaches over more than limit bytes of its file.
func sprawls(v *view.View, limit uintptr) bool {
	span := v.Span()
	return v.Owner != nil && span.Hi-span.Lo > limit
}

// longestStep returns the axis along which v moves furthest from one element to the next.
func longestStep(v *view.View) (axis int) {
	longest := 0
	for i, d := range v.Dims() {
		if d.N > 1 && abs(d.Stride) > longest {
			axis, longest = i, abs(d.Stride)
		}
	}
	return axis
}

func halves(v *view.View, axis int) (first, second view.View) {
	n := v.Dims()[axis].N
	first.Narrow(v, axis, 0, n/2)
	second.Narrow(v, axis, n/2, n-n/2)
	return first, second
}
