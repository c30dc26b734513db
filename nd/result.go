package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file is the frame of the operations that make masks and indices: where
// a result goes, and the rules on overlap and mapped files.

// destination is where a result goes. The zero destination is a new array.
type destination[T any] struct {
	buf         []T
	given       bool
	elementwise bool
}

func into[T any](buf []T) destination[T] { return destination[T]{buf: buf, given: true} }

// inPlace is into for an elementwise operation, whose buffer may be exactly one of its sources.
func inPlace[T any](buf []T) destination[T] { return destination[T]{buf, true, true} }

// produce returns an array of the given shape, whose every element fill has set from the sources.
func produce[T any](d destination[T], shape []int, fill func(dst view.View) error, sources ...*view.View) (out Array[T], err error) {
	err = produceIn(&out, d, shape, fill, sources...)
	return out, err
}

// produceIn is produce for the zero Array out, which stays so after an error.
// An Array is large, so returning it through several functions takes much of a small call's time.
func produceIn[T any](out *Array[T], d destination[T], shape []int, fill func(dst view.View) error, sources ...*view.View) (err error) {
	out.v.Workspace = view.WorkspaceOf(sources...)
	if d.given {
		err = occupy(out, d.buf, shape)
	} else {
		err = allocate(out, shape)
	}
	if err == nil {
		err = view.Guard(func() error {
			if d.given && walk.Overlaps(&out.v, d.elementwise, sources...) {
				return walk.ThroughTemporary(element[T]{}, &out.v, fill)
			}
			return fill(out.v)
		}, sources...)
	}
	if err != nil {
		*out = Array[T]{}
	}
	return err
}

// shapeBuffer holds a shape on the stack, up to the rank at which arrays allocate anyway.
type shapeBuffer [view.InlineRank]int

// of returns the shape of v.
func (b *shapeBuffer) of(v *view.View) []int { return v.AppendShape(b[:0]) }

// broadcast returns the shape that the operands broadcast to.
func (b *shapeBuffer) broadcast(operands ...*view.View) ([]int, error) {
	widest := operands[0]
	for _, v := range operands {
		if v.Rank() > widest.Rank() {
			widest = v
		}
	}
	shape := b.of(widest)
	for _, v := range operands {
		tail := shape[len(shape)-v.Rank():]
		for i, d := range v.Dims() {
			n, ok := view.Join(tail[i], d.N)
			if !ok {
				return nil, errs.Mismatch(ErrShape, "shape %s does not broadcast with %s", v.Shape(), shape)
			}
			tail[i] = n
		}
	}
	return shape, nil
}

// source presents a to the walker.
func (a *Array[T]) source() walk.Source { return walk.Source{View: a.v, Element: element[T]{}} }
