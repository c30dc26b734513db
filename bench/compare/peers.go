package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/peer"
	"github.com/ndkernel/ndkernel/bench/internal/work"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
)

var (
	//go:embed indexing.py
	indexingScript string
	//go:embed onnx.py
	onnxScript string
	//go:embed peer.py
	peerScript string

	program = work.SharedPython + indexingScript + onnxScript + peerScript
)

// A rival is a library on a number of threads. Each gets a process, so that none shares a thread pool or a heap.
type rival struct {
	library string
	threads int // 0 if it has no one setting for them
}

var rivals = []rival{
	{work.NumPy, 0}, {work.PyTorch, 1}, {work.PyTorch, 2}, {work.JAX, 1}, {work.JAX, 2},
	{work.OpenCV, 1}, {work.OpenCV, 2}, {work.Pillow, 0}, {work.Polars, 0}, {work.Arrow, 0},
	{work.Numba, 1}, {work.Numba, 2}, {work.ONNX, 1}, {work.ONNX, 2},
}

func libraries() (names []string) {
	for _, who := range rivals {
		names = append(names, who.library)
	}
	return slices.Compact(names)
}

// interpreter returns the Python that has the rival's library, or "" if the flags leave it out.
func (who rival) interpreter() string {
	switch {
	case *goOnly:
		return ""
	case who.library == work.JAX:
		return *jax
	case who.isEager() || who.library == work.Pillow:
		return *python
	}
	return *specialists
}

func (who rival) isEager() bool { return who.library == work.NumPy || who.library == work.PyTorch }

// spells reports whether the rival has spellings of a job. Those of indexing.py are for NumPy and PyTorch.
func (who rival) spells(job *work.Job) bool {
	if job.IsIndexing() && job.Specialists == nil {
		return who.isEager()
	}
	return job.Spellings[who.library] != nil
}

// entrants returns the rivals that race on a job. Those that are new start side by side.
func (r *referee) entrants(job *work.Job) (entrants []rival, err error) {
	var starting []*peer.Process
	for _, who := range rivals {
		if who.interpreter() == "" || !who.spells(job) {
			continue
		}
		entrants = append(entrants, who)
		if r.peers[who] != nil {
			continue
		}
		p, err := peer.Start(who.library, exec.Command(who.interpreter(), "-c", program, who.library, fmt.Sprint(who.threads)))
		if err != nil {
			return nil, err
		}
		r.peers[who], starting = p, append(starting, p)
	}
	for _, p := range starting {
		err = errors.Join(err, p.Greet())
	}
	return entrants, err
}

func (r *referee) close() {
	for _, p := range r.peers {
		p.Close()
	}
}

// setting says what ran, and on what.
func (r *referee) setting() string {
	machine := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // absent on other systems
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		machine = string(m[1])
	}
	text := fmt.Sprintf("%s, %d threads, tier %v, %s", machine, runtime.GOMAXPROCS(0), isa.Active(), runtime.Version())
	for _, who := range rivals {
		if p := r.peers[who]; p != nil && who.threads < 2 {
			text += ", " + p.Name + " " + p.Version
		}
	}
	return fmt.Sprintf("%s. Best of %d turns.", text, r.rounds)
}
