package plain

// Gather returns the loop over the positions idx on one axis of a view.
func Gather[T Number, I Position](op Op, offset int, axes []Axis, axis int, idx []I) Loop[T] {
	n, b := newNest(append(flatten(axes[:axis]), axes[axis])), newBlock(op, axes[axis+1:])
	plane := gatherPlane[T, I](b)
	return func(a, v []T) {
		k := 0
		n.planes(offset, 0, func(at, _, _ int) { k = plane(walk[T]{a, v, &n.row, &n.col, b}, idx, at, k) })
	}
}

// FewRows returns the loop that reads rows of a dense matrix, without the few
// nanoseconds that Gather spends on being general.
func FewRows[T any](rows []int, width int) Loop[T] {
	return func(a, v []T) {
		for k, i := range rows {
			copy(v[k*width:][:width], a[i*width:])
		}
	}
}

// Outer returns the loop over every pairing of rows and cols, on the first two axes.
func Outer[T Number, I Position](op Op, offset int, axes []Axis, rows, cols []I) Loop[T] {
	b, once := newBlock(op, axes[2:]), &Axis{N: 1}
	plane := gatherPlane[T, I](b)
	return func(a, v []T) {
		k := 0
		for _, i := range rows {
			k = plane(walk[T]{a, v, once, &axes[1], b}, cols, offset+int(i)*axes[0].A, k)
		}
	}
}

func gatherPlane[T Number, I Position](b *block) func(w walk[T], idx []I, at, k int) int {
	switch {
	case b.rank == 0 && b.op == Get:
		return gatherElements[T, I]
	case b.rank == 0:
		return scatterElements[T, I]
	case b.rank == 1 && b.size <= maxChannels && b.op <= Set:
		return gatherChannels[T, I]
	case b.rank == 1:
		return gatherRows[T, I]
	default:
		return gatherBlocks[T, I]
	}
}

func gatherElements[T Number, I Position](w walk[T], idx []I, at, k int) int {
	step := w.col.A
	for range w.row.N {
		out := w.v[k:][:len(idx)]
		if step == 1 {
			line := w.a[at:]
			for j, i := range idx {
				out[j] = line[i]
			}
		} else {
			for j, i := range idx {
				out[j] = w.a[at+int(i)*step]
			}
		}
		at, k = at+w.row.A, k+len(idx)
	}
	return k
}

func scatterElements[T Number, I Position](w walk[T], idx []I, at, k int) int {
	a, step := w.a, w.col.A
	for range w.row.N {
		switch w.op {
		case Set:
			for j, x := range w.v[k:][:len(idx)] {
				a[at+int(idx[j])*step] = x
			}
		case Add:
			for j, x := range w.v[k:][:len(idx)] {
				a[at+int(idx[j])*step] += x
			}
		default:
			x := w.v[0]
			for _, i := range idx {
				a[at+int(i)*step] = x
			}
		}
		at, k = at+w.row.A, k+len(idx)
	}
	return k
}

func gatherChannels[T Number, I Position](w walk[T], idx []I, at, k int) int {
	a, v, step, n, inner := w.a, w.v, w.col.A, w.size, w.nest.col.A
	for range w.row.N {
		if w.op == Get {
			for j, i := range idx {
				getChannels(v[k+j*n:k+j*n+n], a, at+int(i)*step, inner)
			}
		} else {
			for j, i := range idx {
				setChannels(a, v[k+j*n:k+j*n+n], at+int(i)*step, inner)
			}
		}
		at, k = at+w.row.A, k+len(idx)*n
	}
	return k
}

func gatherRows[T Number, I Position](w walk[T], idx []I, at, k int) int {
	a, v, step, n, inner := w.a, w.v, w.col.A, w.size, w.nest.col.A
	for range w.row.N {
		switch w.op {
		case Get:
			for j, i := range idx {
				getRow(v[k+j*n:][:n], a, at+int(i)*step, inner)
			}
		case Set:
			for j, i := range idx {
				setRow(a, v[k+j*n:][:n], at+int(i)*step, inner)
			}
		case Fill:
			for _, i := range idx {
				fillRow(a, v[0], at+int(i)*step, n, inner)
			}
		case Add:
			for j, i := range idx {
				addRow(a, v[k+j*n:][:n], at+int(i)*step, inner)
			}
		}
		at, k = at+w.row.A, k+len(idx)*n
	}
	return k
}

func gatherBlocks[T Number, I Position](w walk[T], idx []I, at, k int) int {
	for r := range w.row.N {
		for _, i := range idx {
			strided(w.op, w.nest, w.a, w.v, at+r*w.row.A+int(i)*w.col.A, k)
			k += w.size
		}
	}
	return k
}
