package rank

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/walk"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
)

// ranker is one thread's state for ArgSort or TopK.
type ranker[K loops.Key] struct {
	sorter[K]
	keys []K

	// Only TopK uses these.
	at     []int // where in the row each key came from
	maxima []K
}

// newRanker returns a ranker with room to sort n keys, in t's scratch memory.
func newRanker[K loops.Key](t *walk.Tile, n int) ranker[K] {
	room := &walk.Scratch[sortRoom[K]](t, 1)[0]
	return ranker[K]{sorter: sorter[K]{sortRoom: room, tile: t}, keys: walk.Scratch[K](t, n)}
}

// sortJob sorts each row. Its operand 1 is the result.
type sortJob struct {
	rowwise
	dstStep int
}

var sortJobs walk.Pool[sortJob]

// ArgSort sets dst, of the shape of src, to the positions along axis in the
// order of their keys. Equal keys keep their order.
func ArgSort(search *loops.Search, order loops.Order, dst *view.View, src walk.Source, axis int) error {
	if dst.Size() == 0 {
		return nil
	}
	var outer view.View
	outer.Drop(dst, axis, 0)
	j := sortJobs.Get()
	defer sortJobs.Put(j)
	*j = sortJob{rowwise{walk.StartRows(&src, axis, &outer), search, order}, dst.Dims()[axis].Stride}
	defer j.End()
	if err := alloc.Check(j.N, 8); err != nil {
		return err
	}
	j.CutRows()
	j.Walk.Run(j, j.cost(sortCost(j.N)))
	return nil
}

// sortCost estimates the nanoseconds to sort n keys.
func sortCost(n int) int { return 20 + min(n, 1<<20)*bits.Len(uint(n))/2 }

func (j *sortJob) Run(t *walk.Tile) {
	if j.Width == 8 {
		sortRows[int64](j, t)
	} else {
		sortRows[int32](j, t)
	}
}

func sortRows[K loops.Key](j *sortJob, t *walk.Tile) {
	r := newRanker[K](t, j.N)
	j.Lines(t, func(l *walk.Line, step int) {
		for row := range l.N {
			j.Pieces(t, l.Element(0, row), step, 0, j.N, func(x unsafe.Pointer, start, n int) {
				j.keys(unsafe.Pointer(&r.keys[start]), x, n, 0)
			})
			dst, dstStep := l.Element(1, row), j.dstStep
			for i, at := range r.sort(r.keys) {
				*(*int)(unsafe.Add(dst, i*dstStep)) = int(at)
			}
		}
	})
}
