package plain

import "slices"

// Pick returns the loop that takes one position on axis from idx for each
// element. The extents of axes are those of idx.
func Pick[T Number, I Position](op Op, offset int, axes []Axis, axis int, idx []I) Loop[T] {
	axes = slices.Clone(axes)
	step := axes[axis].A
	axes[axis].A = 0
	n := newNest(flatten(axes))
	return func(a, v []T) {
		n.planes(offset, 0, func(at, k, _ int) {
			if op == Get {
				pickPlane(a, v, idx, n, at, k, step)
			} else {
				putPlane(op, a, v, idx, n, at, k, step)
			}
		})
	}
}

func pickPlane[T Number, I Position](a, v []T, idx []I, n *nest, at, k, step int) {
	cols, next := n.col.N, n.col.A
	for range n.row.N {
		out, idx := v[k:][:cols], idx[k:][:cols]
		if step == 1 && next == 0 {
			line := a[at:]
			for j, i := range idx {
				out[j] = line[i]
			}
		} else {
			for j, i := range idx {
				out[j] = a[at+j*next+int(i)*step]
			}
		}
		at, k = at+n.row.A, k+cols
	}
}

func putPlane[T Number, I Position](op Op, a, v []T, idx []I, n *nest, at, k, step int) {
	cols, next := n.col.N, n.col.A
	for range n.row.N {
		idx := idx[k:][:cols]
		switch op {
		case Set:
			for j, x := range v[k:][:cols] {
				a[at+j*next+int(idx[j])*step] = x
			}
		case Add:
			for j, x := range v[k:][:cols] {
				a[at+j*next+int(idx[j])*step] += x
			}
		default:
			x := v[0]
			for j, i := range idx {
				a[at+j*next+int(i)*step] = x
			}
		}
		at, k = at+n.row.A, k+cols
	}
}

// Pairs returns the loop over the coordinates (rows[k], cols[k]) on the first two axes.
func Pairs[T Number, I Position](op Op, offset int, axes []Axis, rows, cols []I) Loop[T] {
	b := newBlock(op, axes[2:])
	return func(a, v []T) {
		if b.rank == 0 {
			pairElements(op, a, v, rows, cols, offset, axes[0].A, axes[1].A)
		} else {
			pairBlocks(b, a, v, rows, cols, offset, axes[0].A, axes[1].A)
		}
	}
}

func pairElements[T Number, I Position](op Op, a, v []T, rows, cols []I, at, down, across int) {
	cols = cols[:len(rows)]
	switch op {
	case Get:
		v = v[:len(rows)]
		for k, i := range rows {
			v[k] = a[at+int(i)*down+int(cols[k])*across]
		}
	case Set:
		for k, x := range v[:len(rows)] {
			a[at+int(rows[k])*down+int(cols[k])*across] = x
		}
	case Fill:
		x := v[0]
		for k, i := range rows {
			a[at+int(i)*down+int(cols[k])*across] = x
		}
	case Add:
		for k, x := range v[:len(rows)] {
			a[at+int(rows[k])*down+int(cols[k])*across] += x
		}
	}
}

func pairBlocks[T Number, I Position](b *block, a, v []T, rows, cols []I, offset, down, across int) {
	n, inner := b.size, b.col.A
	for k, i := range rows {
		at := offset + int(i)*down + int(cols[k])*across
		switch {
		case b.rank > 1:
			strided(b.op, b.nest, a, v, at, k*n)
		case b.op == Get && n <= maxChannels:
			getChannels(v[k*n:k*n+n], a, at, inner)
		case b.op == Set && n <= maxChannels:
			setChannels(a, v[k*n:k*n+n], at, inner)
		case b.op == Get:
			getRow(v[k*n:][:n], a, at, inner)
		case b.op == Set:
			setRow(a, v[k*n:][:n], at, inner)
		case b.op == Fill:
			fillRow(a, v[0], at, n, inner)
		default:
			addRow(a, v[k*n:][:n], at, inner)
		}
	}
}
