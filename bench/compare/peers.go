package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/peer"
	"github.com/ndkernel/ndkernel/bench/internal/work"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
)

// The peers' program is these three files, end to end.
var (
	//go:embed indexing.py
	indexingScript string
	//go:embed onnx.py
	onnxScript string
	//go:embed peer.py
	peerScript string
)

// gorgonia is the one peer in Go. It sets no target.
const gorgonia = "gorgonia"

// A rival is a library on a number of threads. Each gets a process, so that none shares a thread pool or a heap.
type rival struct {
	library string
	threads int // 0 if it has no one setting for them
}

var rivals = []rival{
	{work.NumPy, 0}, {work.PyTorch, 1}, {work.PyTorch, 2}, {gorgonia, 0},
	{work.OpenCV, 1}, {work.OpenCV, 2}, {work.Polars, 0}, {work.Arrow, 0},
	{work.Numba, 1}, {work.Numba, 2}, {work.ONNX, 1}, {work.ONNX, 2},
}

func isSpecialist(library string) bool {
	return library != work.NumPy && library != work.PyTorch && library != gorgonia
}

// enters reports whether a library has spellings of a job, and the flags let it run.
func enters(library string, job *work.Job) bool {
	switch {
	case *goOnly:
		return false
	case library == gorgonia:
		return *withGorgonia && job.IsIndexing()
	case isSpecialist(library):
		return *specialists != "" && job.Spellings[library] != nil
	}
	return job.IsIndexing() && job.Specialists == nil || job.Spellings[library] != nil
}

// process returns the process of a rival, and starts it when it is first needed.
func (r *referee) process(who rival) (p *peer.Process, err error) {
	if p = r.peers[who]; p != nil {
		return p, nil
	}
	interpreter := *python
	if isSpecialist(who.library) {
		interpreter = *specialists
	}
	cmd := exec.Command(interpreter, "-c", indexingScript+onnxScript+peerScript, who.library, fmt.Sprint(who.threads))
	if who.library == gorgonia {
		if r.scratch, err = os.MkdirTemp("", "compare"); err != nil {
			return nil, err
		}
		if cmd, err = buildGorgonia(r.scratch); err != nil {
			return nil, fmt.Errorf("building bench/gorgonia: %w", err)
		}
	}
	if p, err = peer.Start(who.library, cmd); err == nil {
		r.peers[who], err = p, p.Greet()
	}
	if err != nil {
		return nil, fmt.Errorf("%w (see -python, -specialists and -go-only)", err)
	}
	return p, nil
}

func buildGorgonia(dir string) (*exec.Cmd, error) {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/ndkernel/ndkernel").Output()
	if err != nil {
		return nil, err
	}
	program := filepath.Join(dir, "gorgonia.exe")
	build := exec.Command("go", "build", "-o", program)
	build.Dir, build.Stderr = filepath.Join(strings.TrimSpace(string(root)), "bench", "gorgonia"), os.Stderr
	cmd := exec.Command(program)
	// One of its dependencies panics at start-up unless this names the Go release.
	release := regexp.MustCompile(`go1\.\d+`).FindString(runtime.Version())
	cmd.Env = append(os.Environ(), "ASSUME_NO_MOVING_GC_UNSAFE_RISK_IT_WITH="+release)
	return cmd, build.Run()
}

func (r *referee) close() {
	for _, p := range r.peers {
		p.Close()
	}
	if r.scratch != "" {
		_ = os.RemoveAll(r.scratch) // only a temporary file is at stake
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
