// Package atomicfile replaces a file in one step: readers see the old content
// or the new, and a failed write leaves the old.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxLinks bounds a chain of symbolic links, as the operating system does.
const maxLinks = 40

// Write calls fill with a temporary file beside path, and renames that to path
// if fill succeeds. Otherwise it removes the temporary file, even if fill panics.
//
// An existing file keeps its permissions, and a symbolic link is followed.
// A device or a pipe cannot be replaced, so it is written to directly.
// size is about how many bytes fill writes, or 0; they are reserved beforehand.
//
// Nothing is synced: the guarantee covers the process failing, not the machine.
func Write(path string, size int64, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, nil, size, fill)
	case err != nil:
		return err
	case old.Mode().IsRegular():
		return replace(path, old, size, fill)
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(f), f.Close())
}

func replace(path string, old fs.FileInfo, size int64, fill func(io.Writer) error) (err error) {
	target := followLinks(path)
	dir, _ := filepath.Split(target)
	temp := dir + ".nd-" + rand.Text() + ".tmp"
	defer func() {
		// The caller never heard of the temporary file.
		if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == temp {
			e.Path = path
		}
	}()

	perm := fs.FileMode(0o666)
	if old != nil {
		perm = old.Mode().Perm()
	}
	f, err := os.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	// After a success, both find nothing left to do.
	defer func() { _, _ = f.Close(), os.Remove(temp) }()

	if old != nil {
		// Restore the bits that the umask took. File systems without permissions refuse.
		_ = f.Chmod(perm)
	}
	if err := fillReserved(f, size, fill); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(temp, target)
}

// followLinks returns the name that writing to path would create or change.
// Unlike filepath.EvalSymlinks, it follows a link to a file that is yet to be made.
func followLinks(path string) string {
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			// Not filepath.Join: cleaning ".." is wrong if dir is itself a link.
			dir, _ := filepath.Split(path)
			next = dir + next
		}
		path = next
	}
	return path
}
