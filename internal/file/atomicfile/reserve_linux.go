package atomicfile

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

const (
	// minReserve is the size below which a file is written too quickly for reserving to matter.
	minReserve = 16 << 20
	// slack is reserved for headers. If even one block of a file is not reserved,
	// ext4 makes the rename wait while it sends the whole file to the disk.
	slack = 4 << 20
)

// fillReserved calls fill on f, having allocated about size bytes of disk for it.
// Writing is then faster, and a file that cannot fit is refused before any of it is written.
func fillReserved(f *os.File, size int64, fill func(io.Writer) error) error {
	var disk unix.Statfs_t
	if size < minReserve || unix.Fstatfs(int(f.Fd()), &disk) != nil {
		return fill(f)
	}
	// A failing fallocate takes all the free space first, so ask before trying.
	if disk.Blocks > 0 && float64(size) > float64(disk.Bfree)*float64(disk.Bsize) {
		return &fs.PathError{Op: "write", Path: f.Name(), Err: unix.ENOSPC}
	}
	w := &splitWriter{f: f}
	err := unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size+slack)
	if err == nil && disk.Type == unix.EXT4_SUPER_MAGIC { // If it failed, writing reports what matters.
		w.reserved = size + slack
	}
	if err := fill(w); err != nil {
		return err
	}
	return f.Truncate(w.offset) // gives back the rest
}
