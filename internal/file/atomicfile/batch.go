package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Batch is several new files, none of which replaces its old version until all are complete.
// The zero Batch is empty. Another goroutine may call Progress and Discard while one writes.
type Batch struct {
	mu        sync.Mutex
	files     []*File
	made      []string // folders, outermost first, and names that no index lists yet
	obsolete  []string // files to remove once the new ones are in place
	index     func(suffixes map[string]string) []byte
	expected  int64
	discarded bool
}

// Write has fill write the new content of path. The path and size are as for Create.
func (b *Batch) Write(path string, size int64, fill func(*File) error) error {
	return b.add(Create, path, size, fill)
}

// WriteMember is Write for a file that the user did not name, such as one shard of a model.
// A link at path is replaced, and what it leads to is left alone. Missing folders are made.
func (b *Batch) WriteMember(path string, size int64, fill func(*File) error) error {
	if err := b.makeFolderFor(path); err != nil {
		return err
	}
	return b.add(func(path string, size int64) (*File, error) { return replacement(path, path, size) }, path, size, fill)
}

func (b *Batch) add(create func(string, int64) (*File, error), path string, size int64, fill func(*File) error) error {
	f, err := create(path, size) // For a pipe this waits for a reader, so it must not hold the lock.
	if err != nil {
		return err
	}
	err = b.change(func() error {
		b.files, b.expected = append(b.files, f), b.expected+size
		return nil
	})
	if err != nil {
		f.Discard()
		return err
	}
	if err := fill(f); err != nil {
		return err
	}
	return f.explain("sync", flush(f.f))
}

// WriteIndex is WriteMember for the last file, by which readers find the others. index returns its content,
// given the suffixes that their paths have for the moment. With that, Commit changes them all in one step.
func (b *Batch) WriteIndex(path string, index func(suffixes map[string]string) []byte) error {
	b.index = index
	return b.WriteMember(path, 0, content(index(nil)))
}

func content(b []byte) func(*File) error {
	return func(f *File) error {
		_, err := f.Write(b)
		return err
	}
}

// makeFolderFor makes the folder of a file, and any that are missing above it.
func (b *Batch) makeFolderFor(file string) error {
	path, _ := filepath.Split(file)
	path = strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator))
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.VolumeName(path) {
		return nil // Creating the file reports any other trouble.
	}
	if err := b.makeFolderFor(path); err != nil {
		return err
	}
	return b.change(func() error {
		if err := os.Mkdir(path, 0o777); errors.Is(err, fs.ErrExist) { // as "new/." does
			return nil
		} else if err != nil {
			return err
		}
		b.made = append(b.made, path)
		return syncName(path)
	})
}

// change calls f under the lock, unless b has been discarded.
func (b *Batch) change(f func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.discarded {
		return fs.ErrClosed
	}
	return f()
}

// Remove has Commit remove a file, as its last step.
func (b *Batch) Remove(path string) { b.obsolete = append(b.obsolete, path) }

// Progress returns the bytes written, and those expected in the files begun so far.
func (b *Batch) Progress() (written, expected int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range b.files {
		written += f.Written()
	}
	return written, b.expected
}

// Commit puts the files in place, in the order they were written.
func (b *Batch) Commit() error {
	for _, f := range b.files {
		if err := f.finish(); err != nil {
			return err
		}
	}
	for _, path := range b.obsolete {
		if err := checkReplaceable(path); err != nil {
			return (&File{path: path}).explainReplace(err)
		}
	}
	if b.index != nil {
		if err := b.bridge(b.files[:len(b.files)-1], b.files[len(b.files)-1].path); err != nil {
			return err
		}
	}
	for _, f := range b.files {
		if err := f.rename(); err != nil {
			return err
		}
	}
	for _, path := range b.obsolete {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// bridge gives a second name to each member, and commits an index that lists those names.
// Wherever the renames then stop, readers find the new version of every member.
func (b *Batch) bridge(members []*File, index string) error {
	replaces := func(f *File) bool {
		_, err := os.Lstat(f.path)
		return err == nil
	}
	if !slices.ContainsFunc(members, replaces) {
		return nil // The old index lists none of them.
	}
	suffixes := map[string]string{}
	for _, f := range members {
		suffixes[f.path] = "." + rand.Text()[:8] + filepath.Ext(f.path)
		second := f.path + suffixes[f.path]
		if os.Link(f.temp, second) != nil {
			return nil // The file system has no hard links.
		}
		b.obsolete, b.made = append(b.obsolete, second), append(b.made, second)
		if err := syncName(second); err != nil {
			return err
		}
	}
	var interim Batch
	defer interim.Discard()
	if err := interim.WriteMember(index, 0, content(b.index(suffixes))); err != nil {
		return err
	}
	b.made = nil
	return interim.Commit()
}

// Discard drops the files and the folders made for them, unless they have been committed.
func (b *Batch) Discard() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.discarded = true
	for _, f := range b.files {
		f.Discard()
	}
	for _, path := range slices.Backward(b.made) {
		_ = os.Remove(path) // A folder stays if it is not empty.
	}
}
