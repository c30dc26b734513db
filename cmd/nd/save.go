package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
)

// hangUp is SIGHUP, which not every platform's syscall package names.
const hangUp = syscall.Signal(1)

// outputs is the files that one command writes, and its standard output.
type outputs struct {
	atomicfile.Batch
	stdout  counter
	guarded int // cells of a CSV file that got a leading '
}

// A counter counts the bytes that are written through it.
type counter struct {
	w io.Writer
	n atomic.Int64
}

func (c *counter) Write(b []byte) (int, error) {
	n, err := c.w.Write(b)
	c.n.Add(int64(n))
	return n, err
}

// An interruption is a signal that ended a save. The command then dies by it, so that a shell's loop stops too.
type interruption struct {
	outcome string
	signal  syscall.Signal
}

func (e interruption) Error() string { return e.outcome + ": " + e.signal.String() }

// save calls work, which writes to outputs, and commits them if it succeeds. Meanwhile it
// shows progress, and answers a signal by leaving everything as it was. name is for messages.
func save(name string, std streams, work func(*outputs) error) error {
	signals := make(chan os.Signal, 1)
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, hangUp} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	o := &outputs{stdout: counter{w: std.out}}
	defer o.Discard()
	p := newProgress(std.err)
	defer p.erase()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()

	// The work goes on aside, so that a signal is answered even if the disk is slow.
	// Returning closes the files, which stops it.
	done := make(chan error, 1)
	go func() { done <- catching(func() error { return work(o) }) }()
	for start := time.Now(); ; {
		select {
		case err := <-done:
			if err == nil {
				err = o.Commit()
			}
			if err != nil {
				return err
			}
			if p.erase(); o.guarded > 0 {
				_, _ = fmt.Fprintf(std.err, "nd: %s: put a ' before %d of the cells, to keep a spreadsheet from running any; to undo that, drop each cell's leading '\n", printable(name), o.guarded)
			}
			if len(signals) > 0 {
				return interruption{name + " was written", (<-signals).(syscall.Signal)}
			}
			return nil
		case s := <-signals:
			return interruption{name + " was not written", s.(syscall.Signal)}
		case <-ticker.C:
			written, expected := o.Progress()
			p.show(written+o.stdout.n.Load(), expected, time.Since(start))
		}
	}
}

// write has fill write the new content of path, or write to standard output if that is "-". size is as for atomicfile.Create.
func (o *outputs) write(path string, size int64, fill func(io.Writer) error) error {
	if path == "-" {
		return fill(&o.stdout)
	}
	return o.Write(path, size, func(f *atomicfile.File) error { return fill(f) })
}
