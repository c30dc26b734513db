package group

import (
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// SuitsExtreme reports whether Extreme takes src into so many groups. It has one value in a row, which as an
// integer key holds up the next row of its group far less than a float does. The benchmark is "maxima by group".
func SuitsExtreme(src *view.View, m Members) bool {
	hasKeys := src.Type.IsFloat() || src.Type.IsInteger() && src.Width < totals.Width
	return hasKeys && src.Size() == len(m.Of) && m.N <= len(m.Of)
}

// extremeJob has groups of tiles, each with keys of its own.
type extremeJob struct {
	Arithmetic
	Members
	totals.Extreme
	keys     []uint64
	badGroup atomic.Bool
}

var extremeJobs walk.Pool[extremeJob]

// Extreme is Total for the least or the greatest value of each group, or 0 if it has none.
func Extreme(least bool, a *Arithmetic, dst unsafe.Pointer, src *view.View, m Members) (err error) {
	var loan alloc.Loan
	j, w := extremeJobs.Get(), walk.Over(src)
	defer loan.Return()
	defer extremeJobs.Put(j)
	defer w.End()
	j.Arithmetic, j.Members, j.Extreme = *a, m, totals.NewExtreme(a.Type.IsFloat(), least)
	w.Add(walk.Read, src, a.Element)
	w.Cut(batchSize)
	blocks := w.Group(m.blocks(1))
	if j.keys, err = sorting.Borrow[uint64](&loan, blocks*m.N); err != nil {
		return err
	}
	results := unsafe.Slice((*int64)(unsafe.Pointer(&j.keys[0])), len(j.keys))
	sorting.Zero(results)
	w.Run(j, walk.Cost(len(m.Of), 2*totals.Width))
	if j.badGroup.Load() {
		return m.fault()
	}
	for block := 1; block < blocks; block++ {
		for g, key := range j.keys[block*m.N:][:m.N] {
			j.keys[g] = max(j.keys[g], key)
		}
	}
	j.Finish(results[:m.N])
	a.narrowAll(dst, results[:m.N])
	return nil
}

func (j *extremeJob) Run(t *walk.Tile) {
	wide := t.Scratch(batchSize * totals.Width)
	for t.Next() {
		j.Widen.Run(wide, t.Dense(0), nil, nil, t.Size())
		if !j.Scatter(j.keys[t.Group()*j.N:][:j.N], wide, j.Of[t.First():][:t.Size()]) {
			j.badGroup.Store(true)
		}
	}
}
