package position

import "github.com/ndkernel/ndkernel/internal/array/view"

// Unravel replaces each row-major position through over, which must be in
// range, by base plus its offset, counted in elements of the given width.
func Unravel(positions []int64, over []view.Dim, width int, base int64) {
	var buf [view.InlineRank]view.Dim
	dims := append(buf[:0], over...)
	for i := range dims {
		dims[i].Stride /= width
	}
	outer, row := dims[:len(dims)-1], dims[len(dims)-1]
	// Neighbouring positions often share a row, and then need no division.
	first, start := 0, 0
	for i, p := range positions {
		if uint(int(p)-first) >= uint(row.N) {
			rest := uint(p) / uint(row.N)
			first, start = int(rest)*row.N, 0
			for d := len(outer) - 1; d > 0; d-- {
				n := uint(outer[d].N)
				start, rest = start+int(rest%n)*outer[d].Stride, rest/n
			}
			start += int(rest) * outer[0].Stride
		}
		positions[i] = base + int64(start+(int(p)-first)*row.Stride)
	}
}
