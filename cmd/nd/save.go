package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
)

// hangUp is SIGHUP, which not every platform's syscall package names.
const hangUp = syscall.Signal(1)

// save writes a to path, in the format of its extension, under the given name if the format has names.
func save(path, name string, a array, stderr io.Writer) error {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, hangUp} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	format, size := extension(path), a.bytes()
	if format == ".png" {
		size = 0 // unknown
	}
	return atomicfile.Write(path, size, func(w *atomicfile.File) error {
		p := newProgress(w, size, stderr)
		defer p.erase()
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()

		// Writing goes on aside, so that a signal is answered even if the disk is slow.
		// Returning removes the temporary file and closes it, which stops the writer.
		done := make(chan error, 1)
		go func() { done <- catching(func() error { return a.write(p, format, name) }) }()
		for start := time.Now(); ; {
			select {
			case err := <-done:
				return err
			case s := <-signals:
				return fmt.Errorf("%s was not written: %v", path, s)
			case <-ticker.C:
				p.show(time.Since(start))
			}
		}
	})
}
