package rank

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
)

// batchKeys is how many keys of short rows go through each pass together.
const batchKeys = 1024

// pairedRow is the longest row whose lowest two keys one pass finds faster than a network sorts it.
const pairedRow = 12

// sortValues sorts the keys, and turns them back into elements.
func sortValues[K sorting.Key](o *ordering, b block, m *memory) {
	s, n, r := sorting.NewSorter[K](m.spare()), o.N, row[K]{Keyer: o.Keyer}
	size, short, found := b.rows*n, n <= s.ShortRow(), take[int](m, 1)
	batch := size
	if size > batchKeys {
		batch = max(batchKeys/n, 1) * n
	}
	var sorted, unsorted []K
	if o.Width < 4 { // otherwise the keys fit the result's memory
		sorted = take[K](m, batch)
	}
	if short {
		unsorted = take[K](m, batch)
	}
	for done := 0; done < size; done += batch {
		count := min(batch, size-done)
		r.src, r.values = unsafe.Add(b.src, done*o.Width), unsafe.Add(b.values, done*o.Width)
		if o.Width >= 4 {
			sorted = unsafe.Slice((*K)(r.values), count)
		}
		if r.keys = sorted[:count]; short {
			Keys(&o.Keyer, unsorted[:count], r.src, 0)
			s.SortRows(r.keys, unsorted[:count], n)
		} else {
			r.do(makeKeys, count)
			for i := 0; i < count; i += n {
				sortKeys(&s, r.keys[i:i+n])
			}
		}
		// Keys do not tell -0 from +0, or one NaN from another. Where the source has such, they are put back.
		zeros, nans := false, false
		if o.IsFloat() {
			zeros, nans = r.sharedKeys(count == n, found)
		}
		r.do(makeElements, count)
		for i := 0; i < count && (zeros || nans); i += n {
			sorting.Restore(unsafe.Add(r.values, i*o.Width), unsafe.Add(r.src, i*o.Width), n, o.Order, zeros)
		}
	}
}

// sharedKeys reports whether the floats of r hold a -0, and whether a NaN. The sorted keys of a single row mostly say.
func (r *row[K]) sharedKeys(single bool, found []int) (zeros, nans bool) {
	n, nan := len(r.keys), r.Order.Greatest()
	if !single || sorting.Contains(r.keys, K(r.Order.Key(0))) {
		ints := descendingInts(r.Order.Width)
		zeros = ints.hasAbove(r.src, n, ints.Order.Greatest()-1, found)
	}
	if single {
		return zeros, r.keys[n-1] == K(nan)
	}
	return zeros, r.hasAbove(r.src, n, nan-1, found)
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

// sortRecords sorts records of keys and positions, and then picks any values that are wanted.
func sortRecords[K sorting.Key](o *ordering, b block, m *memory) {
	s, n, k, batch := sorting.NewSorter[int64](m.spare()), o.N, o.k, 1
	var unsorted, sorted []int64
	var all []int // the positions of a whole row, if only some are wanted
	if n <= s.ShortRow() || o.findsTwo() {
		batch = batchKeys / n
		unsorted, sorted = take[int64](m, batchKeys), take[int64](m, batchKeys)
	} else if k < n {
		all = take[int](m, n)
	}
	r := row[K]{Keyer: o.Keyer, invert: o.invert, keys: take[K](m, batch*n)}
	for first := 0; first < b.rows; first += batch {
		count := min(batch, b.rows-first)
		out := b.positions[first*k:][:count*k]
		r.src, r.keys, r.positions = unsafe.Add(b.src, first*n*o.Width), r.keys[:count*n], out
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
		if b.values != nil {
			r.values = unsafe.Add(b.values, first*k*o.Width)
			r.do(pickValues, count*k)
		}
		for i := 1; i < count; i++ { // so far the positions have counted from the first row
			order, start := out[i*k:][:k], i*n
			for at := range order {
				order[at] -= start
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
	if k <= 2 && (n <= pairedRow || n > s.ShortRow()) && !p.Lossy() {
		p.LowestTwo(r.positions, unsorted, n, k)
		return
	}
	s.SortRows(sorted, unsorted, n)
	for i := 0; i < len(sorted) && p.Lossy(); i += n {
		sorting.Refine(s, p, sorted[i:i+n], r.keys)
	}
	if k == n {
		p.Positions(r.positions, sorted)
		return
	}
	for order, mask := r.positions, p.Mask; len(sorted) > 0; order, sorted = order[k:], sorted[n:] {
		firstPositions(order[:k], sorted, mask)
	}
}

func firstPositions(order []int, records []int64, mask int64) {
	for i, record := range records[:len(order)] {
		order[i] = int(record & mask)
	}
}
