package move

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
	"github.com/ndkernel/ndkernel/internal/machine"
)

// filterFunc lists those of n dense index entries whose positions are among the length from first:
//
//	list[count] = position(x[place])<<placeBits | place
//
// It returns how many, or -1 if one is out of range for size. n is a multiple of positionsAtOnce, and it may store that many more.
type filterFunc func(list, x unsafe.Pointer, n, size, first, length int) int

// A filter takes filterBatch entries at a time. An item of its list has the position in its upper half, and the number of the entry in its lower.
const (
	filterBatch = 2048
	placeBits   = 32
)

// KeepsToRange reports whether the Rows leaf can keep to a nest.DestRange of an axis of the given size.
func KeepsToRange(size int) bool { return filterLeaves[0].Has(table.Any) && size <= math.MaxInt32 }

// runInRange writes, in the order of the index, only the rows whose positions are in k.DestRange. The index is dense.
func runInRange(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	// The list has room for a filter's overrun, and for a leaf to look ahead.
	list := new([filterBatch + aheadBytes/machine.CacheLine]int64)
	rows, m, slot := moverOf(k, listed), l[1], filterLeaves[0]
	if k.Narrow {
		slot = filterLeaves[1]
	}
	filter, ahead, loops := slot.For(table.Any), aheadOf(rows.bytes), &[2]nest.Loop{{N: 1}, m}
	if rows.bytes <= machine.CacheLine/2 && k.DestRange.N*max(k.Step, -k.Step) <= 2*machine.L3Share { // Benchmark: "scatter rows", on AVX2.
		ahead = 0
	}
	for i := range l[0].N {
		for first := 0; first < m.N; first += filterBatch {
			n, entries := min(m.N-first, filterBatch), unsafe.Add(x, i*l[0].X+first*m.X)
			done, count := 0, 0
			if filter != nil && n >= positionsAtOnce {
				done = n &^ (positionsAtOnce - 1)
				count = filter.Run(local(list), entries, done, k.Size, k.DestRange.First, k.DestRange.N)
			}
			for place := done; place < n && count >= 0; place++ {
				j, ok := k.Position(unsafe.Add(entries, place*m.X))
				list[count] = int64(j)<<placeBits | int64(place)
				if k.DestRange.Has(j) {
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
			if count > 0 {
				loops[1].N = count
				for beyond := range ahead { // or the leaf would prefetch rows that other threads are writing
					list[count+beyond] = list[count-1]
				}
				rows.move(unsafe.Add(a, i*l[0].A), unsafe.Add(b, i*l[0].B+first*m.B), local(list), loops, 0, k.Step, ahead)
			}
		}
	}
}
