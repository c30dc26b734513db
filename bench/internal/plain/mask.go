package plain

import "slices"

// Count returns the number of true entries, which sizes a result.
func Count(mask []bool) int {
	n := 0
	for _, keep := range mask {
		if keep {
			n++
		}
	}
	return n
}

// Mask returns the loop over what a row-major mask selects on axes[from:to].
func Mask[T Number](op Op, offset int, axes []Axis, from, to int, mask []bool) Loop[T] {
	axes = slices.Clone(axes)
	for k, stride := to-1, 1; k >= 0; k-- {
		axes[k].V = 0
		if k >= from {
			axes[k].M, stride = stride, stride*axes[k].N
		}
	}
	covered := flatten(axes[from:to])
	if len(covered) == 0 {
		covered = axes[from : from+1]
	}
	n, b := newNest(append(flatten(axes[:from]), covered...)), newBlock(op, axes[to:])
	plane := maskBlocks[T]
	if b.rank == 0 {
		plane = map[Op]func(walk[T], []bool, int, int) int{Get: compress[T], Set: expand[T], Fill: maskFill[T], Add: maskAdd[T]}[op]
	}
	return func(a, v []T) {
		k := 0
		n.planes(offset, 0, func(at, _, m int) { k = plane(walk[T]{a, v, &n.row, &n.col, b}, mask[m:], at, k) })
	}
}

func compress[T Number](w walk[T], mask []bool, at, k int) int {
	a, v, step := w.a, w.v, w.col.A
	for r := range w.row.N {
		at, mask := at+r*w.row.A, mask[r*w.row.M:][:w.col.N]
		if step == 1 && len(mask) > longRow {
			k += compressRow(v[k:], a[at:], mask)
			continue
		}
		for j, keep := range mask {
			if keep {
				v[k] = a[at+j*step]
				k++
			}
		}
	}
	return k
}

// longRow is a length that repays a call.
const longRow = 16

// compressRow stays a call, so that it has the registers to itself.
//
//go:noinline
func compressRow[T any](v, a []T, mask []bool) int {
	k := 0
	for j, keep := range mask {
		if keep {
			v[k] = a[j]
			k++
		}
	}
	return k
}

func expand[T Number](w walk[T], mask []bool, at, k int) int {
	a, v, step := w.a, w.v, w.col.A
	for r := range w.row.N {
		at := at + r*w.row.A
		for j, keep := range mask[r*w.row.M:][:w.col.N] {
			if keep {
				a[at+j*step] = v[k]
				k++
			}
		}
	}
	return k
}

func maskFill[T Number](w walk[T], mask []bool, at, k int) int {
	a, x, step := w.a, w.v[0], w.col.A
	for r := range w.row.N {
		at := at + r*w.row.A
		for j, keep := range mask[r*w.row.M:][:w.col.N] {
			if keep {
				a[at+j*step] = x
			}
		}
	}
	return k
}

func maskAdd[T Number](w walk[T], mask []bool, at, k int) int {
	a, v, step := w.a, w.v, w.col.A
	for r := range w.row.N {
		at := at + r*w.row.A
		for j, keep := range mask[r*w.row.M:][:w.col.N] {
			if keep {
				a[at+j*step] += v[k]
				k++
			}
		}
	}
	return k
}

func maskBlocks[T Number](w walk[T], mask []bool, start, k int) int {
	a, v, n, inner := w.a, w.v, w.size, w.nest.col.A
	for r := range w.row.N {
		for j, keep := range mask[r*w.row.M:][:w.col.N] {
			if !keep {
				continue
			}
			switch at := start + r*w.row.A + j*w.col.A; {
			case w.rank > 1:
				strided(w.op, w.nest, a, v, at, k)
			case w.op == Get && n <= maxChannels:
				getChannels(v[k:k+n], a, at, inner)
			case w.op == Set && n <= maxChannels:
				setChannels(a, v[k:k+n], at, inner)
			case w.op == Get:
				getRow(v[k:k+n], a, at, inner)
			case w.op == Set:
				setRow(a, v[k:k+n], at, inner)
			case w.op == Fill:
				fillRow(a, v[0], at, n, inner)
			default:
				addRow(a, v[k:k+n], at, inner)
			}
			k += n
		}
	}
	return k
}
