package typed

import "github.com/ndkernel/ndkernel/internal/kernel/table"

// PlaceOf returns the leaves that place keys among a few ascending probes. Each sets the n ints of dst from the keys x, which
// are not NaN. Y has p probes, and z an integer of their width for each. A key gets that of the last probe which is lower than
// it, or with orEqual no higher. The first probe counts as lower than any. The twin is the binary search of package sorting.
// Only the types of keys and the floats have any.
func PlaceOf[K number](orEqual bool) table.Slot[Each] {
	var lower, noHigher table.Slot[Each]
	switch any(K(0)).(type) {
	case int32:
		lower, noHigher = placeLeftInt4Leaves, placeRightInt4Leaves
	case int64:
		lower, noHigher = placeLeftInt8Leaves, placeRightInt8Leaves
	case float32:
		lower, noHigher = placeLeftFloat4Leaves, placeRightFloat4Leaves
	case float64:
		lower, noHigher = placeLeftFloat8Leaves, placeRightFloat8Leaves
	}
	if orEqual {
		return noHigher
	}
	return lower
}
