package parallel

import (
	"sync/atomic"
	"testing"
	"time"
)

// inParts is a task that always makes the same number of parts.
type inParts struct {
	parts int
	run   func(part int)
}

func (p inParts) Split(int, int) int { return p.parts }
func (p inParts) Run(part, _ int)    { p.run(part) }

func TestEachPartRunsOnce(t *testing.T) {
	defer Force(5)()
	for parts := 1; parts <= maxParts; parts++ {
		var runs [maxParts]atomic.Int32
		Do(inParts{parts, func(part int) { runs[part].Add(1) }}, 0)
		for part := range runs {
			if got := runs[part].Load(); (got == 1) != (part < parts) || got > 1 {
				t.Fatalf("part %d of %d ran %d times", part, parts, got)
			}
		}
	}
}

// partsRun returns how many parts ran of a long task that would like two.
func partsRun() int32 {
	var runs atomic.Int32
	Do(inParts{2, func(int) { runs.Add(1) }}, 1<<30)
	return runs.Load()
}

func TestOneJobAtATimeHasTheWorkers(t *testing.T) {
	defer Force(2)()
	Do(inParts{2, func(int) {
		if partsRun() != 1 {
			t.Error("a second job got the workers too")
		}
	}}, 0)
	if partsRun() != 2 {
		t.Error("the workers were not given back")
	}
}

func TestHalvesOfThePartsGetHalvesOfTheWork(t *testing.T) {
	for _, split := range []func(n, part, parts int) (lo, hi int){Range, Aligned} {
		for _, n := range []int{0, 3, 19, 1001, 100_001} {
			end := 0
			for part := range 8 {
				lo, hi := split(n, part, 8)
				if lo != end || hi < lo || part == 4 && max(n-2*lo, 2*lo-n) > 1+n/500 {
					t.Errorf("part %d of %d items is %d to %d", part, n, lo, hi)
				}
				end = hi
			}
			if end != n {
				t.Errorf("the parts of %d items end at %d", n, end)
			}
		}
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer Force(2)()
	defer func() {
		if r := recover(); r != "part 1" {
			t.Errorf("recovered %v", r)
		}
		if partsRun() != 2 {
			t.Error("the workers were not given back")
		}
	}()
	for joined := false; !joined; { // a worker may leave before it sees the job
		started := make(chan bool, 1)
		Do(inParts{2, func(part int) {
			if part == 0 {
				select {
				case joined = <-started:
				case <-time.After(100 * time.Millisecond):
					started <- false
				}
				return
			}
			select {
			case started <- true:
				panic("part 1")
			default: // the caller gave up waiting, and runs this part itself
			}
		}}, 0)
	}
}

func TestIdleWorkersExit(t *testing.T) {
	defer Force(4)()
	partsRun()
	for deadline := time.Now().Add(time.Minute); workers.alive.Load() > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d workers are still there", workers.alive.Load())
		}
	}
}

func TestOneThreadTurnsWorkersOff(t *testing.T) {
	defer SetMaxThreads(SetMaxThreads(1))
	if parts := partsRun(); parts != 1 {
		t.Errorf("got %d parts", parts)
	}
}
