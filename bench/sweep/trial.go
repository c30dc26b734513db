package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// trial is one case, and once it has run, its times in seconds.
type trial struct {
	spec.Spec
	number int
	mode   work.Mode

	result     []int
	elements   int
	ours, loop float64
}

// Sizes above hugeSize take most of the time, so they are drawn a third as often.
const hugeSize = 1 << 21

var drawers = map[string]func(*rand.Rand, int) spec.Spec{
	"indexing":   spec.Random,
	"varied":     spec.Varied,
	"operations": work.RandomOperation,
	"all": func(r *rand.Rand, size int) spec.Spec {
		if r.IntN(3) == 0 {
			return spec.Varied(r, size)
		}
		return work.RandomOperation(r, size)
	},
}

// draw returns a case whose size is uniform in its logarithm.
func draw(set string, seed uint64, number, minSize, maxSize int) trial {
	r := rand.New(rand.NewPCG(seed, uint64(number)))
	size := 0
	for size == 0 || size > hugeSize && r.IntN(3) > 0 {
		size = int(float64(minSize) * math.Pow(float64(maxSize)/float64(minSize), r.Float64()))
	}
	t := trial{Spec: drawers[set](r, size), number: number}
	if t.Verb == spec.Get {
		t.mode = work.Mode(r.IntN(2))
	}
	return t
}

func (t *trial) verb() string {
	if !t.IsIndexing() {
		return [...]string{"Reusing", "Allocating"}[t.mode]
	}
	if t.Verb == spec.Get && t.mode == work.Reuse {
		return "GetInto"
	}
	return map[spec.Verb]string{spec.Get: "Get", spec.Set: "Set", spec.Fill: "Fill", spec.Add: "Accumulate"}[t.Verb]
}

func (t *trial) String() string { return t.verb() + " " + t.Spec.String() }

func (t *trial) ratio() float64 { return t.loop / t.ours }

func (t *trial) hasFloor() bool { return t.elements >= timing.LoopFloorFrom }

func (t *trial) underFloor() bool { return t.hasFloor() && t.ratio() < timing.LoopFloor }

// run checks and times the case. One that seems under the floor gets more
// turns, so that the list holds cliffs and not noise. The job is nil if there is nothing to compare.
func (t *trial) run(turn time.Duration) (*work.Job, error) {
	job := work.New(t.Spec)
	if job == nil {
		return nil, nil
	}
	t.Spec, t.mode = job.Spec, min(t.mode, work.Mode(len(job.Modes())-1))
	if _, err := job.Check(t.mode); err != nil {
		return nil, fmt.Errorf("case %d, %v: %w", t.number, t, err)
	}
	if job.Loop[t.mode] == nil {
		return nil, nil
	}
	allocates := t.mode == work.Alloc || job.HeapOnly
	if allocates {
		runtime.GC() // or an earlier case's heap would set the pace of collections
	}
	t.result, t.elements, t.ours, t.loop = job.Result, job.Elements(), math.Inf(1), math.Inf(1)
	ours, loop := timing.Of(job.Ours[t.mode], allocates), timing.Of(job.Loop[t.mode], allocates)
	const rounds, moreRounds, slowRound = 3, 6, 0.03
	for round := 1; ; round++ {
		t.ours, t.loop = min(t.ours, ours(turn)), min(t.loop, loop(turn))
		cost := round
		if t.ours+t.loop > slowRound && !allocates { // long calls vary less, unless the heap is still growing
			cost *= rounds
		}
		if cost >= moreRounds || cost >= rounds && !t.underFloor() {
			return job, nil
		}
	}
}
