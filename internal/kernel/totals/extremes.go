package totals

import (
	"math"
	"unsafe"
)

// Extreme turns narrow integers, as int64s, or the bits of float64s into keys, so that the wanted value of any group
// has its greatest key. NaN has the greatest of all, -0 is less than +0, and no value has the key 0.
type Extreme struct{ magnitude, infinity, flip int64 }

// NewExtreme returns the keys for finding the least or the greatest of floats or of integers.
func NewExtreme(floats, least bool) Extreme {
	e := Extreme{infinity: math.MaxInt64, flip: math.MinInt64} // flipping the sign orders them as unsigned
	if floats {
		e.magnitude, e.infinity = math.MaxInt64, int64(math.Float64bits(math.Inf(1)))
	}
	if least {
		e.flip = ^e.flip
	}
	return e
}

// Scatter raises the key of each group to that of its value at x. It reports false if a group has no key.
//
//go:noinline
func (e Extreme) Scatter(keys []uint64, x unsafe.Pointer, groups []int64) bool {
	for i, v := range unsafe.Slice((*int64)(x), len(groups)) {
		key, g := uint64(v^v>>63&e.magnitude^e.flip), uint64(groups[i])
		if v&math.MaxInt64 > e.infinity {
			key = math.MaxUint64
		}
		if g >= uint64(len(keys)) {
			return false
		}
		keys[g] = max(keys[g], key)
	}
	return true
}

// Finish turns keys back into values, and leaves 0 as it is.
func (e Extreme) Finish(keys []int64) {
	for i, key := range keys {
		if v := key ^ e.flip; key != 0 {
			keys[i] = v ^ v>>63&e.magnitude
		}
	}
}
