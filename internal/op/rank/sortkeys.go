package rank

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file sorts one row of keys. A long one gets the threads if the walk over the rows has not taken those.

const (
	sharedRow  = 8 << 10 // the shortest row that is worth sharing among threads
	maxPieces  = 64      // that a shared row is split into
	maxCounted = 2048    // the most possible keys whose counts and places stay in the cache
	tailShare  = 64      // after a run, at most one key in so many is quicker to insert than to sort afresh
)

// sortCost estimates the nanoseconds to sort n keys.
func sortCost(n int) int {
	const call, keysAtOnce = 8, 8
	return call + walk.CostEach(n/keysAtOnce, bits.Len(uint(n)))
}

// leadingRun returns the length of the rising or falling run that keys start with, if it leaves only a short tail. Otherwise it returns 0.
func leadingRun[K sorting.Key](keys []K, shortRow int) (run int, falling bool) {
	if n := len(keys); n > shortRow {
		run, falling = sorting.FirstRun(keys)
		if run >= n-n/tailShare {
			return run, falling
		}
	}
	return 0, false
}

// sortKeys sorts keys. Benchmark for the run: "sort nearly sorted".
func sortKeys[K sorting.Key](s *sorting.Sorter[K], keys []K) {
	run, falling := leadingRun(keys, s.ShortRow())
	if falling {
		slices.Reverse(keys[:run])
	}
	quicksort(s, keys[run:])
	if 0 < run && run < len(keys) {
		var m memory
		defer m.Return()
		tail := take[K](&m, len(keys)-run)
		sorting.Move(tail, keys[run:])
		sorting.InsertLast(keys, tail)
	}
}

// pieceJob splits each piece of a row in two, or at last sorts each.
type pieceJob[K sorting.Key] struct {
	pieces [maxPieces]sorting.Piece[K]
	gap    int // between the pieces in use
}

var (
	narrowPieceJobs walk.Pool[pieceJob[int32]]
	widePieceJobs   walk.Pool[pieceJob[int64]]
)

func quicksort[K sorting.Key](s *sorting.Sorter[K], keys []K) {
	if len(keys) < sharedRow {
		s.Sort(keys)
		return
	}
	pool, narrow := any(&narrowPieceJobs).(*walk.Pool[pieceJob[K]])
	if !narrow {
		pool = any(&widePieceJobs).(*walk.Pool[pieceJob[K]])
	}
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

// argSort sets positions to those of the keys in order, equal keys in their own.
func argSort[K sorting.Key](s *sorting.Sorter[int64], positions []int, keys []K) {
	n := len(keys)
	switch run, falling := leadingRun(keys, s.ShortRow()); {
	case run == n && falling: // Benchmark: "argsort reversed".
		sorting.Reverse(positions, keys)
		return
	case run > 0 && !falling: // Benchmark: "argsort nearly sorted".
		if run < n {
			argSort(s, positions[run:n], keys[run:])
		}
		sorting.InsertTail(positions[:n], keys, run)
		return
	}
	var loan alloc.Loan
	defer loan.Return()
	least, most := sorting.Bounds(keys)
	if spread := sorting.Spread(least, most); n > s.ShortRow() && spread < uint64(min(n, maxCounted)) { // Benchmark: "argsort bytes".
		sorting.ByCounting(positions, keys, least, unsafe.Slice((*int)(loan.Borrow(int(spread+1)*intSize)), spread+1))
		return
	}
	// The records are sorted in the memory of the positions, where an int is as wide.
	memory := unsafe.Pointer(&positions[:n][0])
	if intSize < recordSize {
		memory = loan.Borrow(recordSize * n)
	}
	p, records := sorting.NewPacking(n, least, most), unsafe.Slice((*int64)(memory), n)
	sorting.Pack(p, records, keys)
	sortKeys(s, records)
	sorting.Refine(s, p, records, keys)
	p.Positions(positions[:n], records)
}

// ArgSortKeys sets positions to those of keys, which are not empty, in order. Equal keys keep theirs.
func ArgSortKeys[K sorting.Key](positions []int, keys []K) error {
	if err := alloc.CheckScratch(len(keys), 8); err != nil {
		return err
	}
	var loan alloc.Loan
	defer loan.Return()
	s := sorting.NewSorter[int64](loan.Borrow(sorting.SpareBytes))
	argSort(&s, positions, keys)
	return nil
}

// SortedRecords returns the records of keys, which are not empty, in order and in the memory
// of as many ints. It returns nil if records would not fit there, or not hold the whole keys.
func SortedRecords[K sorting.Key](room []int, keys []K) (sorting.Packing, []int64) {
	least, most := sorting.Bounds(keys)
	p := sorting.NewPacking(len(keys), least, most)
	if intSize < recordSize || p.Lossy() {
		return p, nil
	}
	var loan alloc.Loan
	defer loan.Return()
	s := sorting.NewSorter[int64](loan.Borrow(sorting.SpareBytes))
	records := unsafe.Slice((*int64)(unsafe.Pointer(&room[:len(keys)][0])), len(keys))
	sorting.Pack(p, records, keys)
	sortKeys(&s, records)
	return p, records
}
