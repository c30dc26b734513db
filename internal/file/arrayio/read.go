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

// Data is an array in a file or a stream.
type Data struct {
	Layout
	// At is known to hold the elements, at Offset. If it is nil, they come next in Stream,
	// and memory is allocated in proportion to what arrives, whatever the Layout claims.
	At     io.ReaderAt
	Stream io.Reader
	// Verify, if it is set, is called once Stream has given all the elements.
	Verify func() error
}

// AsBytes returns d as a vector of bytes.
func (d Data) AsBytes() Data {
	d.Type, d.Shape = Native(dtype.Uint8), []int{int(d.Size)} // A Size that overflows is refused before Shape is used.
	return d
}

// Open opens a regular file and has parse read its index. If that fails, it closes the file again.
func Open(path string, parse func(r io.ReaderAt, size int64) error) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // Opening a pipe could wait for ever.
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil {
		err = parse(f, info.Size())
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// Load copies d, which must hold elements of type T, into a new array.
func Load[T Value](d Data) (nd.Array[T], error) {
	want := dtype.Of[T]()
	t, err := d.Type.as(want)
	switch {
	case err != nil:
		return nd.Array[T]{}, err
	case isString[T]():
		return arrayOf[T](d.decode(Field{Type: t}, want))
	}
	return arrayOf[T](d.inMemory(want, t.toNative))
}

// LoadAs converts d, which may hold any real type, into a new array.
func LoadAs[T nd.Real](d Data) (nd.Array[T], error) {
	want := dtype.Of[T]()
	t, err := d.Type.convertible(want)
	switch {
	case err != nil:
		return nd.Array[T]{}, err
	case t.Number == want:
		return Load[T](d)
	}
	return arrayOf[T](d.decode(Field{Type: t}, want))
}

// LoadField copies one field of d, which must be of type T, into a new array.
func LoadField[T Value](d Data, name string) (nd.Array[T], error) {
	f, err := d.Type.Field(name)
	if err != nil {
		return nd.Array[T]{}, err
	}
	if f.Type, err = f.Type.as(dtype.Of[T]()); err != nil {
		return nd.Array[T]{}, Within(name, err)
	}
	return arrayOf[T](d.decode(f, dtype.Of[T]()))
}

// inMemory reads d into new memory, and calls fix on each chunk of it.
func (d Data) inMemory(t dtype.Type, fix func([]byte)) (view.View, error) {
	v, err := d.header(t, d.Type.Width())
	if err != nil {
		return v, err
	}
	data, err := d.arrived(v.Size())
	if err != nil {
		return v, err
	}
	if data == nil {
		if err := alloc.Check(v.Size(), d.Type.Width()); err != nil {
			return v, err
		}
		data = unwritten(int(d.Size))
	}
	place(&v, data, nil)
	return v, d.chunks(data, func(_ int, chunk []byte, _ *scratch) error {
		fix(chunk)
		return nil
	})
}

// decode returns a new array of part f of each element of d, as type want, or as strings if that is dtype.Other.
func (d Data) decode(f Field, want dtype.Type) (view.View, error) {
	width := want.Width()
	if want == dtype.Other {
		width = stringWidth
	}
	v, err := d.header(want, width, f.Shape...)
	if err == nil {
		err = alloc.Check(v.Size(), width)
	}
	if err != nil {
		return v, err
	}
	count, _ := view.SizeOf(d.Shape) // Both are part of the shape of v.
	each, _ := view.SizeOf(f.Shape)
	data, err := d.arrived(count)
	if err != nil {
		return v, err
	}
	// Strings are headers in texts, and bytes in memory.
	var texts []string
	if want == dtype.Other {
		width = f.Type.chars()
		if err := alloc.Check(v.Size(), width); err != nil {
			return v, err
		}
	}
	memory := unwritten(v.Size() * width)
	if place(&v, memory, nil); want == dtype.Other {
		texts, _ = nd.Must(nd.Zeros[string](v.Size())).Data()
		place(&v, texts, nil)
	}
	return v, d.chunks(data, func(first int, chunk []byte, s *scratch) error {
		lo, hi := first*each, (first+len(chunk)/d.Type.Width())*each
		if d.Type.Kind == Record {
			field, err := rawVector(d.Type, chunk).Field(f)
			if err != nil {
				return err
			}
			chunk = s.field.get((hi - lo) * f.Type.Width())
			if err := field.copyTo(chunk); err != nil {
				return err
			}
		}
		if f.Type.toNative(chunk); want == dtype.Other {
			return decodeText(texts[lo:hi], memory[lo*width:hi*width], chunk, f.Type)
		}
		return cast(memory[lo*width:hi*width], chunk, want, f.Type.Number, &s.cast)
	})
}

// arrived returns all count elements of a stream, or nil if d is not one.
func (d Data) arrived(count int) ([]byte, error) {
	if d.At != nil {
		return nil, nil
	}
	if err := alloc.Check(count, d.Type.Width()); err != nil {
		return nil, err
	}
	divisor := int64(1)
	for d.Size/divisor > firstBuffer {
		divisor *= growth
	}
	var data []byte
	for ; divisor > 0; divisor /= growth {
		larger := unwritten(int(d.Size / divisor))
		have := copy(larger, data)
		data = larger
		if err := d.fill(data[have:], d.Stream, have); err != nil {
			return nil, err
		}
	}
	if d.Verify != nil {
		return data, d.Verify()
	}
	return data, nil
}

// fill reads all of b, which is the data from the given offset on. It clears b
// first unless d is in a file, since any other reader could look at what it is handed.
func (d Data) fill(b []byte, r io.Reader, offset int) error {
	if _, ok := r.(*os.File); !ok && !d.inFile() {
		clear(b)
	}
	n, err := io.ReadFull(r, b)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Truncated("data", d.Size, int64(offset+n))
	}
	return err
}

func (d Data) inFile() bool {
	_, ok := d.At.(*os.File)
	return ok
}
