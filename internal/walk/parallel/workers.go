package parallel

import (
	"math/bits"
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
)

// workers is read for every job, so it is written only when it changes.
var workers struct {
	_      cpu.CacheLinePad
	alive  atomic.Int32
	seats  atomic.Uint32 // a bit for each thread number in use
	cores  atomic.Int32  // GOMAXPROCS, which takes the scheduler's lock to ask for
	absent Flag          // none has been on a core since a job went without help

	crowdedAt, restUntil atomic.Int64 // when one last gave up its core, and when short jobs may start one again
	_                    cpu.CacheLinePad
}

// countCores returns GOMAXPROCS, and notes it.
func countCores() int {
	n := int32(runtime.GOMAXPROCS(0))
	if workers.cores.Load() != n {
		workers.cores.Store(n)
	}
	return int(n)
}

// hire starts workers until there are n.
func hire(n int) {
	missing := int32(n) - workers.alive.Load()
	if missing <= 0 {
		return
	}
	workers.alive.Add(missing)
	for range missing {
		go work()
	}
	// The scheduler holds back the newest goroutine for this core, and lets
	// another steal it only after a nap of 50 µs or so. Let that be a decoy.
	go func() {}()
}

// sit takes the lowest free thread number. The caller's is 0.
func sit() (thread int) {
	for {
		thread = bits.TrailingZeros32(^(workers.seats.Load() | 1))
		if workers.seats.Or(1<<thread)&(1<<thread) == 0 {
			return thread
		}
	}
}

func work() {
	thread := sit()
	defer workers.alive.Add(-1)
	defer workers.seats.And(^uint32(1 << thread))
	debug.SetPanicOnFault(true) // a truncated mapped file is the caller's error, not a crash
	var served notice
	for idle := 0; idle < spinRounds; idle++ {
		workers.absent.Clear()
		n := served
		for i := 0; i < spinLoads && n == served; i++ {
			n = notice(job.notice.Load())
		}
		if n != served && thread < n.threads() {
			n.drain(thread)
			idle = 0
		}
		served = n
		countCores()
		offered := time.Since(epoch)
		runtime.Gosched()
		if time.Since(epoch)-offered > wanted {
			noteCrowding()
			return
		}
	}
}

// noteCrowding records that a worker had to wait for its core. If that keeps
// happening, as under frequent garbage collection, short jobs do better alone.
func noteCrowding() {
	const often, rest = time.Millisecond, 5 * time.Millisecond
	if now := int64(time.Since(epoch)); now-workers.crowdedAt.Swap(now) < int64(often) {
		workers.restUntil.Store(now + int64(rest))
	}
}
