//go:build unix

package timing

import (
	"syscall"
	"time"
)

// HasCPUTime reports whether CPUTime works on this system.
const HasCPUTime = true

// CPUTime returns the processor time that all threads of this process have used.
func CPUTime() time.Duration {
	var u syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &u); err != nil {
		panic(err)
	}
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}
