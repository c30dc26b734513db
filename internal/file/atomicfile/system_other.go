//go:build !linux

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

func createUnnamed(string, fs.FileMode) *os.File { return nil }
func giveName(*os.File, string) error            { return errors.ErrUnsupported }
func reserve(*os.File, int64) error              { return nil }
func startFlush(*os.File, int64, int64)          {}
func copyAttributes(*os.File, string) error      { return nil }
