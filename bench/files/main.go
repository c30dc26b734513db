// Files times loading, converting and saving large .npy files, alternating with NumPy in one run.
//
//	go run ./bench/files -python python3
//
// Both sides load from the page cache into memory fresh from the system, and both save to a
// temporary file, wait for the disk, and rename it.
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
	"strconv"
	"strings"
	"time"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

//go:embed peer.py
var peerScript string

var (
	python = flag.String("python", "python3", "a Python that has NumPy")
	parent = flag.String("dir", os.TempDir(), "where to put the files")
	mib    = flag.Int("mib", 1024, "size of the largest file")
	rounds = flag.Int("rounds", 5, "times to run each step")
)

// out is the file that is saved: the array of the last load.
const out = "out.npy"

// steps lists what each side does in a round. keep leaves the saved file for the next step.
var steps = []struct {
	name, verb, file string
	keep             bool
}{
	{name: "load", verb: "load", file: "float32.npy"},
	{name: "save", verb: "save", file: out, keep: true},
	{name: "save over a file", verb: "save", file: out},
	{name: "save in pieces of 4 KiB", verb: "append-1", file: out},
	{name: "save in pieces of 1 MiB", verb: "append-256", file: out},
	{name: "load float16 as float32", verb: "as-float32", file: "float16.npy"},
	{name: "load float64 as float32", verb: "as-float32", file: "float64.npy"},
	{name: "load int64 as int32", verb: "as-int32", file: "int64.npy"},
	{name: "load ASCII, NumPy left in UTF-32", verb: "strings", file: "ascii.npy"},
	{name: "load accents, NumPy left in UTF-32", verb: "strings", file: "accents.npy"},
	{name: "load ASCII as strings", verb: "strings-list", file: "ascii.npy"},
	{name: "load accents as strings", verb: "strings-list", file: "accents.npy"},
}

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
	if err := writeInputs(dir); err != nil {
		return err
	}
	numpy, version, err := startNumPy()
	if err != nil {
		return err
	}
	sides, seconds := []side{ours(), numpy}, make([][2][]float64, len(steps))
	for round := range max(*rounds, 1) {
		for turn := range sides {
			who := (round + turn) % len(sides)
			for i, step := range steps {
				path := filepath.Join(dir, step.file)
				s, err := sides[who](step.verb, path)
				if err == nil && step.file == out && round == 0 {
					err = compare(filepath.Join(dir, "float32.npy"), path)
				}
				if err == nil && step.file == out && !step.keep {
					err = os.Remove(path)
				}
				if err != nil {
					return err
				}
				seconds[i][who] = append(seconds[i][who], s)
			}
		}
	}

	fmt.Printf("%d MiB of numbers, %d MiB of strings, NumPy %s, median of %d\n", *mib, *mib/4, version, len(seconds[0][0]))
	for i, step := range steps {
		us, them := median(seconds[i][0]), median(seconds[i][1])
		fmt.Printf("%-34s  npy %.3f s  NumPy %.3f s  %.2f×\n", step.name, us, them, them/us)
	}
	return nil
}

// writeInputs writes the files that steps load. The numbers are rows of 1,024.
func writeInputs(dir string) error {
	words := func(letters string) nd.Array[string] {
		words, runes := make([]string, *mib<<12), []rune(letters)
		for i := range words {
			words[i] = string(runes[:1+crc32.ChecksumIEEE([]byte(strconv.Itoa(i)))%uint32(len(runes))])
		}
		return nd.Vector(words)
	}
	return errors.Join(
		saveRows[float32](filepath.Join(dir, "float32.npy"), *mib<<8),
		saveRows[nd.Float16](filepath.Join(dir, "float16.npy"), *mib<<8),
		saveRows[float64](filepath.Join(dir, "float64.npy"), *mib<<7),
		saveRows[int64](filepath.Join(dir, "int64.npy"), *mib<<7),
		npy.Save(filepath.Join(dir, "ascii.npy"), words("incomprehensible")),
		npy.Save(filepath.Join(dir, "accents.npy"), words("déjà vu à Zürich")),
	)
}

func saveRows[T nd.Real](path string, rows int) error {
	return npy.Save(path, nd.Must(nd.Must(nd.Arange[T](1024)).Broadcast(rows, 1024)))
}

func ours() side {
	var a nd.Array[float32]
	return func(verb, path string) (_ float64, err error) {
		if filepath.Base(path) != out {
			a = nd.Array[float32]{}
			debug.FreeOSMemory() // as NumPy does when an array is dropped
		}
		start := time.Now()
		switch verb {
		case "load":
			a, err = npy.Load[float32](path)
		case "strings", "strings-list":
			_, err = npy.Load[string](path)
		case "as-float32":
			_, err = npy.LoadAs[float32](path)
		case "as-int32":
			_, err = npy.LoadAs[int32](path)
		case "save":
			err = npy.Save(path, a)
		default:
			err = appendRows(path, a, nd.Must(strconv.Atoi(strings.TrimPrefix(verb, "append-"))))
		}
		return time.Since(start).Seconds(), err
	}
}

func appendRows(path string, a nd.Array[float32], rows int) error {
	w, err := npy.Create[float32](path, a.Dim(1))
	if err != nil {
		return err
	}
	for start := 0; start < a.Dim(0); start += rows {
		if err := w.Append(nd.Must(a.Get(nd.Slice(start, start+rows)))); err != nil {
			return err
		}
	}
	return w.Close()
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
