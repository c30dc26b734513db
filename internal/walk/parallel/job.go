package parallel

import (
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

// A cache line takes up to 200 ns to pass between cores. So a job is announced
// in one word, which workers only read, and each thread keeps its progress in a
// line of its own, which needs no clearing between jobs.

// notice announces a job: its number, then a byte each for its threads and its parts.
type notice uint64

func (n notice) threads() int { return int(uint8(n >> 8)) }
func (n notice) parts() int   { return int(uint8(n)) }

// start is the progress of a share of this job that nobody has touched.
func (n notice) start() uint64 { return uint64(n) &^ (nextJob - 1) }

// The steps of a share's progress: the job's number, then a byte each for the parts finished and the parts taken.
const (
	oneTaken = 1 << (8 * iota)
	oneFinished
	nextJob
)

var job struct {
	_       cpu.CacheLinePad
	notice  atomic.Uint64
	task    Task // may be read only while holding a part
	failure atomic.Pointer[failure]
	_       cpu.CacheLinePad
	// Each thread starts on its own share, so that repeated jobs find their data in the same core's cache.
	shares [maxThreads]struct {
		progress atomic.Uint64
		_        cpu.CacheLinePad
	}
}

// Flag is a boolean that threads share, and that is rarely set.
type Flag struct{ atomic.Bool }

// Clear resets f, without taking its cache line from other cores if it is not set.
func (f *Flag) Clear() {
	if f.Load() {
		f.Store(false)
	}
}

// failure carries a part's panic to the caller.
type failure struct{ value any }

// run calls task.Run for each of the parts, and returns when all are done. The caller must hold the reservation.
func run(task Task, parts int) {
	caller.last = notice(caller.last.start() + nextJob + uint64(caller.threads<<8|parts))
	n := caller.last
	job.task = task
	job.notice.Store(uint64(n))
	hire(n.threads() - 1)
	if n.drain(0) == parts {
		workers.absent.Store(true)
	}
	n.wait()
	job.task = nil
	if f := job.failure.Load(); f != nil {
		job.failure.Store(nil)
		panic(f.value)
	}
}

// drain runs the parts of one thread's share, then whatever is left of the others'. It returns how many it ran.
func (n notice) drain(thread int) (ran int) {
	for i := range n.threads() {
		owner := (thread + i) % n.threads()
		progress := &job.shares[owner].progress
		lo, hi := Range(n.parts(), owner, n.threads())
		for {
			seen := progress.Load()
			now := max(seen, n.start())
			part := lo + int(uint8(now))
			if now >= n.start()+nextJob || part >= hi {
				break
			}
			if progress.CompareAndSwap(seen, now+oneTaken) {
				attempt(part, n.parts())
				progress.Add(oneFinished)
				ran++
			}
		}
	}
	return ran
}

func attempt(part, parts int) {
	defer func() {
		if r := recover(); r != nil {
			job.failure.CompareAndSwap(nil, &failure{r})
		}
	}()
	job.task.Run(part, parts)
}

// wait returns when the parts, which have all been taken, are finished.
func (n notice) wait() {
	const longWait = 4096 * spinLoads // some milliseconds
	for owner := range n.threads() {
		lo, hi := Range(n.parts(), owner, n.threads())
		done := n.start() + uint64(hi-lo)*(oneTaken+oneFinished)
		for i := 1; lo < hi && job.shares[owner].progress.Load() != done; i++ {
			switch {
			case i%(8*spinLoads) != 0:
			case i < longWait:
				runtime.Gosched()
			default: // the part may be waiting for a file, which under WebAssembly is read only while every goroutine rests
				time.Sleep(50 * time.Microsecond)
				i = longWait
			}
		}
	}
}
