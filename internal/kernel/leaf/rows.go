package leaf

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// The walkers: how a row routine finds its rows, and which way it moves them.
const (
	strided = iota
	listed
	scatter64
	scatter32
	gather64
	gather32
	walkers
)

// The classes of row. Below these, class 2c is 2^c bytes, and 2c+1 is up to twice that.
const (
	long     = 14 + iota // more than two vectors
	longFill             // the same, from one vector at b
	stream               // at least 512 bytes, past the cache
	classes
)

// mostLanes is the longest row, in real numbers, that may have arithmetic of its own.
const mostLanes = 4

const (
	// cachedBytes is the size of table up to which rows arrive soon enough without a prefetch.
	cachedBytes = 2 << 20
	// aheadBytes is how far ahead to prefetch, taking a row as at least a cache line.
	aheadBytes = 64 * 64
)

// VectorBytes returns the size of a vector on the active tier.
func VectorBytes() int { return [...]int{16, 16, 32, 64}[isa.Active()] }

func classOf(bytes int, fill bool) int {
	switch size := VectorBytes(); {
	case bytes == 2*size:
		return 2*bits.Len(uint(size)) - 1
	case bytes < 2*size:
		return 2*bits.Len(uint(bytes)) - 2 + min(bytes&(bytes-1), 1)
	case fill:
		return longFill
	}
	return long
}

// Accumulates reports whether the Rows leaf can apply op to elements of type t.
func Accumulates(t dtype.Type, op nest.Op) bool {
	return active().accumulate[0][strided][t][op] != 0
}

// Swatch is a fill value, repeated as far as a row routine reads.
type Swatch [128]byte

// Paint repeats the width bytes at value through s.
func (s *Swatch) Paint(value unsafe.Pointer, width int) {
	for done := copy(s[:], unsafe.Slice((*byte)(value), width)); done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

// fills reports whether each row of k gets one value, which the plan has made a Swatch.
func fills(k *nest.Nest) bool { return k.Row.B == 0 && k.Row.N > 1 }

func runRows(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	bytes, walker, ahead := k.Row.N*k.Width, strided, 0
	if k.Family != nest.Slice {
		walker = scatter64
		if k.Op == nest.Read {
			walker = gather64
		}
		if k.Narrow {
			walker++
		}
		ahead = aheadOver(k.Size*max(k.Step, -k.Step)+l[1].N*max(l[1].A, -l[1].A), bytes)
	}
	if rowRoutine(k, walker, bytes).run(a, b, x, unsafe.Pointer(l), bytes, k.Size, k.Step, ahead) != 0 {
		k.Failed = true
	}
}

func rowRoutine(k *nest.Nest, walker, bytes int) routine {
	switch {
	case k.Op > nest.Write:
		lanes := k.Row.N
		if k.Type >= dtype.Complex64 {
			lanes *= 2
		}
		if lanes > mostLanes || active().accumulate[lanes][walker][k.Type][k.Op] == 0 {
			lanes = 0
		}
		return active().accumulate[lanes][walker][k.Type][k.Op]
	case k.Stream && bytes >= 512:
		return active().rows[walker][stream]
	}
	return active().rows[walker][classOf(bytes, fills(k))]
}

// aheadOver returns how many rows of the given bytes to prefetch ahead in a table of that span.
func aheadOver(span, bytes int) int {
	if span <= cachedBytes {
		return math.MaxInt
	}
	return aheadOf(bytes)
}

func aheadOf(bytes int) int { return max(aheadBytes/max(bytes, 64), 2) }
