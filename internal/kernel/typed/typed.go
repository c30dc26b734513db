// Package typed holds the typed inner loops of the operations that make masks
// and indices, and pairs each with its vector leaves from the table.
//
// A loop trusts its caller: every pointer addresses n elements, of a type
// without pointers, and a result overlaps no source. But the result of a cast, a
// comparison, a blend or logic may start where a source does whose elements are no narrower.
//
// The generic functions that choose a kernel switch on the size of T, a
// constant, so a program links only the widths that it uses.
package typed

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

//go:generate go run -C ../../asmgen ./typed ../kernel/typed

// number is a type that Go can compare and convert.
type number interface {
	constraints.Integer | constraints.Float
}

// Step is an elementwise kernel with its constants.
type Step struct {
	table.Kernel[Each]
	P, Q, R uint64
}

// Run sets n elements of dst from those of the sources that s takes.
func (s *Step) Run(dst, x, y, z unsafe.Pointer, n int) { s.For(n)(dst, x, y, z, n, s.P, s.Q, s.R) }

func each(loop Each, leaves *table.Slot[Each]) table.Kernel[Each] {
	return table.Kernel[Each]{Go: loop, Leaves: leaves}
}

func slice[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// quad returns the four elements from position i, without a bounds check.
func quad[T any](p unsafe.Pointer, i int) *[4]T {
	return (*[4]T)(unsafe.Add(p, uintptr(i)*unsafe.Sizeof(*new(T))))
}

// bit is 1 for true. It compiles without a branch.
func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// Load returns the bits of the element of the given width, at most 8, at p.
func Load(p unsafe.Pointer, width int) uint64 {
	switch width {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

// Store is the inverse of Load.
func Store(p unsafe.Pointer, width int, bits uint64) {
	switch width {
	case 1:
		*(*uint8)(p) = uint8(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	case 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
}

// fromBits returns the T that has the given bits.
func fromBits[T number](bits uint64) (v T) {
	Store(unsafe.Pointer(&v), int(unsafe.Sizeof(v)), bits)
	return v
}
