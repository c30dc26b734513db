package tiled

import (
	"math"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// The shapes at which one method overtakes another, from BenchmarkOpsArgMaxShapes.
const (
	shortRow   = 8    // a shorter row does not fill a vector, so rows become lanes
	stridedRow = 32   // a shorter strided row is cheaper to stage as a lane
	longRow    = 2048 // a longer row is scanned for records
	record     = 256  // elements searched in full after each record
	fewColumns = 8    // fewer do not fill a vector
	foldTo     = 128  // lanes that fewer columns are spread over
	maxColumns = tileBytes / 8
)

// argJob finds the first greatest key of each row. Its grid's operand 1 is the result.
type argJob struct{ rowwise }

var sharedArg shared[argJob]

// ArgMax sets dst to the position of the first greatest key along an axis of
// src, which is not empty. The shape of dst is that of src without the axis.
func ArgMax(search *loops.Search, order loops.Order, dst *view.View, src Source, axis int) {
	if dst.Size() == 0 {
		return
	}
	var job argJob
	job.init(search, order, src, axis, dst)
	if job.step == 0 || job.n == 1 {
		clear(unsafe.Slice((*int)(dst.Data), dst.Size()))
		return
	}
	if dst.Size() == 1 && job.n > longRow {
		*(*int)(dst.Data) = job.onlyRow()
		return
	}
	if job.byColumns() {
		const enough, least = 4, 256
		size := min(maxColumns, max(least, dst.Size()/enough))
		if inner := job.inner(0); job.interleaved(inner) {
			size = inner.N
		}
		job.cutRowMajor(size)
		if !sharedArg.split(&job, (*argJob).doColumns, job.tiles, job.cost(1)+cost(src.Size(), 4)) {
			job.doColumns(0, job.tiles)
		}
		return
	}
	job.cutRows()
	if !sharedArg.split(&job, (*argJob).doRows, job.tiles, job.cost(4)) {
		job.doRows(0, job.tiles)
	}
}

// byColumns reports whether to search many rows at once, one in each lane.
func (j *argJob) byColumns() bool {
	inner := j.inner(0)
	switch {
	case j.n > math.MaxInt32: // too long for a lane to count
		return false
	case j.sideBySide(inner), j.interleaved(inner):
		return true
	case isa.Active() == isa.Go:
		return false
	case j.step == j.width:
		return j.n < shortRow && j.v[0].Size() >= 4*fewColumns
	}
	return j.v[0].Size() >= fewColumns && (j.n < stridedRow || inner.N >= fewColumns && abs(inner.Stride) < abs(j.step))
}

// sideBySide reports whether rows that lie along inner can be lanes where they are.
func (j *argJob) sideBySide(inner view.Dim) bool {
	return inner.Stride == j.width && inner.N >= fewColumns && inner.N*j.n >= record
}

// interleaved reports whether a few long rows that lie along inner take turns
// in one run of memory, as the coordinates of a list of points do.
func (j *argJob) interleaved(inner view.Dim) bool {
	return inner.Stride == j.width && inner.N <= foldTo/2 && j.step == inner.N*j.width && inner.N*j.n >= 16*foldTo
}

// fold searches n interleaved rows by giving each several lanes, and then
// settles among those lanes and the elements left over.
func (j *argJob) fold(dst []int, x, best, at unsafe.Pointer) {
	n := len(dst)
	turns := foldTo / n
	j.columns(best, at, x, turns*n, j.n/turns, turns*j.step, 0)
	lane := max(j.width, 4)
	for row := range dst {
		top := leader{j.order.Lowest(), 0}
		consider := func(i int) {
			if key := j.key(x, i*n+row); key > top.key || key == top.key && i < top.at {
				top = leader{key, i}
			}
		}
		for turn := range turns {
			consider(int(loops.Load(unsafe.Add(at, (turn*n+row)*lane), lane))*turns + turn)
		}
		for i := j.n - j.n%turns; i < j.n; i++ {
			consider(i)
		}
		dst[row] = top.at
	}
}

func (j *argJob) doColumns(lo, hi int) {
	s := newScratch()
	defer s.release()
	best, at := s.tile(0), s.tile(1)
	widen := loops.Cast[int, int32]()
	if j.width == 8 {
		widen = loops.Cast[int, int64]()
	}
	var tile grid
	for t := lo; t < hi; t++ {
		j.tile(&tile, t)
		if inner := j.inner(0); j.interleaved(inner) {
			j.fold(unsafe.Slice((*int)(tile.v[1].Data), inner.N), tile.v[0].Data, best, at)
			continue
		}
		if j.sideBySide(j.inner(0)) {
			tile.lines(func(l Line) {
				j.columns(best, at, l.At[0], l.N, j.n, j.step, 0)
				widen.Run(l.At[1], at, nil, nil, l.N)
			})
			continue
		}
		size := tile.v[0].Size()
		for start, n := 0, 0; start < j.n; start += n {
			n = min(j.n-start, runBytes/j.width/size)
			v := j.block(&tile, start, n, true)
			s.stage(j.element, &v, unsafe.Pointer(&s.rows))
			j.columns(best, at, v.Data, size, n, size*j.width, start)
		}
		widen.Run(tile.v[1].Data, at, nil, nil, size)
	}
}

// columns runs the Columns kernel over rows of n elements. Wide rows go a few
// at a time, which is as many streams as the prefetcher follows.
func (j *argJob) columns(best, at, x unsafe.Pointer, n, rows, stride, first int) {
	const few = 8
	run, strip := j.search.Columns.For(n), max(few, tileBytes/max(n*j.width, abs(stride)))
	for i := 0; i < rows; i += strip {
		run(best, at, unsafe.Add(x, i*stride), n, min(strip, rows-i), stride, first+i, j.order.Flip, j.order.Inf)
	}
}

func (j *argJob) doRows(lo, hi int) {
	s := newScratch()
	defer s.release()
	if isa.Active() == isa.Go && j.step != j.width { // the Go loop needs no staging
		var tile grid
		for t := lo; t < hi; t++ {
			j.tile(&tile, t)
			tile.lines(func(l Line) {
				j.search.Rows.Go(l.At[1], l.At[0], j.n, j.step, l.N, l.Stride[0], j.order.Flip, j.order.Inf)
			})
		}
		return
	}
	j.rows(lo, hi, s, func(l Line, step int) {
		if j.n <= longRow {
			j.search.Rows.For(j.n)(l.At[1], l.At[0], j.n, step, l.N, l.Stride[0], j.order.Flip, j.order.Inf)
			return
		}
		for i := range l.N {
			*(*int)(l.Element(1, i)) = j.scan(l.Element(0, i), step, 0, j.n, s).at
		}
	})
}

// leader is the first greatest key so far.
type leader struct {
	key int64
	at  int
}

// scan searches positions lo to hi of a long row. Records are rare in most
// data, so it runs ahead to the next one and only there looks closely.
func (j *argJob) scan(row unsafe.Pointer, step, lo, hi int, s *scratch) leader {
	best, found := leader{j.order.Lowest(), lo}, s.tile(0)
	j.pieces(row, step, lo, hi, s, func(x unsafe.Pointer, start, n int) {
		next := unsafe.Slice((*int)(found), 1)
		for i := 0; len(j.above(next, x, i, n, best.key)) > 0; {
			i += next[0]
			size := min(record, n-i)
			j.search.Rows.For(size)(found, unsafe.Add(x, i*j.width), size, j.width, 1, 0, j.order.Flip, j.order.Inf)
			at := i + min(*(*int)(found), size-1)
			best = leader{j.key(x, at), start + at}
			i += size
		}
	})
	return best
}

// segmentJob searches one row in segments.
type segmentJob struct {
	argJob
	leaders *[sections]leader
}

var (
	sharedSegments shared[segmentJob]
	leaderSets     = sync.Pool{New: func() any { return new([sections]leader) }}
)

// onlyRow shares the search of a single long row among threads.
func (j *argJob) onlyRow() int {
	job := segmentJob{*j, leaderSets.Get().(*[sections]leader)}
	defer leaderSets.Put(job.leaders)
	for i := range job.leaders {
		job.leaders[i] = leader{key: math.MinInt64}
	}
	if !sharedSegments.split(&job, (*segmentJob).do, sections, j.cost(1)) {
		job.do(0, sections)
	}
	best := job.leaders[0]
	for _, l := range job.leaders {
		if l.key > best.key {
			best = l
		}
	}
	return best.at
}

func (j *segmentJob) do(lo, hi int) {
	s := newScratch()
	defer s.release()
	start, _ := parallel.Range(j.n, lo, sections)
	_, end := parallel.Range(j.n, hi-1, sections)
	j.leaders[lo] = j.scan(j.v[0].Data, j.step, start, end, s)
}
