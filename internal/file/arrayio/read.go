package arrayio

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

const (
	// A stream's buffer starts at no more than firstBuffer bytes, and grows by
	// growth each time the stream fills it. That copies a seventh of the data again.
	firstBuffer = 1 << 20
	growth      = 8
)

// Open opens a regular file and has parse read its index. If that fails, it closes the file again.
func Open(path string, parse func(r io.ReaderAt, size int64) error) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		err = parse(f, info.Size())
	default:
		err = &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// Load copies the elements that l describes from r, which is known to hold them, into a new array.
func Load[T nd.Element](r io.ReaderAt, l Layout) (nd.Array[T], error) {
	return arrayOf[T](l.inMemory(dtype.Of[T](), func(t dtype.Type) ([]byte, error) { return l.load(r, t) }))
}

// Read copies the elements that l describes from the front of r into a new array.
// It allocates in proportion to what r delivers, whatever l claims.
func Read[T nd.Element](r io.Reader, l Layout) (nd.Array[T], error) {
	return arrayOf[T](l.inMemory(dtype.Of[T](), func(t dtype.Type) ([]byte, error) { return l.stream(r, t) }))
}

// inMemory checks l against the type and the allocation limit, and only then calls read.
func (l Layout) inMemory(t dtype.Type, read func(dtype.Type) ([]byte, error)) (view.View, error) {
	v, err := l.header(t)
	if err != nil {
		return v, err
	}
	if err := alloc.Check(v.Size(), t.Width()); err != nil {
		return v, err
	}
	data, err := read(t)
	place(&v, data, nil)
	return v, err
}

func (l Layout) stream(r io.Reader, t dtype.Type) ([]byte, error) {
	divisor := int64(1)
	for l.Size/divisor > firstBuffer {
		divisor *= growth
	}
	var data []byte
	for ; divisor > 0; divisor /= growth {
		larger := bufferFor(r, int(l.Size/divisor))
		have := copy(larger, data)
		data = larger
		if err := l.fill(data[have:], r, have); err != nil {
			return nil, err
		}
	}
	l.toNative(t, data)
	return data, nil
}

// bufferFor returns n bytes for r to fill. They are cleared unless r is a file,
// since any other reader could look at what it is handed.
func bufferFor(r any, n int) []byte {
	b := unwritten(n)
	if _, ok := r.(*os.File); !ok {
		clear(b)
	}
	return b
}

// fill reads all of b, which is the data from the given offset on.
func (l Layout) fill(b []byte, r io.Reader, offset int) error {
	n, err := io.ReadFull(r, b)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Truncated("data", l.Size, int64(offset+n))
	}
	return err
}

func (l Layout) load(r io.ReaderAt, t dtype.Type) ([]byte, error) {
	data := bufferFor(r, int(l.Size))
	err := l.fill(data, io.NewSectionReader(r, l.Offset, l.Size), 0)
	l.toNative(t, data)
	return data, err
}
