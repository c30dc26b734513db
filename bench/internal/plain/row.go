package plain

// The row functions are small enough to inline, so they cost no call.

func getRow[T any](v, a []T, at, step int) {
	if step == 1 {
		copy(v, a[at:])
		return
	}
	for j := range v {
		v[j] = a[at]
		at += step
	}
}

func setRow[T any](a, v []T, at, step int) {
	if step == 1 {
		copy(a[at:], v)
		return
	}
	for _, x := range v {
		a[at] = x
		at += step
	}
}

// getChannels is getRow for two to four elements.
func getChannels[T any](v, a []T, at, step int) {
	v[1], v[0] = a[at+step], a[at]
	if len(v) > 2 {
		v[2] = a[at+2*step]
	}
	if len(v) > 3 {
		v[3] = a[at+3*step]
	}
}

// setChannels is setRow for two to four elements.
func setChannels[T any](a, v []T, at, step int) {
	a[at+step], a[at] = v[1], v[0]
	if len(v) > 2 {
		a[at+2*step] = v[2]
	}
	if len(v) > 3 {
		a[at+3*step] = v[3]
	}
}

func fillRow[T any](a []T, x T, at, n, step int) {
	if step == 1 {
		row := a[at : at+n]
		for j := range row {
			row[j] = x
		}
		return
	}
	for range n {
		a[at] = x
		at += step
	}
}

func addRow[T Number](a, v []T, at, step int) {
	if step == 1 {
		row := a[at:][:len(v)]
		for j, x := range v {
			row[j] += x
		}
		return
	}
	for _, x := range v {
		a[at] += x
		at += step
	}
}

// block is what one position or mask entry selects: an element, a row, or more.
type block struct {
	op   Op
	size int
	*nest
}

func newBlock(op Op, axes []Axis) *block {
	b := &block{op, 1, sliceNest(op, axes)}
	for _, x := range axes {
		b.size *= x.N
	}
	return b
}

// walk holds the operands of the loops that go through the values in order.
// Its methods each do one plane from a[at] and v[k], and return the next k.
type walk[T Number] struct {
	a, v     []T
	row, col *Axis
	*block
}
