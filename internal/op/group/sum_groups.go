package group

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file adds long rows a group at a time. The totals of one group stay in the
// first-level cache, each result is written once, and threads can share the groups.

// Rows that are not long may be summed in blocks, so these three decide the bits of a sum.
const (
	longRow     = 256 // the fewest columns that repay reading the rows out of order; see "group means of rows"
	mediumRow   = 32  // so many do too, if there are over smallTotals totals
	smallTotals = 32 << 10
)

func (s *summing) hasLongRows() bool {
	return s.columns >= longRow || s.columns >= mediumRow && s.N*s.columns > smallTotals
}

// zeros is where a sum starts.
var zeros [partSize]int64

// groupJob has tiles of groups and columns.
type groupJob struct {
	summing
	src        unsafe.Pointer
	step       int   // from one row of src to the next
	rows, ends []int // see Members.inOrder

	mu       sync.Mutex
	overflow int // the first group whose sum does not fit, or N
}

var groupJobs walk.Pool[groupJob]

func (s *summing) byGroups(src *walk.Source) (err error) {
	var loan alloc.Loan
	j, w := groupJobs.Get(), walk.Start(s.N, s.columns)
	defer loan.Return()
	defer groupJobs.Put(j)
	defer w.End()
	j.summing, j.src, j.step, j.overflow = *s, src.Data, src.Dims()[0].Stride, s.N
	if j.rows, j.ends, err = s.inOrder(&loan); err != nil {
		return err
	}
	const enough = 16 // tiles to share
	w.CutTo(walk.CeilDiv(s.N, enough), walk.CeilDiv(s.columns, walk.CeilDiv(s.columns, partSize)))
	w.Run(j, walk.Cost(src.Size(), totals.Width)+walk.Cost(w.Size(), totals.Width))
	if j.overflow < s.N {
		return s.errOverflow("sum", j.overflow)
	}
	return nil
}

// groupScratch is one thread's room for a part.
type groupScratch struct {
	sums, scaled [partSize]int64
	terms        [totals.RowsAtOnce][partSize]int64
	counts       [partSize / mediumRow]int
	divisors     divisors
}

func (j *groupJob) Run(t *walk.Tile) {
	scratch, together := &walk.Scratch[groupScratch](t, 1)[0], max(partSize/j.columns, 1)
	for t.Next() {
		groups, columns := t.Axes[0], t.Axes[1]
		for g, end := groups.Start, groups.Start+groups.N; g < end; g += together {
			p := part{sums: unsafe.Pointer(&scratch.sums), dst: j.result(g, columns.Start), groups: min(together, end-g), columns: columns.N}
			if done := j.total(&p, g, columns.Start, scratch); done < p.groups {
				j.mu.Lock()
				j.overflow = min(j.overflow, g+done)
				j.mu.Unlock()
			}
		}
	}
}

// total computes the part that starts at the given group and column, and returns what finish does.
func (j *groupJob) total(p *part, group, column int, scratch *groupScratch) (done int) {
	p.counts = scratch.counts[:p.groups]
	for g := range p.counts {
		p.counts[g] = len(j.rowsOf(group + g))
	}
	if j.totalsFitResults() {
		p.sums = p.dst
	}
	first, x := pass{summing: &j.summing}, unsafe.Add(j.src, column*j.Type.Width())
	j.add(&first, p.sums, p, group, x, scratch)
	if first.needsScaling(p.sums, p.groups*p.columns) {
		p.scaled = unsafe.Pointer(&scratch.scaled)
		j.add(&pass{summing: &j.summing, scaled: true}, p.scaled, p, group, x, scratch)
	}
	return j.finish(p, &scratch.divisors)
}

func (j *groupJob) rowsOf(group int) []int {
	start := 0
	if group > 0 {
		start = min(j.ends[group-1], j.ends[group]) // they ascend, unless the numbers changed meanwhile
	}
	return j.rows[start:j.ends[group]]
}

// add sets sums to the totals of a part that starts at the given group. Its values in row 0 are at x.
func (j *groupJob) add(how *pass, sums unsafe.Pointer, p *part, group int, x unsafe.Pointer, scratch *groupScratch) {
	add, asTheyAre := j.adder.Rows.For(p.columns), !how.widens() && j.safe == 0
	if j.reduction == MeanInto {
		how.loadOccupied(sums, p.dst, p.counts, p.columns)
	}
	for g := range p.groups {
		rows, to, start := j.rowsOf(group+g), unsafe.Add(sums, g*p.columns*totals.Width), unsafe.Pointer(&zeros)
		if len(rows) == 0 {
			clear(unsafe.Slice((*int64)(to), p.columns))
		}
		if j.reduction == MeanInto {
			start = to
		}
		for ; len(rows) > 0; start = to {
			var terms [totals.RowsAtOnce]unsafe.Pointer
			n := min(len(terms), len(rows))
			for i, row := range rows[:n] {
				terms[i] = unsafe.Add(x, row*j.step)
			}
			for i := 0; i < n && !asTheyAre; i++ {
				terms[i] = how.terms(unsafe.Pointer(&scratch.terms[i]), terms[i], p.columns)
			}
			add(to, start, terms[0], terms[1], terms[2], terms[3], n, p.columns)
			rows = rows[n:]
		}
	}
}
