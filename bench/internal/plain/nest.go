// Package plain holds the loops that a competent Go programmer would write
// without the library: fixed nests over flat slices, with axes that chain
// flattened, copy for contiguous rows, and two to four channels written out.
// They use no unsafe, tiling or goroutines, and share no code with the library.
package plain

// Number is a type that the loops move or add.
type Number interface {
	uint8 | uint16 | uint32 | uint64 | float32 | float64 | complex64 | complex128
}

// Position is the type of an index.
type Position interface {
	uint8 | uint16 | int32 | int64
}

// Op is what a Loop does to each selected element.
type Op int

// The operations, in terms of a Loop's arguments.
const (
	Get  Op = iota // v[k] = a[at]
	Set            // a[at] = v[k]
	Fill           // a[at] = v[0]
	Add            // a[at] += v[k]
)

// Loop works on a selection of the buffer a, and on the row-major values v.
type Loop[T any] func(a, v []T)

// Axis is an extent, with its strides in the array, the values and the mask.
type Axis struct{ N, A, V, M int }

// flatten drops axes of length 1 and joins those that chain.
func flatten(axes []Axis) []Axis {
	var flat []Axis
	for _, x := range axes {
		last := len(flat) - 1
		switch {
		case x.N == 1:
		case last >= 0 && flat[last] == Axis{flat[last].N, x.N * x.A, x.N * x.V, x.N * x.M}:
			x.N *= flat[last].N
			flat[last] = x
		default:
			flat = append(flat, x)
		}
	}
	return flat
}

// nest is up to six axes. Each loop runs the last two, a plane, by itself.
type nest struct {
	outer    [4]Axis
	row, col Axis
	rank     int
}

func newNest(axes []Axis) *nest {
	all := [6]Axis{{N: 1}, {N: 1}, {N: 1}, {N: 1}, {N: 1}, {N: 1}}
	copy(all[len(all)-len(axes):], axes)
	return &nest{[4]Axis(all[:4]), all[4], all[5], len(axes)}
}

// planes calls plane with the offsets of each plane in turn.
func (n *nest) planes(a, v int, plane func(a, v, m int)) {
	if n.rank <= 2 {
		plane(a, v, 0)
		return
	}
	w, x, y, z := &n.outer[0], &n.outer[1], &n.outer[2], &n.outer[3]
	for i := range w.N {
		for j := range x.N {
			for k := range y.N {
				a, v, m := a+i*w.A+j*x.A+k*y.A, v+i*w.V+j*x.V+k*y.V, i*w.M+j*x.M+k*y.M
				for range z.N {
					plane(a, v, m)
					a, v, m = a+z.A, v+z.V, m+z.M
				}
			}
		}
	}
}
