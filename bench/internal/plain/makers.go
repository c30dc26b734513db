package plain

// NonZero writes the row and column of each true entry of a matrix to out.
func NonZero(out []int, mask []bool, cols int) {
	k := 0
	for i := range len(mask) / cols {
		for j, keep := range mask[i*cols:][:cols] {
			if keep {
				out[k], out[k+1] = i, j
				k += 2
			}
		}
	}
}

// TopK writes the k largest of each row, and their positions, largest first.
// It keeps the best so far in order, so most elements cost one comparison.
func TopK[T float32 | float64](values []T, positions []int, a []T, cols, k int) {
	for i := range len(a) / cols {
		best, where := values[i*k:][:k], positions[i*k:][:k]
		var least T
		for j, x := range a[i*cols:][:cols] {
			if j >= k && x <= least {
				continue
			}
			p := min(j, k-1)
			for ; p > 0 && best[p-1] < x; p-- {
				best[p], where[p] = best[p-1], where[p-1]
			}
			best[p], where[p] = x, j
			least = best[k-1]
		}
	}
}

// Cast returns the loop that converts a strided view to row-major float32.
func Cast[T uint8 | int16](offset int, axes []Axis) func(a []T, v []float32) {
	n := sliceNest(Get, axes)
	return func(a []T, v []float32) {
		n.planes(offset, 0, func(at, k, _ int) { castPlane(a, v, at, k, n.row, n.col) })
	}
}

func castPlane[T uint8 | int16](a []T, v []float32, at, k int, row, col Axis) {
	switch col.N {
	case 2:
		for range row.N {
			v[k], v[k+col.V] = float32(a[at]), float32(a[at+col.A])
			at, k = at+row.A, k+row.V
		}
	case 3:
		for range row.N {
			v[k] = float32(a[at])
			v[k+col.V] = float32(a[at+col.A])
			v[k+2*col.V] = float32(a[at+2*col.A])
			at, k = at+row.A, k+row.V
		}
	default:
		for i := range row.N {
			for j := range col.N {
				v[k+i*row.V+j*col.V] = float32(a[at+i*row.A+j*col.A])
			}
		}
	}
}
