package rank

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/machine"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Results are where a sort or a selection goes. Each has the source's shape, but for its length on the axis, or is nil.
type Results struct{ Values, Positions *view.View }

// A method is a way of finding the first k elements of a row in order.
type method uint8

const (
	byValues    method = iota // sort the keys, when no positions are wanted
	byRecords                 // sort the keys with their positions
	byOneLoop                 // for the greatest, or without vectors the few greatest
	bySelection               // gather candidates that pass a rising threshold, and sort those
)

// Sorting a row overtakes selecting from it if one network takes the row, or one element in sortedShare is wanted.
const sortedShare = 4

// ordering is the job of putting the first k elements of each row in order.
type ordering struct {
	rowwise
	k      int
	invert uint64 // all ones if the greatest come first
	method method

	best   Keyer // gives the elements that are wanted the greater keys
	groups int   // how many maxima set the first threshold of a selection, or 0 if there is no leaf to find them
	room   int   // how many candidates it gathers before it drops the worst

	values, positions result
}

// result is an operand that is written a row at a time.
type result struct {
	operand int // or 0 if it is not wanted
	step    int // its stride within a row
}

// block is some rows that lie one after another, and so do their results.
type block struct {
	rows      int
	src       unsafe.Pointer
	values    unsafe.Pointer // or nil
	positions []int          // or nil
}

var orderings walk.Pool[ordering]

// Sort sets either the values or the positions to those of src in order along axis. Equal elements keep their order.
func Sort(k Keyer, to Results, ints walk.Element, src *walk.Source, axis int) error {
	o := orderings.Get()
	defer orderings.Put(o)
	o.Keyer, o.k = k, src.Dims()[axis].N
	return o.run(to, ints, src, axis)
}

// First sets the positions, and any values, to the first of src in order along axis, the greatest or
// else the lowest. Equal elements keep their order. The results' length on that axis says how many.
func First(ascending, descending Keyer, to Results, ints walk.Element, src *walk.Source, axis int, greatest bool) error {
	if to.Positions.Size() == 0 {
		return nil
	}
	if err := checkVisit(src, axis); err != nil {
		return err
	}
	o := orderings.Get()
	defer orderings.Put(o)
	o.Keyer, o.best, o.k = ascending, descending, to.Positions.Dims()[axis].N
	if greatest {
		o.best, o.invert = ascending, math.MaxUint64
	}
	return o.run(to, ints, src, axis)
}

func (o *ordering) run(to Results, ints walk.Element, src *walk.Source, axis int) error {
	size, along := src.Size(), src.Dims()[axis]
	if size == 0 {
		return nil
	}
	o.N, o.Step, o.Width = along.N, along.Stride, int(src.Width)
	if o.Step == 0 {
		o.N = o.k // the elements are all equal
	}
	if o.N == 1 {
		o.Step = o.Width
	}
	rows := size / along.N
	perRow, err := o.plan(to.Positions != nil)
	if err != nil {
		return err
	}
	cost := o.cost(rows, perRow)
	if walk.IsOneBlock(&src.View, axis, rows, cost) {
		b := block{rows: rows, src: src.Data}
		if to.Values != nil {
			b.values = to.Values.Data
		}
		if to.Positions != nil {
			b.positions = unsafe.Slice((*int)(to.Positions.Data), rows*o.k)
		}
		o.do(nil, b)
		return nil
	}
	if o.N >= 8*sharedRow && o.method != bySelection && rows < runtime.GOMAXPROCS(0) {
		cost = 0 // the threads are better spent within each row
	}
	o.start(to, ints, src, axis)
	defer o.End()
	o.CutRows()
	o.Walk.Run(o, cost)
	return nil
}

// start begins the walk over the rows.
func (o *ordering) start(to Results, ints walk.Element, src *walk.Source, axis int) {
	var values, positions view.View
	var operands [2]*view.View // append would move the views to the heap
	count := 0
	if to.Values != nil {
		values.Drop(to.Values, axis, 0)
		operands[count], count = &values, count+1
		o.values = result{count, to.Values.Dims()[axis].Stride}
	}
	if to.Positions != nil {
		positions.Drop(to.Positions, axis, 0)
		operands[count], count = &positions, count+1
		o.positions = result{count, to.Positions.Dims()[axis].Stride}
	}
	o.Walk = walk.StartRows(src, axis, operands[:count]...).Walk
	o.Operands[o.values.operand].Element = src.Element
	if to.Positions != nil {
		o.Operands[o.positions.operand].Element = ints
	}
}

