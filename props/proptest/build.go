package proptest

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// CountsAllocations reports whether this build allocates as a plain one does.
// The code that coverage, the race detector and checkptr add defeats inlining, escape analysis or pools.
func CountsAllocations() bool {
	info, ok := debug.ReadBuildInfo()
	return testing.CoverMode() == "" && (!ok || !slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-race" || s.Key == "-gcflags" && strings.Contains(s.Value, "checkptr")
	}))
}

// Allocations is the least of a few tries of testing.AllocsPerRun. A collection that
// starts during one try empties the pools, and they allocate to set themselves up again.
func Allocations(runs int, f func()) float64 {
	least := testing.AllocsPerRun(runs, f)
	for try := 1; try < 4 && least > 0; try++ {
		least = min(least, testing.AllocsPerRun(runs, f))
	}
	return least
}
