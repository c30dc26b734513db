package rank

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/walk"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
)

const (
	maxRanked = 256 // the most keys that any tier sorts by counting
	maxDigit  = 11  // bits in a digit of the radix sort, which has at most three
	shortRun  = 24  // records that insertion sorts faster than radix passes
)

// sorter orders keys, lowest first. Its buffers are scratch memory, taken when first needed.
type sorter[K loops.Key] struct {
	records, spare []uint64
	pool           []K
	tile           *walk.Tile
	*sortRoom[K]
}

// sortRoom is the sorter's memory of fixed size.
type sortRoom[K loops.Key] struct {
	ranks  [maxRanked]K
	counts [3 << maxDigit]int
}

// sized returns s with length n and arbitrary contents.
func sized[T any](t *walk.Tile, s []T, n int) []T {
	if cap(s) < n {
		return walk.Scratch[T](t, n)
	}
	return s[:n]
}

// ranked returns how many keys it is fastest to order by comparing every pair,
// which takes no branches. BenchmarkOpsArgSortLengths sets these.
func ranked[K loops.Key]() int {
	if unsafe.Sizeof(K(0)) == 8 {
		return [...]int{isa.Go: 24, isa.AVX2: 96, isa.AVX512: maxRanked}[isa.Active()]
	}
	return [...]int{isa.Go: 24, isa.AVX2: 160, isa.AVX512: maxRanked}[isa.Active()]
}

// rank counts, for each of at most maxRanked keys, those that are lower.
func (s *sorter[K]) rank(keys []K) []K {
	loops.Ranks[K]().For(len(keys))(unsafe.Pointer(&s.ranks), unsafe.Pointer(&keys[0]), nil, nil, len(keys), 0, 0, 0)
	return s.ranks[:len(keys)]
}

// sort returns the positions of keys in order, and those of equal keys in
// their own order. They are valid until the next call.
func (s *sorter[K]) sort(keys []K) []uint64 {
	s.records = sized(s.tile, s.records, len(keys))
	order := s.records
	if len(keys) <= ranked[K]() {
		var taken [maxRanked]uint8
		for i, r := range s.rank(keys) {
			order[int(r)+int(taken[uint8(r)])] = uint64(i)
			taken[uint8(r)]++
		}
		return order
	}
	least, most := keys[0], keys[0]
	for _, key := range keys {
		least, most = min(least, key), max(most, key)
	}
	if spread := uint64(most) - uint64(least); spread < uint64(min(len(s.counts), 8*len(keys))) {
		countingSort(keys, order, s.counts[:spread+1], least)
		return order
	}
	for i := range order {
		order[i] = uint64(i)
	}
	if !slices.IsSorted(keys) {
		s.spare = sized(s.tile, s.spare, len(keys))
		s.radix(keys, order, s.spare, least, most)
	}
	return order
}

// countingSort sorts keys that have few possible values, such as bytes and labels.
func countingSort[K loops.Key](keys []K, order []uint64, counts []int, least K) {
	clear(counts)
	for _, key := range keys {
		counts[key-least]++
	}
	starts(counts)
	for i, key := range keys {
		next := &counts[key-least]
		order[*next] = uint64(i)
		*next++
	}
}

// starts replaces each count by the sum of those before it.
func starts(counts []int) {
	sum := 0
	for i, n := range counts {
		counts[i] = sum
		sum += n
	}
}

// refine sorts the ascending positions in order by their keys.
func (s *sorter[K]) refine(keys []K, order, spare []uint64) {
	if len(order) <= shortRun {
		insertionSort(keys, order)
		return
	}
	least, most := keys[order[0]], keys[order[0]]
	for _, i := range order {
		least, most = min(least, keys[i]), max(most, keys[i])
	}
	if least < most {
		s.radix(keys, order, spare, least, most)
	}
}

