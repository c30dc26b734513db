package sorting

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func newSorter[K Key]() Sorter[K] { return NewSorter[K](start(make([]int64, SpareBytes/8))) }

// BenchmarkSort sorts a million random keys in rows of several lengths.
func BenchmarkSort(b *testing.B) {
	b.Run("int32", benchSort[int32])
	b.Run("int64", benchSort[int64])
}

func benchSort[K Key](b *testing.B) {
	src, keys, s := make([]K, 1e6), make([]K, 1e6), newSorter[K]()
	for i := range src {
		src[i] = K(rand.Uint64())
	}
	for _, n := range []int{4, 16, 100, 1000, 10000, 1e6} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				for i := 0; i < len(src); i += n {
					copy(keys[i:i+n], src[i:])
					s.Sort(keys[i : i+n])
				}
			}
			if !slices.IsSorted(keys[:n]) {
				b.Fatal("not sorted")
			}
		})
	}
}