// plan chooses the method, and estimates the nanoseconds that it takes for a row on top of reading it.
func (o *ordering) plan(withPositions bool) (perRow int, err error) {
	const vector, slack = 32, 8 // two vectors of keys, and spare room
	hasMaxima := o.k < o.N && o.Search.Maxima.Has(vector)
	fitsOneLoop := o.invert != 0 && (o.N >= shortRow || o.Wide()) && o.N <= longRow
	few := o.k == 1 || o.k <= min(typed.MaxTop, o.N/2) && !hasMaxima
	switch {
	case !withPositions:
		o.method = byValues
		return sortCost(o.N) * max(o.Width/4, 1), alloc.CheckScratch(o.N, o.keyWidth())
	case fitsOneLoop && few: // Benchmarks: "top 1", and in the Go tier "top 5".
		o.method = byOneLoop
		return 4 * o.k, nil
	case o.N <= sorting.ShortRecords() || o.findsTwo() || o.k >= o.N/sortedShare:
		o.method = byRecords
		return 2 * sortCost(o.N), alloc.CheckScratch(o.N, recordSize)
	}
	o.method, o.room = bySelection, 2*o.k+slack
	if hasMaxima {
		o.groups = walk.CeilDiv(2*o.k, vector) * vector
		o.room = 2 * o.groups
	}
	o.room = min(o.room, o.N)
	return 100 + 8*sortCost(o.k), alloc.CheckScratch(o.room, recordSize)
}

// findsTwo reports whether one pass over the records of each row finds all that is wanted. Benchmark: "top 2 of 64".
func (o *ordering) findsTwo() bool {
	const longest = 96
	return o.k <= 2 && o.N <= longest && !o.Wide() // the records of narrow keys lose nothing
}

func (o *ordering) Run(t *walk.Tile) {
	for t.Next() {
		b := block{rows: t.Size(), src: t.Operands[0].Data}
		if !o.inPieces() {
			b.src = walk.DenseRows(t, 0, o.N, o.Step)
		}
		if o.values.operand > 0 {
			b.values = walk.DenseRows(t, o.values.operand, o.k, o.values.step)
		}
		if o.positions.operand > 0 {
			b.positions = unsafe.Slice((*int)(walk.DenseRows(t, o.positions.operand, o.k, o.positions.step)), b.rows*o.k)
		}
		o.do(t, b)
	}
}

// inPieces reports whether a tile is one long row, which is read where it lies, a piece at a time.
func (o *ordering) inPieces() bool { return o.method == bySelection && o.N > walk.LargeTile/o.Width }

// do orders a block. It needs the tile only to stage pieces of a strided row.
func (o *ordering) do(t *walk.Tile, b block) {
	var m memory
	defer m.Return()
	if o.Wide() {
		order[int64](o, t, b, &m)
	} else {
		order[int32](o, t, b, &m)
	}
}

func order[K sorting.Key](o *ordering, t *walk.Tile, b block, m *memory) {
	switch o.method {
	case byValues:
		sortValues[K](o, b, m)
	case byRecords:
		sortRecords[K](o, b, m)
	case byOneLoop:
		findFew[K](o, b, m)
	case bySelection:
		selectRows[K](o, t, b, m)
	}
}

// memory is the scratch of one block, which may have no walk.Tile to ask. Short buffers share one loan, since a small call cannot afford several.
type memory struct {
	alloc.Loan
	shared unsafe.Pointer
	used   int
}

// take returns n values with arbitrary contents. A number that grows with the input must have passed alloc.CheckScratch.
func take[T any](m *memory, n int) []T {
	const sharedBytes = machine.L2
	bytes := n * int(unsafe.Sizeof(*new(T)))
	if bytes >= sharedBytes-m.used-machine.CacheLine {
		return unsafe.Slice((*T)(m.Borrow(bytes)), n)
	}
	if m.shared == nil {
		m.shared = m.Borrow(sharedBytes)
	}
	p := unsafe.Add(m.shared, m.used)
	m.used += (bytes + machine.CacheLine - 1) &^ (machine.CacheLine - 1)
	return unsafe.Slice((*T)(p), n)
}

// spare returns the working memory of a sorting.Sorter.
func (m *memory) spare() unsafe.Pointer { return unsafe.Pointer(&take[byte](m, sorting.SpareBytes)[0]) }
