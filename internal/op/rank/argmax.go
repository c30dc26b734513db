package rank

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// The shapes at which one method overtakes another, from BenchmarkOpsArgMaxShapes.
const (
	shortRow   = 8    // a shorter row does not fill a vector, so rows become lanes
	stridedRow = 32   // a shorter strided row is cheaper to stage as a lane
	longRow    = 2048 // a longer row is scanned for records
	record     = 256  // elements searched in full after each record
	fewColumns = 8    // fewer do not fill a vector
	maxColumns = walk.SmallTile / 8
)

// argJob finds the first greatest key of each row. Its operand 1 is the result.
type argJob struct {
	rowwise
	inColumns bool
}

var argJobs walk.Pool[argJob]

// ArgMax sets dst to the position of the first greatest key along an axis of
// src, which is not empty. The shape of dst is that of src without the axis.
func ArgMax(k Keyer, dst *view.View, src *walk.Source, axis int) error {
	if dst.Size() == 0 {
		return nil
	}
	if n, rows := src.Dims()[axis].N, dst.Size(); isFewRows(src, axis, rows) {
		k.Search.Rows.For(n)(dst.Data, src.Data, n, k.Order.Width, rows, n*k.Order.Width, k.Order.Flip, k.Order.Inf)
		return nil
	}
	if err := checkVisit(src, axis); err != nil {
		return err
	}
	j := argJobs.Get()
	defer argJobs.Put(j)
	j.rowwise = rowwise{walk.StartRows(src, axis, dst), k}
	defer j.End()
	j.inColumns = j.byColumns()
	switch {
	case j.Step == 0 || j.N == 1:
		sorting.Zero(unsafe.Slice((*int)(dst.Data), dst.Size()))
	case dst.Size() == 1 && j.N > longRow:
		*(*int)(dst.Data) = j.onlyRow()
	case j.inColumns:
		const enough, least = 4, 256
		j.Cut(min(maxColumns, max(least, dst.Size()/enough)))
		j.Walk.Run(j, j.cost(dst.Size(), 1)+walk.Cost(src.Size(), 4))
	default:
		j.CutRows()
		j.Walk.Run(j, j.cost(dst.Size(), 4))
	}
	return nil
}

// isFewRows reports whether one call of a loop for rows is quicker than starting a walk. Benchmark: "small ArgMax".
func isFewRows(src *walk.Source, axis, rows int) bool {
	n := src.Dims()[axis].N
	return n <= longRow && rows < 4*fewColumns && walk.IsOneBlock(&src.View, axis, rows, walk.Cost(rows*n, int(src.Width)))
}

func (j *argJob) Run(t *walk.Tile) {
	if s := scratchOf(t); j.inColumns {
		j.doColumns(&s)
	} else {
		j.doRows(&s)
	}
}

// byColumns reports whether to search many rows at once, one in each lane.
func (j *argJob) byColumns() bool {
	inner := j.Operands[0].Inner()
	switch {
	case j.N > math.MaxInt32: // too long for a lane to count
		return false
	case j.sideBySide(inner):
		return true
	case !j.Search.Columns.Has(maxColumns):
		return false
	case j.Step == j.Width:
		return j.N < shortRow && j.Size() >= 4*fewColumns
	}
	transposed := inner.N >= fewColumns && max(inner.Stride, -inner.Stride) < max(j.Step, -j.Step)
	return j.Size() >= fewColumns && (j.N < stridedRow || transposed)
}

// sideBySide reports whether rows that lie along inner can be lanes where they are.
func (j *argJob) sideBySide(inner view.Dim) bool {
	return inner.Stride == j.Width && inner.N >= fewColumns && inner.N*j.N >= record
}

