package sorting

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/machine"
)

const (
	// SpareBytes is the working memory of a Sorter.
	SpareBytes = radixBytes + int(unsafe.Sizeof(digitCounts{}))
	// cachedBytes is the longest piece that goes back and forth between its place
	// and the spare. Both then stay in the first-level cache.
	cachedBytes = machine.L1 / 2
	// blockBytes is how much of a longer piece one call of partition takes.
	blockBytes = cachedBytes / 4
)

// Sorter is a quicksort that partitions whole vectors without branching, and
// finishes with sorting networks. One thread uses it at a time.
type Sorter[K Key] struct {
	spare       []K
	counts      *digitCounts
	network     networkFunc   // or nil
	partition   partitionFunc // or nil
	networkSize int
}

// NewSorter returns a Sorter that works in the SpareBytes at spare.
func NewSorter[K Key](spare unsafe.Pointer) Sorter[K] {
	s := Sorter[K]{spare: slice[K](spare, radixBytes/width[K]()), counts: (*digitCounts)(unsafe.Add(spare, radixBytes)), networkSize: goNetworkSize}
	if l := leaf[K](&network4Leaves, &network8Leaves, 1); l != nil {
		s.network, s.networkSize = l.Run, networkSize[K](l.Vector)
	}
	if l := leaf[K](&partition4Leaves, &partition8Leaves, s.networkSize+1); l != nil {
		s.partition, s.spare = l.Run, s.spare[:cachedBytes/width[K]()]
	}
	return s
}

// networkSize returns how many keys the largest network of a tier holds: a vector for each 4 bytes of one.
func networkSize[K Key](vectorBytes int) int { return vectorBytes / 4 * vectorBytes / width[K]() }

// ShortRecords returns the ShortRow of a Sorter of records.
func ShortRecords() int {
	if l := network8Leaves.Peek(1); l != nil {
		return networkSize[int64](l.Vector)
	}
	return goNetworkSize
}

// Piece is some keys that are yet to be sorted among themselves.
type Piece[K Key] struct {
	Keys        []K
	least, most K   // no key is outside these
	splits      int // how many more there may be, before the pivots count as hopeless
}

// Whole returns the piece that holds all of keys.
func Whole[K Key](keys []K) Piece[K] {
	return Piece[K]{keys, Lowest[K](), ^Lowest[K](), 2*bits.Len(uint(len(keys))) + 4}
}

// Sort sorts keys.
func (s *Sorter[K]) Sort(keys []K) {
	if len(keys) <= s.networkSize {
		s.sortShort(keys, keys)
		return
	}
	s.SortPiece(Whole(keys))
}

// ShortRow returns the longest row that SortRows takes.
func (s *Sorter[K]) ShortRow() int { return s.networkSize }

// SortRows sorts each n keys of src into dst. In place it would be slow: a load
// that overlaps the masked store before it has to wait for that to finish.
func (s *Sorter[K]) SortRows(dst, src []K, n int) {
	if n <= tinyRow {
		sortTinyRows(dst, src, n)
		return
	}
	for i := 0; i < len(src); i += n {
		s.sortShort(dst[i:i+n], src[i:i+n])
	}
}

// SortPiece sorts the keys of p.
func (s *Sorter[K]) SortPiece(p Piece[K]) {
	for len(p.Keys) > len(s.spare) && s.CanSplit(p) {
		var high Piece[K]
		p, high = s.Split(p)
		s.SortPiece(high)
	}
	if s.partition == nil && radixFrom <= len(p.Keys) && len(p.Keys) <= len(s.spare) {
		s.radix(p.Keys)
		return
	}
	s.sortCached(start(p.Keys), start(p.Keys), start(s.spare), len(p.Keys), p.least, p.most, p.splits)
}

// Select moves the k lowest keys to the front, in any order but that the highest of them is last.
func (s *Sorter[K]) Select(keys []K, k int) {
	p := Whole(keys)
	for s.CanSplit(p) {
		low, high := s.Split(p)
		p = low
		if k > len(low.Keys) {
			p, k = high, k-len(low.Keys)
		}
	}
	s.SortPiece(p)
}

// CanSplit reports whether Split takes p.
func (s *Sorter[K]) CanSplit(p Piece[K]) bool {
	return len(p.Keys) > s.networkSize && p.least < p.most && p.splits > 0
}

