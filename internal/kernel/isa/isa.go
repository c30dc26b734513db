// Package isa says which tier of vector instructions the leaves may use. Only
// package table, tests and reports ask. Other code asks a slot what it holds.
package isa

import (
	"os"
	"strings"
)

// Tier is a level of CPU support. Each tier includes those below it on the same architecture.
type Tier uint8

// The tiers.
const (
	Go     Tier = iota // no assembly
	NEON               // arm64
	AVX2               // amd64, with BMI1, BMI2, POPCNT and F16C
	AVX512             // amd64, with F, BW, DQ, VL, VBMI and VBMI2
)

// String returns the name that NDKERNEL_ISA uses for t.
func (t Tier) String() string { return [...]string{"go", "neon", "avx2", "avx512"}[t] }

var active = capped(Available(), os.Getenv("NDKERNEL_ISA"))

// capped returns the tier called name if it is available, or else the best one.
func capped(available []Tier, name string) Tier {
	for _, t := range available {
		if strings.EqualFold(t.String(), strings.TrimSpace(name)) {
			return t
		}
	}
	return available[len(available)-1]
}

// Active returns the tier in use.
func Active() Tier { return active }

// Force makes t, which must be available, the active tier until restore is
// called. It is for tests, and nothing else may use the library meanwhile.
func Force(t Tier) (restore func()) {
	old := active
	active = t
	return func() { active = old }
}
