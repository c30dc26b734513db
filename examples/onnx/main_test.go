package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWithoutTheRuntime(t *testing.T) {
	if err := run(new(strings.Builder), filepath.Join(t.TempDir(), "missing.so")); !errors.Is(err, errNoRuntime) {
		t.Errorf("got %v, want advice on getting the runtime", err)
	}
}

// The figures are those of the same classifier in NumPy, which measured the distances directly.
func TestInTheRuntime(t *testing.T) {
	library := os.Getenv("ONNXRUNTIME_LIB")
	if library == "" {
		t.Skip(errNoRuntime)
	}
	const want = "image 1000 is a 1, with probability 0.46\n710 of 797 unseen digits are right\n"
	var got strings.Builder
	if err := run(&got, library); err != nil || got.String() != want {
		t.Errorf("got %q, %v; want %q", got.String(), err, want)
	}
}
