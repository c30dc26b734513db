package engine

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/mask"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// mostListed is the most true entries of a lone mask that are ever listed.
const mostListed = 4096

// repeatsShortMask reports whether the lone mask t is so short or so broken up, and walked so often, that a list of its positions is faster.
func repeatsShortMask(s *index.Selection, t *index.Term) bool {
	if s.Uncounted || t.Size > mostListed {
		return false
	}
	const several, often, shortRun = 4, 32, 32
	var buf [view.InlineRank]nest.Loop
	var dims [view.InlineRank]view.Dim
	entries, walks, loops := 1, 1, mask.Loops(buf[:0], t.Dims, t.Over)
	for _, l := range loops {
		entries *= l.N
	}
	for _, d := range s.Dims[:t.At] {
		walks *= d.N
	}
	inside, after := 1, view.Merge(dims[:0], s.Dims[t.At+1:])
	for _, d := range after[:len(after)-1] { // the last is the mask's row; the others would each walk it again
		inside *= d.N
	}
	broken := len(loops) > 1 && loops[len(loops)-1].N < shortRun
	return inside >= several || walks*inside >= several && broken || walks >= often && entries <= index.ShortMask
}

// listMasks replaces masks that are mixed with other arrays, or short and repeated, by the offsets of their true entries.
func (c *Call) listMasks() error {
	s := &c.sel
	for i := range s.Terms {
		t := &s.Terms[i]
		if t.Kind != index.Mask || len(s.Terms) == 1 && !repeatsShortMask(s, t) {
			continue
		}
		data, err := c.Loan.Borrow(t.Size, 8)
		if err != nil {
			return err
		}
		var buf [view.InlineRank]nest.Loop
		loops, reach, width := mask.Loops(buf[:0], t.Dims, t.Over), t.Reach(view.Span{}), max(int(c.Array.Width), 1)
		for d := range loops {
			loops[d].A /= width
		}
		if len(mask.List(unsafe.Slice((*int64)(data), t.Size)[:0], t.Data, loops, -int(reach.Lo)/width)) < t.Size {
			return errChanged()
		}
		s.Offset += int(reach.Lo)
		*t = listTerm(s, data, t.Size, t.At, int(reach.Hi-reach.Lo)/width+1, width)
	}
	return nil
}

// listTerm returns a term of n int64 positions on result axis at, for an axis of the given size and step.
func listTerm(s *index.Selection, data unsafe.Pointer, n, at, size, step int) index.Term {
	dims := s.Borrow(1)
	dims[0] = view.Dim{N: n, Stride: 8}
	return index.Term{Data: data, Dims: dims, At: at, Size: size, Step: step, Type: dtype.Int64}
}
