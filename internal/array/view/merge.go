package view

// Merge appends to dst, which must be empty, the fewest axes that walk the
// same elements as dims in the same order. There is at least one.
func Merge(dst, dims []Dim) []Dim { return MergeBetween(dst, dims, Breaks(dims)) }

// Breaks returns a bit for each axis that cannot be merged with the one outside
// it, because that does not continue where this one ends. Axes of length 1 are ignored.
// Arrays of one shape can be merged alike between the breaks of them all.
func Breaks(dims []Dim) (breaks uint64) {
	outer := -1
	for axis, d := range dims {
		if d.N == 1 {
			continue
		}
		if outer >= 0 && dims[outer].Stride != d.N*d.Stride {
			breaks |= 1 << (axis & 63)
		}
		outer = axis
	}
	return breaks
}

// MergeBetween is Merge that keeps the given breaks, which must include those of dims.
func MergeBetween(dst, dims []Dim, breaks uint64) []Dim {
	dst = append(dst, Dim{N: 1})
	for axis, d := range dims {
		switch last := &dst[len(dst)-1]; {
		case d.N == 0:
			return append(dst[:0], d)
		case d.N == 1:
		case breaks>>(axis&63)&1 == 0:
			*last = Dim{last.N * d.N, d.Stride}
		default:
			dst = append(dst, d)
		}
	}
	return dst
}
