package npy_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

func TestAppend(t *testing.T) {
	path, want := filetest.Temp(t, "a.npy", []byte("old")), filetest.Counting(30_000, 3, 2)
	w := nd.Must(npy.Create[int32](path, 3, 2))
	defer w.Abort()
	filetest.OK(t, w.Append(nd.Must(want.Get(nd.Point(0)))))
	filetest.OK(t, w.Append(nd.Must(want.Get(nd.S("1:1")))))
	filetest.OK(t, w.Append(nd.Must(nd.Must(nd.Must(want.Get(nd.S("1:9"))).Transpose()).Clone().Transpose())))
	filetest.OK(t, w.Append(nd.Must(want.Get(nd.From(9)))))
	if got := filetest.Content(t, path); string(got) != "old" {
		t.Error("the old file changed before Close")
	}
	filetest.OK(t, w.Close())
	if !bytes.Equal(filetest.Content(t, path), encode(t, want)) {
		t.Error("the file is not what Save writes")
	}
	filetest.Refused(t, w.Append(want), fs.ErrClosed)
	filetest.Refused(t, w.Close(), fs.ErrClosed)
}

func TestUnfinishedWriterLeavesTheOldFile(t *testing.T) {
	for name, end := range map[string]func(*npy.Writer[int32]){
		"aborted": func(w *npy.Writer[int32]) {
			w.Abort()
			filetest.Refused(t, w.Close(), fs.ErrClosed)
		},
		"failed": func(w *npy.Writer[int32]) {
			filetest.Refused(t, w.Append(filetest.Counting(2, 4)), nd.ErrShape, "(2, 4)", "(3,)")
			filetest.Refused(t, w.Close(), nd.ErrShape)
		},
		"abandoned": func(*npy.Writer[int32]) {},
	} {
		path := filetest.Temp(t, "a.npy", []byte("old"))
		func() {
			w := nd.Must(npy.Create[int32](path, 3))
			filetest.OK(t, w.Append(filetest.Counting(100_000, 3)))
			end(w)
		}()
		for deadline := time.Now().Add(30 * time.Second); len(nd.Must(os.ReadDir(filepath.Dir(path)))) > 1; runtime.GC() {
			if time.Sleep(time.Millisecond); time.Now().After(deadline) {
				t.Fatalf("%s: the temporary file is still there", name)
			}
		}
		if got := filetest.Content(t, path); string(got) != "old" {
			t.Errorf("%s: the file has %d bytes", name, len(got))
		}
	}
}

// rowsOf yields the rows of a, and then any error, and fails the test if it is run twice.
func rowsOf(t *testing.T, a nd.Array[int32], last error) iter.Seq2[nd.Array[int32], error] {
	used := false
	return func(yield func(nd.Array[int32], error) bool) {
		if used {
			t.Error("the pieces were asked for twice")
		}
		used = true
		if yield(nd.Must(a.Get(nd.Point(0))), nil) && yield(nd.Must(a.Get(nd.From(1))), nil) && last != nil {
			yield(nd.Array[int32]{}, last)
		}
	}
}

func TestEntryInPieces(t *testing.T) {
	path, want := filepath.Join(filetest.Dir(t), "a.npz"), filetest.Counting(50, 7)
	entry := func(name string, rows int, last error) npy.Entry {
		return npy.NamedPieces(name, []int{rows, 7}, rowsOf(t, want, last))
	}
	var stream bytes.Buffer
	filetest.OK(t, npy.WriteArchive(&stream, entry("a", 50, nil), entry("b", 50, nil).Compressed()))
	filetest.OK(t, npy.SaveArchive(path, entry("a", 50, nil), entry("b", 50, nil).Compressed()))
	filetest.Refused(t, npy.SaveArchive(path, entry("a", 49, nil)), nd.ErrShape, "more than the 49 rows")
	filetest.Refused(t, npy.SaveArchive(path, entry("a", 51, nil)), nd.ErrShape, "only 50 of the 51")
	filetest.Refused(t, npy.SaveArchive(path, entry("a", 50, io.ErrClosedPipe)), io.ErrClosedPipe)
	filetest.Refused(t, npy.SaveArchive(path, npy.NamedPieces("a", nil, rowsOf(t, want, nil))), nd.ErrShape)
	for _, b := range [][]byte{stream.Bytes(), filetest.Content(t, path)} {
		z := nd.Must(npy.NewArchive(bytes.NewReader(b), int64(len(b))))
		filetest.Same(t, "stored", nd.Must(npy.LoadFrom[int32](z, "a")), want)
		filetest.Same(t, "deflated", nd.Must(npy.LoadFrom[int32](z, "b")), want)
	}
}

func TestReleasedArrayIsNotSaved(t *testing.T) {
	var space nd.Workspace
	path := filetest.Temp(t, "a.npy", []byte("old"))
	a := filetest.Counting(4, 3).In(&space).Clone()
	early := npy.Named("a", a)
	space.Reset()
	w := nd.Must(npy.Create[int32](path, 3))
	_, err := early.Bytes()
	for _, err := range []error{
		err, npy.Save(path, a), npy.Write(&filetest.FullWriter{}, a), npy.WriteArchive(&filetest.FullWriter{}, early),
		w.Append(a), w.Close(),
		npy.SaveArchive(path, npy.NamedPieces("a", a.Shape(), func(yield func(nd.Array[int32], error) bool) { yield(a, nil) })),
	} {
		if !errors.Is(err, nd.ErrReleased) {
			t.Errorf("got %v", err)
		}
	}
	if got := filetest.Content(t, path); string(got) != "old" {
		t.Errorf("the file holds %q", got)
	}
}
