package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// minReserve is the size below which a file is written too quickly for reserving to matter.
const minReserve = 16 << 20

// createUnnamed returns a file in dir that has no name, or nil if the system cannot make one, or name it later.
func createUnnamed(dir string, perm fs.FileMode) *os.File {
	f, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, perm)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(procPath(f)); err != nil {
		_ = f.Close()
		return nil
	}
	return f
}

func giveName(f *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, procPath(f), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}

func procPath(f *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(f.Fd())) }

// reserve refuses a size that the disk has no room for, and otherwise allocates it, which makes writing faster.
// The blocks that a file system keeps back for its administrator are not room.
func reserve(f *os.File, size int64) error {
	var disk unix.Statfs_t
	if unix.Fstatfs(int(f.Fd()), &disk) != nil || disk.Blocks == 0 {
		return nil
	}
	if free := float64(disk.Bavail) * float64(cmp.Or(disk.Frsize, disk.Bsize)); float64(size) > free {
		return fmt.Errorf("it needs %d bytes, and %.0f are free: %w", size, free, unix.ENOSPC)
	}
	if size >= minReserve {
		_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size) // If it fails, writing reports what matters.
	}
	return nil
}

// checkReplaceable refuses a mount point, as renaming over it would.
func checkReplaceable(path string) error {
	var info unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, 0, &info) == nil && info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return unix.EBUSY
	}
	return nil
}

// startFlush has the disk start on part of f. Any error is reported by the final sync.
func startFlush(f *os.File, offset, length int64) {
	if conn, err := f.SyscallConn(); err == nil { // Unlike Fd, this is safe against a Discard meanwhile.
		_ = conn.Control(func(fd uintptr) { _ = unix.SyncFileRange(int(fd), offset, length, unix.SYNC_FILE_RANGE_WRITE) })
	}
}

// accessLists are the attributes that hold a file's access control list, on local disks and over NFS.
var accessLists = []string{"system.posix_acl_access", "system.nfs4_acl"}

// copyAttributes gives f the access control list of the file at path in place of
// any that it inherited, and, if it may, that file's label and user attributes.
func copyAttributes(f *os.File, path string) error {
	const most = 64 << 10 // bytes in a value, and in all the names
	fd, buf := int(f.Fd()), make([]byte, most)
	_ = unix.Fremovexattr(fd, accessLists[0]) // It may have none.
	n, err := unix.Listxattr(path, buf)
	if err != nil {
		return nil // The file system has no attributes.
	}
	for name := range strings.SplitSeq(string(buf[:n]), "\x00") {
		isList := slices.Contains(accessLists, name)
		if !isList && name != "security.selinux" && !strings.HasPrefix(name, "user.") {
			continue
		}
		if n, err = unix.Getxattr(path, name, buf); err == nil {
			err = unix.Fsetxattr(fd, name, buf[:n], 0)
		}
		absent := errors.Is(err, unix.ENODATA) || errors.Is(err, unix.EOPNOTSUPP)
		if isList && err != nil && !absent {
			return err
		}
	}
	return nil
}
