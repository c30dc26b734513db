package sorting

import (
	"sync"
	"unsafe"
)

// goNetworkSize is the networkSize of the Go twins.
const goNetworkSize = 32

// comparators lists, for each number of keys, the pairs that Batcher's merge exchange puts in order.
var comparators = sync.OnceValue(func() (all *[goNetworkSize + 1][][2]uint8) {
	all = new([goNetworkSize + 1][][2]uint8)
	for n := range all {
		for bit := goNetworkSize / 2; bit > 0; bit /= 2 {
			for gap, next, want := bit, goNetworkSize/2, 0; gap > 0; gap, next, want = next-bit, next/2, bit {
				for i := 0; i+gap < n; i++ {
					if i&bit == want {
						all[n] = append(all[n], [2]uint8{uint8(i), uint8(i + gap)})
					}
				}
			}
		}
	}
	return all
})

func network[K Key](dst, src unsafe.Pointer, n int) {
	copy(slice[K](dst, n), slice[K](src, n))
	for _, pair := range comparators()[n] {
		p, q := at[K](dst, int(pair[0])), at[K](dst, int(pair[1]))
		a, b := *p, *q
		change := (a ^ b) & -K(count(a > b))
		*p, *q = a^change, b^change
	}
}

// tinyRow is the longest row that is sorted in registers faster than a network can be called. Benchmark: "sort triples".
const tinyRow = 4

func sortTinyRows[K Key](dst, src []K, n int) {
	order := func(a, b K) (K, K) { return min(a, b), max(a, b) }
	switch n {
	case 1:
		copy(dst, src)
	case 2:
		for i := 0; i < len(src); i += 2 {
			to, from := (*[2]K)(dst[i:]), (*[2]K)(src[i:])
			to[0], to[1] = order(from[0], from[1])
		}
	case 3:
		for i := 0; i < len(src); i += 3 {
			to, from := (*[3]K)(dst[i:]), (*[3]K)(src[i:])
			a, b := order(from[0], from[1])
			b, to[2] = order(b, from[2])
			to[0], to[1] = order(a, b)
		}
	default:
		for i := 0; i < len(src); i += 4 {
			to, from := (*[4]K)(dst[i:]), (*[4]K)(src[i:])
			a, b := order(from[0], from[1])
			c, d := order(from[2], from[3])
			to[0], c = order(a, c)
			b, to[3] = order(b, d)
			to[1], to[2] = order(b, c)
		}
	}
}
