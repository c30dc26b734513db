// Package isa says which tier of vector instructions the leaves may use.
package isa

import (
	"os"
	"strings"
)

// Tier is a level of CPU support. Each tier includes those below it.
type Tier uint8

// The tiers, lowest first.
const (
	Go     Tier = iota // no assembly
	AVX2               // with BMI1, BMI2, POPCNT and F16C
	AVX512             // F, BW, DQ, VL, VBMI and VBMI2
)

// String returns the name that NDKERNEL_ISA uses for t.
func (t Tier) String() string { return [...]string{"go", "avx2", "avx512"}[t] }

var active = capped(detect(), os.Getenv("NDKERNEL_ISA"))

// capped lowers best to the tier called name. Any other name leaves it alone.
func capped(best Tier, name string) Tier {
	for t := range best {
		if strings.EqualFold(t.String(), strings.TrimSpace(name)) {
			return t
		}
	}
	return best
}

// Active returns the tier in use.
func Active() Tier { return active }

// Available lists the tiers that this CPU and build can run, lowest first.
func Available() []Tier { return []Tier{Go, AVX2, AVX512}[:detect()+1] }

// Force makes t, which must be available, the active tier until restore is
// called. It is for tests, and nothing else may use the library meanwhile.
func Force(t Tier) (restore func()) {
	old := active
	active = t
	return func() { active = old }
}
