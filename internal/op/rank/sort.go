package rank

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// batchKeys is how many keys of short rows go through each pass together.
const batchKeys = 1024

// Results are where a sort or a selection goes. Each has the source's shape, but for its length on the axis, or is nil.
type Results struct{ Values, Positions *view.View }

// ordering is the common part of the jobs that put the first k elements of each row in order.
type ordering struct {
	rowwise
	k                 int
	invert            uint64 // all ones if the greatest come first
	values, positions result
}

// result is an operand that is written a row at a time.
type result struct {
	operand int // or 0 if it is not wanted
	step    int // its stride within a row
}

// start begins the walk over the rows, which the caller must End. It reports false, and does not, if there is nothing to do.
func (o *ordering) start(k Keyer, to Results, ints walk.Element, src *walk.Source, axis int, greatestFirst bool) bool {
	var (
		outer    [2]view.View
		operands [2]*view.View
		count    int
	)
	for i, v := range [...]*view.View{to.Values, to.Positions} {
		if v == nil {
			continue
		}
		if v.Size() == 0 {
			return false
		}
		outer[i].Drop(v, axis, 0)
		operands[count] = &outer[i]
		count++
		o.k, *[...]*result{&o.values, &o.positions}[i] = v.Dims()[axis].N, result{count, v.Dims()[axis].Stride}
	}
	o.rowwise = rowwise{walk.StartRows(src, axis, operands[:count]...), k}
	if to.Positions != nil {
		o.Operands[o.positions.operand].Element = ints
	}
	o.Operands[o.values.operand].Element = src.Element
	if greatestFirst {
		o.invert = math.MaxUint64
	}
	if o.Step == 0 { // the elements are all equal
		o.N = o.k
	}
	return true
}

// dense returns the tile's rows of an operand, which have n elements step bytes apart, as contiguous memory.
func dense(t *walk.Tile, operand, n, step int) unsafe.Pointer {
	var buf [view.InlineRank + 1]view.Dim
	o := &t.Operands[operand]
	dims := append(append(buf[:0], o.Dims...), view.Dim{N: n, Stride: step})
	if view.IsDense(dims, o.Width) {
		return o.Data
	}
	return t.StagePart(operand, o.Data, dims)
}

// outputs returns contiguous memory for the tile's results, or nil for one that is not wanted.
func (o *ordering) outputs(t *walk.Tile) (values unsafe.Pointer, positions []int) {
	if o.values.operand > 0 {
		values = dense(t, o.values.operand, o.k, o.values.step)
	}
	if o.positions.operand > 0 {
		positions = unsafe.Slice((*int)(dense(t, o.positions.operand, o.k, o.positions.step)), t.Size()*o.k)
	}
	return values, positions
}

// sortJob sorts whole rows.
type sortJob struct{ ordering }

var sortJobs walk.Pool[sortJob]

// Sort sets the values or the positions, or both, to those of src in order along axis. Equal elements keep their order.
func Sort(k Keyer, to Results, ints walk.Element, src *walk.Source, axis int) error {
	j := sortJobs.Get()
	defer sortJobs.Put(j)
	if !j.start(k, to, ints, src, axis, false) {
		return nil
	}
	defer j.End()
	return j.sort()
}

func (j *sortJob) sort() error {
	widest := max(j.Width, 4)
	if j.positions.operand > 0 {
		widest = 8
	}
	if err := alloc.Check(j.N, widest); err != nil {
		return err
	}
	cost := j.cost(sortCost(j.N) * widest / 4)
	if j.N >= 8*sharedRow && j.Size() < runtime.GOMAXPROCS(0) {
		cost = 0 // the threads are better spent within each row
	}
	j.CutRows()
	j.Walk.Run(j, cost)
	return nil
}

func (j *sortJob) Run(t *walk.Tile) {
	switch byValue := j.positions.operand == 0; {
	case byValue && j.Wide():
		sortValues[int64](j, t)
	case byValue:
		sortValues[int32](j, t)
	case j.Wide():
		sortPositions[int64](j, t)
	default:
		sortPositions[int32](j, t)
	}
}

