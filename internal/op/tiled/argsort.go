package tiled

import (
	"math/bits"
	"sync"
	"unsafe"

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

var rankers [2]sync.Pool // for each width of key

func newRanker[K loops.Key]() *ranker[K] {
	if r, ok := rankers[unsafe.Sizeof(K(0))/8].Get().(*ranker[K]); ok {
		return r
	}
	return new(ranker[K])
}

func (r *ranker[K]) release() { rankers[unsafe.Sizeof(K(0))/8].Put(r) }

// sortJob sorts each row. Its grid's operand 1 is the result.
type sortJob struct {
	rowwise
	dstStep int
}

var sharedSort shared[sortJob]

// ArgSort sets dst, of the shape of src, to the positions along axis in the
// order of their keys. Equal keys keep their order.
func ArgSort(search *loops.Search, order loops.Order, dst *view.View, src Source, axis int) error {
	if dst.Size() == 0 {
		return nil
	}
	var (
		job   sortJob
		outer view.View
	)
	outer.Drop(dst, axis, 0)
	job.init(search, order, src, axis, &outer)
	job.dstStep = dst.Dims()[axis].Stride
	if err := alloc.Check(job.n, 8); err != nil {
		return err
	}
	job.cutRows()
	if !sharedSort.split(&job, (*sortJob).do, job.tiles, job.cost(sortCost(job.n))) {
		job.do(0, job.tiles)
	}
	return nil
}

// sortCost estimates the nanoseconds to sort n keys.
func sortCost(n int) int { return 20 + min(n, 1<<20)*bits.Len(uint(n))/2 }

func (j *sortJob) do(lo, hi int) {
	if j.width == 8 {
		sortRows[int64](j, lo, hi)
	} else {
		sortRows[int32](j, lo, hi)
	}
}

func sortRows[K loops.Key](j *sortJob, lo, hi int) {
	s, r := newScratch(), newRanker[K]()
	defer s.release()
	defer r.release()
	r.keys = sized(r.keys, j.n)
	j.rows(lo, hi, s, func(l Line, step int) {
		for row := range l.N {
			j.pieces(l.Element(0, row), step, 0, j.n, s, func(x unsafe.Pointer, start, n int) {
				j.keys(unsafe.Pointer(&r.keys[start]), x, n, 0)
			})
			dst, dstStep := l.Element(1, row), j.dstStep
			for i, at := range r.sort(r.keys) {
				*(*int)(unsafe.Add(dst, i*dstStep)) = int(at)
			}
		}
	})
}
