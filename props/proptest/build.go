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
