// Package parallel splits one job at a time across the cores that are free.
//
// The caller always works on its own job and never waits for a worker to
// start, so a busy machine costs it almost nothing. Workers spin briefly after
// a job, to catch the next one, and then exit: an idle program has none.
package parallel

import (
	"cmp"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/ndkernel/ndkernel/internal/machine"
)

// Task is a job that can be done in parts, in any order and at the same time.
//
// Workers may read only the heap, since a goroutine's stack can move. The compiler
// puts a Task there, with all that it points to, unless that was hidden from its escape analysis.
type Task interface {
	// Split is offered a number of parts and threads, and returns how many parts to make, at most that many.
	Split(parts, threads int) int
	// Run does one of the parts. If there is only one, Split may not have been called.
	Run(part, parts int)
}

const (
	// MinCost is the work, in nanoseconds on one core, that repays handing a
	// share to a worker that is already spinning. BenchmarkHandOff sets it.
	MinCost = 4000
	// MaxCost is where estimates stop: far past any threshold, and low enough that a sum of them fits 32 bits.
	MaxCost = 1 << 26
	// startCost is the work that repays starting a worker, in one job or in a burst of them.
	startCost = 50_000
	// maxThreads is enough to saturate memory on large machines.
	maxThreads = 16
	// partsPerThread lets a thread that starts late or is slowed shed some of its share.
	partsPerThread = 4
	// maxParts is the most parts that a Task is offered.
	maxParts = maxThreads * partsPerThread
)

var (
	limit  atomic.Int32 // the setting of SetMaxThreads
	forced atomic.Int32 // the setting of Force
	epoch  = time.Now()
)

// caller is what only callers touch.
var caller struct {
	_                  cpu.CacheLinePad
	reserved           atomic.Bool
	threads            int          // for the job that holds the reservation
	last               notice       // of its latest job
	burstEnd, burstSum atomic.Int64 // when the last short job was due to end, and the work in its burst
	_                  cpu.CacheLinePad
}

// SetMaxThreads caps the threads of one job, and returns the previous cap. Zero or less removes it.
func SetMaxThreads(n int) int { return int(limit.Swap(int32(min(max(n, 0), 1<<30)))) }

// Force offers n threads to every job, however small it is, until restore is called. It is for tests.
func Force(n int) (restore func()) {
	old := forced.Swap(int32(min(n, maxThreads)))
	return func() { forced.Store(old) }
}

// Worth reports whether Do might split a job of the given cost.
func Worth(cost int) bool { return cost >= MinCost || forced.Load() > 1 }

// Do carries out a task that would take cost nanoseconds on one core, on as
// many threads as repay it. If a part panics, Do panics with the same value.
func Do(task Task, cost int) {
	if offer := reserve(cost); offer < 2 || !share(task, offer) {
		task.Run(0, 1)
	}
}

// share runs a task in up to the given number of parts, unless it cannot be split. Either way it ends the reservation.
func share(task Task, offer int) bool {
	defer caller.reserved.Store(false)
	parts := task.Split(offer, caller.threads)
	if parts > 1 {
		run(task, parts)
	}
	return parts > 1
}

// reserve returns how many parts to make of a job. More than 1 means that the caller now holds the workers.
func reserve(cost int) (parts int) {
	if !Worth(cost) || caller.reserved.Load() {
		return 1
	}
	n, each := int(forced.Load()), 2
	if n == 0 {
		n, each = affordable(cost), min(partsPerThread, 1+cost/(8*MinCost))
	}
	if n < 2 || !caller.reserved.CompareAndSwap(false, true) {
		return 1
	}
	caller.threads = n
	return n * each
}

// affordable returns the number of threads that a job of the given cost can use well.
func affordable(cost int) int {
	most := min(cmp.Or(int(limit.Load()), maxThreads), maxThreads, 1+cost/MinCost)
	switch alive := workers.alive.Load() > 0; {
	case most == 1 || alive && workers.absent.Load(): // with no core for them, splitting would only add to the work
		return 1
	case alive:
		return min(most, int(workers.cores.Load()))
	case cost < startCost && !inBurst(cost):
		return 1
	}
	return min(most, countCores())
}

// inBurst notes a short job that found no worker, and reports whether
// enough of them have come in a row to repay starting one.
func inBurst(cost int) bool {
	const slack = 4 // costs are estimates, and cache misses can multiply them
	now := int64(time.Since(epoch))
	if now < workers.restUntil.Load() {
		return false
	}
	if now-caller.burstEnd.Swap(now+slack*int64(cost)) > startCost {
		caller.burstSum.Store(0)
	}
	return caller.burstSum.Add(int64(cost)) >= startCost
}

// Grain is a number of elements of any type that makes whole vectors, cache lines and words of a mask.
const Grain = machine.CacheLine

// Aligned is Range with bounds at multiples of Grain, if the pieces are long enough.
func Aligned(n, part, parts int) (lo, hi int) {
	if n < 4*Grain*parts {
		return Range(n, part, parts)
	}
	lo, hi = Range((n+Grain-1)/Grain, part, parts)
	return lo * Grain, min(hi*Grain, n)
}

// Range returns the bounds of one of parts nearly equal pieces of n items.
func Range(n, part, parts int) (lo, hi int) {
	at := func(i int) int { return n/parts*i + n%parts*i/parts }
	return at(part), at(part + 1)
}
