package engine

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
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
	if p.OneTile() {
		invoke(e, &p.Nest, p.A, p.B, p.X)
		return !p.Failed
	}
	return walkTiles(e, p, d, first)
}

func walkTiles(e Element, p *plan.Plan, d, first int) bool {
	var tiles, at [inlineLoops + 1]int
	w := view.Hide(&walker{Plan: p, elem: e})
	w.tiles = p.Tiles(view.Hide(&tiles)[:0])
	w.at = slices.Grow(view.Hide(&at)[:0], len(w.tiles))[:len(w.tiles)]
	w.at[d] = first
	const few = 64 // spares small calls the clearing of a whole buffer
	switch {
	case p.Terms == nil:
		w.loop(0, 0, 0, 0)
	case p.Elements() <= few*p.Row.N*max(p.Cell.N, 1):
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
	if w.Row.X != 0 {
		w.pickRows(unsafe.Add(w.A, a), unsafe.Add(w.B, b))
		return
	}
	all := w.Loops
	w.Loops = all[max(len(all)-nest.MaxRank, 0):]
	invoke(w.elem, &w.Nest, unsafe.Add(w.A, a), unsafe.Add(w.B, b), index)
	w.Loops = all
}

// pickRows runs a tile whose Row has a term of its own, as one pick or gather for each position.
func (w *walker) pickRows(a, b unsafe.Pointer) {
	t, positions := &w.Terms[w.RowTerm], unsafe.Pointer(view.Hide(new([plan.TilePositions]int64)))
	stride := t.Stride(w.RowAxis)
	run := position.Run{Data: unsafe.Add(t.Data, w.at[len(w.Loops)]*stride), N: w.Row.N, Stride: stride, Size: t.Size, Type: t.Type}
	if !position.Add(run, position.Sum{Data: positions, Stride: 8, Scale: 1}) {
		w.Failed = true
		return
	}
	loops := view.Hide(&[2]nest.Loop{{N: 1}, {N: w.Row.N, A: w.Row.A, B: w.Row.B, X: 8}})
	k := view.Hide(&nest.Nest{Loops: loops[:], Row: w.Cell, Size: t.Size, Step: t.Step, Width: w.Width, Type: w.Type, Family: nest.Gather, Op: w.Op, Leaf: w.Leaf})
	if w.Cell.N == 1 {
		k.Family = nest.Pick
	}
	if w.Op <= nest.Write && w.Leaf == nest.NoLeaf {
		k.Loops = loops[1:]
	}
	eachPosition(w.Loops, a, b, unsafe.Pointer(&w.offsets[0]), func(a, b, x unsafe.Pointer) {
		if j := int(*(*int64)(x)); w.Share.N == 0 || w.Share.Has(j) {
			invoke(w.elem, k, unsafe.Add(a, j*w.Step), b, positions)
		}
	})
}

// eachPosition calls f with the operands at each position of the loops.
func eachPosition(loops []nest.Loop, a, b, x unsafe.Pointer, f func(a, b, x unsafe.Pointer)) {
	for i, l := 0, loops[0]; i < l.N; i++ {
		if a, b, x := unsafe.Add(a, i*l.A), unsafe.Add(b, i*l.B), unsafe.Add(x, i*l.X); len(loops) == 1 {
			f(a, b, x)
		} else {
			eachPosition(loops[1:], a, b, x, f)
		}
	}
}
