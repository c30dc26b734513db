package move

import (
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// TestADestRangeChecksEachPosition stands in for an index that changes after the verb has checked it.
func TestADestRangeChecksEachPosition(t *testing.T) {
	const size, n = 10, 21 // whole vectors, and a tail
	a, value := guardpage.Bytes(t, size, true), new(byte)
	for _, tier := range isa.Available()[1:] {
		restore := isa.Force(tier)
		for place := range n {
			for entry, bad := range map[int64]bool{size: true, -size - 1: true, size - 1: false, -size: false} {
				index := make([]int64, n)
				index[place] = entry
				k := nest.Nest{
					Row: nest.Loop{N: 1}, Size: size, Step: 1, Width: 1, Type: dtype.Uint8,
					Family: nest.Pick, Op: nest.Write, Leaf: nest.Rows, DestRange: nest.DestRange{N: size},
				}
				Run(&k, &[2]nest.Loop{{N: 1}, {N: n, X: 8}}, unsafe.Pointer(&a[0]), unsafe.Pointer(value), unsafe.Pointer(&index[0]))
				if k.Failed != bad {
					t.Errorf("%v: %d at place %d: failed is %v", tier, entry, place, k.Failed)
				}
			}
		}
		restore()
	}
}
