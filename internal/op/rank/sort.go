package rank

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
)

// batchKeys is how many keys of short rows go through each pass together.
const batchKeys = 1024

// pairedRow is the longest row whose lowest two keys one pass finds faster than a network sorts it. Benchmark: "top 2 of 8".
const pairedRow = 12

// sortValues sorts the keys, and turns them back into elements.
func sortValues[K sorting.Key](o *ordering, b block, m *memory) {
	s, n := sorting.NewSorter[K](m.spare()), o.N
	size, short, found := b.rows*n, n <= s.ShortRow(), take[int](m, 1)
	batch := size
	if size > batchKeys {
		batch = max(batchKeys/n, 1) * n
	}
	var sorted, unsorted []K
	inResult := o.Width == o.keyWidth() // the keys fit the result's memory
	if !inResult {
		sorted = take[K](m, batch)
	}
	if short {
		unsorted = take[K](m, batch)
	}
	for done := 0; done < size; done += batch {
		count := min(batch, size-done)
		src, values := unsafe.Add(b.src, done*o.Width), unsafe.Add(b.values, done*o.Width)
		if inResult {
			sorted = unsafe.Slice((*K)(values), count)
		}
		keys := sorted[:count]
		if short {
			Keys(&o.Keyer, unsorted[:count], src, 0)
			s.SortRows(keys, unsorted[:count], n)
		} else {
			Keys(&o.Keyer, keys, src, 0)
			for i := 0; i < count; i += n {
				sortKeys(&s, keys[i:i+n])
			}
		}
		// Keys do not tell -0 from +0, or one NaN from another. Where the source has such, they are put back.
		zeros, nans := sharedKeys(&o.Keyer, keys, src, count == n, found)
		sorting.Elements(values, keys, o.Order)
		for i := 0; i < count && (zeros || nans); i += n {
			sorting.Restore(unsafe.Add(values, i*o.Width), unsafe.Add(src, i*o.Width), n, o.Order, zeros)
		}
	}
}

// sharedKeys reports whether the elements at src hold a -0, and whether a NaN. Their sorted
// keys mostly say, if they are those of a single row. Benchmark for that: "sort nearly sorted".
func sharedKeys[K sorting.Key](k *Keyer, keys []K, src unsafe.Pointer, single bool, found []int) (zeros, nans bool) {
	if !k.IsFloat() {
		return false, false
	}
	n, nan := len(keys), k.Order.Greatest()
	if !single || sorting.Contains(keys, K(k.Order.Key(0))) {
		ints := descendingInts(k.Order.Width)
		zeros = ints.hasAbove(src, n, ints.Order.Greatest()-1, found)
	}
	if single {
		return zeros, keys[n-1] == K(nan)
	}
	return zeros, k.hasAbove(src, n, nan-1, found)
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
	room := take[K](m, batch*n)
	for first := 0; first < b.rows; first += batch {
		count := min(batch, b.rows-first)
		src, keys, out := unsafe.Add(b.src, first*n*o.Width), room[:count*n], b.positions[first*k:][:count*k]
		Keys(&o.Keyer, keys, src, o.invert)
		switch {
		case sorted != nil:
			argSortShort(&s, out, keys, sorted[:len(keys)], unsorted[:len(keys)], n, k)
		case all != nil:
			argSort(&s, all, keys)
			sorting.Move(out, all[:k])
		default:
			argSort(&s, out, keys)
		}
		if b.values != nil {
			sorting.Pick(unsafe.Add(b.values, first*k*o.Width), src, out, o.Width, o.Width)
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
func argSortShort[K sorting.Key](s *sorting.Sorter[int64], positions []int, keys []K, sorted, unsorted []int64, n, k int) {
	least, most := sorting.Bounds(keys)
	p := sorting.NewPacking(len(keys), least, most)
	sorting.Pack(p, unsorted, keys)
	if k <= 2 && (n <= pairedRow || n > s.ShortRow()) && !p.Lossy() {
		p.LowestTwo(positions, unsorted, n, k)
		return
	}
	s.SortRows(sorted, unsorted, n)
	for i := 0; i < len(sorted) && p.Lossy(); i += n {
		sorting.Refine(s, p, sorted[i:i+n], keys)
	}
	if k == n {
		p.Positions(positions, sorted)
		return
	}
	for ; len(sorted) > 0; positions, sorted = positions[k:], sorted[n:] {
		p.Positions(positions[:k], sorted)
	}
}
