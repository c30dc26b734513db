package view

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/errs"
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

// Guard runs f, which reads the mapped arrays given, and keeps their files
// mapped until it returns. If a file has shrunk, so that a read faults here or
// on a worker, it returns errs.ErrFault. Callers skip it when no Owner is set.
func Guard(f func() error, mapped ...*View) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch r := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = errs.New(errs.ErrFault, "a mapped file was truncated or cannot be read")
		default:
			panic(r)
		}
		for _, v := range mapped {
			runtime.KeepAlive(v.Owner)
		}
	}()
	for _, v := range mapped {
		v.Probe()
	}
	return f()
}

// probed receives the bytes that Probe reads, so that the read is not optimised away.
var probed atomic.Uint32

// Probe reads the last byte of a mapped view. Under Guard, a file that is
// already too short then faults before anything has been written.
func (v *View) Probe() {
	if s := v.Span(); v.Owner != nil && s.Lo < s.Hi {
		probed.Store(uint32(*(*byte)(unsafe.Add(v.Data, s.Hi-1-uintptr(v.Data)))))
	}
}

// Hide returns p, unknown to escape analysis, so that what it points to can
// stay on the caller's stack through indirect calls.
//
// The result must never be stored on the heap, reach another goroutine or
// outlive p. Element data is exempt only because Escape has put it on the heap.
//
//go:nosplit
func Hide[T any](p *T) *T { return (*T)(pointerAt(uintptr(unsafe.Pointer(p)))) }

// pointerAt must convert the address, not reinterpret its bits through memory:
// the compiler would then spill the result as an integer, which is not adjusted
// when the stack moves. The type parameter only spares it vet's warning.
//
//go:nosplit
//go:nocheckptr
func pointerAt[A uintptr](address A) unsafe.Pointer { return unsafe.Pointer(address) }

// HidePointer is Hide for an untyped address.
func HidePointer(p unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(Hide((*struct{})(p))) }

var (
	never bool
	sink  unsafe.Pointer
)

// Escape returns p and makes the compiler keep what it points to on the heap,
// where it does not move. Every buffer passes through here on its way into a View.
func Escape(p unsafe.Pointer) unsafe.Pointer {
	if never {
		sink = p
	}
	return p
}

// StackMost is the size of the largest variable that the compiler keeps on a
// stack, so a longer slice is on the heap. TestStackMost holds the compiler to it.
const StackMost = 128 << 10
