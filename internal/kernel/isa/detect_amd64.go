//go:build !purego

package isa

import "golang.org/x/sys/cpu"

// Available lists the tiers that this CPU and build can run, lowest first.
func Available() []Tier {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT || !x.HasFMA || !x.HasF16C:
		return []Tier{Go}
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VBMI && x.HasAVX512VBMI2:
		return []Tier{Go, AVX2, AVX512}
	}
	return []Tier{Go, AVX2}
}
