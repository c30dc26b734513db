//go:build !race

// The race detector makes sync.Pool drop items at random.

package opstest

import (
	"runtime/debug"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
)

func TestArrangingAllocatesOnlyTheResult(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection empties the pools
	for _, a := range []nd.Array[int]{countingArray(2, 4, 4), nd.Must(countingArray(2, 100, 100).Transpose(0, 2, 1))} {
		buf := make([]int, 4*a.Size())
		for i, c := range []struct {
			allocs      float64
			arrangement func() error
		}{
			{0, func() error { return errorOf(a.Windows(1, 2, 1)) }},
			{0, func() error { return errorOf(a.Diagonal(1, 1, 2)) }},
			{0, func() error { return errorOf(a.PadInto(buf, 7, [2]int{}, [2]int{1, 1}, [2]int{2, 0})) }},
			{0, func() error {
				return errorOf(a.RearrangeInto(buf, "n (h p r) (w q s) -> (s r q) (p w h) n", map[string]int{"p": 2, "q": 2, "r": 2, "s": 2}))
			}},
			{1, func() error { return errorOf(a.Rearrange("n ... -> ... n", nil)) }},
			{1, func() error { return errorOf(a.Pad(7, [2]int{1, 1})) }},
			{1, func() error { return errorOf(a.Extend(nd.Reflect, [2]int{9, 9}, [2]int{1, 2})) }},
			{1, func() error { return errorOf(a.Roll(1, 2, 3)) }},
			{1, func() error { return errorOf(a.Tile(2, 2, 2, 2)) }},
			{1, func() error { return errorOf(a.Repeat(1, 2)) }},
			{1, func() error { return errorOf(a.Repeat(0, 2, 1)) }},
		} {
			if got := proptest.Allocations(4, func() { nd.Must(0, c.arrangement()) }); got > c.allocs {
				t.Errorf("case %d on shape %v allocates %v times, want %v", i, a.Shape(), got, c.allocs)
			}
		}
	}
}