func (j *argJob) doColumns(s *scratch) {
	best, at := s.buffers[0], s.buffers[1]
	widen := typed.Cast[int, int32]()
	if j.Wide() {
		widen = typed.Cast[int, int64]()
	}
	for s.Next() {
		if j.sideBySide(j.Operands[0].Inner()) {
			for l := range s.Lines {
				j.columns(best, at, l.At[0], l.N, j.N, j.Step, 0)
				widen.Run(l.At[1], at, nil, nil, l.N)
			}
			continue
		}
		size := s.Size()
		for start, n := 0, 0; start < j.N; start += n {
			n = min(j.N-start, walk.LargeTile/j.Width/size)
			j.columns(best, at, j.Columns(s.Tile, start, n), size, n, size*j.Width, start)
		}
		widen.Run(s.Operands[1].Data, at, nil, nil, size)
	}
}

// columns runs the Columns kernel over rows of n elements. Wide rows go a few
// at a time, which is as many streams as the prefetcher follows.
func (j *argJob) columns(best, at, x unsafe.Pointer, n, rows, stride, first int) {
	const few = 8
	run, strip := j.Search.Columns.For(n), max(few, walk.SmallTile/max(n*j.Width, stride, -stride))
	for i := 0; i < rows; i += strip {
		run(best, at, unsafe.Add(x, i*stride), n, min(strip, rows-i), stride, first+i, j.Order.Flip, j.Order.Inf)
	}
}

func (j *argJob) doRows(s *scratch) {
	j.Lines(s.Tile, func(l *walk.Line, step int) {
		if j.N <= longRow || j.N <= walk.LargeTile/j.Width && j.Search.Rows.Has(j.N) {
			j.Search.Rows.For(j.N)(l.At[1], l.At[0], j.N, step, l.N, l.Stride[0], j.Order.Flip, j.Order.Inf)
			return
		}
		for i := range l.N {
			*(*int)(l.Element(1, i)) = j.scan(l.Element(0, i), step, 0, j.N, s).at
		}
	})
}

// leader is the first greatest key so far.
type leader struct {
	key int64
	at  int
}

// scan searches positions lo to hi of a long row. Records are rare in most
// data, so it runs ahead to the next one and only there looks closely. Benchmark: "best token of each row", in the Go tier.
func (j *argJob) scan(row unsafe.Pointer, step, lo, hi int, s *scratch) leader {
	best, found := leader{j.Order.Lowest(), lo}, s.buffers[0]
	j.Pieces(s.Tile, row, step, lo, hi, func(x unsafe.Pointer, start, n int) {
		next := unsafe.Slice((*int)(found), 1)
		for i := 0; len(j.above(next, x, i, n, best.key)) > 0; {
			i += next[0]
			size := min(record, n-i)
			j.Search.Rows.For(size)(found, unsafe.Add(x, i*j.Width), size, j.Width, 1, 0, j.Order.Flip, j.Order.Inf)
			at := i + min(*(*int)(found), size-1)
			best = leader{j.key(x, at), start + at}
			i += size
		}
	})
	return best
}

// segments is the number of pieces in which threads search one long row.
const segments = 16

// segmentJob searches one row in segments.
type segmentJob struct {
	argJob
	leaders [segments]leader
}

var segmentJobs walk.Pool[segmentJob]

// onlyRow shares the search of a single long row among threads. Benchmark: "best token".
func (j *argJob) onlyRow() int {
	job := segmentJobs.Get()
	defer segmentJobs.Put(job)
	job.argJob = *j
	j.Shape[0], j.Operands[0].Dims[0] = j.N, view.Dim{N: j.N, Stride: j.Step} // the walk now runs along the row
	j.CutTo(walk.CeilDiv(j.N, segments))
	for i := range job.leaders {
		job.leaders[i].key = math.MinInt64
	}
	j.Walk.Run(job, walk.Cost(j.N, j.Width))
	best := job.leaders[0]
	for _, l := range job.leaders {
		if l.key > best.key {
			best = l
		}
	}
	return best.at
}

func (j *segmentJob) Run(t *walk.Tile) {
	s, size := scratchOf(t), walk.CeilDiv(j.N, segments)
	lo, hi := t.Share()
	j.leaders[lo] = j.scan(j.Operands[0].Data, j.Step, lo*size, min(hi*size, j.N), &s)
}
