package leaf

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/dtype"
	"github.com/ndkernel/ndkernel/internal/view"
)

// What a positions routine does with the entries.
const (
	check = iota
	replace
	add
	modes
)

// positionsAtOnce is a whole vector on either tier.
const positionsAtOnce = 8

// CheckPositions reports whether the first done of the n index entries at x,
// stride bytes apart, are in range for size, where done is as much of n as the assembly takes.
func CheckPositions(x unsafe.Pointer, t dtype.Type, n, stride, size int) (done int, ok bool) {
	const most = 1 << 16 // entries in one call, which cannot be preempted
	run, apart, lanes := active().positions[check][t], 1, -1
	switch stride { // for coordinates, the routine reads the entries between too, and their lanes are ignored
	case t.Width():
	case 2 * t.Width():
		n, apart, lanes = n-1, 2, 0x55
	case 4 * t.Width():
		n, apart, lanes = n-1, 4, 0x11
	default:
		return 0, true
	}
	for run != nil && n-done >= positionsAtOnce {
		some := min(n-done, most) &^ (positionsAtOnce - 1)
		if run(nil, nil, view.HidePointer(unsafe.Add(x, done*stride)), nil, 8*some*apart, size, 0, 0)&lanes != 0 {
			return 0, false
		}
		done += some
	}
	return done, true
}

// SumPositions is CheckPositions for dense entries, and also sets the int64 at sums for each
// entry j to base + j*scale, or if keep is set, adds j*scale to it.
func SumPositions(sums, x unsafe.Pointer, t dtype.Type, n, size, scale, base int, keep bool) (done int, ok bool) {
	run := active().positions[replace][t]
	if keep {
		run = active().positions[add][t]
	}
	if done = n &^ (positionsAtOnce - 1); run == nil || done == 0 || int(int32(size)) != size || int(int32(scale)) != scale {
		return 0, true
	}
	return done, run(view.HidePointer(sums), nil, view.HidePointer(x), nil, 8*done, size, scale, base) == 0
}
