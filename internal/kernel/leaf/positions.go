package leaf

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

// What a positions routine does with the entries.
const (
	replace = iota
	add
	narrow
	modes
)

// positionsAtOnce is a whole vector on either tier.
const positionsAtOnce = 8

// CheckPositions reports whether the first done of the n index entries at x,
// stride bytes apart, are in range for size, where done is as much of n as the assembly takes.
func CheckPositions(x unsafe.Pointer, t dtype.Type, n, stride, size int) (done int, ok bool) {
	const most = 1 << 19 // bytes in one call, which cannot be preempted
	width := t.Width()
	r := active().check[bits.Len(uint(width))-1]
	if r == 0 || stride != width && stride != 2*width && stride != 4*width {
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
		if r.run(nil, nil, unsafe.Add(x, done*stride), nil, 0, lines, int(below+sign), int(below+above+sign))&lanes != 0 {
			return 0, false
		}
		done += lines * 64 / stride
	}
	return done, true
}

// SumPositions is CheckPositions for dense entries, and also sets the int64 at sums for each
// entry j to base + j*scale, or if keep is set, adds j*scale to it.
func SumPositions(sums, x unsafe.Pointer, t dtype.Type, n, size, scale, base int, keep bool) (done int, ok bool) {
	r := active().positions[replace][t]
	if keep {
		r = active().positions[add][t]
	}
	if done = n &^ (positionsAtOnce - 1); r == 0 || done == 0 || int(int32(size)) != size || int(int32(scale)) != scale {
		return 0, true
	}
	return done, r.run(sums, nil, x, nil, 8*done, size, scale, base) == 0
}
