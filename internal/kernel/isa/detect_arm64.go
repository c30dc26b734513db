//go:build !purego

package isa

// Available lists the tiers that this CPU and build can run, lowest first. Go requires NEON of every arm64 CPU.
func Available() []Tier { return []Tier{Go, NEON} }
