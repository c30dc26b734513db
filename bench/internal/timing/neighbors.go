package timing

import (
	"fmt"
	"os"
	"time"
)

// WarnIfBusy says on standard error if other programs are using the processors,
// which makes every ratio unreliable. It knows how to look only on Linux.
func WarnIfBusy() {
	const window, ticksPerSecond, tolerated = 100 * time.Millisecond, 100, 0.3
	before := busyTicks()
	time.Sleep(window)
	if cores := float64(busyTicks()-before) / ticksPerSecond / window.Seconds(); cores > tolerated {
		fmt.Fprintf(os.Stderr, "warning: other programs are using %.1f cores, so these timings are unreliable\n", cores)
	}
}

func busyTicks() int64 {
	stat, _ := os.ReadFile("/proc/stat") // without it the ticks stay 0
	var user, nice, system int64
	_, _ = fmt.Sscanf(string(stat), "cpu %d %d %d", &user, &nice, &system)
	return user + nice + system
}
