package view

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// SetStrides lays v over the length elements at v.Data, with the offset and
// strides given in elements. It makes v read-only if two positions coincide.
func (v *View) SetStrides(length, offset int, shape, strides []int) error {
	if len(strides) != len(shape) {
		return errs.Mismatch(errs.ErrShape, "strides %s do not match shape %s", strides, shape)
	}
	size, err := v.SetShape(shape)
	if err != nil {
		return err
	}
	// before and after count the elements of the buffer beyond those reached so far.
	before, after := offset, length-1-offset
	if size == 0 && 0 <= offset && offset <= length {
		return nil
	}
	var buf [InlineRank]Dim
	steps, dims, fits := buf[:0], v.Dims(), 0 <= offset && offset < length
	for i, n := range shape {
		if n == 1 || !fits {
			continue
		}
		room, step := &after, strides[i]
		if step < 0 {
			room, step = &before, -step
		}
		reach, ok := Mul(n-1, step)
		fits = ok && reach <= *room
		*room -= reach
		dims[i].Stride = strides[i] * int(v.Width)
		steps = append(steps, Dim{n, step})
	}
	if !fits {
		e := errs.New(errs.ErrShape, "shape %s with strides %s from offset %d reaches outside %d elements",
			errs.Tuple(shape), errs.Tuple(strides), offset, length)
		e.Size, e.Shape = length, v.Shape()
		return e
	}
	v.Data = unsafe.Add(v.Data, offset*int(v.Width))
	v.ReadOnly = v.Width > 0 && coincide(steps, size, length-before-after) // a write to empty elements changes nothing
	return nil
}

// coincide reports whether two of the size positions of steps, whose strides
// count elements and are not negative, are the same one of the span they cover.
func coincide(steps []Dim, size, span int) bool {
	slices.SortFunc(steps, func(a, b Dim) int { return cmp.Compare(a.Stride, b.Stride) })
	// An axis that steps over all the smaller ones cannot cause an overlap.
	for len(steps) > 0 && size <= span {
		last := steps[len(steps)-1]
		inner := span - (last.N-1)*last.Stride
		if last.Stride < inner {
			break
		}
		steps, size, span = steps[:len(steps)-1], size/last.N, inner
	}
	if size > span {
		return true
	}
	return len(steps) > 0 && revisits(make([]uint64, span/64+1), steps, 0)
}

// revisits marks every position of interleaved axes in seen, and reports whether one was marked twice.
func revisits(seen []uint64, steps []Dim, at int) bool {
	if len(steps) == 0 {
		old := seen[at/64]
		seen[at/64] |= 1 << (at % 64)
		return seen[at/64] == old
	}
	last := len(steps) - 1
	for i := range steps[last].N {
		if revisits(seen, steps[:last], at+i*steps[last].Stride) {
			return true
		}
	}
	return false
}
