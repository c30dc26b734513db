package sorting

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
)

// Distinct describes the distinct values of some keys, by number.
type Distinct struct {
	First  []int // where each first occurs
	Counts []int // how often it occurs
}

// BorrowDistinct returns room for n distinct values.
func BorrowDistinct(loan *alloc.Loan, n int) (d Distinct, err error) {
	if d.First, err = Borrow[int](loan, n); err == nil {
		d.Counts, err = Borrow[int](loan, n)
	}
	return d, err
}

// NumberByTable sets numbers to the rank of each key among the distinct keys, with a
// table of every possible key. It reports false if they are too far apart for that.
func NumberByTable[K Key](numbers []int, keys []K, loan *alloc.Loan) (Distinct, bool) {
	const entriesPerKey = 8 // a sparser table is slower than sorting
	type entry struct{ first, count int32 }
	least, most := Bounds(keys)
	spread := Spread(least, most)
	if len(keys) > math.MaxInt32/entriesPerKey || spread >= uint64(min(entriesPerKey*len(keys), len(keys)+1<<20)) {
		return Distinct{}, false
	}
	entries, err := Borrow[entry](loan, int(spread)+1)
	if err != nil {
		return Distinct{}, false
	}
	d, err := BorrowDistinct(loan, min(len(keys), len(entries)))
	if err != nil {
		return Distinct{}, false
	}
	Zero(entries)
	for i := len(keys) - 1; i >= 0; i-- {
		e := &entries[keys[i]-least]
		e.first, e.count = int32(i), e.count+1
	}
	n := 0
	for i, e := range entries { // the last is in use, so n stays within d
		d.First[n], d.Counts[n], entries[i].first = int(e.first), int(e.count), int32(n)
		n += count(e.count != 0)
	}
	numbers = numbers[:len(keys)]
	for i, key := range keys {
		numbers[i] = int(entries[key-least].first)
	}
	return Distinct{d.First[:n], d.Counts[:n]}, true
}

// SeemFew reports whether a sample suggests that there are at most so many distinct keys. Room has as many ints as there are keys.
func SeemFew[K Key](keys []K, most int, room []int, loan *alloc.Loan) bool {
	// Among s keys that are drawn from d, about s²/2d are repeats.
	const repeats = 16
	sample, err := Borrow[K](loan, min(int(math.Sqrt(2*repeats*float64(most))), len(keys)))
	if err != nil {
		return false
	}
	gap := len(keys) / len(sample)
	for i := range sample {
		sample[i] = keys[i*gap+jitter(i, gap)]
	}
	d, ok := NumberByHash(room, sample, len(sample), loan)
	return ok && len(sample)-len(d.First) >= repeats
}

// NumberByHash numbers the distinct keys in the order in which they first occur, and sets numbers to
// that of each key. It reports false if there are more than most. It also gives up after a
// few probes for each key, though with a hash that is seeded at random no keys can bring that about.
// Benchmark: "unique of few floats".
func NumberByHash[K Key](numbers []int, keys []K, most int, loan *alloc.Loan) (Distinct, bool) {
	const (
		slotsPerKey  = 8 // at least, since each collision is a mispredicted branch
		firstSlots   = 1 << 12
		probesPerKey = 4
	)
	d, err := BorrowDistinct(loan, most)
	if err != nil {
		return Distinct{}, false
	}
	distinct, err := Borrow[K](loan, most)
	if err != nil {
		return Distinct{}, false
	}
	n, done, probes := 0, 0, 0
	for size := min(firstSlots, slotsPerKey*most); ; size = min(8*size, slotsPerKey*most) {
		h := newHash(1 << bits.Len(uint(size-1)))
		slots, err := Borrow[int32](loan, int(h.mask)+1) // each is a number plus 1, or 0
		if err != nil {
			return Distinct{}, false
		}
		Zero(slots)
		find := func(key K) *int32 {
			i, _ := h.slots(int64(key))
			for ; slots[i] != 0 && distinct[slots[i]-1] != key; i = (i + 1) & (len(slots) - 1) {
				probes++
			}
			return &slots[i]
		}
		for i, key := range distinct[:n] {
			*find(key) = int32(i + 1)
		}
		for ; done < len(keys); done++ {
			slot := find(keys[done])
			if *slot == 0 {
				if n == size/slotsPerKey {
					break
				}
				distinct[n], d.First[n], d.Counts[n] = keys[done], done, 0
				n++
				*slot = int32(n)
			}
			if probes/probesPerKey > len(keys) {
				return Distinct{}, false
			}
			numbers[done] = int(*slot - 1)
			d.Counts[*slot-1]++
		}
		if done == len(keys) || n == most {
			return Distinct{d.First[:n], d.Counts[:n]}, done == len(keys)
		}
	}
}

// NumberInOrder sets numbers to the rank of each key among the distinct keys, given
// their positions in sorted order. It overwrites those, and counts has room for as many.
func NumberInOrder[K Key](numbers []int, keys []K, order, counts []int) Distinct {
	n, previous := 0, ^keys[order[0]]
	var sorted [256]K // read ahead, so that the cache misses overlap
	for from := 0; from < len(order); from += len(sorted) {
		block := order[from:min(from+len(sorted), len(order))]
		for i, position := range block {
			sorted[uint8(i)] = keys[position]
		}
		for i, position := range block {
			// The next group's first is written at every step, and kept if the key is new.
			key := sorted[uint8(i)]
			order[n], counts[n] = position, from+i
			n += count(key != previous)
			numbers[position], previous = n-1, key
		}
	}
	return fromStarts(order[:n], counts[:n], len(keys))
}

// Number is NumberInOrder for sorted records that hold their whole keys. They may be in the memory of room.First.
// Benchmark: "unique floats".
func (p Packing) Number(numbers []int, records []int64, room Distinct) Distinct {
	n, previous := 0, ^records[0]
	first, starts := start(room.First[:len(records)]), start(room.Counts[:len(records)])
	for i, record := range records {
		position := int(record & p.Mask)
		*at[int](first, n), *at[int](starts, n) = position, i
		n += count(uint64(record^previous) > uint64(p.Mask))
		numbers[position], previous = n-1, record
	}
	return fromStarts(room.First[:n], room.Counts[:n], len(records))
}

// fromStarts turns the place at which each value starts, among so many sorted keys, into its count.
func fromStarts(first, starts []int, keys int) Distinct {
	for i, from := range slices.Backward(starts) {
		starts[i], keys = keys-from, from
	}
	return Distinct{first, starts}
}
