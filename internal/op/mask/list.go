package mask

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// List appends to dst, as far as its capacity allows, base plus the offset by
// the loops' A strides of each true entry of the mask at x.
func List(dst []int64, x unsafe.Pointer, loops []nest.Loop, base int) []int64 {
	l := loops[0]
	if len(loops) > 1 {
		for i := range l.N {
			dst = List(dst, unsafe.Add(x, i*l.X), loops[1:], base+i*l.A)
		}
		return dst
	}
	for i := 0; i < l.N; i += nest.Word {
		word := nest.Bits(unsafe.Add(x, i*l.X), l.X, min(l.N-i, nest.Word))
		for ; word != 0 && len(dst) < cap(dst); word &= word - 1 {
			dst = append(dst, int64(base+(i+bits.TrailingZeros64(word))*l.A))
		}
	}
	return dst
}
