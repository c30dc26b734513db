package ref

import (
	"iter"
	"slices"
)

// Size returns the number of elements in an array of the given shape.
func Size(shape []int) int {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return n
}

// Cells yields the coordinates of every element in row-major order, reusing one slice.
func Cells(shape []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		cell := make([]int, len(shape))
		for range Size(shape) {
			if !yield(cell) {
				return
			}
			for axis := len(shape) - 1; axis >= 0; axis-- {
				if cell[axis]++; cell[axis] < shape[axis] {
					break
				}
				cell[axis] = 0
			}
		}
	}
}

// position returns the row-major position of a cell. The cell may belong to a
// larger shape that this one broadcasts to.
func position(shape, cell []int) int {
	cell = cell[len(cell)-len(shape):]
	p := 0
	for axis, extent := range shape {
		if extent != 1 {
			p = p*extent + cell[axis]
		}
	}
	return p
}

// broadcast returns the shape that a and b both broadcast to, if there is one.
func broadcast(a, b []int) ([]int, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	both := slices.Clone(a)
	tail := both[len(a)-len(b):]
	for axis, extent := range b {
		if tail[axis] == 1 {
			tail[axis] = extent
		} else if extent != 1 && extent != tail[axis] {
			return nil, false
		}
	}
	return both, true
}

// Spread returns, for each element of a selection, the row-major position of
// the element of the value that is assigned to it.
func Spread(value, selection []int) ([]int, error) {
	for len(value) > len(selection) && value[0] == 1 {
		value = value[1:]
	}
	if both, ok := broadcast(value, selection); !ok || !slices.Equal(both, selection) {
		return nil, ErrShape
	}
	from := make([]int, 0, Size(selection))
	for cell := range Cells(selection) {
		from = append(from, position(value, cell))
	}
	return from, nil
}
