package index

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/position"
)

// array applies a List or Array to the source axes over, the first of which is
// axis. Its shape broadcasts into the result axes that come just before end.
func (s *Selection) array(it *Item, over []view.Dim, axis, end int) error {
	var t *Term
	switch v := it.View(); {
	case it.Kind == List:
		t = s.addTerm(s.entriesOf(it), s.NewDims(1), it.Type, axis)
		t.Dims[0] = view.Dim{N: it.A, Stride: it.Type.Width()}
	case v.Rank() == 0:
		return s.scalar(v.Data, v.Type, over, axis, end)
	default:
		t = s.addTerm(v.Data, s.CopyDims(v.Dims()), v.Type, axis)
	}
	if it.Type == dtype.Bool {
		return s.mask(t, s.CopyDims(over), end)
	}
	t.At, t.Size, t.Step = end-len(t.Dims), over[0].N, over[0].Stride
	return s.join(t.Dims, end)
}

// scalar applies an array of rank 0. An integer is always checked, like a
// Point. A boolean takes no axis, and broadcasts as length 1 or 0.
func (s *Selection) scalar(data unsafe.Pointer, typ dtype.Type, over []view.Dim, axis, end int) error {
	if typ == dtype.Bool {
		return s.join([]view.Dim{{N: int(min(*(*uint8)(data), 1))}}, end)
	}
	j, err := position.Read(data, typ, axis, over[0].N)
	s.Offset += j * over[0].Stride
	return err
}

// ShortMask is the most entries of a mask that is always counted, so that it can be listed.
const ShortMask = 64

// mask checks and counts the mask t over the source axes it covers.
func (s *Selection) mask(t *Term, over []view.Dim, end int) (err error) {
	t.Kind, t.Type, t.At, t.Over, t.Size = Mask, dtype.Bool, end-1, over, 1
	for i, d := range t.Dims {
		if d.N != over[i].N {
			e := errs.Mismatch(errs.ErrIndex, "mask of shape %s does not match the axes it covers, of shape %s", view.ShapeOf(t.Dims), view.ShapeOf(over))
			e.Axis, e.Size = t.Axis+i, over[i].N
			return e
		}
		t.Size *= d.N
	}
	s.Uncounted = s.SkipCount && s.lone && t.Size > ShortMask
	if !s.Uncounted {
		if t.Size, err = s.Counter.Count(t); err != nil {
			return err
		}
	}
	return s.join([]view.Dim{{N: t.Size}}, end)
}

// join broadcasts dims into the result axes that come just before end.
func (s *Selection) join(dims []view.Dim, end int) error {
	block := s.Dims[end-len(dims) : end]
	for i, d := range dims {
		if _, ok := view.Join(block[i].N, d.N); !ok {
			return errs.Mismatch(errs.ErrIndex, "index arrays of shapes %s and %s do not broadcast together",
				view.ShapeOf(s.Dims[s.blockAt:end]), view.ShapeOf(dims))
		}
	}
	for i, d := range dims {
		block[i].N, _ = view.Join(block[i].N, d.N)
		s.Unchecked = s.Unchecked || d.N == 0
	}
	return nil
}
