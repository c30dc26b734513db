//go:build unix

package arrayio

import (
	"io/fs"
	"os"
	"syscall"
)

// A fileID tells a file from every other that is open or mapped.
type fileID [2]uint64

func identify(_ *os.File, info fs.FileInfo) (id fileID, known bool) {
	s := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(s.Dev), s.Ino}, s.Ino != 0 //nolint:unconvert // Dev has another type on some systems.
}
