//go:build darwin || freebsd

package alloc

import (
	"math"
	"runtime"

	"golang.org/x/sys/unix"
)

func processLimit() uint64 {
	total, err := unix.SysctlUint64(map[string]string{"darwin": "hw.memsize", "freebsd": "hw.physmem"}[runtime.GOOS])
	if err != nil {
		return math.MaxUint64
	}
	return total
}
