package group

import (
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file adds rows in order, to a table that has the totals of every group.

// batchSize is how many values are widened and added at a time.
const batchSize = walk.SmallTile / totals.Width

// blocks returns how many blocks of rows with so many columns can have a table of their own, so that
// threads can share them. The shape alone decides that, and with it the order of the sums.
func (m Members) blocks(columns int) int {
	const (
		most         = 8
		leastValues  = 32 << 10 // in a block
		rowsPerGroup = 8        // in a block, at least, so that adding up the tables costs little
	)
	return max(min(len(m.Of)*columns/leastValues, len(m.Of)/rowsPerGroup/m.N, most), 1)
}

// keepsOrder reports whether the rows must be one block.
func (s *summing) keepsOrder() bool {
	asAccumulate := s.reduction == MeanInto && s.Type.IsFloat() // which promises row-major order
	asBincount := s.reduction == Sum && s.Type == dtype.Float64 // whose bits are NumPy's
	return asAccumulate || asBincount || s.hasLongRows()
}

// tableJob makes the totals of one pass. Its tiles are blocks of rows, or parts of very long rows.
type tableJob struct {
	summing
	scaled    bool
	blockRows int
	sums      unsafe.Pointer // a table for each block
	counts    []int          // of each group's rows in each block, for a mean

	large, badGroup atomic.Bool
}

var tableJobs walk.Pool[tableJob]

func (s *summing) byTable(src *walk.Source) error {
	var loan alloc.Loan
	j := tableJobs.Get()
	defer loan.Return()
	defer tableJobs.Put(j)
	j.summing = *s
	if err := j.fill(src, &loan); err != nil {
		return err
	}
	all := part{sums: j.sums, counts: j.counts}
	if first := (pass{summing: s, large: j.large.Load()}); first.needsScaling(all.sums, s.N*s.columns) {
		j.scaled = true
		if err := j.fill(src, &loan); err != nil {
			return err
		}
		all.scaled = j.sums
	}
	return s.finishTable(&all, (*divisors)(loan.Borrow(int(unsafe.Sizeof(divisors{})))))
}

// fill makes new tables, and leaves the totals of all the rows in the first.
func (j *tableJob) fill(src *walk.Source, loan *alloc.Loan) error {
	rows, blocks := len(j.Of), 1
	if !j.keepsOrder() {
		blocks = j.blocks(j.columns)
	}
	if err := j.startTables(blocks, loan); err != nil {
		return err
	}
	w := walk.Over(&src.View)
	defer w.End()
	w.Add(walk.Read, &src.View, src.Element)
	j.blockRows = walk.CeilDiv(rows, blocks)
	if j.columns <= batchSize {
		w.CutTo(j.blockRows)
	} else {
		w.CutAcross(rows*batchSize, 0, rows)
	}
	w.Run(j, walk.Cost(src.Size(), 2*totals.Width))
	if j.badGroup.Load() {
		return j.fault()
	}
	j.addUpTables(blocks)
	return nil
}

// startTables makes tables and counts of zeros. For MeanInto, it then counts all the rows, and loads the results of
// the groups that have any. It must not read the others, which another goroutine may be writing.
func (j *tableJob) startTables(blocks int, loan *alloc.Loan) (err error) {
	size := blocks * j.N * j.columns
	if blocks == 1 && !j.scaled && j.totalsFitResults() {
		j.sums = j.dst
	} else if j.sums, err = loan.BorrowScratch(size, totals.Width); err != nil {
		return err
	}
	sorting.Zero(unsafe.Slice((*int64)(j.sums), size))
	if j.reduction == Sum {
		return nil
	}
	if j.counts, err = sorting.Borrow[int](loan, blocks*j.N); err != nil {
		return err
	}
	sorting.Zero(j.counts)
	if j.reduction == Mean {
		return nil
	}
	if !j.count(j.counts[:j.N]) {
		return j.fault()
	}
	how := pass{summing: &j.summing, scaled: j.scaled}
	how.loadOccupied(j.sums, j.dst, j.counts[:j.N], j.columns)
	j.large.Store(how.large)
	return nil
}

// addUpTables adds the later blocks' totals and counts to those of the first.
func (j *tableJob) addUpTables(blocks int) {
	size, wide := j.N*j.columns, &totals.Float64s
	if j.Type.IsInteger() {
		wide = &totals.Int64s
	}
	for block := 1; block < blocks; block++ {
		for i := 0; i < size; i += batchSize {
			to, n := unsafe.Add(j.sums, i*totals.Width), min(batchSize, size-i)
			wide.Rows.For(n)(to, to, unsafe.Add(to, block*size*totals.Width), nil, nil, nil, 1, n)
		}
		for g := range min(j.N, len(j.counts)) {
			j.counts[g] += j.counts[block*j.N+g]
		}
	}
}

func (j *tableJob) Run(t *walk.Tile) {
	buffer, how := t.Scratch(batchSize*totals.Width), pass{summing: &j.summing, scaled: j.scaled}
	for t.Next() {
		if !j.addTile(t, &how, buffer) {
			j.badGroup.Store(true)
		}
	}
	if how.large {
		j.large.Store(true)
	}
}

// addTile adds the rows of a tile, a batch at a time. It reports false if a group is out of range.
func (j *tableJob) addTile(t *walk.Tile, how *pass, buffer unsafe.Pointer) bool {
	o, rows := &t.Operands[0], t.Axes[0]
	block, column, columns := rows.Start/j.blockRows, t.First()%j.columns, t.Size()/rows.N
	table := unsafe.Add(j.sums, (block*j.N*j.columns+column)*totals.Width)
	var counts []int
	if j.reduction == Mean && column == 0 {
		counts = j.counts[block*j.N:][:j.N]
	}
	for row, n := 0, 0; row < rows.N; row += n {
		n = min(batchSize/columns, rows.N-row)
		x := unsafe.Add(o.Data, row*o.Dims[0].Stride)
		o.Dims[0].N = n
		if !o.IsDense() {
			x = t.StagePart(0, x, o.Dims)
		}
		if !j.adder.Scatter(table, how.terms(buffer, x, n*columns), j.Of[rows.Start+row:][:n], j.N, columns, j.columns, counts) {
			return false
		}
	}
	return true
}
