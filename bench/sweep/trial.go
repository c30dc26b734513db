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

// A case of at least floorFrom elements should run at floor times the loop's speed, or better.
const (
	floor     = 0.9
	floorFrom = 16384
)

// draw returns a case whose size is uniform in its logarithm.
func draw(seed uint64, number, minSize, maxSize int) trial {
	r := rand.New(rand.NewPCG(seed, uint64(number)))
	size := 0
	for size == 0 || size > hugeSize && r.IntN(3) > 0 {
		size = int(float64(minSize) * math.Pow(float64(maxSize)/float64(minSize), r.Float64()))
	}
	t := trial{Spec: spec.Varied(r, size), number: number}
	if t.Verb == spec.Get {
		t.mode = work.Mode(r.IntN(2))
	}
	return t
}

func (t *trial) verb() string {
	if t.Verb == spec.Get && t.mode == work.Reuse {
		return "GetInto"
	}
	return map[spec.Verb]string{spec.Get: "Get", spec.Set: "Set", spec.Fill: "Fill", spec.Add: "Accumulate"}[t.Verb]
}

func (t *trial) String() string { return t.verb() + " " + t.Spec.String() }

func (t *trial) ratio() float64 { return t.loop / t.ours }

func (t *trial) hasFloor() bool { return t.elements >= floorFrom }

func (t *trial) underFloor() bool { return t.hasFloor() && t.ratio() < floor }

// run checks and times the case. One that seems under the floor gets more
// turns, so that the list holds cliffs and not noise.
func (t *trial) run(turn time.Duration) (*work.Job, error) {
	job := work.Of(t.Spec)
	if _, err := job.Check(t.mode); err != nil {
		return nil, fmt.Errorf("case %d, %v: %w", t.number, t, err)
	}
	allocates := t.mode == work.Alloc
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
