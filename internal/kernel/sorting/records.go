package sorting

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// Packing turns a key and its position into a record: an int64 that has the
// position in its low bits, and above that as many of the key's leading bits as
// fit. Sorting records therefore sorts positions by key, and keeps equal keys in order.
type Packing struct {
	Mask  int64 // the bits of the position
	least int64 // is taken from each key,
	shift int   // and then the leading zeros that they all have are shifted out
}

// NewPacking returns the packing of n keys that lie between least and most.
func NewPacking[K Key](n int, least, most K) Packing {
	return Packing{1<<bits.Len(uint(n-1)|1) - 1, int64(least), bits.LeadingZeros64(uint64(most) - uint64(least) | 1)}
}

// rest returns the packing of the bits that p leaves out, and whether there are any.
func (p Packing) rest() (Packing, bool) {
	p.shift += bits.LeadingZeros64(uint64(p.Mask))
	return p, p.shift < 64
}

// Lossy reports whether records leave out bits of their keys, so that they need Refine.
func (p Packing) Lossy() bool {
	_, lossy := p.rest()
	return lossy
}

func (p Packing) record(key, position int64) int64 {
	return (key-p.least)<<(p.shift&63)&^p.Mask ^ (position + math.MinInt64)
}

// Pack sets records from keys.
func Pack[K Key](p Packing, records []int64, keys []K) {
	for i := 0; i < len(keys); i += stretch {
		n := min(len(keys)-i, stretch)
		if l := leaf[K](&pack4Leaves, &pack8Leaves, n); l != nil {
			l.Run(start(records[i:i+n]), start(keys[i:]), n, i, p.least, p.Mask, p.shift)
		} else {
			pack[K](start(records[i:i+n]), start(keys[i:]), n, i, p.least, p.Mask, p.shift)
		}
	}
}

func pack[K Key](dst, x unsafe.Pointer, n, first int, least, mask int64, shift int) {
	records, p := slice[int64](dst, n), Packing{mask, least, shift}
	for i, key := range slice[K](x, n) {
		records[i] = p.record(int64(key), int64(first+i))
	}
}

// Refine finishes sorting records that hold only the leading bits of their keys: it sorts
// each group that ties on those by the next bits. Afterwards only the positions are of use.
func Refine[K Key](s *Sorter[int64], p Packing, records []int64, keys []K) {
	next, lossy := p.rest()
	for lossy {
		untied := runLength(records, 0, p.Mask)
		if untied == len(records) {
			return
		}
		records = records[untied-1:]
		n, last, sorted := 0, records[0]|p.Mask, true
		for ; n < len(records) && records[n] <= last; n++ {
			position := records[n] & p.Mask
			records[n] = next.record(int64(keys[position]), position)
			sorted = sorted && records[max(n-1, 0)] <= records[n]
		}
		if !sorted {
			s.Sort(records[:n])
		}
		Refine(s, next, records[:n], keys)
		records = records[n:]
	}
}

// Positions sets dst to the positions in the first records, which may be the same memory.
func (p Packing) Positions(dst []int, records []int64) {
	for i, record := range records[:len(dst)] {
		dst[i] = int(record & p.Mask)
	}
}

// LowestTwo sets order to the positions in the lowest k, which is 1 or 2, of each n records.
func (p Packing) LowestTwo(order []int, records []int64, n, k int) {
	for i := 0; len(records) > 0; i, records = i+k, records[n:] {
		first, second := records[0], int64(math.MaxInt64)
		for _, record := range records[1:n] {
			first, second = min(first, record), min(second, max(first, record))
		}
		order[i+k-1] = int(second & p.Mask)
		order[i] = int(first & p.Mask)
	}
}

// Reverse sets order to the positions of keys that never rise, lowest key first and equal keys in their own order.
func Reverse[K Key](order []int, keys []K) {
	n := len(keys)
	for i := countDown(order, keys, 0); i < n; i = countDown(order, keys, i) {
		end := i + 1
		for end < n && keys[end] == keys[i] {
			end++
		}
		CountUp(order[n-end:n-i], i)
		i = end
	}
}

// countDown fills order backwards with the positions from i, up to a key that equals the next or is the last. It returns that position.
//
//go:noinline
func countDown[K Key](order []int, keys []K, i int) int {
	to, last := start(order), len(keys)-1
	for ; i < last && *at[K](start(keys), i) != *at[K](start(keys), i+1); i++ {
		*at[int](to, last-i) = i
	}
	return i
}

// InsertTail sets order to the positions of keys in sorted order. The keys before position tail
// ascend, and the end of order holds the order of the others, counted from there.
func InsertTail[K Key](order []int, keys []K, tail int) {
	done := 0
	for i, position := range order[tail:] {
		place := notAbove(keys[:tail], keys[tail+position])
		CountUp(order[done+i:place+i], done)
		order[place+i], done = tail+position, place
	}
	CountUp(order[done+len(keys)-tail:], done)
}

// ByCounting sets order to the positions of keys in sorted order. It has a count for each possible key from least.
func ByCounting[K Key](order []int, keys []K, least K, counts []int) {
	clear(counts)
	for _, key := range keys {
		counts[key-least]++
	}
	runningTotal(counts)
	for i, key := range keys {
		next := &counts[key-least]
		order[*next] = i
		*next++
	}
}

// runningTotal replaces each count by the sum of those before it.
func runningTotal[I int | int32](counts []I) {
	var sum I
	for i, n := range counts {
		counts[i], sum = sum, sum+n
	}
}

// CountUp sets order to the positions from first.
func CountUp(order []int, first int) {
	const short = 128
	for ; len(order) >= short; first += stretch {
		n := min(len(order), stretch)
		typed.RampOf[int]()(start(order), n, first, 1)
		order = order[n:]
		if n < stretch {
			return
		}
	}
	for i := range order {
		order[i] = first + i
	}
}
