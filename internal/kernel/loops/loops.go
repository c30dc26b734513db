// Package loops holds the typed inner loops of the operations that make masks
// and indices, and pairs each with its vector leaves from package lanes.
//
// A loop trusts its caller: every pointer addresses n elements, of a type
// without pointers, and a result overlaps no source.
//
// The generic functions that choose a kernel switch on the size of T, a
// constant, so a program links only the widths that it uses.
package loops

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/kernel/lanes"
)

// number is a type that Go can compare and convert.
type number interface {
	constraints.Integer | constraints.Float
}

// Kernel is one loop, in Go and on each vector tier that has it.
type Kernel[F any] struct {
	Go     F
	Leaves *lanes.Set[F] // or nil
}

// For returns the fastest form that can take n elements.
func (k Kernel[F]) For(n int) F {
	f, _ := k.Vector(n)
	return f
}

// Vector is like For, and also reports whether that form is a leaf.
func (k Kernel[F]) Vector(n int) (F, bool) {
	if k.Leaves == nil {
		return k.Go, false
	}
	return k.Leaves.Pick(n, k.Go)
}

// Step is an elementwise kernel with its constants.
type Step struct {
	Kernel[lanes.Each]
	P, Q, R uint64
}

// Run sets n elements of dst from those of the sources that s takes.
func (s *Step) Run(dst, x, y, z unsafe.Pointer, n int) { s.For(n)(dst, x, y, z, n, s.P, s.Q, s.R) }

func each(loop lanes.Each, leaves *lanes.Set[lanes.Each]) Kernel[lanes.Each] {
	return Kernel[lanes.Each]{loop, leaves}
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
