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
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
)

//go:embed peer.py
var script string

// The peers, in the order of the columns. Those before gorgoniaPeer set the targets.
const (
	numpyPeer = iota
	torch1Peer
	torch2Peer
	gorgoniaPeer
)

var peerNames = [...]string{"NumPy", "PyTorch 1", "PyTorch 2", "gorgonia"}

// startPeers gives each peer a process, so that none shares a thread pool or a heap.
func (r *referee) startPeers(python string, gorgonia bool) error {
	commands := []*exec.Cmd{
		numpyPeer:  exec.Command(python, "-c", script, "numpy", "1"),
		torch1Peer: exec.Command(python, "-c", script, "torch", "1"),
		torch2Peer: exec.Command(python, "-c", script, "torch", "2"),
	}
	if gorgonia {
		dir, err := os.MkdirTemp("", "compare")
		if err != nil {
			return err
		}
		r.scratch = dir
		cmd, err := buildGorgonia(dir)
		if err != nil {
			return fmt.Errorf("building bench/gorgonia (-gorgonia=false leaves it out): %w", err)
		}
		commands = append(commands, cmd)
	}
	for k, cmd := range commands {
		p, err := peer.Start(peerNames[k], cmd)
		if err != nil {
			return fmt.Errorf("%w (see -python and -go-only)", err)
		}
		r.peers = append(r.peers, p)
	}
	for _, p := range r.peers {
		if err := p.Greet(); err != nil {
			return fmt.Errorf("%w (see -python and -go-only)", err)
		}
	}
	return nil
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
	for k, p := range r.peers {
		if k != torch2Peer {
			text += ", " + strings.Fields(p.Name)[0] + " " + p.Version
		}
	}
	return fmt.Sprintf("%s. Best of %d turns.", text, r.rounds)
}
