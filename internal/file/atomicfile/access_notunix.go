//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// checkWritable refuses a file that is marked read-only.
func checkWritable(_ string, old fs.FileInfo) error {
	if old.Mode()&0o200 == 0 {
		return fs.ErrPermission
	}
	return nil
}

func openDescriptor(string) (*os.File, error) { return nil, nil }
