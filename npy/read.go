package npy

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/npyformat"
	"github.com/ndkernel/ndkernel/nd"
)

// Stat describes the .npy file at path, reading only its header.
func Stat(path string) (Info, error) {
	return withFile(path, func(d arrayio.Data) (Info, error) { return describe("", d.Type, d.Shape), nil })
}

// Load copies the .npy file at path into a new array: np.load(path).
// As in NumPy, a file in Fortran order gives a column-major array; Clone makes it row-major.
//
// NumPy saves bfloat16 and float8 as bytes of no type. Such a file loads as whichever
// of [nd.BFloat16], [nd.Float8E4M3] and [nd.Float8E5M2] is asked for, if the size fits.
func Load[T Element](path string) (nd.Array[T], error) { return withFile(path, arrayio.Load[T]) }

// LoadAs is [Load] for a file of any real or boolean type, which it converts as [nd.Cast]
// does: np.load(path).astype(T). A value that an integer T cannot hold is [nd.ErrValue].
func LoadAs[T nd.Real](path string) (nd.Array[T], error) { return withFile(path, arrayio.LoadAs[T]) }

// LoadField copies one field of a structured array into a new array: np.load(path)[field].
// The field's own axes come last. A field within a field is named as in "pose.x".
func LoadField[T Element](path, field string) (nd.Array[T], error) {
	return withFile(path, func(d arrayio.Data) (nd.Array[T], error) { return arrayio.LoadField[T](d, field) })
}

// Map returns a read-only view of the .npy file at path: np.load(path, mmap_mode="r").
// Only the pages that are used are read, so the file may be larger than memory.
//
// The file stays mapped while the array, or any view of it, is reachable; there is
// nothing to close. If it is truncated meanwhile, reading gives [nd.ErrFault].
// A file that cannot be viewed in place, such as one of strings or a big-endian one, is loaded instead.
// A file of booleans is read through once, to check that each byte is 0 or 1.
func Map[T Element](path string) (nd.Array[T], error) { return withFile(path, arrayio.Map[T]) }

// MapRaw is [Map] for a file with no header, such as one of tokens: np.memmap(path, T, "r", offset, shape).
// The elements start offset bytes into it, little-endian and row-major. With no shape they are a vector
// to the end of the file. One length may be -1, and is then inferred from the file's size.
func MapRaw[T nd.Element](path string, offset int64, shape ...int) (a nd.Array[T], err error) {
	f, err := arrayio.Open(path, func(r io.ReaderAt, size int64) error {
		l, err := rawLayout(dtype.Of[T](), offset, size, shape)
		if err == nil {
			a, err = arrayio.Map[T](arrayio.Data{Layout: l, At: r})
		}
		return err
	})
	if err != nil {
		return a, wrap(path, err)
	}
	_ = f.Close()
	return a, nil
}

func rawLayout(t dtype.Type, offset, fileSize int64, shape []int) (l arrayio.Layout, err error) {
	l = arrayio.Layout{Type: arrayio.Native(t), Shape: slices.Clone(shape), Offset: offset}
	if l.Type.BigEndian = false; len(shape) == 0 {
		l.Shape = []int{-1}
	}
	if offset < 0 || offset > fileSize {
		return l, arrayio.Errorf(nd.ErrIndex, "offset %d is outside the file's %d bytes", offset, fileSize)
	}
	have, open := fileSize-offset, slices.Index(l.Shape, -1)
	if open >= 0 {
		l.Shape[open] = 1
	}
	if _, err := view.SizeOf(l.Shape); err != nil {
		return l, err
	}
	switch l.Size, err = arrayio.DataSize(l.Type, l.Shape); {
	case err != nil:
	case open < 0 && have < l.Size:
		err = arrayio.Truncated("data", l.Size, have)
	case open < 0:
	case l.Size == 0 || have%l.Size != 0:
		err = arrayio.Errorf(nd.ErrShape, "the %d bytes from offset %d are not a whole number of %s arrays of shape %s",
			have, offset, t, errs.Tuple(l.Shape))
	case have > math.MaxInt:
		err = arrayio.Errorf(nd.ErrTooLarge, "%d bytes are more than this platform can address", have)
	default:
		l.Shape[open], l.Size = int(have/l.Size), have
	}
	return l, err
}

// Read copies one array from r, and leaves r just after it: np.load(file).
// At the end of a stream of arrays it returns [io.EOF].
// Memory is allocated as the data arrives, not on the header's word.
func Read[T Element](r io.Reader) (nd.Array[T], error) {
	var first [1]byte
	if _, err := io.ReadFull(r, first[:]); errors.Is(err, io.EOF) {
		return nd.Array[T]{}, io.EOF
	} else if err != nil {
		return nd.Array[T]{}, wrap("", err)
	}
	l, err := npyformat.ReadHeader(io.MultiReader(bytes.NewReader(first[:]), r))
	if err != nil {
		return nd.Array[T]{}, wrap("", err)
	}
	a, err := arrayio.Load[T](arrayio.Data{Layout: l, Stream: r})
	return a, wrap("", err)
}

// withFile reads the header of the file or pipe at path, and calls use with its data.
func withFile[V any](path string, use func(arrayio.Data) (V, error)) (v V, err error) {
	defer func() { err = wrap(path, err) }()
	f, err := os.Open(path)
	if err != nil {
		return v, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return v, err
	}
	d := arrayio.Data{Stream: f}
	if info.Mode().IsRegular() {
		d, err = npyformat.Inspect(f, info.Size())
	} else {
		d.Layout, err = npyformat.ReadHeader(f)
	}
	if err != nil {
		return v, err
	}
	return use(d)
}
