package bench

import (
	"fmt"
	"math"
	"testing"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// BenchmarkRow is named Row/set/row, for the rows of bench/compare.
func BenchmarkRow(b *testing.B) {
	sets, err := work.Sets("all", "")
	if err != nil {
		b.Fatal(err)
	}
	for _, set := range sets {
		for _, row := range set.Rows {
			b.Run(set.Name+"/"+row.Name, func(b *testing.B) { timeSpec(b, row.Spec, work.Reuse) })
		}
	}
}

// BenchmarkOperation is named Operation/operation/type/variant/size. Each works along the rows of a square.
func BenchmarkOperation(b *testing.B) {
	for _, t := range spec.Types {
		for _, name := range work.Operations(t) {
			b.Run(fmt.Sprint(name, "/", t), func(b *testing.B) {
				for _, variant := range work.Variants(name, t) {
					b.Run(string(variant), func(b *testing.B) {
						bySize(b, func(b *testing.B, n int) {
							side := int(math.Sqrt(float64(n)))
							timeSpec(b, t.Of(side, side).As(name).Through(variant).On(1).K(5), work.Reuse)
						})
					})
				}
			})
		}
	}
}

// BenchmarkOpsArgMaxShapes shows where searching rows overtakes searching columns.
func BenchmarkOpsArgMaxShapes(b *testing.B) {
	const size = 1 << 19
	for _, n := range []int{2, 3, 7, 10, 21, 80, 1000, 5000, size} {
		for axis, name := range []string{"columns/", "rows/"} {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				timeSpec(b, spec.F32.Of(size/n, n).As("ArgBest").Through("ArgMax").On(axis), work.Reuse)
			})
		}
	}
}

// BenchmarkOpsArgSortLengths shows where one way of sorting overtakes another.
func BenchmarkOpsArgSortLengths(b *testing.B) {
	const size = 1 << 18
	for _, t := range []spec.Type{spec.F32, spec.F64} {
		for _, n := range []int{3, 8, 24, 25, 96, 97, 160, 161, 256, 257, 4000, size} {
			b.Run(fmt.Sprint(t, "/", n), func(b *testing.B) { timeSpec(b, t.Of(size/n, n).As("ArgSort").On(1), work.Reuse) })
		}
	}
}

// BenchmarkOpsTopKShapes shows where keeping candidates overtakes searching for each.
func BenchmarkOpsTopKShapes(b *testing.B) {
	const size = 1 << 19
	for _, c := range [][2]int{{8, 2}, {64, 1}, {64, 6}, {64, 16}, {256, 8}, {512, 16}, {520, 16}, {1000, 5}, {1700, 5}, {8400, 300}, {50257, 50}, {size, 100}} {
		n, k := c[0], c[1]
		b.Run(fmt.Sprint(k, "of", n), func(b *testing.B) { timeSpec(b, spec.F32.Of(size/n, n).As("Top").On(1).K(k), work.Reuse) })
	}
}
