//go:build !linux

package peer

import (
	"os"
	"os/exec"
	"time"
)

func tieToParent(*exec.Cmd) {}

// pause outwaits the 200 ms for which idle OpenMP threads spin.
func pause(*os.Process) error {
	time.Sleep(220 * time.Millisecond)
	return nil
}

func resume(*os.Process) error { return nil }
