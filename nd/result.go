package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/tiled"
)

// This file is the frame of the operations that make masks and indices: where
// a result goes, and the rules on overlap and mapped files.

// destination is where a result goes. The zero destination is a new array.
type destination[T any] struct {
	buf   []T
	given bool
}

func into[T any](buf []T) destination[T] { return destination[T]{buf, true} }

// produce returns an array of the given shape, whose every element fill has set from the sources.
func produce[T any](d destination[T], shape []int, fill func(dst view.View) error, sources ...*view.View) (Array[T], error) {
	var (
		out Array[T]
		err error
	)
	if d.given {
		out, err = frontOf(d.buf, shape)
	} else {
		out, err = unwritten[T](shape)
	}
	if err != nil {
		return Array[T]{}, err
	}
	if !d.given || !overlapsAny(&out.v, sources) {
		return orZero(&out, guarded(func() error { return fill(out.v) }, sources...))
	}
	apart, err := unwritten[T](shape)
	if err == nil {
		err = guarded(func() error { return fill(apart.v) }, sources...)
	}
	if err == nil {
		copy(out.elements(), apart.elements())
	}
	return orZero(&out, err)
}

func overlapsAny(v *view.View, others []*view.View) bool {
	span := v.Span()
	for _, other := range others {
		if span.Overlaps(other.Span()) {
			return true
		}
	}
	return false
}

// guarded runs f, which reads the sources, under view.Guard if any is mapped.
func guarded(f func() error, sources ...*view.View) error {
	for _, v := range sources {
		if v.Owner != nil {
			return view.Guard(f, sources...)
		}
	}
	return f()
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

// source presents a to package tiled.
func (a *Array[T]) source() tiled.Source { return tiled.Source{View: a.v, Element: element[T]{}} }