// sortValues sorts the keys, and turns them back into elements.
func sortValues[K sorting.Key](j *sortJob, t *walk.Tile) {
	s, n, r := newSorter[K](t), j.N, row[K]{Keyer: j.Keyer}
	batch, short, found := max(batchKeys/n, 1)*n, n <= s.ShortRow(), walk.Scratch[int](t, 1)
	var sorted, unsorted []K
	if j.Width < 4 { // otherwise the keys fit the result's memory
		sorted = walk.Scratch[K](t, batch)
	}
	if short {
		unsorted = walk.Scratch[K](t, batch)
	}
	for t.Next() {
		src := dense(t, 0, n, j.Step)
		values, _ := j.outputs(t)
		for done, size := 0, t.Size()*n; done < size; done += batch {
			count := min(batch, size-done)
			r.src, r.values = unsafe.Add(src, done*j.Width), unsafe.Add(values, done*j.Width)
			if j.Width >= 4 {
				sorted = unsafe.Slice((*K)(r.values), count)
			}
			if r.keys = sorted[:count]; short {
				Keys(&j.Keyer, unsorted[:count], r.src, 0)
				s.SortRows(r.keys, unsorted[:count], n)
			} else {
				r.do(makeKeys, count)
				for i := 0; i < count; i += n {
					sortKeys(&s, r.keys[i:i+n])
				}
			}
			r.do(makeElements, count)
			if j.IsFloat() {
				j.restore(r.values, r.src, count, found)
			}
		}
	}
}

// sortPositions sorts records of keys and positions, and then picks any values that are wanted.
func sortPositions[K sorting.Key](j *sortJob, t *walk.Tile) {
	s, n, k, batch := newSorter[int64](t), j.N, j.k, 1
	var unsorted, sorted []int64
	var all []int // the positions of a whole row, if only some are wanted
	if n <= s.ShortRow() {
		batch = batchKeys / n
		unsorted, sorted = walk.Scratch[int64](t, batch*n), walk.Scratch[int64](t, batch*n)
	} else if k < n {
		all = walk.Scratch[int](t, n)
	}
	r := row[K]{Keyer: j.Keyer, invert: j.invert, keys: walk.Scratch[K](t, batch*n)}
	for t.Next() {
		src := dense(t, 0, n, j.Step)
		values, positions := j.outputs(t)
		for first := 0; first < t.Size(); first += batch {
			count := min(batch, t.Size()-first)
			out := positions[first*k:][:count*k]
			r.src, r.keys, r.positions = unsafe.Add(src, first*n*j.Width), r.keys[:count*n], out
			r.do(makeKeys, count*n)
			switch {
			case sorted != nil:
				r.argSortShort(&s, sorted, unsorted, n, k)
			case all != nil:
				r.positions = all
				r.argSort(&s)
				sorting.Move(out, all[:k])
			default:
				r.argSort(&s)
			}
			if values != nil {
				r.values = unsafe.Add(values, first*k*j.Width)
				r.do(pickValues, count*k)
			}
			for i := 1; i < count; i++ { // so far the positions have counted from the first row
				for at := range out[i*k:][:k] {
					out[i*k+at] -= i * n
				}
			}
		}
	}
}

// argSortShort is argSort for the first k of each row of n keys. The positions count from the first row.
func (r *row[K]) argSortShort(s *sorting.Sorter[int64], sorted, unsorted []int64, n, k int) {
	least, most := sorting.Bounds(r.keys)
	p := sorting.NewPacking(len(r.keys), least, most)
	sorted, unsorted = sorted[:len(r.keys)], unsorted[:len(r.keys)]
	sorting.Pack(p, unsorted, r.keys, 0)
	s.SortRows(sorted, unsorted, n)
	for i := 0; i < len(sorted) && p.Lossy(); i += n {
		sorting.Refine(s, p, sorted[i:i+n], r.keys)
	}
	if k == n {
		p.Positions(r.positions, sorted)
		return
	}
	for i := range len(sorted) / n {
		for at, record := range sorted[i*n:][:k] {
			r.positions[i*k+at] = int(record & p.Mask)
		}
	}
}

// restore finishes count sorted floats, in rows. Keys do not tell -0 from +0 or one NaN
// from another, so where the source has such, they are put back in the order that it has them.
func (j *sortJob) restore(sorted, src unsafe.Pointer, count int, found []int) {
	ints := descendingInts(j.Width)
	zeros := ints.firstAbove(src, count, ints.Order.Greatest()-1, found) >= 0
	nans := j.firstAbove(src, count, j.Order.Greatest()-1, found) >= 0
	for i := 0; i < count && (zeros || nans); i += j.N {
		sorting.Restore(unsafe.Add(sorted, i*j.Width), unsafe.Add(src, i*j.Width), j.N, j.Order, zeros)
	}
}

// descendingInts takes elements for signed integers, and gives the lowest the greatest key. As a float, that is -0.
func descendingInts(width int) Keyer {
	switch width {
	case 1:
		return Descending[int8]()
	case 2:
		return Descending[int16]()
	case 4:
		return Descending[int32]()
	}
	return Descending[int64]()
}
