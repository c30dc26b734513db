package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/npyformat"
	"github.com/ndkernel/ndkernel/nd"
)

const (
	// maxInflation is the most that deflate can expand: 258 bytes from two bits.
	maxInflation = 1032
	// maxPadding bounds the bytes after a member's array. NumPy ignores them, but the checksum covers them.
	maxPadding = 1 << 20
)

// An Archive is an open .npz file. It is safe for concurrent use.
type Archive struct {
	r    io.ReaderAt
	file *os.File // r, if OpenArchive opened it
	path string
	directory
}

// OpenArchive opens the .npz file at path and reads its directory: np.load(path).
// Members that are not arrays are seen only by [Archive.Entries].
func OpenArchive(path string) (*Archive, error) {
	z := &Archive{path: path}
	f, err := arrayio.Open(path, z.init)
	if err != nil {
		return nil, wrap(path, err)
	}
	z.file = f
	return z, nil
}

// NewArchive is like [OpenArchive] for the size bytes that r holds.
func NewArchive(r io.ReaderAt, size int64) (*Archive, error) {
	z := &Archive{}
	if err := z.init(r, size); err != nil {
		return nil, wrap("", err)
	}
	return z, nil
}

func (z *Archive) init(r io.ReaderAt, size int64) error {
	z.r = r
	return z.read(r, size)
}

// Close closes the file that [OpenArchive] opened. Arrays and entries from it stay valid.
func (z *Archive) Close() error {
	if z.file == nil {
		return nil
	}
	return z.file.Close()
}

// Names returns the names of the arrays, in the order they are stored: z.files.
func (z *Archive) Names() []string { return slices.Clone(z.names) }

// Stat describes the named array, reading only its header.
func (z *Archive) Stat(name string) (Info, error) {
	return withMember(z, name, func(_ *member, d arrayio.Data) (Info, error) { return describe(name, d.Type, d.Shape), nil })
}

