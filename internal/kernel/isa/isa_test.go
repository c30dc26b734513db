package isa

import "testing"

func TestANameOnlyLowersTheTier(t *testing.T) {
	for _, c := range []struct {
		best Tier
		name string
		want Tier
	}{
		{AVX512, "", AVX512}, {AVX512, "avx512", AVX512}, {AVX512, "avx2", AVX2}, {AVX512, "go", Go},
		{AVX512, " AVX2\n", AVX2}, {AVX512, "neon", AVX512}, {AVX2, "avx512", AVX2}, {Go, "avx2", Go},
	} {
		if got := capped(c.best, c.name); got != c.want {
			t.Errorf("capped(%v, %q) = %v, want %v", c.best, c.name, got, c.want)
		}
	}
}
