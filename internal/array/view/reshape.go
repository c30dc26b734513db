package view

import "github.com/ndkernel/ndkernel/internal/array/errs"

// Fit gives v a row-major layout of the given shape, which must have size
// elements. One length may be -1, and is inferred.
func (v *View) Fit(size int, shape []int) error {
	var buf [InlineRank]int
	if err := CheckRank(errs.ErrShape, len(shape)); err != nil {
		return err
	}
	full, open := append(buf[:0], shape...), -1
	for i, n := range shape {
		if n == -1 {
			if open >= 0 {
				return shapeError(errs.ErrShape, shape, "has more than one -1")
			}
			full[i], open = 1, i
		}
	}
	known, err := SizeOf(full)
	if err != nil {
		return err
	}
	if open >= 0 && known > 0 && size%known == 0 {
		full[open] = size / known
	} else if open >= 0 || known != size {
		e := errs.New(errs.ErrShape, "cannot arrange %d elements in shape %s", size, errs.Tuple(shape))
		e.Size, e.Shape = size, append(e.Shape, shape...)
		return e
	}
	_, err = v.SetShape(full)
	return err
}

// Reshape gives the elements of src another shape in row-major order, if strides can express that.
func (v *View) Reshape(src *View, shape []int) error {
	v.Derive(src, 0)
	if err := v.Fit(src.Size(), shape); err != nil {
		return err
	}
	if src.Size() > 0 && !Restride(v.Dims(), src.Dims()) {
		return errs.Mismatch(errs.ErrShape, "no view of this strided %s array has shape %s; Clone it first", src.Shape(), v.Shape())
	}
	return nil
}

// Restride sets the strides of dims so that they walk the elements of from,
// which has the same size, not 0. It works from the innermost axis, cutting
// each new axis out of a run of evenly spaced elements.
func Restride(dims, from []Dim) bool {
	run := Dim{N: 1}
	for i := len(dims) - 1; i >= 0; i-- {
		for run.N%dims[i].N != 0 {
			next := from[len(from)-1]
			from = from[:len(from)-1]
			switch {
			case run.N == 1:
				run = next
			case next.N == 1 || next.Stride == run.N*run.Stride:
				run.N *= next.N
			default:
				return false
			}
		}
		if dims[i].N > 1 {
			dims[i].Stride = run.Stride
			run = Dim{run.N / dims[i].N, run.Stride * dims[i].N}
		}
	}
	return true
}

// Broadcast repeats src along new leading axes and axes of length 1. The result is read-only.
func (v *View) Broadcast(src *View, shape []int) error {
	if _, err := SizeOf(shape); err != nil {
		return err
	}
	from := src.Dims()
	dims := v.Derive(src, len(shape))
	v.ReadOnly = true
	ok := len(from) <= len(dims)
	for i := 0; ok && i < len(dims); i++ {
		dims[i].N = shape[i]
		dims[i].Stride, ok = Stretch(from, len(dims)-i, shape[i])
	}
	if !ok {
		return errs.Mismatch(errs.ErrShape, "cannot broadcast shape %s to %s", src.Shape(), shape)
	}
	return nil
}

// Stretch returns the stride that the back'th axis from the end of dims has
// once broadcast to length n, and reports whether it can be.
func Stretch(dims []Dim, back, n int) (stride int, ok bool) {
	if back > len(dims) || dims[len(dims)-back].N == 1 {
		return 0, true
	}
	d := dims[len(dims)-back]
	return d.Stride, d.N == n
}

// Join returns the length that two axes broadcast to, and reports whether they do.
func Join(a, b int) (int, bool) {
	if a == 1 {
		return b, true
	}
	return a, b == 1 || a == b
}

// Distinct makes v the view of src in which each axis that repeats one element has length 1.
func (v *View) Distinct(src *View) {
	dims := v.Derive(src, src.Rank())
	copy(dims, src.Dims())
	DropRepeats(dims)
}

// DropRepeats gives length 1 to each axis that repeats one element.
func DropRepeats(dims []Dim) {
	for i, d := range dims {
		if d.Stride == 0 {
			dims[i].N = min(d.N, 1)
		}
	}
}
