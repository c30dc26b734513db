//go:build !linux && !darwin && !freebsd && !windows

package alloc

import (
	"math"
	"runtime"
)

func processLimit() uint64 {
	if runtime.GOARCH == "wasm" { // its addresses have 32 bits
		return math.MaxUint32
	}
	return math.MaxUint64
}
