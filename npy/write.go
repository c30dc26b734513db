package npy

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"math"
	"runtime"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
	"github.com/ndkernel/ndkernel/internal/file/npyformat"
	"github.com/ndkernel/ndkernel/nd"
)

// Save writes a to a .npy file: np.save(path, a), except that no extension is added.
//
// The old file stays whole until the new one is complete and on the disk, even if a is a mapped
// view of it. Its owner, group and permissions are kept. See [Write] for the layout.
func Save[T Element](path string, a nd.Array[T]) error {
	s := arrayio.Named("", a, true)
	return wrap(path, atomicfile.Write(path, s.Size, func(f *atomicfile.File) error { return npyformat.Write(f, s) }))
}

// Write writes a to w in the .npy format, little-endian: np.save(file, a).
//
// A strided, broadcast or mapped view is written in pieces, in bounded memory.
// A column-major view, such as a transposed matrix, is written in Fortran order.
// NumPy has no bfloat16 or float8, so those types are [ErrType].
//
// Strings are written as NumPy's str, or as its bytes if any is not UTF-8.
// Both drop NULs from the end of a string, so one that has them is [nd.ErrValue].
func Write[T Element](w io.Writer, a nd.Array[T]) error {
	return wrap("", npyformat.Write(w, arrayio.Named("", a, true)))
}

// appendBuffer is the bytes that a Writer gathers from small pieces before it writes them.
const appendBuffer = 256 << 10

// A Writer writes a .npy file row by row, so the array may be larger than memory, and its length
// need not be known. Only [Writer.Close] replaces the old file: a Writer that is aborted or
// abandoned, or in which any call has failed, leaves it as it was. It is not safe for concurrent use.
type Writer[T nd.Element] struct {
	path   string
	file   *atomicfile.File
	buffer *bufio.Writer
	out    arrayio.Writer
	layout arrayio.Layout // of the rows so far
	err    error          // the first failure, or fs.ErrClosed
}

// Create starts a .npy file of shape (n, rowShape...), where n is the number of rows that are appended.
// The path must not be a pipe or a device, because n goes in the header.
func Create[T nd.Element](path string, rowShape ...int) (*Writer[T], error) {
	l := arrayio.Layout{Type: arrayio.Native(dtype.Of[T]()), Shape: append([]int{0}, rowShape...)}
	if _, err := view.SizeOf(l.Shape); err != nil {
		return nil, wrap(path, err)
	}
	header, err := npyformat.FormatHeader(l)
	if err != nil {
		return nil, wrap(path, err)
	}
	f, err := atomicfile.Create(path, 0)
	if err != nil {
		return nil, wrap(path, err)
	}
	if !f.Replaces() {
		f.Discard()
		return nil, wrap(path, errors.New("not a regular file, so its header cannot be completed afterwards"))
	}
	w := &Writer[T]{path: path, file: f, buffer: bufio.NewWriterSize(f, appendBuffer), layout: l}
	w.out.W = w.buffer
	_, _ = w.buffer.Write(header) // It fits the buffer.
	runtime.AddCleanup(w, (*atomicfile.File).Discard, f)
	return w, nil
}

// Append copies rows to the end of the file. a is one row, or has one more axis, at the front.
func (w *Writer[T]) Append(a nd.Array[T]) error {
	if w.err != nil {
		return w.err
	}
	shape := w.layout.Shape
	rows, err := arrayio.CountRows(a.Shape(), shape[1:])
	if err == nil && rows > math.MaxInt-shape[0] {
		err = arrayio.Errorf(nd.ErrTooLarge, "the number of rows overflows")
	}
	if err == nil {
		err = w.out.Write(arrayio.RawOf(a))
	}
	if shape[0] += rows; err != nil {
		return w.stop(err)
	}
	return nil
}

// Close completes the file and puts it in the place of the old one, as [Save] does.
// Call it only once every row is written; [Writer.Abort] is the call to defer.
func (w *Writer[T]) Close() error {
	if w.err != nil {
		return w.err
	}
	header, _ := npyformat.FormatHeader(w.layout) // Create has checked the type.
	err := w.buffer.Flush()
	if err == nil {
		err = w.file.Patch(0, header)
	}
	if err == nil {
		err = w.file.Commit()
	}
	if err != nil {
		return w.stop(err)
	}
	w.Abort()
	return nil
}

// Abort drops the rows and leaves the old file. After [Writer.Close] it does nothing.
func (w *Writer[T]) Abort() {
	if w.err == nil {
		_ = w.stop(fs.ErrClosed)
	}
}

func (w *Writer[T]) stop(err error) error {
	w.file.Discard()
	w.err = wrap(w.path, err)
	return w.err
}
