package rank

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file sorts one row of keys. The steps on a long row are walks of their own.
// They get the threads if the walk over the rows has not taken those.

const (
	sharedRow  = 8 << 10 // the shortest row that is worth sharing among threads
	maxPieces  = 64      // that a shared row is split into
	maxCounted = 2048    // the most possible keys whose counts and places stay in the cache
)

// sortCost estimates the nanoseconds to sort n keys.
func sortCost(n int) int { return 8 + min(n, 1<<24)/8*bits.Len(uint(n)) }

// sortKeys sorts keys.
func sortKeys[K sorting.Key](s *sorting.Sorter[K], keys []K) {
	var runs sorting.Runs
	if len(keys) <= s.ShortRow() || !sorting.FindRuns(&runs, keys) {
		quicksort(s, keys)
		return
	}
	var (
		loan alloc.Loan
		room []K
	)
	if runs.NeedsRoom(len(keys)) {
		defer loan.Return()
		room = unsafe.Slice((*K)(loan.Borrow(len(keys)*int(unsafe.Sizeof(keys[0])))), len(keys))
		quicksort(s, keys[runs.Covered:])
	}
	sorting.MergeRuns(&runs, keys, room)
}

// pieceJob splits each piece of a row in two, or at last sorts each.
type pieceJob[K sorting.Key] struct {
	pieces [maxPieces]sorting.Piece[K]
	gap    int // between the pieces in use
}

var pieceJobs byKey[pieceJob[int32], pieceJob[int64]]

func quicksort[K sorting.Key](s *sorting.Sorter[K], keys []K) {
	if len(keys) < sharedRow {
		s.Sort(keys)
		return
	}
	pool := poolOf[pieceJob[K]](&pieceJobs)
	j := pool.Get()
	defer pool.Put(j)
	j.pieces[0] = sorting.Whole(keys)
	count := min(1<<(bits.Len(uint(len(keys)/sharedRow))/2+2), maxPieces)
	for j.gap = count; j.gap > 0; j.gap /= 2 {
		w, cost := walk.Start(count/j.gap), sortCost(len(keys))
		w.CutTo(1)
		w.Run(j, cost)
		w.End()
	}
}

func (j *pieceJob[K]) Run(t *walk.Tile) {
	s := sorting.NewSorter[K](t.Scratch(sorting.SpareBytes))
	for t.Next() {
		switch i := t.Number * j.gap; {
		case j.gap == 1:
			s.SortPiece(j.pieces[i])
		case s.CanSplit(j.pieces[i]):
			j.pieces[i], j.pieces[i+j.gap/2] = s.Split(j.pieces[i])
		}
	}
}

// byKey has a pool of jobs for each type of key.
type byKey[Narrow, Wide any] struct {
	narrow walk.Pool[Narrow]
	wide   walk.Pool[Wide]
}

// poolOf returns the pool of J, which is one of the two types.
func poolOf[J, Narrow, Wide any](p *byKey[Narrow, Wide]) *walk.Pool[J] {
	if narrow, ok := any(&p.narrow).(*walk.Pool[J]); ok {
		return narrow
	}
	return any(&p.wide).(*walk.Pool[J])
}

// A pass is one step over a row, of which any part can be done apart from the rest.
type pass uint8

const (
	makeKeys      pass = iota // from src
	makeElements              // in values, from keys
	makeRecords               // from keys
	makePositions             // from records
	countUp                   // the positions
	reverse                   // the positions of keys that never rise
	pickValues                // from src, at the positions
)

// row is one row on its way through the passes, or several short ones that lie side by side.
type row[K sorting.Key] struct {
	Keyer
	invert      uint64 // all ones to put the greatest first
	src, values unsafe.Pointer
	keys        []K
	packing     sorting.Packing
	records     []int64
	positions   []int

	pass pass // the one being walked
}

var rows byKey[row[int32], row[int64]]

// do runs a pass over the first n positions.
func (r *row[K]) do(p pass, n int) {
	if n < 4*sharedRow {
		r.doPart(p, 0, n)
		return
	}
	pool := poolOf[row[K]](&rows)
	w, shared := walk.Start(n), pool.Get()
	defer w.End()
	defer pool.Put(shared)
	*shared = *r
	shared.pass = p
	w.Cut(sharedRow)
	w.Run(shared, walk.Cost(n, 16))
}

