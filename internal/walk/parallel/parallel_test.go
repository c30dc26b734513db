package parallel

import (
	"sync/atomic"
	"testing"
	"time"
)

type taskFunc func(part int)

func (f taskFunc) Run(part int) { f(part) }

func reserve(t *testing.T) int {
	t.Helper()
	parts := Reserve(0)
	if parts < 2 {
		t.Fatal("the workers are not free")
	}
	t.Cleanup(Release)
	return parts
}

func TestEachPartRunsOnce(t *testing.T) {
	defer Force(5)()
	reserve(t)
	for parts := range MaxParts {
		var runs [MaxParts]atomic.Int32
		Run(taskFunc(func(part int) { runs[part].Add(1) }), parts)
		for part := range runs {
			if got := runs[part].Load(); (got == 1) != (part < parts) || got > 1 {
				t.Fatalf("part %d of %d ran %d times", part, parts, got)
			}
		}
	}
	if Reserve(1<<30) != 1 {
		t.Error("a second job got the workers too")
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
	reserve(t)
	defer func() {
		if r := recover(); r != "part 1" {
			t.Errorf("recovered %v", r)
		}
	}()
	for joined := false; !joined; { // a worker may leave before it sees the job
		started := make(chan bool, 1)
		Run(taskFunc(func(part int) {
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
		}), 2)
	}
}

func TestIdleWorkersExit(t *testing.T) {
	defer Force(4)()
	Run(taskFunc(func(int) {}), reserve(t))
	for deadline := time.Now().Add(time.Minute); workers.alive.Load() > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d workers are still there", workers.alive.Load())
		}
	}
}

func TestOneThreadTurnsWorkersOff(t *testing.T) {
	defer SetMaxThreads(SetMaxThreads(1))
	if parts := Reserve(1 << 30); parts != 1 {
		Release()
		t.Errorf("got %d parts", parts)
	}
}
