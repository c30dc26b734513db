// Files times loading and saving a large .npy file, alternating with NumPy in one run.
//
//	go run ./bench/files -python python3
//
// Both sides load from the page cache into memory fresh from the system, and neither syncs.
package main

import (
	"bufio"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

//go:embed peer.py
var peerScript string

var (
	python = flag.String("python", "python3", "a Python that has NumPy")
	parent = flag.String("dir", os.TempDir(), "where to put the two files")
	mib    = flag.Int("mib", 1024, "size of the array")
	rounds = flag.Int("rounds", 5, "times to run each step")
)

// A side loads or saves its array, and returns the seconds that took.
type side func(verb, path string) (float64, error)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	dir, err := os.MkdirTemp(*parent, "ndfiles")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	in, out := filepath.Join(dir, "in.npy"), filepath.Join(dir, "out.npy")
	row, err := nd.Arange[float32](1 << 18)
	if err == nil {
		row, err = row.Broadcast(*mib, 1<<18)
	}
	if err == nil {
		err = npy.Save(in, row)
	}
	if err != nil {
		return err
	}
	numpy, version, err := startNumPy()
	if err != nil {
		return err
	}

	steps := []struct{ name, verb, path string }{{"load", "load", in}, {"save", "save", out}, {"save over a file", "save", out}}
	sides := []side{ours(), numpy}
	var seconds [3][2][]float64
	for round := range max(*rounds, 1) {
		for turn := range sides {
			who := (round + turn) % len(sides)
			for i, step := range steps {
				s, err := sides[who](step.verb, step.path)
				if err != nil {
					return err
				}
				seconds[i][who] = append(seconds[i][who], s)
			}
			if round == 0 {
				err = compare(in, out)
			}
			if err := errors.Join(err, os.Remove(out)); err != nil {
				return err
			}
		}
	}

	fmt.Printf("%d MiB of float32, NumPy %s, median of %d\n", *mib, version, len(seconds[0][0]))
	for i, step := range steps {
		us, them := median(seconds[i][0]), median(seconds[i][1])
		fmt.Printf("%-16s  npy %.3f s  NumPy %.3f s  %.2f×\n", step.name, us, them, them/us)
	}
	return nil
}

func ours() side {
	var a nd.Array[float32]
	return func(verb, path string) (_ float64, err error) {
		if verb == "load" {
			a = nd.Array[float32]{}
			debug.FreeOSMemory() // as NumPy does when an array is dropped
		}
		start := time.Now()
		if verb == "load" {
			a, err = npy.Load[float32](path)
		} else {
			err = npy.Save(path, a)
		}
		return time.Since(start).Seconds(), err
	}
}

// startNumPy starts the peer, which exits when this process does.
func startNumPy() (numpy side, version string, err error) {
	cmd := exec.Command(*python, "-c", peerScript)
	cmd.Stderr = os.Stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, "", err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, "", err
	}
	if err := cmd.Start(); err != nil {
		return nil, "", err
	}
	answers := bufio.NewReader(stdout)
	if _, err := fmt.Fscanln(answers, &version); err != nil {
		return nil, "", fmt.Errorf("starting NumPy: %w", err)
	}
	return func(verb, path string) (seconds float64, err error) {
		if _, err = fmt.Fprintln(requests, verb, path); err == nil {
			_, err = fmt.Fscanln(answers, &seconds)
		}
		return seconds, err
	}, version, nil
}

// compare checks that a side saved the very bytes that it loaded.
func compare(in, out string) error {
	want, err := checksum(in)
	got, err2 := checksum(out)
	if err = errors.Join(err, err2); err == nil && got != want {
		err = errors.New("the saved file differs from the one loaded")
	}
	return err
}

func checksum(path string) (uint32, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, f)
	return sum.Sum32(), errors.Join(err, f.Close())
}

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }
