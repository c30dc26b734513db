package group

import (
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file adds long rows a group at a time. The totals of one group stay in the
// first-level cache, each result is written once, and threads can share the groups.

const (
	longRow      = 256      // the fewest columns that repay reading the rows out of order
	cachedTotals = 32 << 10 // with more totals than this, medium rows do too
	mediumRow    = 32
	groupTile    = 1024 // the most columns that are added at a time
)

// zeros is where every sum starts.
var zeros [groupTile]int64

// suitsGroups reports whether rows are best added a group at a time, if they are contiguous.
func (s *summing) suitsGroups() bool {
	return s.reduction != Product && (s.columns >= longRow || s.columns >= mediumRow && s.N*s.columns > cachedTotals)
}

func hasDenseRows(src *view.View) bool { return view.IsDense(src.Dims()[1:], int(src.Width)) }

// groupJob has tiles of groups and columns.
type groupJob struct {
	summing
	dst, src   unsafe.Pointer
	step       int   // from one row of src to the next
	rows, ends []int // see Members.inOrder

	unusual atomic.Bool
}

var groupJobs walk.Pool[groupJob]

// byGroups reports whether it has set dst. It leaves anything that overflows to the general method, which gives the same sums.
func (s *summing) byGroups(dst *view.View, src *walk.Source, loan *alloc.Loan) (done bool, err error) {
	j, w := groupJobs.Get(), walk.Start(s.N, s.columns)
	defer groupJobs.Put(j)
	defer w.End()
	j.summing, j.dst, j.src, j.step = *s, dst.Data, src.Data, src.Dims()[0].Stride
	if j.rows, j.ends, err = s.inOrder(loan); err != nil {
		return false, err
	}
	const enough = 16 // tiles to share
	w.CutTo(walk.CeilDiv(s.N, enough), walk.CeilDiv(s.columns, walk.CeilDiv(s.columns, groupTile)))
	w.Run(j, walk.Cost(src.Size(), 8)+walk.Cost(dst.Size(), 8))
	return !j.unusual.Load(), nil
}

func (j *groupJob) Run(t *walk.Tile) {
	one, width := j.summing, j.of.Width() // one has the totals of one group
	one.N, one.counts, one.totals = 1, walk.Scratch[int](t, 1), t.Scratch(8*groupTile)
	one.divisors = &walk.Scratch[divisors](t, 1)[0]
	widened := t.Scratch(8 * groupTile * totals.RowsAtOnce)
	for t.Next() {
		groups, column := t.Axes[0], t.Axes[1].Start
		one.columns = t.Axes[1].N
		for g := groups.Start; g < groups.Start+groups.N; g++ {
			dst := unsafe.Add(j.dst, (g*j.columns+column)*width)
			if j.own {
				one.totals = dst
			}
			start := 0
			if g > 0 {
				start = j.ends[g-1]
			}
			if start >= j.ends[g] {
				clear(unsafe.Slice((*byte)(dst), one.columns*width))
			} else if !j.add(&one, j.rows[start:j.ends[g]], unsafe.Add(j.src, column*width), widened) || !j.own && !one.finishGroup(dst) {
				j.unusual.Store(true)
				return
			}
		}
	}
}

// add sets the totals and the count of one group from its rows. It reports false if they might overflow.
func (j *groupJob) add(one *summing, list []int, src, widened unsafe.Pointer) bool {
	add, widens := j.adder().For(one.columns), j.widens()
	one.counts[0] = len(list)
	for start := unsafe.Pointer(&zeros); len(list) > 0; start = one.totals {
		var x [totals.RowsAtOnce]unsafe.Pointer
		rows := min(len(x), len(list))
		for i, row := range list[:rows] {
			if x[i] = unsafe.Add(src, row*j.step); widens {
				x[i] = j.widen(unsafe.Add(widened, 8*one.columns*i), x[i], one.columns)
			}
			if j.limit != 0 && j.mayOverflow(x[i], one.columns) {
				return false
			}
		}
		add(one.totals, start, x[0], x[1], x[2], x[3], rows, one.columns)
		list = list[rows:]
	}
	return true
}

// finishGroup sets dst from the totals of a single group, and reports false if any has overflowed.
func (s *summing) finishGroup(dst unsafe.Pointer) bool {
	if s.of.IsInteger() && s.finishIntegers() != nil || s.of.IsFloat() && s.finishFloats() {
		return false
	}
	s.To.Run(dst, s.totals, nil, nil, s.columns)
	return true
}