// Split partitions p in place.
func (s *Sorter[K]) Split(p Piece[K]) (low, high Piece[K]) {
	keys, n := p.Keys, len(p.Keys)
	pivot := min(ninther[K](start(keys), n, p.splits), p.most-1)
	lo, hi, saved := 0, n, s.spare
	if n <= cachedBytes/width[K]() {
		saved = saved[:copy(saved, keys)]
	} else {
		// With both ends set aside there are two blocks of room. Each step takes
		// its block from the end that has less, so the other end has enough.
		block := blockBytes / width[K]()
		left, right := block+n%block, n-block
		saved = saved[:copy(saved, keys[:left])+copy(saved[left:], keys[right:])]
		for left < right {
			from, direction := left, 1
			if left-lo <= hi-right {
				left += block
			} else {
				right -= block
				from, direction = right, -1
			}
			above := s.divide(start(keys), start(keys[from:]), block, lo, hi, direction, pivot)
			lo, hi = lo+block-above, hi-above
		}
	}
	hi -= s.divide(start(keys), start(saved), len(saved), lo, hi, 1, pivot)
	return Piece[K]{keys[:hi], p.least, pivot, p.splits - 1}, Piece[K]{keys[hi:], pivot + 1, p.most, p.splits - 1}
}

// sortCached sorts the n keys at src into dst. One of src and other is dst, and the other is spare.
//
// A pivot is kept below the highest possible key. So a key that fills a piece is cut
// off from above by one split and from below by the next, and then needs no more.
func (s *Sorter[K]) sortCached(dst, src, other unsafe.Pointer, n int, least, most K, splits int) {
	for n > s.networkSize && least < most && splits > 0 {
		pivot := min(ninther[K](src, n, splits), most-1)
		above := s.divide(other, src, n, 0, n, 1, pivot)
		src, other, n, splits = other, src, n-above, splits-1
		if skip := n * width[K](); above > 0 {
			s.sortCached(unsafe.Add(dst, skip), unsafe.Add(src, skip), unsafe.Add(other, skip), above, pivot+1, most, splits)
		}
		most = pivot
	}
	if n <= s.networkSize {
		s.sortShort(slice[K](dst, n), slice[K](src, n))
		return
	}
	if dst != src {
		copy(slice[K](dst, n), slice[K](src, n))
	}
	if least < most {
		slices.Sort(slice[K](dst, n))
	}
}

func (s *Sorter[K]) sortShort(dst, src []K) {
	switch {
	case len(src) == 0:
	case s.network != nil:
		s.network(start(dst), start(src), len(src))
	default:
		network[K](start(dst), start(src), len(src))
	}
}

func (s *Sorter[K]) divide(dst, src unsafe.Pointer, n, lo, hi, direction int, pivot K) (above int) {
	if s.partition != nil {
		return s.partition(dst, src, n, lo, hi, direction, int64(pivot))
	}
	return partition[K](dst, src, n, lo, hi, direction, int64(pivot))
}

// jitter returns a number under n that looks random, so that a sample does not fall in step with periodic keys.
func jitter(seed, n int) int {
	hi, _ := bits.Mul64(uint64(seed)*goldenRatio, uint64(n))
	return int(hi)
}

// goldenRatio is 2^64 over the golden ratio. Its multiples are evenly spread.
const goldenRatio = 0x9e3779b97f4a7c15

// ninther returns the median of three medians of three, of n keys that are at least 9. The seed moves the sample about.
func ninther[K Key](x unsafe.Pointer, n, seed int) K {
	gap := n / 9
	x = unsafe.Pointer(at[K](x, jitter(seed, gap)))
	three := func(i int) K { return median(*at[K](x, i*gap), *at[K](x, (i+3)*gap), *at[K](x, (i+6)*gap)) }
	return median(three(0), three(1), three(2))
}

func median[K Key](a, b, c K) K { return max(min(a, b), min(max(a, b), c)) }

func partition[K Key](dst, src unsafe.Pointer, n, lo, hi, direction int, pivot int64) (above int) {
	i, last := 0, hi-1
	if direction < 0 {
		i = n - 1
	}
	for end := lo + n; lo < end; lo, i = lo+1, i+direction {
		key := *at[K](src, i)
		*at[K](dst, lo-above), *at[K](dst, last-above) = key, key
		above += count(key > K(pivot))
	}
	return above
}
