// Package atomicfile replaces a file in one step. Readers see the old content or
// the new, whether the write fails, the process dies or the power is cut.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
)

const (
	// maxLinks bounds a chain of symbolic links, as the operating system does.
	maxLinks = 40
	// flushEvery is how many bytes are written before the disk is told to start on them.
	// It then works while the next are copied, which bench/files measures.
	flushEvery = 8 << 20
	// sharedStore is the folder in which a download cache, such as Hugging Face's, keeps each content once
	// for all the revisions that link to it. A link into it is replaced, not followed.
	sharedStore = "blobs"
)

// A File is the new content of a path, which nobody sees until Commit.
//
// A device, a pipe or an open descriptor such as /dev/stdout cannot be
// replaced, so for those the File writes straight through.
type File struct {
	f       *os.File
	path    string // as the caller spelled it
	target  string // path with its links followed; empty if f is written straight through
	temp    string // the name that f has, or gets just before the rename
	unnamed bool   // f has no name yet, so it vanishes if the process dies
	written atomic.Int64
	flushed int64
}

// Write calls fill with a new File, and commits it if fill succeeds.
// Otherwise it discards the File, even if fill panics.
func Write(path string, size int64, fill func(*File) error) error {
	var b Batch
	defer b.Discard()
	if err := b.Write(path, size, fill); err != nil {
		return err
	}
	return b.Commit()
}

// Create starts a File that is to replace path. A symbolic link is followed, and an existing
// file passes on its owner, group and permissions. size is the fewest bytes that will be
// written, or 0: a File that cannot fit on the disk is refused at once.
func Create(path string, size int64) (*File, error) {
	target, descriptor, err := followLinks(path)
	if descriptor != nil || err != nil {
		return straight(path, descriptor, err)
	}
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		return straight(path, device, err)
	}
	return replacement(path, target, size)
}

// replacement starts a File that is to be renamed to target.
func replacement(path, target string, size int64) (*File, error) {
	f := &File{path: path, target: target}
	old, err := os.Stat(path)
	if err == nil {
		err = checkWritable(path, old)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, f.explain("open", err)
	}
	if err := f.start(old, size); err != nil {
		return nil, f.explain("save", err)
	}
	return f, nil
}

func straight(path string, f *os.File, err error) (*File, error) {
	if err != nil {
		return nil, err
	}
	return &File{f: f, path: path}, nil
}

// start creates the temporary file, beside the target. old is nil if there is no file to replace.
func (f *File) start(old fs.FileInfo, size int64) (err error) {
	dir, _ := filepath.Split(f.target)
	f.temp = dir + ".nd-" + rand.Text() + ".tmp"
	perm := fs.FileMode(0o666)
	if old != nil {
		perm = 0o600 // until it has the old file's owner
	}
	if f.f = createUnnamed(folderOf(f.target), perm); f.f != nil {
		f.unnamed = true
	} else if f.f, err = os.OpenFile(f.temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm); err != nil {
		return fmt.Errorf("cannot create a file in the folder %s: %w", filepath.Dir(f.target), cause(err))
	}
	if old != nil {
		err = copyAccess(f.f, f.target, old)
	}
	if err == nil {
		err = reserve(f.f, size)
	}
	if err != nil {
		f.Discard()
	}
	return err
}

// Write appends b.
func (f *File) Write(b []byte) (n int, err error) {
	for piece := range slices.Chunk(b, flushEvery) {
		k, err := f.f.Write(piece)
		n += k
		end := f.written.Add(int64(k))
		if err != nil {
			return n, f.explain("write", err)
		}
		if end &^= flushEvery - 1; f.Replaces() && end > f.flushed {
			startFlush(f.f, f.flushed, end-f.flushed)
			f.flushed = end
		}
	}
	return n, nil
}

// Written returns the number of bytes appended so far. Any goroutine may call it.
func (f *File) Written() int64 { return f.written.Load() }

// Replaces reports whether f is a new file, as opposed to being written straight through.
func (f *File) Replaces() bool { return f.target != "" }

// Patch overwrites bytes that were written earlier. It needs a File that Replaces.
func (f *File) Patch(offset int64, b []byte) error {
	_, err := f.f.WriteAt(b, offset)
	return f.explain("write", err)
}

// Commit puts the new content in the place of the old, and waits until that is on the disk.
func (f *File) Commit() error {
	defer f.Discard()
	if err := flush(f.f); err != nil {
		return f.explain("sync", err)
	}
	if err := f.finish(); err != nil {
		return err
	}
	return f.rename()
}

// finish closes f under its temporary name, and does all that is likely to fail before a rename.
func (f *File) finish() error {
	if f.unnamed {
		if err := giveName(f.f, f.temp); err != nil {
			return f.explain("save", err)
		}
	}
	if err := f.f.Close(); err != nil || !f.Replaces() {
		return f.explain("close", err)
	}
	return f.explainReplace(checkReplaceable(f.target))
}

func (f *File) rename() error {
	if !f.Replaces() {
		return nil
	}
	if err := os.Rename(f.temp, f.target); err != nil {
		return f.explainReplace(err)
	}
	return f.explain("sync", syncName(f.target))
}

func (f *File) explainReplace(err error) error {
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist):
	case runtime.GOOS == "windows":
		err = fmt.Errorf("a file that is open or mapped cannot be replaced on Windows: %w", cause(err))
	case errors.Is(err, syscall.EBUSY):
		err = fmt.Errorf("the file is a mount point, which cannot be replaced; mount its folder instead: %w", syscall.EBUSY)
	}
	return f.explain("replace", err)
}

// flush waits until what was written to f is on the disk, if it has one to wait for.
func flush(f *os.File) error {
	if info, err := f.Stat(); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil
	}
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// syncName waits until the disk has the entry of path in its folder.
func syncName(path string) error {
	name, access := folderOf(path), os.O_RDONLY
	if runtime.GOOS == "windows" { // It flushes only what is open for writing, which a folder cannot be.
		name, access = path, os.O_WRONLY
	}
	f, err := os.OpenFile(name, access, 0)
	if err != nil {
		return nil // Such as a folder that may be written but not read: there is no way to ask.
	}
	return errors.Join(flush(f), f.Close())
}

// folderOf is filepath.Dir without its cleaning of "..", which is wrong after a link.
func folderOf(path string) string {
	dir, _ := filepath.Split(path)
	return dir + "."
}

// Discard drops the new content, unless it has been committed. It may be called
// more than once, and while another goroutine writes, whose next Write then fails.
func (f *File) Discard() {
	_ = f.f.Close()
	if f.Replaces() {
		_ = os.Remove(f.temp)
	}
}

// explain words err in terms of the caller's path, since the caller never heard of the temporary file.
func (f *File) explain(op string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: f.path, Err: cause(err)}
}

// cause returns err without the file names that package os adds.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// followLinks returns the name that writing to path would create or change, or the open descriptor
// that path stands for. Unlike filepath.EvalSymlinks, it follows a link to a file that is yet to be made.
func followLinks(path string) (target string, descriptor *os.File, err error) {
	for range maxLinks {
		if descriptor, err = openDescriptor(path); descriptor != nil || err != nil {
			break
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			// Not filepath.Join: cleaning ".." is wrong if dir is itself a link.
			dir, _ := filepath.Split(path)
			next = dir + next
		}
		if filepath.Base(filepath.Dir(next)) == sharedStore {
			break
		}
		path = next
	}
	return path, descriptor, err
}
