package work

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// ArgBest is ArgMax or ArgMin.
func (k reals[T, N]) ArgBest() {
	a, x := k.input("a")
	heap, reuse, plain := nd.ArgMax[T], nd.ArgMaxInto[T], argMax[N]
	if variant(k.call, map[spec.Via]bool{"ArgMax": false, "ArgMin": true}) {
		heap, reuse, plain = nd.ArgMin[T], nd.ArgMinInto[T], argMin[N]
	}
	ours(k.call, func() (nd.Array[int], error) { return heap(a, k.Axis) })
	into(k.call, func(buf []int) (nd.Array[int], error) { return reuse(buf, a, k.Axis) })
	_, n, inner := k.around()
	best := make([]N, inner)
	loop(k.call, func(out []int) { plain(out, best, x(), n) })
	k.both(strings.ToLower(string(k.Via)) + "(a, axis)")
	k.torch("r = a." + strings.ToLower(string(k.Via[3:])) + "(axis).indices")
}

// argMax searches blocks of n rows that are each as long as best.
func argMax[N native](out []int, best, x []N, n int) {
	inner := len(best)
	for ; len(out) > 0 && inner == 1; out, x = out[1:], x[n:] {
		most, at := x[0], 0
		for i, v := range x[:n] {
			if v > most {
				most, at = v, i
			}
		}
		out[0] = at
	}
	for ; len(out) > 0; out, x = out[inner:], x[n*inner:] {
		copy(best, x)
		clear(out[:inner])
		for row := range n {
			for i, v := range x[row*inner:][:inner] {
				if v > best[i] {
					best[i], out[i] = v, row
				}
			}
		}
	}
}

// argMin mirrors argMax. A comparison passed as a function would not be inlined.
func argMin[N native](out []int, best, x []N, n int) {
	inner := len(best)
	for ; len(out) > 0 && inner == 1; out, x = out[1:], x[n:] {
		least, at := x[0], 0
		for i, v := range x[:n] {
			if v < least {
				least, at = v, i
			}
		}
		out[0] = at
	}
	for ; len(out) > 0; out, x = out[inner:], x[n*inner:] {
		copy(best, x)
		clear(out[:inner])
		for row := range n {
			for i, v := range x[row*inner:][:inner] {
				if v < best[i] {
					best[i], out[i] = v, row
				}
			}
		}
	}
}

func (k reals[T, N]) ArgSort() {
	a, x := k.input("a")
	ours(k.call, func() (nd.Array[int], error) { return nd.ArgSort(a, k.Axis) })
	loop(k.call, func(out []int) { eachRow(k.call, out, x(), func(order []int, row []N) { argSort(order, row, 1) }) })
	k.numpy("r = np.argsort(a, axis, kind='stable')")
	k.torch("r = torch.argsort(a, dim=axis, stable=True)")
	if k.Type == spec.F64 && k.Order != spec.Repeated { // no two values are equal
		k.numpy("r = np.argsort(a, axis)")
	}
}

// argSort sorts positions up if direction is 1, and down if it is -1. Equal values keep their order.
func argSort[N native](order []int, row []N, direction int) {
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		if row[i] == row[j] {
			return i - j
		}
		return direction * cmp.Compare(row[i], row[j])
	})
}

// Top is TopK. Only the values are compared, because the peers order ties in other ways.
func (k reals[T, N]) Top() {
	a, x := k.input("a")
	_, n, _ := k.around()
	count := min(max(k.Count, 1), n)
	at := make([]int, spec.Size(k.shape)/n*count)
	ours(k.call, func() (nd.Array[T], error) { top, _, err := nd.TopK(a, count, k.Axis); return top, err })
	into(k.call, func(buf []T) (nd.Array[T], error) {
		top, _, err := nd.TopKInto(buf, at, a, count, k.Axis)
		return top, err
	})
	order := make([]int, n)
	loop(k.call, func(out []N) { eachRow(k.call, out, x(), func(top, row []N) { topOf(top, order, row) }) })
	k.torch("r = torch.topk(a, k, axis).values")
	if count == n {
		k.numpy("r = np.take_along_axis(a, np.argsort(-a, axis), axis)")
	} else {
		k.numpy(`p = np.argpartition(a, -k, axis).take(range(-k, 0), axis); v = np.take_along_axis(a, p, axis)
q = np.argsort(-v, axis); p = np.take_along_axis(p, q, axis); r = np.take_along_axis(v, q, axis)`)
	}
}

// topOf fills top with the largest of row, and the front of at with their positions.
// It inserts a few into a sorted list, and sorts for many.
func topOf[N native](top []N, at []int, row []N) {
	k := len(top)
	if k > 64 {
		argSort(at[:len(row)], row, -1)
		for i := range top {
			top[i] = row[at[i]]
		}
		return
	}
	for i, v := range row {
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
