package rank

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/walk"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
)

// few reports whether rows are so short, and k so small, that gathering
// candidates would cost more than it saves. BenchmarkOpsTopKShapes sets the bound.
func (j *topJob) few() bool {
	const passBytes = 32 << 10 // of keys, over all of a row's passes
	return j.k <= loops.MaxTop && j.N <= longRow && (isa.Active() == isa.Go || j.k*j.N*max(j.Width, 4) <= passBytes)
}

// selectFew selects from a line of contiguous rows of at most longRow elements.
func selectFew[K loops.Key](j *topJob, l *walk.Line, s *scratch) {
	if j.k > 1 && isa.Active() == isa.Go {
		insertFew[K](j, l, s)
		return
	}
	keyBytes := j.N * int(unsafe.Sizeof(K(0)))
	batch := walk.SmallTile / max(keyBytes, intSize)
	for first := 0; first < l.N; first += batch {
		found := unsafe.Slice((*int)(s.buffers[1]), min(batch, l.N-first))
		if j.k > 1 {
			peel[K](j, l, first, found, s.buffers[0])
			continue
		}
		j.search.Rows.For(j.N)(s.buffers[1], l.Element(0, first), j.N, j.Width, len(found), l.Stride[0], j.order.Flip, j.order.Inf)
		for row, at := range found {
			j.emit(l, j.Width, first+row, 0, at)
		}
	}
}

// peel finds the greatest key of each row of a batch and strikes it out, k times over.
func peel[K loops.Key](j *topJob, l *walk.Line, first int, found []int, buf unsafe.Pointer) {
	keys, width := unsafe.Slice((*K)(buf), len(found)*j.N), int(unsafe.Sizeof(K(0)))
	if l.Stride[0] == j.N*j.Width {
		j.keys(buf, l.Element(0, first), len(keys), 0)
	} else {
		for row := range found {
			j.keys(unsafe.Pointer(&keys[row*j.N]), l.Element(0, first+row), j.N, 0)
		}
	}
	greatest, struck := loops.SearchOf[K]().Rows.For(j.N), lowest[K]()
	for i := range j.k {
		greatest(unsafe.Pointer(&found[0]), buf, j.N, width, len(found), j.N*width, 0, 0)
		for row, at := range found {
			if keys[row*j.N+at] == struck {
				at = j.firstFree(l, first+row, i)
			}
			keys[row*j.N+at] = struck
			j.emit(l, j.Width, first+row, i, at)
		}
	}
}

// firstFree returns the lowest position that is not among a row's first n
// results. It settles a row whose remaining keys all look struck out.
func (j *topJob) firstFree(l *walk.Line, row, n int) int {
	var taken uint32
	for i := range n {
		taken |= 1 << *j.position(l, row, i) // the answer is at most n, so higher ones may shift out
	}
	return bits.TrailingZeros32(^taken)
}

// insertFew is for when there are no vectors, and so one pass beats k.
func insertFew[K loops.Key](j *topJob, l *walk.Line, s *scratch) {
	found := unsafe.Slice((*int)(s.buffers[1]), j.k)
	for row := range l.N {
		if top := j.search.Top; top != nil {
			top(found, l.Element(0, row), j.N)
		} else {
			j.keys(s.buffers[0], l.Element(0, row), j.N, 0)
			loops.SearchOf[K]().Top(found, s.buffers[0], j.N)
		}
		for i, at := range found {
			j.emit(l, j.Width, row, i, at)
		}
	}
}
