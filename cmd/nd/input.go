package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/npyformat"
	"github.com/ndkernel/ndkernel/internal/file/shards"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

// maxPiped is the most of a pipe that is kept in memory. A longer one goes to a temporary file.
const maxPiped = 16 << 20

// An input is an open file of any of the three formats, or a sharded model.
type input struct {
	path      string
	format    string            // its extension
	array     arrayio.Data      // set for .npy
	archive   *npy.Archive      // set for .npz
	tensors   *safetensors.File // set for .safetensors
	sharded   bool              // the tensors have an index
	following int64             // the bytes after the array of a .npy file
	files     []fs.FileInfo     // all that it is read from
	opened    []io.Closer
}

// open opens a file, a folder, a pipe, or standard input if path is "-".
func open(path string, stdin io.Reader) (*input, error) {
	in := &input{path: path}
	if err := in.open(stdin); err != nil {
		in.close()
		return nil, in.explain(err)
	}
	return in, nil
}

func (in *input) open(stream io.Reader) error {
	path, piped := in.path, in.path == "-"
	if piped {
		in.path = "standard input"
	} else {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		stream, in.opened = f, append(in.opened, f)
	}
	if f, ok := stream.(*os.File); ok {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		if info.Mode().IsRegular() {
			in.files = append(in.files, info)
		}
		switch offset, _ := f.Seek(0, io.SeekCurrent); {
		case isTerminal(f):
			return errors.New("it is a terminal; give a file, or pipe one in")
		case !piped && (info.IsDir() || info.Mode().IsRegular() && in.isTensors(arrayio.Start(f))):
			return in.openModel()
		case info.Mode().IsRegular() && offset == 0:
			return in.read(f, info.Size())
		}
	}
	r, size, err := in.keep(stream)
	if err != nil {
		return err
	}
	return in.read(r, size)
}

func (in *input) openModel() (err error) {
	model, err := shards.Find(in.path)
	if err != nil {
		return err
	}
	if in.tensors, err = safetensors.Open(in.path); err != nil {
		return err
	}
	in.format, in.sharded, in.opened = ".safetensors", model.Index != "", append(in.opened, in.tensors)
	for _, name := range append(model.Shards, model.Index) {
		if info, err := os.Stat(model.PathOf(name)); err == nil && !info.IsDir() {
			in.files = append(in.files, info)
		}
	}
	return nil
}

// isTensors reports whether the input is a safetensors file, or an index of some.
func (in *input) isTensors(start []byte) bool {
	return in.formatOf(start) == ".safetensors" || shards.IsIndex(in.path, start)
}

// keep reads a stream to its end, so that it can be indexed as a file is.
func (in *input) keep(stream io.Reader) (io.ReaderAt, int64, error) {
	start, err := io.ReadAll(io.LimitReader(stream, maxPiped))
	if err != nil || len(start) < maxPiped || in.formatOf(start[:arrayio.StartSize]) == "" {
		return bytes.NewReader(start), int64(len(start)), err
	}
	// The file is gone when the process is, however that ends.
	flags := os.O_RDWR | os.O_CREATE | os.O_EXCL
	if runtime.GOOS == "windows" {
		flags |= 0x04000000 // FILE_FLAG_DELETE_ON_CLOSE
	}
	f, err := os.OpenFile(filepath.Join(os.TempDir(), ".nd-"+rand.Text()+".tmp"), flags, 0o600)
	if err != nil {
		return nil, 0, fmt.Errorf("keeping it in a temporary file: %w", err)
	}
	_, in.opened = os.Remove(f.Name()), append(in.opened, f)
	size, err := io.Copy(f, io.MultiReader(bytes.NewReader(start), stream))
	return f, size, err
}

func (in *input) read(r io.ReaderAt, size int64) (err error) {
	start := arrayio.Start(r)
	switch in.format = in.formatOf(start); in.format {
	case ".npy":
		in.array, err = npyformat.Inspect(r, size)
		if in.array.Type.Kind != arrayio.Unknown { // Otherwise the array's own size is unknown.
			in.following = size - in.array.Offset - in.array.Size
		}
	case ".npz":
		in.archive, err = npy.NewArchive(r, size)
	case ".safetensors":
		in.tensors, err = safetensors.NewFile(r, size)
	default:
		const want = "a .npy, .npz or .safetensors file"
		if size == 0 {
			return errors.New("it is empty")
		} else if err = arrayio.Mistaken(want, start); err == nil {
			err = errors.New("not " + want)
		}
	}
	return err
}

// formatOf returns the extension that suits the start of the input, or "". If the start says
// nothing, it goes by the name, so that the reader of that format says what is wrong.
func (in *input) formatOf(start []byte) string {
	switch arrayio.Describe(start) {
	case arrayio.NPY:
		return ".npy"
	case arrayio.NPZ:
		return ".npz"
	case arrayio.Safetensors:
		return ".safetensors"
	}
	if format := extension(in.path); slices.Contains(binaryFormats, format) {
		return format
	}
	return ""
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func (in *input) close() {
	for _, c := range in.opened {
		_ = c.Close()
	}
}

// explain says that err concerns the input, unless it says so already.
func (in *input) explain(err error) error {
	if err == nil || strings.Contains(err.Error(), in.path+": ") {
		return err
	}
	return errors.New(in.path + ": " + message(err))
}

// is reports whether path names the input, or one of its files.
func (in *input) is(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(in.files, func(f fs.FileInfo) bool { return os.SameFile(f, info) })
}

// unnamed is what np.savez calls an array without a name.
const unnamed = "arr_0"

// names returns the names of the arrays.
func (in *input) names() (names []string) {
	switch {
	case in.archive != nil:
		return in.archive.Names()
	case in.tensors != nil:
		for _, t := range in.tensors.List() {
			names = append(names, t.Name)
		}
		return names
	}
	return []string{unnamed}
}

// choose returns the given names or, if there are none, that of the only array.
func (in *input) choose(given []string) ([]string, error) {
	switch names := in.names(); {
	case len(given) > 0 && in.format == ".npy":
		return nil, fmt.Errorf("%s: no array is named %q; a .npy file holds one, without a name", in.path, given[0])
	case len(given) > 0:
		return given, nil
	case len(names) == 0:
		return nil, fmt.Errorf("%s holds no arrays", in.path)
	case len(names) > 1:
		return nil, fmt.Errorf(`%s holds %d arrays; choose one with --name, such as %.200q ("nd info" lists them)`, in.path, len(names), names[0])
	default:
		return names, nil
	}
}

// source returns the named array as it is stored.
func (in *input) source(name string) (arrayio.Source, error) {
	switch {
	case in.archive != nil:
		e, err := in.archive.Entry(name)
		return arrayio.Entry(e).Source(), err
	case in.tensors != nil:
		e, err := in.tensors.Entry(name)
		return arrayio.Entry(e).Source(), err
	}
	return arrayio.Source{Name: name, Layout: in.array.Layout, Whole: in.array.Raw}, nil
}

// within says which array of the input err concerns.
func (in *input) within(name string, err error) error {
	if in.format != ".npy" {
		err = arrayio.Within(name, err)
	}
	return in.explain(err)
}

// metadata returns the free-form text of a safetensors input.
func (in *input) metadata() map[string]string {
	if in.tensors == nil {
		return nil
	}
	return in.tensors.Metadata()
}
