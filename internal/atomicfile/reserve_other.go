//go:build !linux

package atomicfile

import "os"

func reserve(*os.File, int64) error { return nil }
