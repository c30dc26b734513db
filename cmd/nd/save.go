package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
)

// hangUp is SIGHUP, which not every platform's syscall package names.
const hangUp = syscall.Signal(1)

// outputs is the files that one command writes. None replaces its old version until all are complete.
type outputs struct {
	stdout counter
	total  atomic.Int64 // the bytes expected in the files begun so far

	mu      sync.Mutex
	files   []*atomicfile.File
	folders []string // that were made for them, outermost first
	ended   bool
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

// save calls work, which writes to outputs, and commits them if it succeeds. Meanwhile it
// shows progress, and answers a signal by leaving everything as it was. name is for messages.
func save(name string, std streams, work func(*outputs) error) error {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, hangUp} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	o := &outputs{stdout: counter{w: std.out}}
	defer o.discard()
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
			if err != nil {
				return err
			}
			return o.commit()
		case s := <-signals:
			return fmt.Errorf("%s was not written: %v", name, s)
		case <-ticker.C:
			p.show(o.written(), o.total.Load(), time.Since(start))
		}
	}
}

// write has fill write the new content of path, or write to standard output if that is "-". size is as for atomicfile.Create.
func (o *outputs) write(path string, size int64, fill func(io.Writer) error) error {
	o.total.Add(size)
	if path == "-" {
		return fill(&o.stdout)
	}
	f, err := atomicfile.Create(path, size) // For a pipe this waits for a reader, so it must not hold the lock.
	if err != nil {
		return err
	}
	if err := o.change(func() error { o.files = append(o.files, f); return nil }); err != nil {
		f.Discard()
		return err
	}
	if err := fill(f); err != nil {
		return err
	}
	return f.Sync()
}

// makeFolder makes a folder and any that are missing above it. They are removed again if the command fails.
func (o *outputs) makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := o.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	return o.change(func() error {
		err := os.Mkdir(path, 0o777)
		if err == nil {
			o.folders = append(o.folders, path)
		}
		return err
	})
}

// change calls f under the lock, unless a signal has ended the command.
func (o *outputs) change(f func() error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ended {
		return fs.ErrClosed
	}
	return f()
}

func (o *outputs) written() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := o.stdout.n.Load()
	for _, f := range o.files {
		n += f.Written()
	}
	return n
}

func (o *outputs) commit() error {
	for _, f := range o.files {
		if err := f.Commit(); err != nil {
			return err
		}
	}
	o.folders = nil
	return nil
}

func (o *outputs) discard() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	for _, f := range o.files {
		f.Discard()
	}
	for _, folder := range slices.Backward(o.folders) {
		_ = os.Remove(folder) // It stays if it is not empty.
	}
}
