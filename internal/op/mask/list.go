package mask

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// List appends to dst, as far as its capacity allows, base plus the offset by
// the loops' A strides of each true entry of the mask at x.
//
// All listing starts from move.ToWords. Package move goes on with leaves, but only to a few hundred
// int32 positions that it uses at once. NonZero needs a coordinate on every axis, not one offset.
func List(dst []int64, x unsafe.Pointer, loops []nest.Loop, base int) []int64 {
	l := loops[0]
	if len(loops) > 1 {
		for i := range l.N {
			dst = List(dst, unsafe.Add(x, i*l.X), loops[1:], base+i*l.A)
		}
		return dst
	}
	var words [32]uint64
	for first := 0; first < l.N; first += len(words) * nest.Word {
		n := min(l.N-first, len(words)*nest.Word)
		left := min(move.ToWords(words[:], unsafe.Add(x, first*l.X), l.X, n), cap(dst)-len(dst))
		for i := 0; left > 0; i++ {
			for word := words[i]; word != 0 && left > 0; word, left = word&(word-1), left-1 {
				dst = append(dst, int64(base+(first+i*nest.Word+bits.TrailingZeros64(word))*l.A))
			}
		}
	}
	return dst
}
