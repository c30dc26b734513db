package atomicfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// minReserve is the size below which a file is written too quickly for reserving to matter.
const minReserve = 16 << 20

// reserve allocates size bytes of disk for f. Writing is faster afterwards,
// and a file that cannot fit is refused before any of it is written.
func reserve(f *os.File, size int64) error {
	if size < minReserve {
		return nil
	}
	fd := int(f.Fd())
	// A failing fallocate takes all the free space first, so ask before trying.
	var disk unix.Statfs_t
	if unix.Fstatfs(fd, &disk) == nil && disk.Blocks > 0 && float64(size) > float64(disk.Bfree)*float64(disk.Bsize) {
		return &fs.PathError{Op: "write", Path: f.Name(), Err: unix.ENOSPC}
	}
	err := unix.Fallocate(fd, unix.FALLOC_FL_KEEP_SIZE, 0, size)
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) || errors.Is(err, unix.EFBIG) {
		return &fs.PathError{Op: "write", Path: f.Name(), Err: err}
	}
	return nil // Any other failure means that this file system does not reserve.
}
