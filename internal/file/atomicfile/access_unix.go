//go:build unix

package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// checkWritable refuses a file that the caller may not write to. A rename would not ask.
func checkWritable(path string, _ fs.FileInfo) error {
	if err := unix.Faccessat(unix.AT_FDCWD, path, unix.W_OK, unix.AT_EACCESS); errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS) {
		return err
	}
	return nil
}

// copyAccess gives f the owner, group and permissions of the old file at path.
func copyAccess(f *os.File, path string, old fs.FileInfo) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	have, want := info.Sys().(*syscall.Stat_t), old.Sys().(*syscall.Stat_t)
	if have.Uid != want.Uid || have.Gid != want.Gid {
		if err := f.Chown(int(want.Uid), int(want.Gid)); err != nil {
			return fmt.Errorf("a new file cannot keep its owner %d and group %d; remove it first: %w", want.Uid, want.Gid, cause(err))
		}
	}
	if err := copyAttributes(f, path); err != nil {
		return fmt.Errorf("a new file cannot keep its access control list: %w", err)
	}
	if info, err := f.Stat(); err != nil || info.Mode().Perm() != old.Mode().Perm() { // Over NFS, setting them can rewrite the list.
		_ = f.Chmod(old.Mode().Perm()) // File systems without permissions refuse.
	}
	return nil
}

// descriptorFolder matches the folders that list a process's open files, and captures its id.
var descriptorFolder = regexp.MustCompile(`^(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd$`)

// openDescriptor returns a file that appends to the descriptor that path names,
// as /dev/fd/1 does, or nil if path is an ordinary name.
func openDescriptor(path string) (*os.File, error) {
	dir, name := filepath.Split(path)
	fd, err := strconv.ParseUint(name, 10, 31)
	if err != nil {
		return nil, nil
	}
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	m := descriptorFolder.FindStringSubmatch(dir)
	if m == nil {
		return nil, nil
	}
	if self, _ := os.Readlink("/proc/self"); m[1] != "" && m[1] != self {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	// A duplicate shares the offset, so what the program writes next comes after ours.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	duplicate, err := unix.Dup(int(fd))
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	unix.CloseOnExec(duplicate)
	f := os.NewFile(uintptr(duplicate), path)
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		_, _ = f.Seek(0, io.SeekEnd) // A regular file can always seek.
	}
	return f, nil
}
