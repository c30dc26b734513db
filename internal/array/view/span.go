package view

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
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

// HasRepeats reports whether an array has more elements than fit in the memory that it spans, as broadcasts and windows can.
func HasRepeats(dims []Dim, width int) bool {
	span := Span{Hi: uintptr(width)}.Across(dims)
	return uintptr(SizeOfDims(dims)) > (span.Hi-span.Lo)/uintptr(max(width, 1))
}

// CheckVisit is alloc.CheckWork for reading every element of an array. Only one that HasRepeats can be refused.
func CheckVisit(dims []Dim, width int) error {
	if err := alloc.CheckWork(SizeOfDims(dims)); err != nil && HasRepeats(dims, width) {
		return err
	}
	return nil
}
