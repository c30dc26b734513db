//go:build unix

package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

// TestTheCommandDiesByItsSignal runs this test binary again as the command, and interrupts it while it waits to write.
func TestTheCommandDiesByItsSignal(t *testing.T) {
	const child = "ND_TEST_AS_COMMAND"
	if os.Getenv(child) != "" {
		os.Args = []string{"nd", "get", "-", ":", "-o", "-"}
		main()
	}
	var input bytes.Buffer
	filetest.OK(t, npy.Write(&input, filetest.Counting(1<<19))) // more than a pipe holds
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if signal.Ignored(s) {
			continue
		}
		cmd := exec.Command(nd.Must(os.Executable()), "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.Stdin = append(os.Environ(), child+"=1"), bytes.NewReader(input.Bytes())
		stdout := nd.Must(cmd.StdoutPipe())
		if err := cmd.Start(); errors.Is(err, syscall.ENOEXEC) {
			t.Skip("an emulated program cannot run itself")
		} else {
			filetest.OK(t, err)
		}
		nd.Must(stdout.Read(make([]byte, 1)))
		filetest.OK(t, cmd.Process.Signal(s))
		err := cmd.Wait()
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); !status.Signaled() || status.Signal() != s {
			t.Errorf("after %v it ended with %v", s, err)
		}
	}
}
