//go:build linux || darwin

package npy_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

func TestThroughAPipe(t *testing.T) {
	path, want := filepath.Join(filetest.Dir(t), "pipe"), filetest.Counting(300, 200)
	filetest.OK(t, syscall.Mkfifo(path, 0o600))
	saved := make(chan error)
	go func() { saved <- npy.Save(path, want) }()
	got, err := npy.Map[int32](path)
	filetest.OK(t, err)
	filetest.OK(t, <-saved)
	filetest.Same(t, "Map", got, want)
	filetest.Refused(t, got.Fill(0), nd.ErrReadOnly)
}
