package move

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// checkFunc looks for index entries that are out of range, in so many lines of 64 bytes at x:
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
// stride bytes apart, are in range for size, where done is as much of n as the assembly takes.
func CheckPositions(x unsafe.Pointer, t dtype.Type, n, stride, size int) (done int, ok bool) {
	const most = 1 << 19 // bytes in one call, which cannot be preempted
	width := t.Width()
	slot := checkLeaves[log2(width)]
	if n*stride < 64 || !slot.Has(table.Any) || stride != width && stride != 2*width && stride != 4*width {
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
	for size > 0 && (n-done)*stride >= 64 {
		lines := min((n-done)*stride, most) / 64
		if slot.For(table.Any).Run(local((*byte)(unsafe.Add(x, done*stride))), lines, below+sign, below+above+sign)&lanes != 0 {
			return 0, false
		}
		done += lines * 64 / stride
	}
	return done, true
}

// SumPositions is CheckPositions for dense entries, and also sets the int64 at sums for each
// entry j to base + j*scale, or if keep is set, adds j*scale to it.
func SumPositions(sums, x unsafe.Pointer, t dtype.Type, n, size, scale, base int, keep bool) (done int, ok bool) {
	mode := replace
	if keep {
		mode = add
	}
	if done = n &^ (positionsAtOnce - 1); done > 0 && int(int32(size)) == size && int(int32(scale)) == scale {
		if l := sumLeaves[mode][classOfInteger(t)][log2(t.Width())].For(done); l != nil {
			return done, l.Run(local((*byte)(sums)), local((*byte)(x)), done, size, scale, base) == 0
		}
	}
	return 0, true
}

// narrowSumFunc is a sumFunc for int32 sums and entries of up to 4 bytes, which it takes as unsigned. It does twice as many at a time.
type narrowSumFunc func(sums, x unsafe.Pointer, n, size, scale, base int) int

// SumsNarrow reports whether SumNarrow has leaves for entries of type t.
func SumsNarrow(t dtype.Type) bool {
	return t.Width() <= 4 && narrowSumLeaves[replace][log2(t.Width())].Has(table.Any) && narrowSumLeaves[add][log2(t.Width())].Has(table.Any)
}

// SumNarrow is SumPositions for sums that are int32. It reports whether it has done all n
// entries, which it does only for whole vectors of them, if they are in range and none is negative.
func SumNarrow(sums, x unsafe.Pointer, t dtype.Type, n, size, scale, base int, keep bool) bool {
	if t.Width() > 4 || n%positionsAtOnce != 0 || size == 0 {
		return false
	}
	mode := replace
	if keep {
		mode = add
	}
	if size = min(size, math.MaxInt32); t.IsSigned() && t.Width() < 4 { // or a negative entry would pass for a large one
		size = min(size, 1<<(8*t.Width()-1))
	}
	l := narrowSumLeaves[mode][log2(t.Width())].For(n)
	return l != nil && l.Run(local((*byte)(sums)), local((*byte)(x)), n, size, scale, base) == 0
}