// List describes every array, in the order they are stored. One that is compressed
// by a method that Go lacks has a Type that says so, and no Shape.
func (z *Archive) List() ([]Info, error) {
	list := make([]Info, len(z.names))
	for i, name := range z.names {
		var err error
		if method := z.arrays[name].unreadable(); method != "" {
			list[i] = Info{Name: name, Type: arrayio.Unreadable + " (" + method + ")"}
		} else if list[i], err = z.Stat(name); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// LoadFrom copies the named array out of z, as [Load] does, and verifies its checksum: z[name].
func LoadFrom[T Element](z *Archive, name string) (nd.Array[T], error) {
	return loadMember(z, name, arrayio.Load[T])
}

// LoadAsFrom is [LoadFrom], converting as [LoadAs] does: z[name].astype(T).
func LoadAsFrom[T nd.Real](z *Archive, name string) (nd.Array[T], error) {
	return loadMember(z, name, arrayio.LoadAs[T])
}

// LoadFieldFrom is [LoadFrom] for one field, as [LoadField] is: z[name][field].
func LoadFieldFrom[T Element](z *Archive, name, field string) (nd.Array[T], error) {
	return loadMember(z, name, func(d arrayio.Data) (nd.Array[T], error) { return arrayio.LoadField[T](d, field) })
}

// MapFrom returns a read-only view of the named array, as [Map] does. Its checksum is
// not verified. A compressed array cannot be viewed in place, and is loaded instead.
func MapFrom[T Element](z *Archive, name string) (nd.Array[T], error) {
	return withMember(z, name, func(m *member, d arrayio.Data) (nd.Array[T], error) { return arrayio.Map[T](z.inPlace(m, d)) })
}

func loadMember[V any](z *Archive, name string, load func(arrayio.Data) (V, error)) (V, error) {
	return withMember(z, name, func(_ *member, d arrayio.Data) (V, error) { return load(d) })
}

// inPlace returns the data of a member as part of the file, unless it is compressed.
func (z *Archive) inPlace(m *member, d arrayio.Data) arrayio.Data {
	if m.Method == zip.Store {
		d.At, d.Offset = z.r, d.Offset+m.offset
	}
	return d
}

// Entry returns the named array, whatever its type, to be written to another archive unchanged.
// It is copied as it is stored: not unpacked, and with its checksum.
func (z *Archive) Entry(name string) (Entry, error) {
	m, ok := z.arrays[name]
	if !ok {
		return Entry{}, wrap(z.path, arrayio.NotFound(name, z.names))
	}
	return z.entry(m)
}

// Entries returns an [Archive.Entry] for each member, in the order they are stored. That
// includes the members that are not arrays, so writing all of them copies the whole archive.
func (z *Archive) Entries() ([]Entry, error) {
	entries := make([]Entry, len(z.members))
	for i, m := range z.members {
		var err error
		if entries[i], err = z.entry(m); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (z *Archive) entry(m *member) (Entry, error) {
	packed, err := arrayio.Section(z.r, m.offset, int64(m.CompressedSize64))
	if err != nil {
		return Entry{}, wrap(z.path, arrayio.Within(m.name, err))
	}
	// A member that cannot be read can still be copied.
	s, failure := arrayio.Source{Name: m.name}, error(nil)
	if s.Layout, failure = withData(m, func(d arrayio.Data) (arrayio.Layout, error) { return d.Layout, nil }); failure != nil {
		s.Type.Name = arrayio.Unreadable
	}
	s.Whole = func() (arrayio.Raw, error) {
		return withData(m, func(d arrayio.Data) (arrayio.Raw, error) { return d.Raw() })
	}
	s.Pieces = func(yield func(arrayio.Raw, error) bool) {
		yield(withData(m, func(d arrayio.Data) (arrayio.Raw, error) { return d.AsBytes().Raw() }))
	}
	if m.Method == zip.Store && failure == nil {
		s = arrayio.Stored(m.name, s.Layout, packed.Narrow(0, int(s.Offset), int(s.Size)))
	}
	s.Member = &arrayio.Member{FileHeader: m.FileHeader, Packed: packed}
	return Entry(s.Entry()), nil
}

// withMember is withData for the named array, and says in any error which that is.
func withMember[V any](z *Archive, name string, use func(*member, arrayio.Data) (V, error)) (v V, err error) {
	m, ok := z.arrays[name]
	if !ok {
		return v, wrap(z.path, arrayio.NotFound(name, z.names))
	}
	v, err = withData(m, func(d arrayio.Data) (V, error) { return use(m, d) })
	return v, wrap(z.path, arrayio.Within(name, err))
}

// withData reads the header of a member, checks that the sizes it and the directory
// claim agree, and calls use with a stream of the data.
func withData[V any](m *member, use func(arrayio.Data) (V, error)) (v V, err error) {
	defer func() { err = zipError(err) }()
	packed, unpacked := m.CompressedSize64, m.UncompressedSize64
	if method := m.unreadable(); method != "" {
		return v, arrayio.Errorf(ErrFormat, "%s is unsupported; save it again with np.savez_compressed", method)
	}
	if m.Method == zip.Store && unpacked != packed || m.Method == zip.Deflate && unpacked/maxInflation > packed {
		return v, arrayio.Errorf(ErrFormat, "%d stored bytes cannot unpack to the %d claimed", packed, unpacked)
	}
	r, err := m.Open()
	if err != nil {
		return v, err
	}
	defer func() { _ = r.Close() }()
	l, err := npyformat.ReadHeader(r)
	if err != nil {
		return v, err
	}
	switch need, have := uint64(l.Size), unpacked-uint64(l.Offset); {
	case have < need:
		return v, arrayio.Truncated("data", need, have)
	case l.Type.Kind == arrayio.Unknown:
		l.Size = int64(min(have, math.MaxInt64))
	case have-need >= maxPadding:
		return v, arrayio.Errorf(ErrFormat, "%d stray bytes follow the data", have-need)
	}
	v, err = use(arrayio.Data{Layout: l, Stream: r, Verify: func() error {
		_, err := io.Copy(io.Discard, r) // The checksum is compared on reaching the end.
		return err
	}})
	if m.Method != zip.Store && errors.Is(err, io.ErrUnexpectedEOF) { // The zip reader drops its last bytes then, so the count is off.
		err = fmt.Errorf("truncated: it unpacks to less than the %d bytes claimed: %w", unpacked, io.ErrUnexpectedEOF)
	}
	return v, err
}
