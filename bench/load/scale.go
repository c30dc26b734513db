package main

import (
	"fmt"
	"runtime"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// cost is what one call takes when it reuses memory.
type cost struct {
	elements, ours, loop float64
	heap                 [2]string // bytes allocated, by work.Mode
}

// scale runs each row at its own size and at ten times that. The loop's growth
// shows how much of ours is the caches.
func scale(rows []work.Row) error {
	const line = "%-20s %7s %7s %7s %20s %24s\n"
	fmt.Printf(line, "ten times the size", "× work", "× time", "× loop's", "heap bytes, reusing", "heap bytes, allocating")
	for _, row := range rows {
		if row.Shape == nil { // it makes inputs of its own, at one size
			continue
		}
		small, err := measure(row.Spec)
		if err != nil {
			return err
		}
		large, err := measure(row.Scaled(10))
		if err != nil {
			return err
		}
		heap := func(m work.Mode) string { return small.heap[m] + " to " + large.heap[m] }
		fmt.Printf(line, row.Name, timing.Figure(large.elements/small.elements), timing.Figure(large.ours/small.ours),
			timing.Figure(large.loop/small.loop), heap(work.Reuse), heap(work.Alloc))
	}
	return nil
}

func measure(s spec.Spec) (cost, error) {
	job, err := checkedJob(s)
	if err != nil {
		return cost{}, err
	}
	defer job.Close()
	runtime.GC()
	t := timing.Best(2, *turn/2, timing.Of(job.Ours[work.Reuse], false), timing.Of(job.Loop[work.Reuse], false))
	c := cost{elements: float64(job.Elements()), ours: t[0], loop: t[1], heap: [2]string{"-", "-"}}
	for _, mode := range job.Modes() {
		// The least of a few, because the runtime and the workers' start allocate too.
		f := job.Ours[mode]
		c.heap[mode] = fmt.Sprint(min(allocated(f), allocated(f), allocated(f)))
	}
	return c, nil
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
