package sorting

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/machine"
)

// Without vectors, a few passes of a radix sort beat the last levels of a quicksort. Benchmark: "sort floats", in the Go tier.
const (
	radixFrom  = 96             // the fewest keys that repay clearing and adding up the counts
	radixBytes = machine.L2 / 2 // the most: with their spare they fit the second-level cache
	maxDigit   = 11             // bits in a digit
	maxPasses  = 3
)

// digitCounts has a count for each value of each digit.
type digitCounts [maxPasses][1 << maxDigit]int32

// radix sorts keys, which fit the spare, by enough leading bits to tell most of them apart. Then it sorts each tie.
func (s *Sorter[K]) radix(keys []K) {
	least, most := Bounds(keys)
	digit := min(bits.Len(uint(len(keys)))/2+3, maxDigit)
	dropped := max(bits.Len64(Spread(least, most))-maxPasses*digit, 0)
	if Spread(least>>dropped, most>>dropped)>>(maxPasses*digit) != 0 {
		dropped++
	}
	varying := bits.Len64(Spread(least>>dropped, most>>dropped))
	passes := (varying + digit - 1) / digit
	if passes == 0 {
		return
	}
	digit, least = (varying+passes-1)/passes, least>>dropped<<dropped
	for pass := range s.counts {
		clear(s.counts[pass][:1<<digit])
	}
	countDigits(s.counts, keys, least, dropped, digit, passes)
	from, to := keys, s.spare[:len(keys)]
	for pass := range passes {
		counts, shift := s.counts[pass][:1<<digit], dropped+pass*digit
		runningTotal(counts)
		scatter(start(to), from, counts, least, shift)
		from, to = to, from
	}
	if passes%2 != 0 {
		copy(keys, from)
	}
	for ignored := K(1)<<dropped - 1; dropped > 0; {
		untied := runLength(keys, 0, int64(ignored))
		if untied == len(keys) {
			return
		}
		keys = keys[untied-1:]
		n := 2
		for n < len(keys) && keys[n] <= keys[0]|ignored {
			n++
		}
		if runLength(keys[:n], 0, 0) < n {
			s.Sort(keys[:n])
		}
		keys = keys[n:]
	}
}

func countDigits[K Key](counts *digitCounts, keys []K, least K, dropped, digit, passes int) {
	mask := (uint64(1)<<digit - 1) & (1<<maxDigit - 1)
	for _, key := range keys {
		lead := Spread(least, key) >> (dropped & 63)
		counts[0][lead&mask]++
		if passes > 1 {
			lead >>= digit & 63
			counts[1][lead&mask]++
			if passes > 2 {
				counts[2][lead>>(digit&63)&mask]++
			}
		}
	}
}

// scatter is a stable pass on the digit at shift, given where the keys with each value of it start.
//
//go:noinline
func scatter[K Key](to unsafe.Pointer, from []K, starts []int32, least K, shift int) {
	base, mask := start(starts), uint64(len(starts)-1)
	for _, key := range from {
		next := at[int32](base, int(Spread(least, key)>>(shift&63)&mask))
		i := *next
		*at[K](to, int(i)), *next = key, i+1
	}
}
