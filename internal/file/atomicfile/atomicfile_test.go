//go:build unix

package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(s string) func(*atomicfile.File) error {
	return func(w *atomicfile.File) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// expect checks the content of path and the number of files in its directory.
func expect(t *testing.T, path, content string, files int) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != content {
		t.Errorf("the file holds %q (%v), want %q", got, err, content)
	}
	if got, _ := os.ReadDir(filepath.Dir(path)); len(got) != files {
		t.Errorf("the directory holds %v, want %d files", got, files)
	}
}

func TestOldFileStaysUntilTheNewIsComplete(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 255))
	must(t, atomicfile.Write(path, 0, text("old")))
	must(t, atomicfile.Write(path, 0, func(w *atomicfile.File) error {
		defer func() {
			if got, _ := os.ReadFile(path); string(got) != "old" {
				t.Errorf("the file holds %q before the commit", got)
			}
		}()
		return text("new")(w)
	}))
	expect(t, path, "new", 1)
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	must(t, atomicfile.Write(path, 0, text("old")))
	err := atomicfile.Write(path, 0, func(w *atomicfile.File) error { return errors.Join(text("half")(w), io.ErrClosedPipe) })
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want fill's error", err)
	}
	expect(t, path, "old", 1)

	defer func() {
		if recover() == nil {
			t.Error("the panic was swallowed")
		}
		expect(t, path, "old", 1)
	}()
	must(t, atomicfile.Write(path, 0, func(*atomicfile.File) error { panic("fill") }))
}

func TestPermissions(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	path := filepath.Join(t.TempDir(), "a")
	for i, want := range []fs.FileMode{0o640, 0o600, 0o666, 0o755} {
		if i > 0 {
			must(t, os.Chmod(path, want))
		}
		must(t, atomicfile.Write(path, 0, text("x")))
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode() != want {
			t.Errorf("mode %v, want %v", info.Mode(), want)
		}
	}
}

func TestLinksAreFollowed(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	must(t, os.Symlink("target", link))
	for _, content := range []string{"created", "replaced"} {
		must(t, atomicfile.Write(link, 0, text(content)))
		expect(t, filepath.Join(dir, "target"), content, 2)
	}
}

func TestPipeIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	r, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	must(t, atomicfile.Write(path, 0, text("through")))
	if got, err := io.ReadAll(r); string(got) != "through" {
		t.Errorf("read %q (%v) from the pipe", got, err)
	}
	must(t, r.Close())
}

func TestErrorsNameTheDestination(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{filepath.Join(dir, "missing", "a"), dir} {
		if err := atomicfile.Write(path, 0, text("x")); err == nil || !strings.Contains(err.Error(), path+":") {
			t.Errorf("got %v, want an error about %s", err, path)
		}
	}
}

func TestTooLargeForTheDisk(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("space is reserved on Linux only")
	}
	path := filepath.Join(t.TempDir(), "a")
	must(t, atomicfile.Write(path, 0, text("old")))
	if err := atomicfile.Write(path, 1<<62, text("new")); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v, want ENOSPC", err)
	}
	expect(t, path, "old", 1)
}

func TestDescriptorIsAppendedTo(t *testing.T) {
	for _, flag := range []int{os.O_APPEND, 0} {
		log, link := filepath.Join(t.TempDir(), "log"), filepath.Join(t.TempDir(), "stdout")
		must(t, os.WriteFile(log, []byte("old "), 0o600))
		f, err := os.OpenFile(log, os.O_WRONLY|flag, 0)
		must(t, err)
		name := fmt.Sprint("/dev/fd/", f.Fd())
		if _, err := os.Stat(name); err != nil {
			t.Skip("this system does not name descriptors")
		}
		must(t, os.Symlink(name, link))
		must(t, atomicfile.Write(name, 0, text("one ")))
		must(t, atomicfile.Write(link, 0, text("two ")))
		_, err = f.WriteString("three")
		must(t, errors.Join(err, f.Close()))
		expect(t, log, "old one two three", 1)
	}
	ordinary := filepath.Join(t.TempDir(), "1")
	must(t, atomicfile.Write(ordinary, 0, text("x")))
	expect(t, ordinary, "x", 1)
}
