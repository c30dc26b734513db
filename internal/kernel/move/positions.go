package move

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
	"github.com/ndkernel/ndkernel/internal/machine"
)

// checkFunc looks for index entries that are out of range, in so many cache lines at x:
//
//	if signed(entry + shift) > signed(limit) { result |= 1 << (the offset of entry % 32) }
//
// It also sets the bits for the other bytes of such an entry.
type checkFunc func(x unsafe.Pointer, lines int, shift, limit uint64) int

// sumFunc turns n dense index entries, a multiple of positionsAtOnce, into offsets. It returns other
// than 0 if one is out of range for size. Both size and scale fit an int32.
//
//	replace: sums[i] = base + position(x[i])*scale
//	add:     sums[i] += position(x[i])*scale
type sumFunc func(sums, x unsafe.Pointer, n, size, scale, base int) int

// The modes of a sumFunc.
const (
	replace = iota
	add
	sumModes
)

// positionsAtOnce is a whole vector on any tier.
const positionsAtOnce = 8

// CheckPositions reports whether the first done of the n index entries at x,
// stride bytes apart, are in range for size, where done is as much of n as the assembly takes. Benchmark: "scatter into a short vector".
func CheckPositions(x unsafe.Pointer, t dtype.Type, n, stride, size int) (done int, ok bool) {
	const most = 1 << 19 // bytes in one call, which cannot be preempted
	width := t.Width()
	slot := checkLeaves[log2(width)]
	evenLanes := stride == width || stride == 2*width || stride == 4*width
	if n*stride < machine.CacheLine || !evenLanes || !slot.Has(table.Any) {
		return 0, true
	}
	if stride > width { // for coordinates, the routine reads the entries between too, and their lanes are ignored
		n--
	}
	lanes := int(math.MaxUint32 / (uint64(1)<<stride - 1))
	// The entries in range are from -below to above, which the shift moves to the bottom of the signed range.
	sign := uint64(1) << (8*width - 1)
	below, above := uint64(0), min(uint64(size)-1, 2*sign-1)
	if t.IsSigned() {
		below, above = min(uint64(size), sign), min(above, sign-1)
	}
	for size > 0 && (n-done)*stride >= machine.CacheLine {
		lines := min((n-done)*stride, most) / machine.CacheLine
		if slot.For(table.Any).Run(local((*byte)(unsafe.Add(x, done*stride))), lines, below+sign, below+above+sign)&lanes != 0 {
			return 0, false
		}
		done += lines * machine.CacheLine / stride
	}
	return done, true
}

// SumPositions is CheckPositions for dense entries, and also sets the int64 at sums for each
// entry j to base + j*scale, or if keep is set, adds j*scale to it. Benchmark: "color pairs".
func SumPositions(sums, x unsafe.Pointer, t dtype.Type, n, size, scale, base int, keep bool) (done int, ok bool) {
	mode := replace
	if keep {
		mode = add
	}
	done = n &^ (positionsAtOnce - 1)
	if int(int32(size)) == size && int(int32(scale)) == scale {
		if l := sumLeaves[mode][classOfInteger(t)][log2(t.Width())].For(done); l != nil {
			return done, l.Run(local((*byte)(sums)), local((*byte)(x)), done, size, scale, base) == 0
		}
	}
	return 0, true
}
