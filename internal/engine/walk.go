package engine

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/internal/plan"
	"github.com/ndkernel/ndkernel/internal/position"
	"github.com/ndkernel/ndkernel/internal/view"
)

// walker runs a plan one tile at a time, on one goroutine. While it does, the
// extents of the plan's loops are those of the current tile.
type walker struct {
	*plan.Plan
	elem    Element
	tiles   []int
	at      []int   // where the tile starts on each loop
	offsets []int64 // the tile's index, if the plan has Terms
}

// walk runs p, whose loop d starts at position first of the whole selection.
func walk(e Element, p *plan.Plan, d, first int) bool {
	var tiles, at [inlineLoops + 1]int
	w := view.Hide(&walker{Plan: p, elem: e})
	w.tiles = p.Tiles(view.Hide(&tiles)[:0])
	w.at = append(view.Hide(&at)[:0], w.tiles...)
	clear(w.at)
	w.at[d] = first
	const few = 64 // spares small calls the clearing of a whole buffer
	switch {
	case p.Terms == nil:
		w.loop(0, 0, 0, 0)
	case p.Elements() <= few*p.Row.N:
		w.offsets = view.Hide(new([few]int64))[:]
		w.loop(0, 0, 0, 0)
	default:
		w.loopWithOffsets()
	}
	return !p.Failed
}

//go:noinline
func (w *walker) loopWithOffsets() {
	w.offsets = view.Hide(new([plan.TilePositions]int64))[:]
	w.loop(0, 0, 0, 0)
	w.offsets = nil
}

// loop runs the tiles of loops d and up, from the given offsets.
func (w *walker) loop(d, a, b, x int) {
	for d < len(w.tiles) && w.tiles[d] == w.Loop(d).N {
		d++
	}
	if d == len(w.tiles) {
		w.tile(a, b, x)
		return
	}
	l := w.Loop(d)
	whole, first := *l, w.at[d]
	for i := 0; i < whole.N && !w.Failed; i += l.N {
		l.N, w.at[d] = min(w.tiles[d], whole.N-i), first+i
		if whole.N-i-l.N < w.Least && d >= len(w.Loops)-2 { // too few would be left for the leaf
			l.N = whole.N - i
		}
		w.loop(d+1, a+i*whole.A, b+i*whole.B, x+i*whole.X)
	}
	l.N, w.at[d] = whole.N, first
}

func (w *walker) tile(a, b, x int) {
	var index unsafe.Pointer
	if w.Terms == nil {
		index = unsafe.Add(w.X, x)
	} else if index = unsafe.Pointer(&w.offsets[0]); !sumTerms(w.Plan, w.at, w.offsets) {
		w.Failed = true
		return
	}
	all := w.Loops
	w.Loops = all[max(len(all)-nest.MaxRank, 0):]
	invoke(w.elem, &w.Nest, unsafe.Add(w.A, a), unsafe.Add(w.B, b), index)
	w.Loops = all
}

// sumTerms writes the offset of each position of the tile that starts at at,
// and points the loops' X at them. It reports whether all were in range.
func sumTerms(p *plan.Plan, at []int, offsets []int64) bool {
	count, longest := 1, -1
	for d := len(p.Loops) - 1; d >= 0; d-- {
		if l := &p.Loops[d]; l.X != 0 {
			l.X = 8 * count
			count *= l.N
			if longest < 0 || p.Loops[longest].N < min(l.N, 8) {
				longest = d
			}
		}
	}
	offsets = offsets[:count]
	for i := range p.Terms {
		t := &p.Terms[i]
		s := summer{Plan: p, term: t, along: longest, sum: position.Sum{Data: unsafe.Pointer(&offsets[0]), Scale: 1}}
		switch {
		case t.Over != nil:
		case i == 0:
			s.sum.Base, s.sum.Scale = int64(p.Origin), int64(t.Step/p.Step)
		default:
			s.sum.Keep, s.sum.Scale = -1, int64(t.Step/p.Step)
		}
		from := t.Start
		for d, l := range p.Loops {
			if l.X != 0 {
				from += at[d] * t.Stride(p.Axis(d))
			}
		}
		if !view.Hide(&s).loop(0, from, 0) {
			return false
		}
		if t.Over != nil {
			position.Unravel(offsets, t.Over, p.Step, int64(p.Origin))
		}
	}
	return true
}

// summer adds one term to the offsets of a tile, in runs along one loop.
type summer struct {
	*plan.Plan
	term  *index.Term
	along int // or -1 if there is one position
	sum   position.Sum
}

// loop handles loops d and up, from an offset in the term's data and one in the sums.
func (s *summer) loop(d, from, to int) bool {
	for d < len(s.Loops) && (d == s.along || s.Loops[d].X == 0 || s.Loops[d].N == 1) {
		d++
	}
	t := s.term
	if d < len(s.Loops) {
		stride := t.Stride(s.Axis(d))
		for i := range s.Loops[d].N {
			if !s.loop(d+1, from+i*stride, to+i*s.Loops[d].X) {
				return false
			}
		}
		return true
	}
	run, sum := position.Run{N: 1, Size: t.Size, Type: t.Type}, s.sum
	if s.along >= 0 {
		run.N, run.Stride, sum.Stride = s.Loops[s.along].N, t.Stride(s.Axis(s.along)), s.Loops[s.along].X
	}
	sum.Data = unsafe.Add(sum.Data, to)
	if t.Kind == index.Sequence {
		for i := range run.N {
			*(*int64)(unsafe.Add(sum.Data, i*sum.Stride)) = int64(from + i*run.Stride)
		}
		return true
	}
	run.Data = unsafe.Add(t.Data, from)
	return position.Add(run, sum)
}
