package npy

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// Info describes a stored array.
type Info struct {
	// Name is the array's name in an archive. A .npy file has none.
	Name string
	// Type is the element type, such as "float32" or "bool". One that cannot be
	// read is described instead, as in "object (|O)" or "structured".
	Type string
	// Shape is the length of each axis.
	Shape []int
}

// Stat describes the .npy file at path, reading only its header.
func Stat(path string) (Info, error) {
	return withFile(path, func(f *os.File) (Info, error) {
		l, _, err := inspect(f)
		return Info{Type: l.Type, Shape: l.Shape}, err
	})
}

// Load copies the .npy file at path into a new array: np.load(path).
// As in NumPy, a file in Fortran order gives a column-major array; Clone makes it row-major.
func Load[T nd.Element](path string) (nd.Array[T], error) {
	return withFile(path, func(f *os.File) (nd.Array[T], error) {
		return fromFile(f, arrayio.Load[T])
	})
}

// Map returns a read-only view of the .npy file at path: np.load(path, mmap_mode="r").
// Only the pages that are used are read, so the file may be larger than memory.
//
// The file stays mapped while the array, or any view of it, is reachable; there is
// nothing to close. If it is truncated meanwhile, reading gives [nd.ErrFault].
// A file that cannot be viewed in place, such as a big-endian one, is loaded instead.
func Map[T nd.Element](path string) (nd.Array[T], error) {
	a, err := withFile(path, func(f *os.File) (nd.Array[T], error) {
		return fromFile(f, arrayio.Map[T])
	})
	return a.ReadOnly(), err
}

// Read copies one array from r, and leaves r just after it: np.load(file).
// At the end of a stream of arrays it returns [io.EOF].
// Memory is allocated as the data arrives, not on the header's word.
func Read[T nd.Element](r io.Reader) (nd.Array[T], error) {
	var first [1]byte
	if _, err := io.ReadFull(r, first[:]); errors.Is(err, io.EOF) {
		return nd.Array[T]{}, io.EOF
	} else if err != nil {
		return nd.Array[T]{}, wrap("", err)
	}
	l, err := readHeader(io.MultiReader(bytes.NewReader(first[:]), r))
	if err != nil {
		return nd.Array[T]{}, wrap("", err)
	}
	a, err := arrayio.Read[T](r, l)
	return a, wrap("", err)
}

func withFile[V any](path string, use func(*os.File) (V, error)) (v V, err error) {
	f, err := os.Open(path)
	if err != nil {
		return v, wrap(path, err)
	}
	defer func() { _ = f.Close() }()
	v, err = use(f)
	return v, wrap(path, err)
}

// fromFile gets the array in f by the given means, unless f is a pipe, which can only be read through.
func fromFile[T nd.Element](f *os.File, get func(io.ReaderAt, arrayio.Layout) (nd.Array[T], error)) (nd.Array[T], error) {
	l, regular, err := inspect(f)
	switch {
	case err != nil:
		return nd.Array[T]{}, err
	case regular:
		return get(f, l)
	}
	return arrayio.Read[T](f, l)
}

// inspect reads the header of f and, if f is a regular file, checks that all the data is there.
// More may follow: np.save appends to an open file.
func inspect(f *os.File) (l arrayio.Layout, regular bool, err error) {
	info, err := f.Stat()
	if err != nil {
		return l, false, err
	}
	regular = info.Mode().IsRegular()
	l, err = readHeader(f)
	if have := info.Size() - l.Offset; err == nil && regular && have < l.Size {
		err = arrayio.Truncated("data", l.Size, have)
	}
	return l, regular, err
}
