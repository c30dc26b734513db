//go:build !race

// The race detector makes sync.Pool drop items at random.

package opstest

import (
	"testing"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
)

func TestIntoFormsAllocateNothing(t *testing.T) {
	large := counting[float32](3, 70, 100)
	for layout, a := range map[string]nd.Array[float32]{
		"small":      counting[float32](2, 3, 4),
		"large":      large,
		"long row":   counting[float32](1, 1, 5000),
		"transposed": nd.Must(large.Transpose(2, 0, 1)),
		"rank 6":     nd.Must(counting[float32](2, 3, 2, 3, 2, 3).Transpose()),
	} {
		n, m, zero := a.Size(), nd.Greater(a, 10), nd.Scalar[float32](0)
		bools, floats, ints := make([]bool, n), make([]float32, n), make([]int, 6*n)
		for name, op := range map[string]func() error{
			"Greater": func() error { return errorOf(nd.GreaterInto(bools, a, 3)) },
			"And":     func() error { return errorOf(nd.AndInto(bools, m, m)) },
			"Not":     func() error { return errorOf(nd.NotInto(bools, m)) },
			"Where":   func() error { return errorOf(nd.WhereInto(floats, m, a, zero)) },
			"Cast":    func() error { return errorOf(nd.CastInto(ints, a)) },
			"Copy":    func() error { return errorOf(nd.CastInto(floats, a)) },
			"Map":     func() error { return errorOf(nd.MapInto(ints, a, func(float32) int { return n })) },
			"NonZero": func() error { return errorOf(nd.NonZeroInto(ints, a)) },
			"ArgMax":  func() error { return errorOf(nd.ArgMaxInto(ints, a, -1)) },
			"ArgMin":  func() error { return errorOf(nd.ArgMinInto(ints, a, 0)) },
			"TopK":    func() error { return errorOf2(nd.TopKInto(floats, ints, a, 2, -1)) },
		} {
			for _, tier := range isa.Available() {
				restore := isa.Force(tier)
				allocs := proptest.Allocations(5, func() {
					if err := op(); err != nil {
						t.Error(err)
					}
				})
				restore()
				if allocs != 0 {
					t.Errorf("%s, %s, %v: %v allocations", name, layout, tier, allocs)
				}
			}
		}
	}
}

func TestOnlyTheResultIsAllocated(t *testing.T) {
	a := counting[float32](30, 40)
	for name, op := range map[string]func(){
		"Less":    func() { nd.Less(a, 3) },
		"Cast":    func() { nd.Cast[uint8](a) },
		"NonZero": func() { nd.NonZero(a) },
		"ArgMax":  func() { nd.Must(nd.ArgMax(a, 0)) },
		"ArgSort": func() { nd.Must(nd.ArgSort(a, 0)) },
	} {
		if allocs := proptest.Allocations(5, op); allocs != 1 {
			t.Errorf("%s: %v allocations, want 1", name, allocs)
		}
	}
}
