//go:build !linux

package atomicfile

import (
	"io"
	"os"
)

func fillReserved(f *os.File, _ int64, fill func(io.Writer) error) error { return fill(f) }
