// Package filetest holds what the tests of the file formats and the command share.
package filetest

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// OK stops the test if there is an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Dir is t.TempDir for tests that may map files, which Windows does not delete until they are unmapped.
func Dir(t testing.TB) string {
	dir := t.TempDir()
	if runtime.GOOS == "windows" {
		t.Cleanup(func() {
			arrayio.Sweep()
			remove(dir)
			_ = os.Remove(filepath.Dir(dir)) // which the last of a test's folders leaves empty
		})
	}
	return dir
}

// remove is os.RemoveAll, which older versions of Wine do not support. TempDir reports anything that is left.
func remove(path string) {
	files, _ := os.ReadDir(path)
	for _, f := range files {
		remove(filepath.Join(path, f.Name()))
	}
	_ = os.Remove(path)
}

// Temp writes content to a file in a directory of its own, and returns its path.
func Temp(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(Dir(t), name)
	OK(t, os.WriteFile(path, content, 0o600))
	return path
}

// Content returns what the file at path holds.
func Content(t testing.TB, path string) []byte {
	t.Helper()
	b, err := os.ReadFile(path)
	OK(t, err)
	return b
}

// Refused checks that err is of the given kind and that its text has each of the words.
func Refused(t testing.TB, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got error %v, want one of kind %q", err, kind)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("error %q does not say %q", err, word)
		}
	}
}

// Documented checks that err, if there is one, is of a kind that a bad file may cause.
func Documented(t testing.TB, err error) {
	t.Helper()
	for _, kind := range []error{nil, arrayio.ErrFormat, arrayio.ErrType, nd.ErrTooLarge, nd.ErrShape} {
		if errors.Is(err, kind) {
			return
		}
	}
	t.Fatalf("error of no documented kind: %v", err)
}

// AllocatesUnder checks that f allocates fewer than limit bytes in all.
func AllocatesUnder(t testing.TB, limit uint64, f func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	if got := after.TotalAlloc - before.TotalAlloc; got >= limit {
		t.Errorf("allocated %d bytes, want under %d", got, limit)
	}
}
