package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const (
	progressDelay    = time.Second
	progressInterval = 200 * time.Millisecond
)

// A progress shows on one line of a terminal how much has been written.
type progress struct {
	terminal io.Writer
	width    int // of the longest line shown
}

// newProgress returns a progress that shows nothing unless stderr is a terminal.
func newProgress(stderr io.Writer) *progress {
	if isTerminal(stderr) {
		return &progress{terminal: stderr}
	}
	return &progress{terminal: io.Discard}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// show takes a total of 0 for one that is not known.
func (p *progress) show(written, total int64, elapsed time.Duration) {
	if elapsed < progressDelay {
		return
	}
	const mib = 1 << 20
	line := fmt.Sprintf("writing: %.1f MiB", float64(written)/mib)
	if total > 0 {
		line += fmt.Sprintf(" of %.1f (%d%%)", float64(total)/mib, int(100*min(float64(written)/float64(total), 1)))
	}
	line += fmt.Sprintf(", %d s", elapsed/time.Second)
	p.width = max(p.width, len(line))
	_, _ = fmt.Fprintf(p.terminal, "\r%-*s", p.width, line)
}

func (p *progress) erase() {
	if p.width > 0 {
		_, _ = io.WriteString(p.terminal, "\r"+strings.Repeat(" ", p.width)+"\r")
	}
	p.width = 0
}
