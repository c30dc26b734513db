package walk

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// A result must be as if every operand had been copied before the first store.
// Where operands overlap, an operation copies whichever is likely to be smaller:
// the value of a write, with Detach, or the result of a read, with ThroughTemporary.
//
// The one test of overlap is view.Span.Overlaps. Overlaps applies it to whole arrays. Package
// verb applies it to the span of a selection, which no View describes.

// Overlaps reports whether dst may share memory with any of the sources. If the operation is
// elementwise, a source that is exactly dst does not count, since each element is read before it is written.
func Overlaps(dst *view.View, elementwise bool, sources ...*view.View) bool {
	span := dst.Span()
	for _, src := range sources {
		if span.Overlaps(src.Span()) && (!elementwise || !samePlace(dst, src)) {
			return true
		}
	}
	return false
}

// samePlace reports whether src, broadcast to the shape of dst, has each element in the same memory as dst does.
func samePlace(dst, src *view.View) bool {
	if dst.Data != src.Data || dst.Width != src.Width {
		return false
	}
	for axis, d := range dst.Dims() {
		if stride, _ := view.Stretch(src.Dims(), dst.Rank()-axis, d.N); d.N > 1 && stride != d.Stride {
			return false
		}
	}
	return true
}

// ThroughTemporary has fill write a new row-major array of the shape of dst, and then
// copies that to dst. After an error dst is untouched.
func ThroughTemporary(e Element, dst *view.View, fill func(temporary view.View) error) (err error) {
	var temporary view.View
	temporary.ShapeLike(dst)
	if err = temporary.Allocate(e, dst.Size()); err != nil {
		return err
	}
	if err = fill(temporary); err == nil {
		Copy(e, dst, &temporary)
	}
	return err
}

// Detach returns a copy of o, which is not empty. Axes that repeat one element still do.
func Detach(o *Operand) (own Operand, err error) {
	distinct := *o
	distinct.Dims = slices.Clone(o.Dims)
	view.DropRepeats(distinct.Dims)
	own = Operand{Dims: slices.Clone(distinct.Dims), Element: o.Element, Width: o.Width, Type: o.Type}
	view.Pack(own.Dims, o.Width)
	if own.Data, err = o.Element.Allocate(view.SizeOfDims(own.Dims)); err != nil {
		return own, err
	}
	Combine(nest.Write, &own, &distinct)
	for i, d := range o.Dims {
		if d.Stride == 0 {
			own.Dims[i] = d
		}
	}
	return own, nil
}
