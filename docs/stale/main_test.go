package main

import (
	"os/exec"
	"strings"
	"testing"
)

// TestTheCompilerStillHasTheBug runs the program in a process of its own, since it reads freed memory.
func TestTheCompilerStillHasTheBug(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("builds a program")
	}
	out, _ := exec.Command("go", "run", ".").CombinedOutput()
	switch {
	case !strings.HasPrefix(string(out), "7\n"):
		t.Errorf("the program printed %s", out)
	case string(out) == "7\n7\n7\n7\n":
		t.Skip("this version of Go compiles it rightly")
	}
}
