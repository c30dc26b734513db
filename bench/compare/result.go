package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// The targets, as a peer's time over ours, by work.Mode.
var (
	meanTarget = [2]float64{5, 3}
	rowFloor   = [2]float64{2, 1}
	boundFloor = [2]float64{1, 0.7}
)

const (
	stringFloor    = 1
	loopMeanTarget = 3
)

// result is one row in one mode. Times are seconds, and NaN where there is none.
type result struct {
	spec.Row
	mode       work.Mode
	elements   int
	ours, loop float64
	limits     [2]float64 // a copy of the same bytes, and the bare loads
	allocation float64    // what a new result adds to a plain copy
	peers      []float64
}

func newResult(row spec.Row, job *work.Job, mode work.Mode, times []float64) result {
	res := result{
		Row: row, mode: mode, elements: job.Elements(),
		ours: times[oursPlace+mode], loop: times[loopPlace+mode], limits: [2]float64(times[limitPlace:]), allocation: math.NaN(),
	}
	if mode == work.Alloc {
		res.allocation = max(times[densePlace+1]-times[densePlace], 0)
	}
	for pair := range slices.Chunk(times[peersPlace:], 2) {
		res.peers = append(res.peers, fastest(pair[mode:])) // a peer may allocate when we reuse
	}
	return res
}

// fastest returns the least of the times that are not NaN.
func fastest(times []float64) float64 {
	best := math.NaN()
	for _, t := range times {
		if math.IsNaN(best) || t < best {
			best = t
		}
	}
	return best
}

func (r result) peerRatio() float64 {
	return fastest(r.peers[:min(len(r.peers), gorgoniaPeer)]) / r.ours
}

// overLimit is our time over the limit: the higher of the two, plus any allocation.
func (r result) overLimit() float64 {
	limit := r.limits[0]
	if r.limits[1] > limit {
		limit = r.limits[1]
	}
	if r.mode == work.Alloc {
		limit += r.allocation
	}
	return r.ours / limit
}

func (r result) loopRatio() float64 { return r.loop / r.ours }

// inMeans is false for the row that repeats the view in another spelling.
func (r result) inMeans() bool { return r.Via != spec.ViaString }

func (r result) floor() float64 {
	switch {
	case r.Via == spec.ViaString:
		return stringFloor
	case r.MemoryBound():
		return boundFloor[r.mode]
	default:
		return rowFloor[r.mode]
	}
}

// misses names the floors that the row is under.
func (r result) misses() []string {
	var under []string
	if r.peerRatio() < r.floor() {
		under = append(under, fmt.Sprintf("peer < %g", r.floor()))
	}
	if r.elements >= timing.LoopFloorFrom && r.loopRatio() < timing.LoopFloor {
		under = append(under, fmt.Sprintf("loop < %g", timing.LoopFloor))
	}
	return under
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
