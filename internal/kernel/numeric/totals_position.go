package numeric

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// positions keeps the least or greatest element so far, and in a second part its position. It takes in elements, not partial results.
type positions[T number, W way] struct{}

// findPositions runs the searches of package typed, which package nd uses too.
func findPositions[T number, W way](w *Work, found []int, t terms) {
	order, search, width := typed.Ascending(dtype.Of[T]()), typed.SearchOf[T](), sizeOf[T]()
	if len(*new(W)) == len(least{}) {
		order = typed.Descending(dtype.Of[T]())
	}
	if t.stride == width {
		search.Rows.For(t.count)(unsafe.Pointer(&found[0]), t.p, t.count, width, t.outputs, t.outputStride, order.Flip, order.Inf)
		return
	}
	if turns := widePositions / t.outputs; turns > 1 && t.stride == t.outputs*width && t.count >= mostRows*turns {
		findByTurns[T, W](w, found, t, turns)
		return
	}
	const together = 8 // rows, which is as many streams as the processor fetches ahead
	best, where := unsafe.Pointer(&w.scratch.high), unsafe.Pointer(&w.scratch.spare)
	run, strip := search.Columns.For(t.outputs), max(together, denseBytes/(t.outputs*width))
	for i := 0; i < t.count; i += strip {
		run(best, where, unsafe.Add(t.p, i*t.stride), t.outputs, min(strip, t.count-i), t.stride, i, order.Flip, order.Inf)
	}
	widen := typed.Cast[int, int32]()
	if width == 8 {
		widen = typed.Cast[int, int64]()
	}
	widen.Run(unsafe.Pointer(&found[0]), where, nil, nil, len(found))
}

// widePositions is how many columns fill the vectors of a search.
const widePositions = 128

// findByTurns searches a few dense columns by laying some rows side by side, so that the rows take turns at the lanes.
func findByTurns[T number, W way](w *Work, found []int, t terms, turns int) {
	var lanes [widePositions]int
	findPositions[T, W](w, view.Hide(&lanes)[:turns*t.outputs], terms{t.p, turns * t.outputs, t.outputStride, t.count / turns, turns * t.stride})
	for j := range found {
		best := 0
		consider := func(i int) {
			a, b := *(*T)(unsafe.Add(t.p, t.offset(j, i))), *(*T)(unsafe.Add(t.p, t.offset(j, best)))
			if beats[T, W](a, b) || i < best && !beats[T, W](b, a) {
				best = i
			}
		}
		for turn := range turns {
			consider(lanes[turn*t.outputs+j]*turns + turn)
		}
		for i := t.count - t.count%turns; i < t.count; i++ {
			consider(i)
		}
		found[j] = best
	}
}

func (positions[T, W]) start(w *Work) {
	fill(part[T](w.first, 0, w.outputs), identity[T, W]())
	clear(w.second[:w.outputs])
	w.counts = slices.Grow(w.counts[:0], w.outputs)[:w.outputs]
	clear(w.counts)
}

// beats reports whether v takes the place of an earlier element.
func beats[T number, W way](v, earlier T) bool {
	var w W
	if len(w) == len(least{}) {
		return !(v >= earlier) && earlier == earlier //nolint:gocritic,staticcheck // the first NaN wins
	}
	return !(v <= earlier) && earlier == earlier //nolint:gocritic,staticcheck // likewise
}

func (positions[T, W]) add(w *Work, at int, t terms) {
	for first := 0; first < t.outputs; first += mostPartials {
		some := t
		some.p, some.outputs = unsafe.Add(t.p, first*t.outputStride), min(t.outputs-first, mostPartials)
		found, best := slice[int](w.partials(), some.outputs), part[T](w.first, at+first, some.outputs)
		where, counts := w.second[at+first:][:len(found)], w.counts[at+first:][:len(found)]
		findPositions[T, W](w, found, some)
		for j, i := range found {
			// If another goroutine writes the elements meanwhile, a search may miss what it has seen, and end past them.
			i = min(i, t.count-1)
			if v := *(*T)(unsafe.Add(some.p, t.offset(j, i))); beats[T, W](v, best[j]) {
				best[j], where[j] = v, uint64(counts[j]+i)
			}
			counts[j] += t.count
		}
	}
}

func (positions[T, W]) merge(w, other *Work) {
	best := part[T](w.first, 0, w.outputs)
	for j, v := range part[T](other.first, 0, w.outputs) {
		if beats[T, W](v, best[j]) {
			best[j], w.second[j] = v, uint64(w.counts[j])+other.second[j]
		}
		w.counts[j] += other.counts[j]
	}
}

func (positions[T, W]) finish(w *Work, dst unsafe.Pointer, _ int) bool {
	for j, position := range w.second[:w.outputs] {
		*at[int](dst, j) = int(position)
	}
	return true
}

func (positions[T, W]) alone(_ *Work, _, _ unsafe.Pointer, _, _ int) bool {
	panic("a position has no partial results")
}
