package view

import (
	"math/bits"

	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// The methods here and in reshape.go make their receiver a view of src, which
// must be a different View. After an error the receiver is undefined.

// AxisSet checks that axes are distinct axes of the given rank, and returns them as bits.
func AxisSet(axes []int, rank int) (set uint64, err error) {
	for _, axis := range axes {
		i, err := Axis(axis, rank)
		if err != nil {
			return 0, err
		}
		if set>>i&1 != 0 {
			e := errs.New(errs.ErrShape, "axis %d is repeated in %s", i, errs.Tuple(axes))
			e.Axis = i
			return 0, e
		}
		set |= 1 << i
	}
	return set, nil
}

// Transpose permutes the axes, or reverses them if none are given.
func (v *View) Transpose(src *View, axes []int) error {
	from := src.Dims()
	if len(axes) != 0 && len(axes) != len(from) {
		return errs.Mismatch(errs.ErrShape, "axes %s do not name each axis of shape %s once", axes, src.Shape())
	}
	if _, err := AxisSet(axes, len(from)); err != nil {
		return err
	}
	dims := v.Derive(src, len(from))
	for i := range dims {
		axis := len(from) - 1 - i
		if len(axes) != 0 {
			axis, _ = Wrap(axes[i], len(from))
		}
		dims[i] = from[axis]
	}
	return nil
}

// MoveAxis moves one axis and keeps the order of the others.
func (v *View) MoveAxis(src *View, from, to int) (err error) {
	if from, err = Axis(from, src.Rank()); err != nil {
		return err
	}
	if to, err = Axis(to, src.Rank()); err != nil {
		return err
	}
	dims := v.Derive(src, src.Rank())
	copy(dims, src.Dims())
	moved := dims[from]
	if from < to {
		copy(dims[from:to], dims[from+1:])
	} else {
		copy(dims[to+1:], dims[to:from])
	}
	dims[to] = moved
	return nil
}

// Squeeze drops the given axes, which must have length 1.
func (v *View) Squeeze(src *View, axes []int) error {
	set, err := AxisSet(axes, src.Rank())
	if err != nil {
		return err
	}
	for i, d := range src.Dims() {
		if set>>i&1 != 0 && d.N != 1 {
			e := errs.New(errs.ErrShape, "cannot squeeze axis %d with size %d", i, d.N)
			e.Axis, e.Size = i, d.N
			return e
		}
	}
	v.without(src, set)
	return nil
}

// SqueezeAll drops every axis of length 1.
func (v *View) SqueezeAll(src *View) {
	var set uint64
	for i, d := range src.Dims() {
		if d.N == 1 {
			set |= 1 << i
		}
	}
	v.without(src, set)
}

func (v *View) without(src *View, set uint64) {
	dims := v.Derive(src, src.Rank()-bits.OnesCount64(set))
	for i, d := range src.Dims() {
		if set>>i&1 == 0 {
			dims[0], dims = d, dims[1:]
		}
	}
}

// Unsqueeze inserts axes of length 1 at the given positions of the result.
func (v *View) Unsqueeze(src *View, axes []int) error {
	from, rank := src.Dims(), src.Rank()+len(axes)
	if err := CheckRank(errs.ErrShape, rank); err != nil {
		return err
	}
	set, err := AxisSet(axes, rank)
	if err != nil {
		return err
	}
	dims := v.Derive(src, rank)
	for i := range dims {
		if set>>i&1 != 0 {
			dims[i] = Dim{N: 1}
		} else {
			dims[i], from = from[0], from[1:]
		}
	}
	return nil
}
