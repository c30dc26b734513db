package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// idle reports the processor time used asleep, before and after work that is
// large enough to start the library's workers.
func idle([]work.Row) error {
	if !timing.HasCPUTime {
		return errors.New("idle needs a Unix system")
	}
	job := work.New(spec.F32.Of(2048, 2048).T(1, 0))
	debug.FreeOSMemory() // or the runtime would do it while we watch
	asleep := func(d time.Duration) string {
		before := timing.CPUTime()
		time.Sleep(d)
		return timing.Micros((timing.CPUTime() - before).Seconds())
	}
	before := asleep(time.Second)
	timing.Repeat(job.Ours[work.Reuse], *turn)
	fmt.Printf("Processor time while idle: %s µs in a second before the work, %s µs in the 10 ms after it, %s µs in the next second.\n\n",
		before, asleep(10*time.Millisecond), asleep(time.Second))
	return nil
}
