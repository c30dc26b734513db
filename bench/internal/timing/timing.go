// Package timing times contestants in alternating turns.
package timing

import (
	"math"
	"runtime/metrics"
	"time"
)

// Turn runs a contestant for about d, and returns its mean seconds per call.
type Turn func(d time.Duration) float64

// minTurns is how many turns a contestant gets however slow it is.
const minTurns = 3

// Best gives each contestant a turn in each round, and returns each one's best
// mean. A contestant whose one call outlasts several turns sits those rounds
// out. A nil contestant gets NaN.
func Best(rounds int, d time.Duration, turns ...Turn) []float64 {
	best, taken := make([]float64, len(turns)), make([]float64, len(turns))
	for round := range rounds {
		for k := range turns {
			if round%2 == 1 { // so that none always inherits the same caches
				k = len(turns) - 1 - k
			}
			switch turn := turns[k]; {
			case turn == nil:
				best[k] = math.NaN()
			case round == 0:
				best[k], taken[k] = turn(d), 1
			case round < minTurns || taken[k]*best[k] <= float64(round)*d.Seconds():
				best[k], taken[k] = min(best[k], turn(d)), taken[k]+1
			}
		}
	}
	return best
}

const (
	// warmShare is the part of a turn that fills the caches and wakes the workers.
	warmShare = 4
	// slowCall is so long that warming up makes no difference to it.
	slowCall = 10 * time.Millisecond
)

// Of returns the Turn of f, or nil if f is nil. If f allocates, it is timed from
// the end of one garbage collection to the end of a later one, so that it pays
// for its garbage as a running program does. Forcing a collection instead would
// give pages back to the system, and time the faults that fetch them again.
func Of(f func(), allocates bool) Turn {
	if f == nil {
		return nil
	}
	repeat := Repeat
	if allocates {
		repeat = repeatToCollection
	}
	return func(d time.Duration) float64 {
		calls, elapsed := repeat(f, d/warmShare)
		if allocates || elapsed < max(d, slowCall) {
			calls, elapsed = repeat(f, d-d/warmShare)
		}
		return elapsed.Seconds() / float64(calls)
	}
}

// Repeat calls f at least once and for at least d, reading the clock rarely.
func Repeat(f func(), d time.Duration) (calls int, elapsed time.Duration) {
	start := time.Now()
	for batch := 1; ; batch = calls/4 + 1 {
		for range batch {
			f()
		}
		calls += batch
		if elapsed = time.Since(start); elapsed >= d {
			return calls, elapsed
		}
	}
}

// repeatToCollection is Repeat, continued until a collection ends. It gives up
// on work that makes garbage so slowly that collections cost it little.
func repeatToCollection(f func(), d time.Duration) (calls int, elapsed time.Duration) {
	const patience, minCalls, many, pollsPerTurn = 5, 4, 4, 16
	before := collections()
	calls, elapsed = Repeat(f, d)
	switch n := collections(); {
	case n-before >= many: // a part of one more cycle matters little
		return calls, elapsed
	case calls > 1: // none is known to have ended in the last call
		before = n
	}
	for collections() == before && (elapsed < patience*d || calls < minCalls) {
		n, t := Repeat(f, d/pollsPerTurn)
		calls, elapsed = calls+n, elapsed+t
	}
	return calls, elapsed
}

func collections() uint64 {
	sample := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Settle waits, for 200 ms at most, until no thread of this process is
// spinning or collecting, so that the next contestant has every core.
func Settle() {
	const nap = time.Millisecond
	for range 200 {
		before := CPUTime()
		time.Sleep(nap)
		if CPUTime()-before < nap/4 {
			return
		}
	}
}
