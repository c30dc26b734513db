package arrayio

import (
	"io"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

const (
	// PieceSize is the most bytes that are gathered at a time.
	PieceSize = 8 << 20
	// window is the most of a mapped file that is read before its pages are released.
	window = 8 << 20
	// maxReach is how much of a mapped file one piece is gathered from, where the order
	// allows. A thin column of a huge file is then written steadily, not all at the end.
	maxReach = 256 << 20
)

// A Writer writes the elements of one Raw after another, in row-major order. Numbers are
// written little-endian, and anything else as it is. It needs at most PieceSize and
// window bytes of memory, and never shows W the memory of a read-only or mapped array.
type Writer struct {
	W   io.Writer
	buf buffer
}

// Write writes the elements of r.
func (w *Writer) Write(r Raw) (err error) {
	swapped := r.Type.Kind == Number && r.Type.BigEndian && r.Type.word() > 1
	switch err := r.v.CheckReleased(); {
	case err != nil:
		return err
	case r.Size() == 0 || r.Type.Width() == 0:
		return nil
	case r.v.Dense() && !r.v.ReadOnly && !swapped:
		for piece := range slices.Chunk(bytesOf(&r.v), PieceSize) {
			if _, err := w.W.Write(piece); err != nil {
				return err
			}
		}
		return nil
	case r.Type.Width() > PieceSize:
		r.v, err = r.inUnits(1)
		if r.Type = Native(dtype.Uint8); err != nil {
			return err
		}
	}
	return r.runs(&w.buf, PieceSize, func(run []byte) error {
		if swapped {
			swap(r.Type.word(), run)
		}
		_, err := w.W.Write(run)
		return err
	})
}

// runs calls use with copies of r's elements, in row-major order. It halves r along its
// outermost axis until a run has no more than size bytes, or is one element.
func (r Raw) runs(buf *buffer, size int, use func(run []byte) error) error {
	axis := slices.IndexFunc(r.v.Dims(), func(d view.Dim) bool { return d.N > 1 })
	if r.Size() == 0 {
		return nil
	}
	if axis >= 0 && (r.Size() > size/r.Type.Width() || r.sprawls(maxReach) && axis == r.longestStep()) {
		buf.get(min(r.Size(), size/r.Type.Width()) * r.Type.Width()) // The halves may differ, so grow only once.
		first, second := r.Halves(axis)
		if err := first.runs(buf, size, use); err != nil {
			return err
		}
		return second.runs(buf, size, use)
	}
	run := buf.get(r.Size() * r.Type.Width())
	if err := r.copyTo(run); err != nil {
		return err
	}
	return use(run)
}

// copyTo copies the elements to b in row-major order.
func (r Raw) copyTo(b []byte) error { return gather(r.packedIn(b), r) }

// gather copies src to dst. A mapped src is halved along the axis with the longest
// steps until each part lies within a window, whose pages are then released.
func gather(dst, src Raw) error {
	if src.sprawls(window) && src.longestStep() >= 0 {
		dst1, dst2 := dst.Halves(src.longestStep())
		src1, src2 := src.Halves(src.longestStep())
		if err := gather(dst1, src1); err != nil {
			return err
		}
		return gather(dst2, src2)
	}
	defer src.Release()
	unit := src.unit()
	from, err := src.inUnits(unit)
	if err != nil {
		return err
	}
	to, _ := dst.inUnits(unit) // It has the same rank.
	return byWidth[unit].set(to, from)
}

// sprawls reports whether r is mapped, and reaches over more than limit bytes of its file.
func (r Raw) sprawls(limit uintptr) bool {
	span := r.v.Span()
	return r.v.Owner != nil && span.Hi-span.Lo > limit
}

// longestStep returns the axis along which r moves furthest from one element to the next, or -1 if it never moves.
func (r Raw) longestStep() int {
	axis, longest := -1, 0
	for i, d := range r.v.Dims() {
		if d.N > 1 && abs(d.Stride) > longest {
			axis, longest = i, abs(d.Stride)
		}
	}
	return axis
}

func abs(n int) int { return max(n, -n) }
