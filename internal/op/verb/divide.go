package verb

import (
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// DivideIntegers is the Combine that looks for a divisor of 0 before it writes anything.
func DivideIntegers(c *Call, value walk.Operand) error {
	w := walk.OverDims(value.Dims)
	defer w.End()
	w.AddLayout(walk.Read, value.Data, value.Dims, value.Width)
	w.Merge()
	zero := false
	for l := range w.Lines {
		zero = zero || hasZero[bits.Len(uint(value.Width))-1](l.At[0], l.N, l.Stride[0])
	}
	if zero {
		return errs.New(errs.ErrValue, "Div of integers has a divisor of 0")
	}
	return c.apply(nest.Div, &value)
}

// hasZero lists, by log2 of their width, what looks for a 0 among n integers.
var hasZero = [...]func(p unsafe.Pointer, n, stride int) bool{anyZero[uint8], anyZero[uint16], anyZero[uint32], anyZero[uint64]}

func anyZero[U constraints.Unsigned](p unsafe.Pointer, n, stride int) bool {
	for i := range n {
		if *(*U)(unsafe.Add(p, i*stride)) == 0 {
			return true
		}
	}
	return false
}
