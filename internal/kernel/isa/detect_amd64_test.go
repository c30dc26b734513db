//go:build !purego

package isa

import (
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestATierNeedsEveryFeatureThatItsLeavesUse(t *testing.T) {
	x := &cpu.X86
	actual := *x
	t.Cleanup(func() { *x = actual })
	avx2 := []*bool{&x.HasAVX2, &x.HasBMI1, &x.HasBMI2, &x.HasPOPCNT, &x.HasFMA, &x.HasF16C}
	all := append(avx2, &x.HasAVX512F, &x.HasAVX512BW, &x.HasAVX512DQ, &x.HasAVX512VL, &x.HasAVX512VBMI, &x.HasAVX512VBMI2) //nolint:gocritic // a new list
	for missing := range len(all) + 1 {
		for i, feature := range all {
			*feature = i != missing
		}
		want := []Tier{Go, AVX2, AVX512}
		if missing < len(avx2) {
			want = want[:1]
		} else if missing < len(all) {
			want = want[:2]
		}
		if got := Available(); !slices.Equal(got, want) {
			t.Errorf("without feature %d: got %v, want %v", missing, got, want)
		}
	}
}
