//go:build !unix

package timing

import "time"

// HasCPUTime reports whether CPUTime works on this system.
const HasCPUTime = false

// CPUTime returns 0, because the package reads it only on Unix.
func CPUTime() time.Duration { return 0 }
