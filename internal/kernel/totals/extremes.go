package totals

import (
	"math"
	"unsafe"
)

// Extreme turns int64s or the bits of float64s into keys, so that the wanted value of any group has its greatest key.
// NaN has the greatest of all, and -0 is less than +0.
type Extreme struct{ magnitude, infinity, flip int64 }

// NoKey is the total of a group without rows. Only a 64-bit integer could have it as its key.
const NoKey = math.MinInt64

// NewExtreme returns the keys for finding the least or the greatest of floats or of integers.
func NewExtreme(floats, least bool) Extreme {
	e := Extreme{infinity: math.MaxInt64}
	if floats {
		e.magnitude, e.infinity = math.MaxInt64, int64(math.Float64bits(math.Inf(1)))
	}
	if least {
		e.flip = -1
	}
	return e
}

func (e Extreme) key(v int64) int64 {
	key := v ^ v>>63&e.magnitude ^ e.flip
	if v&math.MaxInt64 > e.infinity {
		key = math.MaxInt64
	}
	return key
}

// Take raises the totals to the keys of whole rows of values.
func (e Extreme) Take(totals, values, groups []int64, n uint64) bool {
	columns := len(values) / len(groups)
	for c := range columns {
		if !e.takeColumn(unsafe.Pointer(&totals[c]), unsafe.Pointer(&values[c]), groups, n, 8*columns) {
			return false
		}
	}
	return true
}

// takeColumn is Take for one column. Its totals have n rows and x has one for each of groups, both stride bytes apart.
//
//go:noinline
func (e Extreme) takeColumn(totals, x unsafe.Pointer, groups []int64, n uint64, stride int) bool {
	for i, g := range groups {
		if uint64(g) >= n {
			return false
		}
		total := (*int64)(unsafe.Add(totals, int(g)*stride))
		*total = max(*total, e.key(*(*int64)(unsafe.Add(x, i*stride))))
	}
	return true
}

// Finish turns the totals back into values, and NoKey into 0.
func (e Extreme) Finish(totals []int64) {
	for i, key := range totals {
		v := key ^ e.flip
		if v ^= v >> 63 & e.magnitude; key == NoKey {
			v = 0
		}
		totals[i] = v
	}
}
