//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
)

// expectAbandoned checks that a save during which event happens fails, and leaves no trace.
func expectAbandoned(t *testing.T, cause string, event func()) {
	t.Helper()
	path := filetest.Temp(t, "out.npy", []byte("old"))
	err := save(path, streams{}, func(o *outputs) error {
		whole := func(w io.Writer) error { _, err := io.WriteString(w, "new"); return err }
		shard := filepath.Join(filepath.Dir(path), "new", "folder", "b")
		return errors.Join(o.write(path, 0, whole), o.WriteMember(shard, 0, func(w *atomicfile.File) error {
			defer event()
			return whole(w)
		}))
	})
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want an error with %q", err, cause)
	}
	if files := nd.Must(os.ReadDir(filepath.Dir(path))); len(files) != 1 || string(filetest.Content(t, path)) != "old" {
		t.Errorf("%s: the directory holds %v, and the file %q", cause, files, filetest.Content(t, path))
	}
}

func TestInterruptLeavesNoTrace(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if signal.Ignored(s) {
			continue
		}
		expectAbandoned(t, s.String(), func() {
			nd.Must(0, syscall.Kill(os.Getpid(), s))
			<-t.Context().Done()
		})
	}
}

func TestPanicWithAnErrorLeavesNoTrace(t *testing.T) {
	expectAbandoned(t, "out of range", func() { filetest.Counting(1).At(1) })
}
