package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/peer"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// referee races the contestants, one row at a time.
type referee struct {
	budget  time.Duration
	rounds  int
	peers   []*peer.Process
	scratch string // a directory to remove at the end
}

// The places in a race. All but the limits have one for each work.Mode.
const (
	oursPlace  = 0
	loopPlace  = 2
	densePlace = 4 // a plain copy of the result
	limitPlace = 6 // a copy of the traffic, then the bare loads
	peersPlace = 8
)

// race returns a result for each mode that the row has.
func (r *referee) race(row spec.Row) ([]result, error) {
	row.AnyOrder = true
	job := work.New(row.Spec)
	want, err := job.Check(job.Modes()...)
	if err != nil {
		return nil, err
	}
	turns := []timing.Turn{
		timing.Of(job.Ours[work.Reuse], false), timing.Of(job.Ours[work.Alloc], true),
		timing.Of(job.Loop[work.Reuse], false), timing.Of(job.Loop[work.Alloc], true),
		nil, nil, nil, nil,
	}
	if job.Ours[work.Alloc] != nil {
		dense := job.DenseCopies()
		turns[densePlace], turns[densePlace+1] = timing.Of(dense[work.Reuse], false), timing.Of(dense[work.Alloc], true)
	}
	for _, p := range r.peers {
		fastest, err := r.enter(p, row.Name, job, want)
		if err != nil {
			return nil, err
		}
		turns = append(turns, fastest[:]...)
	}
	times := r.time(turns)
	if row.Family != spec.View { // afterwards, because its buffers would make collections rarer
		copy(times[limitPlace:], limits(job, r.rounds, r.budget/10))
	}
	for _, p := range r.peers {
		if p.Err != nil {
			return nil, p.Err
		}
	}
	var results []result
	for _, mode := range job.Modes() {
		results = append(results, newResult(row, job, mode, times))
	}
	return results, nil
}

// time shares the budget among the contestants. Each starts with the cores idle.
func (r *referee) time(turns []timing.Turn) []float64 {
	n := 0
	for k, turn := range turns {
		if turn != nil {
			n++
			turns[k] = func(d time.Duration) float64 { timing.Settle(); return turn(d) }
		}
	}
	runtime.GC() // the last row's inputs
	return timing.Best(r.rounds, r.budget/time.Duration(n*r.rounds), turns...)
}

// enter loads the job into a peer, and returns its fastest spelling in each mode.
func (r *referee) enter(p *peer.Process, name string, job *work.Job, want []byte) (fastest [2]timing.Turn, err error) {
	operands := append(job.Operands(), spec.Operand{Name: "want", Type: spec.U8, Shape: []int{len(want)}, Data: want})
	spellings, err := p.Load(peer.Load{Spec: job.Spec, Result: job.Result, Operands: operands}, r.budget/15)
	if err != nil {
		return fastest, err
	}
	isTarget := p.Name != peerNames[gorgoniaPeer]
	best := [2]float64{math.Inf(1), math.Inf(1)}
	for k, s := range spellings {
		if *verbose {
			fmt.Fprintf(os.Stderr, "%s: %s: %s\n", name, p.Name, describe(s))
		}
		if s.Wrong && isTarget {
			return fastest, fmt.Errorf("%s: %s", p.Name, describe(s))
		}
		mode := work.Reuse
		if s.Allocates {
			mode = work.Alloc
		}
		if !s.Wrong && s.Refused == "" && s.Seconds < best[mode] {
			best[mode], fastest[mode] = s.Seconds, p.Turn(k)
		}
	}
	if isTarget && math.IsInf(slices.Min(best[:]), 1) {
		return fastest, fmt.Errorf("%s ran no spelling (see -v)", p.Name)
	}
	return fastest, nil
}

func describe(s peer.Spelling) string {
	switch {
	case s.Refused != "":
		return s.Code + " is refused: " + s.Refused
	case s.Wrong:
		return s.Code + " gives another answer"
	default:
		return fmt.Sprintf("%7s µs  %s", timing.Micros(s.Seconds), s.Code)
	}
}
