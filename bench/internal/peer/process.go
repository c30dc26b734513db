package peer

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/timing"
)

// Process is a running peer. It is paused between requests, so that its
// spinning threads take no time from the next contestant.
type Process struct {
	Name, Version string
	Err           error // the first failure of a Turn

	cmd *exec.Cmd
	in  io.Writer
	out *json.Decoder
}

// Start starts cmd. Call Greet before anything else.
func Start(name string, cmd *exec.Cmd) (*Process, error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = os.Stderr
	tieToParent(cmd)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	return &Process{Name: name, cmd: cmd, in: in, out: json.NewDecoder(out)}, nil
}

// Greet waits until the peer is ready, and learns its version.
func (p *Process) Greet() error {
	reply, err := p.receive()
	p.Version = reply.Version
	return err
}

// Close ends the process.
func (p *Process) Close() {
	_ = p.cmd.Process.Kill() // it may have exited already
	_ = p.cmd.Wait()         // reports the kill
}

// Load gives the peer a job, and about d to rank its spellings of it.
func (p *Process) Load(job Load, d time.Duration) ([]Spelling, error) {
	reply, err := p.ask(Request{Load: &job, Seconds: d.Seconds()})
	return reply.Spellings, err
}

// Turn times one of the spellings that Load returned.
func (p *Process) Turn(spelling int) timing.Turn {
	return func(d time.Duration) float64 {
		reply, err := p.ask(Request{Spelling: spelling, Seconds: d.Seconds()})
		if p.Err == nil {
			p.Err = err
		}
		return reply.Seconds
	}
}

func (p *Process) ask(r Request) (Reply, error) {
	if err := resume(p.cmd.Process); err != nil {
		return Reply{}, err
	}
	err := json.NewEncoder(p.in).Encode(r)
	if r.Load != nil {
		for _, o := range slices.Concat(r.Load.Operands, r.Load.Want) {
			if err == nil {
				_, err = p.in.Write(o.Data)
			}
		}
	}
	if err != nil {
		return Reply{}, fmt.Errorf("writing to %s: %w", p.Name, err)
	}
	return p.receive()
}

func (p *Process) receive() (Reply, error) {
	var reply Reply
	if err := p.out.Decode(&reply); err != nil {
		return reply, fmt.Errorf("%s did not answer: %w", p.Name, err)
	}
	return reply, pause(p.cmd.Process)
}
