//go:build !purego

package isa

import "golang.org/x/sys/cpu"

func detect() Tier {
	x := &cpu.X86
	// Package cpu does not report F16C, but it predates FMA on every vendor's parts.
	if !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT || !x.HasFMA {
		return Go
	}
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VBMI && x.HasAVX512VBMI2 {
		return AVX512
	}
	return AVX2
}