func (r *row[K]) Run(t *walk.Tile) {
	for t.Next() {
		r.doPart(r.pass, t.First(), t.First()+t.Size())
	}
}

func (r *row[K]) doPart(p pass, lo, hi int) {
	switch width := r.Order.Width; p {
	case makeKeys:
		Keys(&r.Keyer, r.keys[lo:hi], unsafe.Add(r.src, lo*width), r.invert)
	case makeElements:
		sorting.Elements(unsafe.Add(r.values, lo*width), r.keys[lo:hi], r.Order)
	case makeRecords:
		sorting.Pack(r.packing, r.records[lo:hi], r.keys[lo:hi], lo)
	case makePositions:
		r.packing.Positions(r.positions[lo:hi], r.records[lo:hi])
	case countUp:
		sorting.CountUp(r.positions[lo:hi], lo)
	case reverse:
		sorting.Reverse(r.positions, r.keys, lo, hi)
	case pickValues:
		sorting.Pick(unsafe.Add(r.values, lo*width), r.src, r.positions[lo:hi], width, width)
	}
}

// argSort sets the positions to those of the keys in order, equal keys in their own.
func (r *row[K]) argSort(s *sorting.Sorter[int64]) {
	n := len(r.keys)
	if n > s.ShortRow() {
		switch run, falling := sorting.FirstRun(r.keys); {
		case run == n && falling:
			r.do(reverse, n)
			return
		case run == n:
			r.do(countUp, n)
			return
		case run >= n-n/64 && !falling:
			tail := row[K]{keys: r.keys[run:], positions: r.positions[run:n]}
			tail.argSort(s)
			sorting.InsertTail(r.positions[:n], r.keys, run)
			return
		}
	}
	var loan alloc.Loan
	defer loan.Return()
	least, most := sorting.Bounds(r.keys)
	if spread := sorting.Spread(least, most); n > s.ShortRow() && spread < uint64(min(n, maxCounted)) {
		sorting.ByCounting(r.positions, r.keys, least, unsafe.Slice((*int)(loan.Borrow(int(spread+1)*intSize)), spread+1))
		return
	}
	// The records are sorted in the memory of the positions, where an int is as wide.
	memory := unsafe.Pointer(&r.positions[:n][0])
	if intSize < 8 {
		memory = loan.Borrow(8 * n)
	}
	r.packing, r.records = sorting.NewPacking(n, least, most), unsafe.Slice((*int64)(memory), n)
	r.do(makeRecords, n)
	sortKeys(s, r.records)
	sorting.Refine(s, r.packing, r.records, r.keys)
	r.do(makePositions, n)
}

// ArgSortKeys sets positions to those of keys, which are not empty, in order. Equal keys keep theirs.
func ArgSortKeys[K sorting.Key](positions []int, keys []K) error {
	if err := alloc.CheckScratch(len(keys), 8); err != nil {
		return err
	}
	var loan alloc.Loan
	defer loan.Return()
	s, r := sorting.NewSorter[int64](loan.Borrow(sorting.SpareBytes)), row[K]{keys: keys, positions: positions}
	r.argSort(&s)
	return nil
}

// SortedRecords returns the records of keys, which are not empty, in order and in the memory
// of as many ints. It returns nil if records would not fit there, or not hold the whole keys.
func SortedRecords[K sorting.Key](room []int, keys []K) (sorting.Packing, []int64) {
	least, most := sorting.Bounds(keys)
	r := row[K]{keys: keys, packing: sorting.NewPacking(len(keys), least, most)}
	if intSize < 8 || r.packing.Lossy() {
		return r.packing, nil
	}
	var loan alloc.Loan
	defer loan.Return()
	s := sorting.NewSorter[int64](loan.Borrow(sorting.SpareBytes))
	r.records = unsafe.Slice((*int64)(unsafe.Pointer(&room[:len(keys)][0])), len(keys))
	r.do(makeRecords, len(keys))
	sortKeys(&s, r.records)
	return r.packing, r.records
}
