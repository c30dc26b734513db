//go:build (!amd64 && !arm64) || purego

package isa

// Available lists the tiers that this CPU and build can run, lowest first.
func Available() []Tier { return []Tier{Go} }
