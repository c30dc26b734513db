package isa

import "testing"

func TestANameOnlyLowersTheTier(t *testing.T) {
	x86, arm := []Tier{Go, AVX2, AVX512}, []Tier{Go, NEON}
	for _, c := range []struct {
		available []Tier
		name      string
		want      Tier
	}{
		{x86, "", AVX512}, {x86, "avx512", AVX512}, {x86, "avx2", AVX2}, {x86, "go", Go},
		{x86, " AVX2\n", AVX2}, {x86, "neon", AVX512}, {x86[:2], "avx512", AVX2}, {x86[:1], "avx2", Go},
		{arm, "", NEON}, {arm, "neon", NEON}, {arm, "go", Go}, {arm, "avx2", NEON},
	} {
		if got := capped(c.available, c.name); got != c.want {
			t.Errorf("capped(%v, %q) = %v, want %v", c.available, c.name, got, c.want)
		}
	}
}
