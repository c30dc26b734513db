// Package move runs the two innermost loops of an indexing kernel by way of the table
// of leaves. It moves elements as bytes, so they must hold no pointers. Each file has
// one job: the type of its leaves, the questions that a planner asks, and the driver.
//
// No leaf reads outside the span of an operand, or writes a byte that was not selected.
package move

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

//go:generate go run -C ../../asmgen ./move ../kernel/move

// Run runs k's leaf on the loops l.
func Run(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	switch {
	case k.Family == nest.Mask:
		runMasked(k, l, a, b, x)
	case k.Leaf == nest.Shuffle:
		shuffle(k.Pattern, l, a, b)
	case k.Leaf == nest.Lookup:
		runLookup(k, l[1].N, a, b, x)
	case k.Leaf == nest.Transpose:
		transpose(l, a, b, k.Stream)
	case k.Leaf == nest.Repeat:
		typed.FillOf(k.Width).For(l[1].N)(a, b, l[1].N, l[0].N, l[0].A, l[0].B)
	case k.DestRange.N > 0:
		runInRange(k, l, a, b, x)
	default:
		runRows(k, l, a, b, x)
	}
}

// local returns the address p for a leaf's use, without moving what it points to off the
// stack. Leaves are declared go:noescape, but the compiler forgets that in a call through a slot.
func local[T any](p *T) unsafe.Pointer { return unsafe.Pointer(view.Hide(p)) }

// log2 rounds down.
func log2(n int) int { return bits.Len(uint(n)) - 1 }
