package main

import (
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// The least that a single call should reach, as a peer's time over ours, by work.Mode.
var (
	rowFloor   = [2]float64{2, 1}
	boundFloor = [2]float64{1, 0.7}
)

// result is one row in one mode. Times are seconds, and NaN where there is none.
type result struct {
	work.Row
	about    string
	mode     work.Mode
	elements int
	whole    bool // it is a whole job
	entries  []entry
	limit    float64
}

func newResult(row work.Row, job *work.Job, mode work.Mode, entries []entry, limit float64) result {
	r := result{row, job.About, mode, job.Elements(), job.Whole, slices.Clone(entries), limit}
	for k := range r.entries {
		r.entries[k].turn = nil // which would keep the inputs alive
	}
	if mode == work.Alloc {
		r.limit += max(best(entries, denseCopy, work.Alloc)-best(entries, denseCopy, work.Reuse), 0)
	}
	return r
}

// fastest returns the least of the times that are not NaN.
func fastest(times ...float64) float64 {
	best := math.NaN()
	for _, t := range times {
		if math.IsNaN(best) || t < best {
			best = t
		}
	}
	return best
}

// best returns the least time of a contestant in any of the modes.
func best(entries []entry, name string, modes ...work.Mode) float64 {
	t := math.NaN()
	for _, e := range entries {
		if e.name == name && slices.Contains(modes, e.mode) {
			t = fastest(t, e.seconds)
		}
	}
	return t
}

func (r result) time(name string) float64 { return best(r.entries, name, r.mode) }

// peerTime is that of a library. It may allocate when we reuse memory, and in a whole job it may always reuse.
func (r result) peerTime(library string) float64 {
	if r.whole {
		return best(r.entries, library, work.Reuse, work.Alloc)
	}
	return best(r.entries, library, r.mode, work.Alloc)
}

// specialist returns the fastest of them.
func (r result) specialist() (name string, seconds float64) {
	seconds = math.NaN()
	for _, who := range rivals {
		if t := r.peerTime(who.library); isSpecialist(who.library) && fastest(seconds, t) == t {
			name, seconds = who.library, t
		}
	}
	return name, seconds
}

func (r result) peerRatio() float64 {
	return fastest(r.peerTime(work.NumPy), r.peerTime(work.PyTorch)) / r.time(ours)
}

func (r result) specialistRatio() float64 { _, t := r.specialist(); return t / r.time(ours) }

func (r result) loopRatio() float64 { return r.time(plainLoop) / r.time(ours) }

func (r result) overLimit() float64 { return r.time(ours) / r.limit }

// inMeans is false for the row that repeats the view in another spelling.
func (r result) inMeans() bool { return r.Via != spec.ViaString }

func (r result) peerFloor() float64 {
	switch {
	case r.whole || !r.inMeans():
		return 1
	case r.MemoryBound():
		return boundFloor[r.mode]
	default:
		return rowFloor[r.mode]
	}
}

func (r result) loopFloor() float64 {
	switch {
	case r.whole:
		return 1
	case r.elements >= timing.LoopFloorFrom:
		return timing.LoopFloor
	default:
		return 0
	}
}

// mean returns the geometric mean of one ratio over the results.
func mean(results []result, ratio func(result) float64) float64 {
	var ratios []float64
	for _, r := range results {
		if r.inMeans() {
			ratios = append(ratios, ratio(r))
		}
	}
	return timing.GeoMean(ratios)
}

func hasPeers(results []result) bool { return !math.IsNaN(mean(results, result.peerRatio)) }
