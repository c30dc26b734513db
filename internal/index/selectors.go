package index

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// surveySelector measures the selector it, with the items that follow it.
func (s *Selection) surveySelector(src *view.View, it *Item, rest []Item) (err error) {
	if !it.Valid() {
		return it.Fault()
	}
	s.selector = it.Kind
	switch {
	case it.Kind < On && len(rest) > 0:
		return NotAlone(it.Kind)
	case (it.Kind == On || it.Kind == Flat) && len(rest) != 1:
		return errs.New(errs.ErrIndex, "%s takes one item, not %d", it.Kind.String(), len(rest))
	case it.Kind == Outer:
		return s.survey(src.Rank(), rest)
	case it.Kind == Flat:
		err = s.survey(1, rest)
		s.Copies = true
		return err
	case it.Kind == Coords:
		return s.surveyCoords(src, it)
	}
	if s.skip, err = view.Axis(it.A, src.Rank()); err != nil {
		return err
	}
	switch it.Kind {
	case On:
		return s.survey(src.Rank(), rest)
	case Gather:
		return s.survey(src.Rank(), []Item{asArray(it)})
	}
	s.Rank, s.Copies = it.View().Rank(), true
	short := it.Kind == Pick && s.Rank == src.Rank()-1
	if s.Rank != src.Rank() && !short {
		return errs.Mismatch(errs.ErrShape, it.Kind.String()+" indices of shape %s have the wrong rank for shape %s", it.View().Shape(), src.Shape())
	}
	if it.Flags&Keep != 0 {
		s.Rank = src.Rank()
	}
	return nil
}

// asArray returns a selector's positions as a plain item.
func asArray(it *Item) Item { return Item{Ref: it.Ref, Tag: Tag{Kind: Array}} }

// pick resolves Pick and PickBroadcast, on the axis s.skip.
func (s *Selection) pick(src *view.View, it *Item) error {
	from, axis, indices := src.Dims(), s.skip, it.View()
	dims, short := s.CopyDims(indices.Dims()), indices.Rank() < len(from)
	if len(dims) < s.Rank { // Keep
		dims = s.NewDims(s.Rank)
		copy(dims, indices.Dims()[:axis])
		dims[axis] = view.Dim{N: 1}
		copy(dims[axis+1:], indices.Dims()[axis:])
	}
	out := 0
	for i, d := range from {
		if i == axis && s.Rank < len(from) {
			continue
		}
		n, ok := dims[out].N, true
		switch {
		case i == axis:
			d.Stride = 0
		case it.Kind == PickBroadcast:
			n, ok = view.Join(d.N, n)
			d.Stride, _ = view.Stretch(from, len(from)-i, n)
		default:
			ok = n == d.N || n < d.N && !short
		}
		if !ok {
			e := errs.Mismatch(errs.ErrShape, it.Kind.String()+" indices of shape %s do not fit shape %s", indices.Shape(), src.Shape())
			e.Axis, e.Size = i, d.N
			return e
		}
		s.Dims[out] = view.Dim{N: n, Stride: d.Stride}
		s.Unchecked = s.Unchecked || n == 0
		out++
	}
	t := s.addTerm(indices.Data, dims, indices.Type, axis)
	t.Size, t.Step = from[axis].N, from[axis].Stride
	return nil
}

func (s *Selection) surveyCoords(src *view.View, it *Item) error {
	dims, batch := it.View().Dims(), it.A
	lead := len(dims) - 1
	if batch < 0 || batch > lead {
		return errs.New(errs.ErrShape, "Coords indices of shape %s cannot hold %d batch axes and an axis of coordinates", errs.Tuple(it.View().Shape()), batch)
	}
	coordinates := dims[lead].N
	if coordinates > src.Rank()-batch {
		e := errs.New(errs.ErrShape, "Coords has %d batch axes and %d coordinates, but the array has rank %d", batch, coordinates, src.Rank())
		e.Size = src.Rank()
		return e
	}
	s.Rank, s.Copies = lead+src.Rank()-batch-coordinates, true
	return nil
}

// coords resolves Coords: each coordinate is an index array of its own.
func (s *Selection) coords(src *view.View, it *Item) error {
	from, batch, indices := src.Dims(), it.A, it.View()
	lead, last := s.CopyDims(indices.Dims()[:indices.Rank()-1]), indices.Dims()[indices.Rank()-1]
	for i, d := range lead {
		s.Dims[i] = view.Dim{N: d.N}
		s.Unchecked = s.Unchecked || d.N == 0
		if i >= batch {
			continue
		}
		s.Dims[i] = from[i]
		if d.N != from[i].N {
			return errs.Mismatch(errs.ErrShape, "the batch axes of Coords indices of shape %s do not match shape %s", indices.Shape(), src.Shape())
		}
	}
	copy(s.Dims[len(lead):], from[batch+last.N:])
	for i := 0; i < last.N && !s.Unchecked; i++ {
		t := s.addTerm(indices.Shift(i*last.Stride), lead, indices.Type, batch+i)
		t.Size, t.Step = from[batch+i].N, from[batch+i].Stride
	}
	return nil
}

// flat resolves Flat. If src has no view of rank 1, the item is resolved on a
// made-up axis with stride 1, and the positions that gives are unravelled.
func (s *Selection) flat(src *view.View, items []Item) error {
	s.Ranges = nil // they describe the axes of src, which the item does not index
	over := view.Merge(s.NewDims(max(src.Rank(), 1))[:0], src.Dims())
	if len(over) == 1 {
		return s.brackets(over, items)
	}
	line := s.NewDims(1)
	line[0] = view.Dim{N: src.Size(), Stride: 1}
	skipCount := s.SkipCount
	s.SkipCount = true // a mask is counted below, once it has the array's shape
	if err := s.brackets(line, items); err != nil {
		return err
	}
	s.SkipCount = skipCount
	if len(s.Terms) == 0 {
		dims := s.NewDims(s.Rank)
		for i, d := range s.Dims {
			dims[i], s.Dims[i].Stride = d, 0
		}
		t := s.addTerm(nil, dims, dtype.Other, 0)
		t.Kind, t.Start, t.Size = Sequence, s.Offset, line[0].N
		s.Offset = 0
	}
	t := &s.Terms[0]
	t.Over = over
	if t.Kind != Mask {
		return nil
	}
	dims := s.CopyDims(over)
	view.Pack(dims, t.Dims[0].Stride)
	t.Dims, s.Dims[0].N = dims, 1
	return s.mask(t, over, 1)
}
