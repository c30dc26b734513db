package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/peer"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
)

// referee races the contestants, one row at a time.
type referee struct {
	budget time.Duration
	rounds int
	peers  map[rival]*peer.Process
}

// wrongAnswer is a disagreement between contestants. It spoils only its own row.
type wrongAnswer struct{ error }

// The contestants that are not peers or lower tiers.
const (
	ours      = "ours"
	plainLoop = "loop"
)

// entry is one contestant in one mode.
type entry struct {
	name    string
	mode    work.Mode
	turn    timing.Turn
	seconds float64 // per call; for a peer, at first from its short trial
}

func checkedJob(row work.Row) (*work.Job, []spec.Operand, error) {
	row.AnyOrder = true
	job := work.New(row)
	want, err := job.Check(job.Modes()...)
	if err != nil {
		job.Close()
		return nil, nil, wrongAnswer{err}
	}
	return job, want, nil
}

func (r *referee) race(row work.Row) (result, error) {
	job, want, err := checkedJob(row)
	if err != nil {
		return result{}, err
	}
	defer job.Close()
	entrants, err := r.entrants(job)
	if err != nil {
		return result{}, fmt.Errorf("%w (see -python, -jax, -specialists and -go-only)", err)
	}
	entries := goEntries(job)
	for _, who := range entrants {
		fastest, err := r.enter(who, job, want)
		if err != nil {
			return result{}, err
		}
		entries = append(entries, fastest...)
	}
	r.time(entries)
	for _, who := range entrants {
		err = errors.Join(err, r.peers[who].Err)
	}
	for k := range entries {
		entries[k].turn = nil // which would keep the inputs alive
	}
	repeatsView := row.Via == spec.ViaString // in another spelling
	return result{row.Name, job.About, job.Whole, !repeatsView, entries}, err
}

func goEntries(job *work.Job) (entries []entry) {
	for _, mode := range job.Modes() {
		add := func(name string, f func(), tier isa.Tier) {
			if turn := timing.Of(f, mode == work.Alloc); turn != nil {
				entries = append(entries, entry{name: name, mode: mode, turn: func(d time.Duration) float64 {
					defer isa.Force(tier)()
					return turn(d)
				}})
			}
		}
		add(ours, job.Ours[mode], isa.Active())
		add(plainLoop, job.Loop[mode], isa.Active())
		for _, tier := range lowerTiers() {
			add(tier.String(), job.Ours[mode], tier)
		}
	}
	return entries
}

// lowerTiers lists those that -tiers asks for, best first.
func lowerTiers() (lower []isa.Tier) {
	for _, tier := range isa.Available() {
		if listed(*tiers, tier.String()) && tier < isa.Active() {
			lower = append([]isa.Tier{tier}, lower...)
		}
	}
	return lower
}

// outclassed is how much slower than another of its library a peer's entry must be in the trial to stay out of the race.
const outclassed = 2.5

// time shares the budget among the entries. Each starts with the cores idle.
func (r *referee) time(entries []entry) {
	var racing []*entry
	var turns []timing.Turn
	for k := range entries {
		if e := &entries[k]; e.seconds <= outclassed*best(entries, []string{e.name}, e.mode, work.Alloc) {
			racing = append(racing, e)
			turns = append(turns, func(d time.Duration) float64 { timing.Settle(); return e.turn(d) })
		}
	}
	runtime.GC() // the last row's inputs
	for k, seconds := range timing.Best(r.rounds, r.budget/time.Duration(len(turns)*r.rounds), turns...) {
		racing[k].seconds = seconds
	}
}

// enter loads the job into a peer, and returns its fastest spelling in each mode.
func (r *referee) enter(who rival, job *work.Job, want []spec.Operand) (entries []entry, err error) {
	p := r.peers[who]
	spellings, err := p.Load(peer.Load{
		Spec: job.Spec, Result: job.Result, Operands: job.Operands(), Want: want,
		Indexing: job.IsIndexing(), Spellings: job.Spellings[who.library],
		Target: job.Target, Error: job.Error, Distance: job.Distance, Outliers: job.Outliers,
	}, r.budget/15)
	if err != nil {
		return nil, err
	}
	var fastest [2]entry
	for k, s := range spellings {
		if *verbose {
			fmt.Fprintf(os.Stderr, "%s: %s %d: %s\n", job.Name, p.Name, who.threads, describe(s))
		}
		if s.Wrong {
			return nil, wrongAnswer{fmt.Errorf("%s: %s", p.Name, describe(s))}
		}
		mode := work.Reuse
		if s.Allocates {
			mode = work.Alloc
		}
		if !s.Wrong && s.Refused == "" && (fastest[mode].turn == nil || s.Seconds < fastest[mode].seconds) {
			fastest[mode] = entry{who.library, mode, p.Turn(k), s.Seconds}
		}
	}
	for _, e := range fastest {
		if e.turn != nil {
			entries = append(entries, e)
		}
	}
	if entries == nil {
		return nil, wrongAnswer{fmt.Errorf("%s ran no spelling: %s", p.Name, describe(spellings[0]))}
	}
	return entries, nil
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
