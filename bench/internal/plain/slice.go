package plain

import (
	"cmp"
	"slices"
)

// maxChannels is the longest axis that is written out instead of looped over.
const maxChannels = 4

// Slice returns the loop over a strided view that starts at offset.
func Slice[T Number](op Op, offset int, axes []Axis) Loop[T] {
	n := sliceNest(op, axes)
	return func(a, v []T) { strided(op, n, a, v, offset, 0) }
}

// sliceNest orders the loops: as the values lie, but a fill follows the array,
// and interleaved channels are read a pixel at a time.
func sliceNest(op Op, axes []Axis) *nest {
	axes = slices.Clone(axes)
	if op == Fill {
		for k := range axes {
			axes[k].V = 0
		}
		slices.SortStableFunc(axes, func(x, y Axis) int { return cmp.Compare(max(y.A, -y.A), max(x.A, -x.A)) })
	}
	axes = flatten(axes)
	if k := slices.IndexFunc(axes, func(x Axis) bool { return x.N <= maxChannels && x.A == 1 }); k >= 0 {
		axes = slices.Concat(axes[:k], axes[k+1:], axes[k:k+1])
	}
	return newNest(axes)
}

func strided[T Number](op Op, n *nest, a, v []T, at, k int) {
	row, col := &n.row, &n.col
	n.planes(at, k, func(at, k, _ int) {
		switch op {
		case Get:
			movePlane(v, a, k, at, row.N, row.V, row.A, col.N, col.V, col.A)
		case Set:
			movePlane(a, v, at, k, row.N, row.A, row.V, col.N, col.A, col.V)
		case Fill:
			fillPlane(a, v[0], at, row, col)
		case Add:
			addPlane(a, v, at, k, row, col)
		}
	})
}

func movePlane[T any](dst, src []T, d, s, rows, dRow, sRow, cols, dCol, sCol int) {
	switch {
	case cols == 2:
		for range rows {
			dst[d], dst[d+dCol] = src[s], src[s+sCol]
			d, s = d+dRow, s+sRow
		}
	case cols == 3:
		for range rows {
			dst[d] = src[s]
			dst[d+dCol] = src[s+sCol]
			dst[d+2*dCol] = src[s+2*sCol]
			d, s = d+dRow, s+sRow
		}
	case dCol == 1 && sCol == 1:
		for range rows {
			copy(dst[d:d+cols], src[s:s+cols])
			d, s = d+dRow, s+sRow
		}
	case cols == 4:
		for range rows {
			dst[d], dst[d+dCol] = src[s], src[s+sCol]
			dst[d+2*dCol], dst[d+3*dCol] = src[s+2*sCol], src[s+3*sCol]
			d, s = d+dRow, s+sRow
		}
	case dCol == 1 && sCol == 2:
		for i := range rows {
			out, in := dst[d+i*dRow:][:cols], src[s+i*sRow:]
			for j := range out {
				out[j] = in[2*j]
			}
		}
	case dCol == 1:
		for i := range rows {
			getRow(dst[d+i*dRow:][:cols], src, s+i*sRow, sCol)
		}
	default: // the values are dense, so sCol is 1
		for i := range rows {
			setRow(dst, src[s+i*sRow:][:cols], d+i*dRow, dCol)
		}
	}
}

func fillPlane[T any](a []T, x T, at int, row, col *Axis) {
	for i := range row.N {
		fillRow(a, x, at+i*row.A, col.N, col.A)
	}
}

func addPlane[T Number](a, v []T, at, k int, row, col *Axis) {
	n, step, vStep := col.N, col.A, col.V
	for i := range row.N {
		at, k := at+i*row.A, k+i*row.V
		if vStep == 1 {
			addRow(a, v[k:k+n], at, step)
			continue
		}
		for j := range n {
			a[at+j*step] += v[k+j*vStep]
		}
	}
}
