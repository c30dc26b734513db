package atomicfile

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

func TestSharedWritesLandInPlace(t *testing.T) {
	defer parallel.Force(2)()
	want := make([]byte, minSplit+block+77)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	for name, write := range map[string]func(*os.File) error{
		"both threads": func(f *os.File) error {
			w := splitWriter{f: f, reserved: int64(len(want))}
			_, err1 := w.Write(want[:128])
			_, err2 := w.Write(want[128 : len(want)-5])
			_, err3 := w.Write(want[len(want)-5:])
			return errors.Join(err1, err2, err3)
		},
		"the mapping thread alone": func(f *os.File) error {
			_, err := f.Write(want[:128])
			err = errors.Join(err, f.Truncate(int64(len(want))))
			job := splitWrite{f: f, data: want[128:], offset: 128}
			job.Run(1)
			return errors.Join(err, job.failed[1])
		},
	} {
		f, err := os.Create(filepath.Join(t.TempDir(), "a"))
		if err != nil {
			t.Fatal(err)
		}
		err = errors.Join(write(f), f.Close())
		if got, _ := os.ReadFile(f.Name()); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: wrong content, or error %v", name, err)
		}
	}
}
