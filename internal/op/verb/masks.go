package verb

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/machine"
	"github.com/ndkernel/ndkernel/internal/op/mask"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// passes describes how the kernels would go over a lone mask.
type passes struct {
	entries, innermost int  // in the mask, and in its innermost loop
	before, after      int  // how often the axes on either side of it would have it walked again
	rowBytes           int  // moved for each true entry
	crosses            bool // an axis before it is denser in the array than its own entries, which are cache lines apart
}

func passesOver(s *index.Selection, t *index.Term, width int) passes {
	var buf [view.InlineRank]nest.Loop
	var dims [view.InlineRank]view.Dim
	loops, after := plan.LoopsOverMask(buf[:0], t.Dims, t.Over), view.Merge(dims[:0], s.Dims[t.At+1:])
	inner, row := loops[len(loops)-1], after[len(after)-1]
	p := passes{
		entries: view.SizeOfDims(t.Dims), innermost: inner.N, rowBytes: row.N * width,
		before: view.SizeOfDims(s.Dims[:t.At]), after: view.SizeOfDims(after[:len(after)-1]),
	}
	linesApart := row.N == 1 && max(inner.A, -inner.A) >= machine.CacheLine
	for _, d := range s.Dims[:t.At] {
		sharesLines := d.N >= several && d.Stride != 0 && max(d.Stride, -d.Stride) <= machine.CacheLine/several
		p.crosses = p.crosses || sharesLines && linesApart
	}
	return p
}

// several is the number of passes over a mask that can repay listing it.
const several = 4

// listed reports whether a list of the mask's count true entries serves better than the mask.
func (p passes) listed(count int) bool {
	const (
		sparse          = 32   // entries for each true one
		mostListed      = 4096 // true entries of a mask that is short or broken up
		often, shortRun = 32, 32
	)
	walks := p.before * p.after
	switch {
	case p.rowBytes > walk.LargeTile: // tiles cannot cut the rows under a mask
		return true
	case p.crosses: // Benchmark: "masked columns, transposed".
		return true
	case walks > 1 && p.entries > 8*sparse && count <= p.entries/sparse: // Benchmark: "few of many columns".
		return true
	}
	broken := p.innermost < min(p.entries, shortRun) && walks >= several
	short := p.entries <= index.ShortMask && p.before >= often // Benchmark: "few columns".
	return count <= mostListed && (p.after >= several || broken || short)
}

// keepsMask reports whether the kernels should read the lone mask t as it is. It counts the mask if the choice needs that.
func (c *Call) keepsMask(t *index.Term) (keep bool, err error) {
	s := &c.sel
	const few = 4096 // elements that a fill goes over in less time than it takes to count and list its mask
	if len(s.Dims) == 1 || s.Uncounted && view.SizeOfDims(s.Dims) <= few {
		return true, nil
	}
	p := passesOver(s, t, int(c.Array.Width))
	if s.Uncounted {
		if p.before*p.after < several && p.rowBytes <= walk.LargeTile {
			return true, nil
		}
		if t.Size, err = c.Count(t); err != nil {
			return false, err
		}
		s.Dims[t.At].N, s.Uncounted = t.Size, false
	}
	return !p.listed(t.Size), nil
}

// prepareMasks replaces masks by the offsets of their true entries, if they are mixed with other arrays,
// serve a mean, or that is faster. It reports whether anything is selected, which a fill may not have known yet.
func (c *Call) prepareMasks() (some bool, err error) {
	s := &c.sel
	for i := range s.Terms {
		t := &s.Terms[i]
		if t.Kind != index.Mask {
			continue
		}
		if err := view.CheckVisit(t.Dims, 1); err != nil {
			return false, err
		}
		if len(s.Terms) == 1 && c.Mean == nil {
			if keep, err := c.keepsMask(t); keep || err != nil || t.Size == 0 {
				return t.Size > 0, err
			}
		}
		data, err := c.scratch.BorrowScratch(t.Size, 8)
		if err != nil {
			return false, err
		}
		var buf [view.InlineRank]nest.Loop
		loops, reach, width := plan.LoopsOverMask(buf[:0], t.Dims, t.Over), t.Reach(view.Span{}), max(int(c.Array.Width), 1)
		for d := range loops {
			loops[d].A /= width
		}
		if len(mask.List(unsafe.Slice((*int64)(data), t.Size)[:0], t.Data, loops, -int(reach.Lo)/width)) < t.Size {
			return false, errChanged()
		}
		s.Offset += int(reach.Lo)
		*t = listTerm(s, data, t.Size, t.At, int(reach.Hi-reach.Lo)/width+1, width)
	}
	return true, nil
}

// listTerm returns a term of n int64 positions on result axis at, for an axis of the given size and step.
func listTerm(s *index.Selection, data unsafe.Pointer, n, at, size, step int) index.Term {
	dims := s.NewDims(1)
	dims[0] = view.Dim{N: n, Stride: 8}
	return index.Term{Data: data, Dims: dims, At: at, Size: size, Step: step, Type: dtype.Int64}
}