// radix is refine for keys that run from least to a greater most. A record is a
// position with the leading bits of its key above it: enough of them to tell
// most keys apart. Records that those bits leave tied are refined.
func (s *sorter[K]) radix(keys []K, order, spare []uint64, least, most K) {
	varying := bits.Len64(uint64(most) - uint64(least))
	low := bits.Len64(order[len(order)-1]) // the bits of a position
	digit := min(bits.Len(uint(len(order)))/3+5, maxDigit, (64-low)/3)
	passes := min(walk.CeilDiv(varying, digit), 3)
	digit = min(digit, walk.CeilDiv(varying, passes))
	dropped := max(varying-passes*digit, 0)

	from, to := order, spare
	counts := s.count(keys, order, least, dropped, low, digit, passes)
	for pass := range passes {
		scatter(to, from, counts[pass<<digit:][:1<<digit], low+pass*digit)
		from, to = to, from
	}

	position, run := uint64(1)<<low-1, 0
	if dropped == 0 {
		for i, record := range from {
			order[i] = record & position
		}
		return
	}
	for i, previous := 0, from[0]; i <= len(from); i++ {
		if i == len(from) || from[i]^previous > position {
			if i-run > 1 {
				s.refine(keys, order[run:i], spare[run:i])
			}
			if run = i; i == len(from) {
				break
			}
		}
		previous = from[i]
		order[i] = previous & position
	}
}

// count turns positions into records, and counts each value of each digit.
func (s *sorter[K]) count(keys []K, order []uint64, least K, dropped, low, digit, passes int) []int {
	counts, mask := s.counts[:passes<<digit], uint64(1)<<digit-1
	clear(counts)
	for i, at := range order {
		lead := (uint64(keys[at]) - uint64(least)) >> (dropped & 63)
		order[i] = lead<<(low&63) | at
		counts[lead&mask]++
		if passes > 1 {
			counts[mask+1+lead>>(digit&63)&mask]++
		}
		if passes > 2 {
			counts[2*(mask+1)+lead>>(2*digit&63)]++
		}
	}
	return counts
}

// scatter is a stable pass on the digit at shift, given the count of each value.
func scatter(to, from []uint64, counts []int, shift int) {
	starts(counts)
	mask := uint64(len(counts) - 1)
	for _, record := range from {
		next := &counts[record>>(shift&63)&mask]
		to[*next] = record
		*next++
	}
}

func insertionSort[K loops.Key](keys []K, order []uint64) {
	for i, at := range order {
		for key := keys[at]; i > 0 && keys[order[i-1]] > key; i-- {
			order[i] = order[i-1]
		}
		order[i] = at
	}
}

// kth returns the key that k others precede in order. It is a quickselect on a
// copy, whose random pivots affect only its speed.
func (s *sorter[K]) kth(keys []K, k int) K {
	if few := ranked[K]() / 2; len(keys) > few {
		s.pool = sized(s.tile, s.pool, len(keys))
		keys = s.pool[:copy(s.pool, keys)]
		for len(keys) > few {
			pivot := keys[rand.IntN(len(keys))]
			n := partition(keys, pivot)
			if k < n {
				keys = keys[:n]
				continue
			}
			if n == 0 { // the pivot is the lowest key: set its equals aside
				if pivot+1 < pivot {
					return pivot
				}
				if n = partition(keys, pivot+1); k < n {
					return pivot
				}
			}
			keys, k = keys[n:], k-n
		}
	}
	floor := lowest[K]()
	found := floor
	for i, r := range s.rank(keys) {
		key := keys[i]
		if int(r) > k {
			key = floor
		}
		found = max(found, key)
	}
	return found
}

func lowest[K loops.Key]() K { return K(-1) << (8*unsafe.Sizeof(K(0)) - 1) }

// partition moves the keys below pivot to the front, without branching, and counts them.
func partition[K loops.Key](keys []K, pivot K) (n int) {
	for i, key := range keys {
		keys[i], keys[n] = keys[n], key
		n += count(key < pivot)
	}
	return n
}

// count is 1 for true. It compiles without a branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
