package parallel

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

const (
	// A worker looks for a job spinLoads times between offers of its core to
	// other goroutines, and exits after spinRounds of that: about 40 µs. Any
	// longer, and it gets in the garbage collector's way.
	spinLoads  = 4096
	spinRounds = 32
	// wanted is a wait for the core that shows others need it, such as the garbage collector.
	wanted = 5 * time.Microsecond

	// The bits of job.state: workers inside the job, whether more may enter, and the job's number.
	inside   = 1<<8 - 1
	open     = 1 << 8
	oneIssue = 1 << 9
)

var alive, spinning atomic.Int32 // workers that exist, and those of them looking for a job on a core

var unhelped atomic.Bool // no worker has been on a core since the last job began

// job is written by the holder of the reservation while it is closed and empty.
var job struct {
	_       cpu.CacheLinePad
	state   atomic.Uint32
	task    Task
	threads int
	parts   int
	failure atomic.Pointer[failure]
	_       cpu.CacheLinePad
	// Each thread starts on its own share, so that repeated jobs find their data in the same core's cache.
	shares [maxThreads]struct {
		taken atomic.Int32
		_     cpu.CacheLinePad
	}
}

// failure carries a worker's panic to the caller.
type failure struct{ value any }

// Run calls task.Run for each part below parts, and returns when all are done.
// If one panics, Run panics with the same value, after the workers have left.
// The caller must hold the reservation, and may call Run more than once.
func Run(task Task, parts int) {
	job.task, job.threads, job.parts = task, threads, parts
	for i := range threads {
		job.shares[i].taken.Store(0)
	}
	if spinning.Load() == 0 {
		unhelped.Store(true)
	}
	job.state.Add(oneIssue + open)
	defer finish()
	if missing := threads - 1 - int(alive.Load()); missing > 0 {
		start(missing)
	}
	drain(0)
}

func start(workers int) {
	alive.Add(int32(workers))
	for range workers {
		go work()
	}
	// The scheduler holds back the newest goroutine for this core, and lets
	// another steal it only after a nap of 50 µs or so. Let that be a decoy.
	go func() {}()
}

// finish closes the job and waits for the workers inside it.
func finish() {
	job.state.And(^uint32(open))
	for i := 1; job.state.Load()&inside != 0; i++ {
		if i%(8*spinLoads) == 0 {
			runtime.Gosched()
		}
	}
	job.task = nil
	if f := job.failure.Load(); f != nil {
		job.failure.Store(nil)
		panic(f.value)
	}
}

// drain runs the parts of one thread's share, then whatever is left of the others'.
func drain(thread int) {
	for i := range job.threads {
		owner := (thread + i) % job.threads
		taken := &job.shares[owner].taken
		lo, hi := Range(job.parts, owner, job.threads)
		for lo+int(taken.Load()) < hi {
			if part := lo + int(taken.Add(1)) - 1; part < hi {
				job.task.Run(part)
			}
		}
	}
}

func work() {
	defer alive.Add(-1)
	debug.SetPanicOnFault(true) // a truncated mapped file is the caller's error, not a crash
	served := ^uint32(0)
	for idle := 0; idle < spinRounds; idle++ {
		spinning.Add(1)
		if unhelped.Load() {
			unhelped.Store(false)
		}
		for i := 0; i < spinLoads; i++ {
			s := job.state.Load()
			if s&open == 0 || s/oneIssue == served || !job.state.CompareAndSwap(s, s+1) {
				continue
			}
			served = s / oneIssue
			if help(int(s&inside) + 1) {
				idle = 0
			}
		}
		spinning.Add(-1)
		offered := time.Now()
		if runtime.Gosched(); time.Since(offered) > wanted {
			noteCrowding()
			return
		}
	}
}

// help works on the job that the worker has entered, unless that has its fill of threads.
func help(thread int) (needed bool) {
	defer func() {
		if r := recover(); r != nil {
			job.failure.CompareAndSwap(nil, &failure{r})
		}
		job.state.Add(^uint32(0))
	}()
	if thread >= job.threads {
		return false
	}
	drain(thread)
	return true
}
