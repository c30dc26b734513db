package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const (
	progressDelay    = time.Second
	progressInterval = 200 * time.Millisecond
)

// A progress counts the bytes that are written through it, and shows them on one line of a terminal.
type progress struct {
	w        io.Writer
	written  atomic.Int64
	total    int64 // 0 if unknown
	terminal io.Writer
	width    int // of the line on show
}

// newProgress returns a progress that shows nothing unless stderr is a terminal.
func newProgress(w io.Writer, total int64, stderr io.Writer) *progress {
	p := &progress{w: w, total: total, terminal: io.Discard}
	if f, ok := stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.terminal = f
	}
	return p
}

func (p *progress) Write(b []byte) (int, error) {
	n, err := p.w.Write(b)
	p.written.Add(int64(n))
	return n, err
}

func (p *progress) show(elapsed time.Duration) {
	if elapsed < progressDelay {
		return
	}
	const mib = 1 << 20
	written := float64(p.written.Load())
	line := fmt.Sprintf("writing: %.1f MiB", written/mib)
	if total := float64(p.total); total > 0 {
		line += fmt.Sprintf(" of %.1f (%d%%)", total/mib, int(100*min(written/total, 1)))
	}
	line += fmt.Sprintf(", %d s", elapsed/time.Second)
	p.width = len(line) // The numbers only grow, so each line covers the last.
	_, _ = io.WriteString(p.terminal, "\r"+line)
}

func (p *progress) erase() {
	if p.width > 0 {
		_, _ = io.WriteString(p.terminal, "\r"+strings.Repeat(" ", p.width)+"\r")
	}
}
