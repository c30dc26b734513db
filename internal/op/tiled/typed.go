package tiled

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/kernel/loops"
)

// These loops serve any element type, pointers included, so they move elements
// only by typed assignment. Operand 0 of the line is the row-major result.

// Map sets each result to f of operand 1.
func Map[T, U any](l *Line, f func(T) U) {
	dst, x, step := unsafe.Slice((*U)(l.At[0]), l.N), l.At[1], l.Stride[1]
	if step == int(unsafe.Sizeof(*new(T))) {
		for i, v := range unsafe.Slice((*T)(x), l.N) {
			dst[i] = f(v)
		}
		return
	}
	for i := range dst {
		dst[i] = f(*(*T)(unsafe.Add(x, i*step)))
	}
}

// Map2 sets each result to f of operands 1 and 2.
func Map2[T, U, V any](l *Line, f func(T, U) V) {
	for i := range l.N {
		*(*V)(l.Element(0, i)) = f(*(*T)(l.Element(1, i)), *(*U)(l.Element(2, i)))
	}
}

// Where sets each result to operand 2 if operand 1, a mask, is true, or else to operand 3.
func Where[T any](l *Line) {
	for i := range l.N {
		from := 3 - count(*(*uint8)(l.Element(1, i)) != 0)
		*(*T)(l.Element(0, i)) = *(*T)(l.Element(from, i))
	}
}

// Prefixes makes each result the start of a row of n booleans, of which as many
// are true as operand 1 says.
func Prefixes[I constraints.Integer](l *Line, n int) {
	for i := range l.N {
		length := uint64(max(*(*I)(l.Element(1, i)), 0))
		loops.Prefix(unsafe.Slice((*bool)(l.Element(0, i)), n), int(min(length, uint64(n))))
	}
}
