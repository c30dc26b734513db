package nest

import (
	"math"
	"unsafe"
)

// Position is the element type of an index that kernels read directly.
type Position interface{ int32 | int64 }

// Position reads the index entry at x, and reports whether it is in range.
func (k *Nest) Position(x unsafe.Pointer) (int, bool) { return PositionAt(x, k.Narrow, k.Size) }

// EntryWidth returns the bytes in an entry of the index.
func (k *Nest) EntryWidth() int {
	if k.Narrow {
		return 4
	}
	return 8
}

// AxisBytes returns how much of a the indexed axis spans.
func (k *Nest) AxisBytes() int { return k.Size * max(k.Step, -k.Step) }

// PositionAt is Position for an int64 entry, or if narrow an int32, on an axis of the given size.
func PositionAt(x unsafe.Pointer, narrow bool, size int) (int, bool) {
	var j int64
	if narrow {
		j = int64(*(*int32)(x))
	} else {
		j = *(*int64)(x)
	}
	i := Wrap(j, uint64(size))
	return int(i), i < uint64(size)
}

// Unsigned reads the bits of the index entry at x, which takes the compiler fewer instructions than
// extending its sign. A negative entry is then at least the size of the axis, which is why an int32 index needs MostNarrow.
func Unsigned[I Position](x unsafe.Pointer) uint64 {
	if unsafe.Sizeof(I(0)) == 4 {
		return uint64(*(*uint32)(x))
	}
	return *(*uint64)(x)
}

// MostNarrow is the longest axis on which a kernel reads an int32 index.
const MostNarrow = math.MaxInt32

// Wrap counts a negative index entry from the end, without a branch. The result is size or more if j is out of range.
func Wrap(j int64, size uint64) uint64 { return uint64(j) + size&uint64(j>>63) }

// Pair is, if Data is not nil, a second index with the type and strides of the
// first, for another axis. It spares a[i, j] the summing of offsets.
type Pair struct {
	Data, First unsafe.Pointer // where it and the first index start
	Size, Step  int
}

// Beside returns the entry that goes with the first index's entry at x.
func (p *Pair) Beside(x unsafe.Pointer) unsafe.Pointer {
	return unsafe.Add(p.Data, uintptr(x)-uintptr(p.First))
}

// DestRange limits, if N is not 0, a write to N positions of the indexed axis from
// First. Threads with a range each can then all follow the index in order.
type DestRange struct{ First, N int }

// Has reports whether position j is in s.
func (s DestRange) Has(j int) bool { return uint(j-s.First) < uint(s.N) }

// Excludes reports whether s is a limit, and position j is outside it.
func (s DestRange) Excludes(j int) bool { return s.N != 0 && !s.Has(j) }
