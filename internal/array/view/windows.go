package view

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// Windows makes v the read-only view of src's runs of size positions along an axis, one
// every step. The axis then counts the windows, and a new last one goes through each.
func (v *View) Windows(src *View, axis, size, step int) error {
	axis, err := Axis(axis, src.Rank())
	if err == nil {
		err = CheckRank(errs.ErrShape, src.Rank()+1)
	}
	if err != nil {
		return err
	}
	d := src.Dims()[axis]
	if size < 0 || size > d.N || step < 1 {
		e := errs.New(errs.ErrShape, "axis %d with size %d has no windows of size %d", axis, d.N, size)
		if step < 1 {
			e = errs.New(errs.ErrShape, "the step between windows is %d, but must be 1 or more", step)
		}
		e.Axis, e.Size = axis, d.N
		return e
	}
	dims, further := v.Derive(src, src.Rank()+1), (d.N-size)/step
	if further == math.MaxInt {
		return errs.New(errs.ErrTooLarge, "axis %d has more windows than an int can count", axis)
	}
	dims[copy(dims, src.Dims())] = Dim{size, d.Stride}
	dims[axis] = Dim{further + 1, min(step, d.N) * d.Stride} // a longer step is never taken, and might overflow
	v.ReadOnly = true
	var shape [InlineRank]int
	_, err = SizeOf(v.AppendShape(shape[:0]))
	return err
}

// Diagonal makes v the view of the elements of src at position i of axis1 and i+offset
// of axis2. Those two axes are dropped, and a new last one counts the elements.
func (v *View) Diagonal(src *View, offset, axis1, axis2 int) error {
	from := src.Dims()
	set, err := AxisSet([]int{axis1, axis2}, len(from))
	if err != nil {
		return err
	}
	axis1, _ = Wrap(axis1, len(from))
	axis2, _ = Wrap(axis2, len(from))
	rows, columns := from[axis1], from[axis2]
	if offset < 0 {
		rows, columns, offset = columns, rows, -max(offset, -math.MaxInt)
	}
	dims := v.Derive(src, len(from)-1)
	for i, d := range from {
		if set>>i&1 == 0 {
			dims[0], dims = d, dims[1:]
		}
	}
	dims[0] = Dim{max(min(rows.N, columns.N-offset), 0), rows.Stride + columns.Stride}
	if v.Size() > 0 {
		v.Data = unsafe.Add(v.Data, offset*columns.Stride)
	}
	return nil
}
