package main

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// cachedPiece is a length that copy moves through the cache on every CPU.
// Whether that is faster than one whole copy depends on the size, so both run.
const cachedPiece = 256 << 10

// limitOf returns the seconds that a job's memory traffic takes, spending about
// d in all: the longer of the fastest copy of the same bytes, and its bare loads if it has an index.
func limitOf(job *work.Job, rounds int, d time.Duration) float64 {
	src := bytes.Repeat([]byte{1}, job.Traffic()/2)
	dst := slices.Clone(src)
	copyBy := func(piece int) func(thread, threads int) {
		return func(thread, threads int) {
			for at, to := thread*len(src)/threads, (thread+1)*len(src)/threads; at < to; at += piece {
				copy(dst[at:min(at+piece, to)], src[at:])
			}
		}
	}
	var turns []timing.Turn
	for _, share := range []func(thread, threads int){copyBy(len(src)), copyBy(cachedPiece), job.BareLoads()} {
		turns = append(turns, sharedTurn(share, 1), sharedTurn(share, 2))
	}
	t := timing.Best(rounds, d/time.Duration(len(turns)*rounds), turns...)
	if loads := fastest(t[4:]...); loads > fastest(t[:4]...) {
		return loads
	}
	return fastest(t[:4]...)
}

// sharedTurn has each thread do its own share over and over. They never wait
// for each other, so this is a limit that no hand-off can reach.
func sharedTurn(share func(thread, threads int), threads int) timing.Turn {
	if share == nil {
		return nil
	}
	return func(d time.Duration) float64 {
		times := make([]float64, threads)
		var wg sync.WaitGroup
		var ready atomic.Int32
		for k := range threads {
			turn := timing.Of(func() { share(k, threads) }, false)
			wg.Go(func() {
				for ready.Add(1); int(ready.Load()) < threads; { // or one might finish before the other starts
					runtime.Gosched()
				}
				times[k] = turn(d)
			})
		}
		wg.Wait()
		return slices.Max(times)
	}
}
