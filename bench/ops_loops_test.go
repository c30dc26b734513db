package bench

import (
	"cmp"
	"slices"
)

// The plain loops that a user would write for the operations in ops_test.go.
// Their matrices are row-major, with rows of n elements.

//go:noinline
func opsMap[T, U any](out []U, x []T, f func(T) U) {
	for i, v := range x {
		out[i] = f(v)
	}
}

func opsNonZero[T comparable](out []int, x []T, n int) {
	var zero T
	at := 0
	for row := range len(x) / n {
		for i, v := range x[row*n:][:n] {
			if v != zero {
				out[at], out[at+1] = row, i
				at += 2
			}
		}
	}
}

func opsArgMaxRows[T opsNumber](out []int, x []T, n int) {
	for row := range len(x) / n {
		best, at := x[row*n], 0
		for i, v := range x[row*n:][:n] {
			if v > best {
				best, at = v, i
			}
		}
		out[row] = at
	}
}

func opsArgMaxColumns[T opsNumber](out []int, best, x []T, n int) {
	copy(best, x[:n])
	clear(out[:n])
	for row := range len(x) / n {
		for i, v := range x[row*n:][:n] {
			if v > best[i] {
				best[i], out[i] = v, row
			}
		}
	}
}

// opsTopK inserts into a sorted list of the best so far.
func opsTopK[T opsNumber](values []T, positions []int, x []T, n, k int) {
	for row := range len(x) / n {
		top, at := values[row*k:][:k], positions[row*k:][:k]
		for i, v := range x[row*n:][:n] {
			if i >= k && v <= top[k-1] {
				continue
			}
			j := min(i, k-1)
			for ; j > 0 && v > top[j-1]; j-- {
				top[j], at[j] = top[j-1], at[j-1]
			}
			top[j], at[j] = v, i
		}
	}
}

func opsArgSort[T opsNumber](x []T, n int) []int {
	out := make([]int, len(x))
	for row := range len(x) / n {
		keys, order := x[row*n:][:n], out[row*n:][:n]
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(keys[i], keys[j]) })
	}
	return out
}

func opsCastStrided(out []float32, x []uint8, shape, strides [3]int) {
	at := 0
	for i := range shape[0] {
		for j := range shape[1] {
			for k := range shape[2] {
				out[at] = float32(x[i*strides[0]+j*strides[1]+k*strides[2]])
				at++
			}
		}
	}
}
