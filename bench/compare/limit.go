package main

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/timing"
)

// cachedPiece is a length that copy moves through the cache on every CPU.
// Whether that is faster than one whole copy depends on the size, so both run.
const cachedPiece = 256 << 10

// copyTimes returns the seconds to copy n bytes on one thread and on two,
// spending about d in all.
func copyTimes(n, rounds int, d time.Duration) []float64 {
	src := bytes.Repeat([]byte{1}, n)
	dst := slices.Clone(src)
	t := timing.Best(rounds, d/time.Duration(4*rounds),
		copyTurn(dst, src, 1, n), copyTurn(dst, src, 1, cachedPiece),
		copyTurn(dst, src, 2, n), copyTurn(dst, src, 2, cachedPiece))
	return []float64{min(t[0], t[1]), min(t[2], t[3])}
}

// copyTurn has each thread copy its own share over and over. They never wait
// for each other, so this is a limit that no hand-off can reach.
func copyTurn(dst, src []byte, threads, piece int) timing.Turn {
	return func(d time.Duration) float64 {
		times := make([]float64, threads)
		var wg sync.WaitGroup
		var ready atomic.Int32
		for k := range threads {
			from, to := k*len(src)/threads, (k+1)*len(src)/threads
			turn := timing.Of(func() {
				for at := from; at < to; at += piece {
					copy(dst[at:min(at+piece, to)], src[at:])
				}
			}, false)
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
