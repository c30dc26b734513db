package view

import (
	"unsafe"
)

// Hide returns p, unknown to escape analysis, so that what it points to can
// stay on the caller's stack through indirect calls.
//
// It is used only where a call enters package nd or calc's Store, in the small-call paths, and for buffers lent to a leaf.
// The result must never be stored on the heap, reach another goroutine or
// outlive p, whatever its size. Element data is exempt only because Escape has put it on the heap.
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

var (
	never bool
	sink  any //nolint:unused // only the compiler's escape analysis reads it
)

// Escape makes the compiler keep whatever v points to on the heap, where it does
// not move. Every buffer passes through here on its way into a View.
func Escape[T any](v T) {
	if never {
		sink = v
	}
}
