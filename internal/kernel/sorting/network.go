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
