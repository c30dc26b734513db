package main

import (
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
	"github.com/ndkernel/ndkernel/nd"
)

// busyFloor is the least share of the throughput that the library's threads may leave.
const busyFloor = 0.95

// busy has a goroutine on each core run its own copy of each row, with the
// library's threads on and off in turn.
func busy(rows []work.Row) error {
	const line = "%-20s %12s %12s %7s  %s\n"
	jobs := make([]*work.Job, runtime.GOMAXPROCS(0))
	fmt.Printf(line, fmt.Sprint(len(jobs), " callers"), "calls/s, on", "calls/s, off", "on/off", "under floor")
	var ratios []float64
	for _, row := range rows {
		for k := range jobs {
			var err error
			if jobs[k], err = checkedJob(row.Spec); err != nil {
				return err
			}
			defer jobs[k].Close()
		}
		runtime.GC()
		t := timing.Best(rounds, *turn, together(jobs, 0), together(jobs, 1))
		ratio, miss := t[1]/t[0], ""
		if ratio < busyFloor {
			miss = fmt.Sprint("< ", busyFloor)
		}
		ratios = append(ratios, ratio)
		fmt.Printf(line, row.Name, timing.Figure(1/t[0]), timing.Figure(1/t[1]), timing.Figure(ratio), miss)
	}
	fmt.Printf("Geometric mean: %s.\n\n", timing.Figure(timing.GeoMean(ratios)))
	return nil
}

// together runs all the jobs at once, and gives the wall time per call of any.
func together(jobs []*work.Job, maxThreads int) timing.Turn {
	return func(d time.Duration) float64 {
		defer nd.SetMaxThreads(nd.SetMaxThreads(maxThreads))
		timing.Settle()
		var mu sync.Mutex
		var wg sync.WaitGroup
		var rate float64
		start := time.Now()
		for _, job := range jobs {
			wg.Go(func() {
				calls, _ := timing.Repeat(job.Ours[work.Reuse], d-time.Since(start))
				elapsed := time.Since(start) // with any wait for a core
				mu.Lock()
				defer mu.Unlock()
				rate += float64(calls) / elapsed.Seconds()
			})
		}
		wg.Wait()
		return 1 / rate
	}
}
