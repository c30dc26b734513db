package main

import (
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// result is the outcome of one row. Times are seconds, and NaN where there is none.
type result struct {
	name, about string
	whole       bool // it is a pipeline or a job
	inMeans     bool
	entries     []entry
}

// best returns the least time of any of the contestants in any of the modes.
func best(entries []entry, names []string, modes ...work.Mode) float64 {
	t := math.NaN()
	for _, e := range entries {
		counts := slices.Contains(names, e.name) && slices.Contains(modes, e.mode)
		if counts && (math.IsNaN(t) || e.seconds < t) {
			t = e.seconds
		}
	}
	return t
}

// time is that of a contestant in Go.
func (r result) time(name string, mode work.Mode) float64 {
	return best(r.entries, []string{name}, mode)
}

// peerTime is that of the fastest of some libraries, against ours in the given mode.
// They may allocate when we reuse memory, and in a pipeline or a job they may always reuse.
func (r result) peerTime(mode work.Mode, libraries ...string) float64 {
	if r.whole {
		mode = work.Reuse
	}
	return best(r.entries, libraries, mode, work.Alloc)
}

// A yardstick gives the time that ours is held against.
type yardstick func(result, work.Mode) float64

func eagerPeers(r result, mode work.Mode) float64 { return r.peerTime(mode, work.NumPy, work.PyTorch) }
func allPeers(r result, mode work.Mode) float64   { return r.peerTime(mode, libraries()...) }
func plainGo(r result, mode work.Mode) float64    { return r.time(plainLoop, mode) }

// ratio is the yardstick's time over that of a contestant in Go.
func (r result) ratio(against yardstick, name string, mode work.Mode) float64 {
	return against(r, mode) / r.time(name, mode)
}
