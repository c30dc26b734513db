//go:build !unix

package arrayio

import (
	"io/fs"
	"os"
)

// A fileID is the open file itself, so arrays share a mapping if they come from one call of Open.
type fileID = *os.File

func identify(f *os.File, _ fs.FileInfo) (id fileID, known bool) { return f, true }
