package view

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// Span is a range of addresses, [Lo, Hi). It is only compared, never turned
// back into a pointer. The zero Span is empty.
type Span struct{ Lo, Hi uintptr }

// SpanAt returns the span of n bytes at p.
func SpanAt(p unsafe.Pointer, n int) Span { return Span{uintptr(p), uintptr(p) + uintptr(n)} }

// Repeat widens s to cover n copies of itself, at least one, stride bytes apart.
func (s Span) Repeat(n, stride int) Span {
	reach := (n - 1) * stride
	return Span{s.Lo + uintptr(min(reach, 0)), s.Hi + uintptr(max(reach, 0))}
}

// Overlaps reports whether s and t share an address.
func (s Span) Overlaps(t Span) bool { return max(s.Lo, t.Lo) < min(s.Hi, t.Hi) }

// Span returns the addresses from the lowest element of v to the end of the highest.
func (v *View) Span() Span { return SpanAt(v.Data, int(v.Width)).Across(v.Dims()) }

// Across widens s to cover a copy of itself at every position of dims.
func (s Span) Across(dims []Dim) Span {
	for _, d := range dims {
		if d.N == 0 {
			return Span{}
		}
		s = s.Repeat(d.N, d.Stride)
	}
	return s
}

// CheckVisit returns errs.ErrTooLarge if reading every element of an array would
// take out of all proportion to any memory, as only one that repeats its elements can.
func CheckVisit(dims []Dim, width int) error {
	const times = 16 // the limit on memory, which takes about as long to read as the limit does to allocate
	size := SizeOfDims(dims)
	if alloc.Allows(size/times, width) {
		return nil
	}
	if span := (Span{Hi: uintptr(width)}).Across(dims); uintptr(size/times) <= (span.Hi-span.Lo)/uintptr(max(width, 1)) {
		return nil
	}
	e := errs.New(errs.ErrTooLarge, "a view of shape %s repeats its elements to over %d times the limit of %d bytes", errs.Tuple(ShapeOf(dims)), times, alloc.Limit())
	e.Shape, e.Size = ShapeOf(dims), alloc.Limit()
	return e
}
