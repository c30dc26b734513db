package leaf

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// A sieve lists each entry that it keeps as its position, above its place in the batch.
const (
	sieveBatch = 2048
	placeBits  = 32
)

// Shares reports whether the Rows leaf can keep to a nest.Share of an axis of the given size.
func Shares(size int) bool { return isa.Active() != isa.Go && size <= math.MaxInt32 }

// runShare writes, in order, only the rows whose positions are in k's Share. The index is dense.
func runShare(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	// The list has room for a sieve's overrun, and for a walker to look ahead.
	list := new([sieveBatch + aheadBytes/64]int64)
	bytes, m, sieve := k.Row.N*k.Width, l[1], active().sieve[0]
	if k.Narrow {
		sieve = active().sieve[1]
	}
	ahead := aheadOf(bytes)
	move, loops := rowRoutine(k, listed, bytes), &[2]nest.Loop{1: m}
	for i := range l[0].N {
		for first := 0; first < m.N; first += sieveBatch {
			n, entries := min(m.N-first, sieveBatch), unsafe.Add(x, i*l[0].X+first*m.X)
			done, count := 0, 0
			if n >= positionsAtOnce {
				done = n &^ (positionsAtOnce - 1)
				count = sieve.run(unsafe.Pointer(list), nil, entries, nil, 8*done, k.Size, k.Share.First, k.Share.N)
			}
			for place := done; place < n && count >= 0; place++ {
				j, ok := k.Position(unsafe.Add(entries, place*m.X))
				if list[count] = int64(j)<<placeBits | int64(place); k.Share.Has(j) {
					count++
				}
				if !ok {
					count = -1
				}
			}
			if count < 0 {
				k.Failed = true
				return
			}
			if loops[1].N = count; count > 0 {
				for beyond := range ahead { // or the walker would prefetch rows that other threads are writing
					list[count+beyond] = list[count-1]
				}
				move.run(unsafe.Add(a, i*l[0].A), unsafe.Add(b, i*l[0].B+first*m.B), unsafe.Pointer(list), unsafe.Pointer(loops),
					bytes, 0, k.Step, ahead)
			}
		}
	}
}
