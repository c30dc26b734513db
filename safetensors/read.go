package safetensors

import (
	"io"
	"maps"
	"os"
	"slices"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// A File is an open .safetensors file. It is safe for concurrent use.
type File struct {
	header header
	r      io.ReaderAt
	file   *os.File // r, if Open opened it
	path   string
}

// Info describes a stored tensor.
type Info struct {
	// Name is any text. It is never used as a path.
	Name string
	// Type is the element type, such as "float32" or "bfloat16". One that cannot be
	// read has the format's own name, such as "F8_E4M3".
	Type string
	// Shape is the length of each axis.
	Shape []int
}

// Open opens the file at path, and reads and checks its header.
func Open(path string) (*File, error) {
	f := &File{path: path}
	file, err := arrayio.Open(path, f.init)
	if err != nil {
		return nil, wrap(path, err)
	}
	f.file = file
	return f, nil
}

// NewFile is like [Open] for the size bytes that r holds.
func NewFile(r io.ReaderAt, size int64) (*File, error) {
	f := &File{}
	if err := f.init(r, size); err != nil {
		return nil, wrap("", err)
	}
	return f, nil
}

func (f *File) init(r io.ReaderAt, size int64) (err error) {
	f.r = r
	f.header, err = readHeader(r, size)
	return err
}

// Close closes the file that [Open] opened. Arrays loaded or mapped from it stay valid.
func (f *File) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}

// List describes every tensor, in the order they are stored.
func (f *File) List() []Info {
	list := make([]Info, len(f.header.names))
	for i, name := range f.header.names {
		list[i] = describe(name, f.header.tensors[name])
	}
	return list
}

// Stat describes the named tensor.
func (f *File) Stat(name string) (Info, error) {
	l, err := f.find(name)
	if err != nil {
		return Info{}, err
	}
	return describe(name, l), nil
}

// Metadata returns a copy of the file's free-form text, or nil if it has none.
func (f *File) Metadata() map[string]string { return maps.Clone(f.header.metadata) }

// Load copies the named tensor into a new array: f.get_tensor(name).
func Load[T nd.Element](f *File, name string) (nd.Array[T], error) {
	return get(f, name, arrayio.Load[T])
}

// Map returns a read-only view of the named tensor: f.get_slice(name).
// Only the pages that are used are read, so the tensor may be larger than memory.
//
// It stays mapped while the array, or any view of it, is reachable, even after
// [File.Close]. If the file is truncated meanwhile, reading gives [nd.ErrFault].
// A tensor that cannot be viewed in place, as when f is not on disk, is loaded instead.
func Map[T nd.Element](f *File, name string) (nd.Array[T], error) {
	return get(f, name, arrayio.Map[T])
}

func get[T nd.Element](f *File, name string, read func(io.ReaderAt, arrayio.Layout) (nd.Array[T], error)) (nd.Array[T], error) {
	l, err := f.find(name)
	if err != nil {
		return nd.Array[T]{}, err
	}
	a, err := read(f.r, l)
	return a, wrap(f.path, arrayio.Within(name, err))
}

func (f *File) find(name string) (arrayio.Layout, error) {
	l, ok := f.header.tensors[name]
	if !ok {
		return l, wrap(f.path, arrayio.NotFound(name, f.header.names))
	}
	return l, nil
}

func describe(name string, l arrayio.Layout) Info {
	return Info{Name: name, Type: l.Type, Shape: slices.Clone(l.Shape)}
}
