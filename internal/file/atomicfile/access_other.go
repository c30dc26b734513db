//go:build !unix && !windows

package atomicfile

import (
	"io/fs"
	"os"
)

func copyAccess(f *os.File, _ string, old fs.FileInfo) error {
	_ = f.Chmod(old.Mode().Perm()) // File systems without permissions refuse.
	return nil
}
