package npy

import (
	"archive/zip"
	"cmp"
	"compress/bzip2"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

const (
	// suffix ends the name of each member that holds an array.
	suffix = ".npy"
	// maxInflation is the most that deflate can expand: 258 bytes from two bits.
	maxInflation = 1032
	// methodBzip2 is the number of that compression method in a zip archive.
	methodBzip2 = 12
)

// An Archive is an open .npz file. It is safe for concurrent use.
type Archive struct {
	r       io.ReaderAt
	file    *os.File // r, if OpenArchive opened it
	path    string
	stored  []string          // the names of all members, in order
	members map[string]member // by those names
	names   []string          // the names of the arrays, in order
	arrays  map[string]member // by those names
}

// A member is a file in the zip archive, with the offset of its content.
type member struct {
	*zip.File
	offset int64
}

// OpenArchive opens the .npz file at path and reads its directory: np.load(path).
// Members that are not arrays are left out.
func OpenArchive(path string) (*Archive, error) {
	z := &Archive{path: path}
	f, err := arrayio.Open(path, z.readDirectory)
	if err != nil {
		return nil, wrap(path, err)
	}
	z.file = f
	return z, nil
}

// NewArchive is like [OpenArchive] for the size bytes that r holds.
func NewArchive(r io.ReaderAt, size int64) (*Archive, error) {
	z := &Archive{}
	if err := z.readDirectory(r, size); err != nil {
		return nil, wrap("", err)
	}
	return z, nil
}

// Close closes the file that [OpenArchive] opened. Arrays loaded or mapped from it stay valid.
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
	return withMember(z, name, func(_ member, _ io.Reader, l arrayio.Layout) (Info, error) {
		return Info{Name: name, Type: l.Type, Shape: l.Shape}, nil
	})
}

// List describes every array, in the order they are stored.
func (z *Archive) List() ([]Info, error) {
	list := make([]Info, len(z.names))
	for i, name := range z.names {
		var err error
		if list[i], err = z.Stat(name); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// LoadFrom copies the named array out of z, verifying its checksum: z[name].
func LoadFrom[T nd.Element](z *Archive, name string) (nd.Array[T], error) {
	return withMember(z, name, loadMember[T])
}

// MapFrom returns a read-only view of the named array, as [Map] does. Its checksum is
// not verified. A compressed array cannot be viewed in place, and is loaded instead.
func MapFrom[T nd.Element](z *Archive, name string) (nd.Array[T], error) {
	return withMember(z, name, func(m member, r io.Reader, l arrayio.Layout) (nd.Array[T], error) {
		if m.Method != zip.Store {
			a, err := loadMember[T](m, r, l)
			return a.ReadOnly(), err
		}
		l.Offset += m.offset
		return arrayio.Map[T](z.r, l)
	})
}

func loadMember[T nd.Element](m member, r io.Reader, l arrayio.Layout) (nd.Array[T], error) {
	a, err := arrayio.Read[T](r, l)
	if err == nil {
		_, err = io.Copy(io.Discard, r) // The checksum is compared on reaching the end.
	}
	if errors.Is(err, io.ErrUnexpectedEOF) { // The zip reader drops its last bytes then, so the count is off.
		err = fmt.Errorf("truncated: it unpacks to less than the %d bytes claimed: %w", m.UncompressedSize64, io.ErrUnexpectedEOF)
	}
	if err != nil {
		return nd.Array[T]{}, err
	}
	return a, nil
}

// withMember reads the header of the named array, checks that the sizes it and the directory
// claim agree, and calls use with a reader of the data.
func withMember[V any](z *Archive, name string, use func(member, io.Reader, arrayio.Layout) (V, error)) (v V, err error) {
	m, ok := z.arrays[name]
	if !ok {
		return v, wrap(z.path, arrayio.NotFound(name, z.names))
	}
	defer func() { err = wrap(z.path, arrayio.Within(name, zipError(err))) }()
	packed, unpacked := m.CompressedSize64, m.UncompressedSize64
	if m.Method == zip.Store && unpacked != packed || m.Method == zip.Deflate && unpacked/maxInflation > packed {
		return v, arrayio.Errorf(ErrFormat, "%d stored bytes cannot unpack to the %d claimed", packed, unpacked)
	}
	r, err := m.Open()
	if err != nil {
		return v, err
	}
	defer func() { _ = r.Close() }()
	l, err := readHeader(r)
	if err != nil {
		return v, err
	}
	switch need, have := uint64(l.Size), unpacked-uint64(l.Offset); {
	case have < need:
		return v, arrayio.Truncated("data", need, have)
	case have > need && arrayio.Readable(l.Type):
		return v, arrayio.Errorf(ErrFormat, "%d stray bytes follow the data", have-need)
	}
	return use(m, r, l)
}

func (z *Archive) readDirectory(r io.ReaderAt, size int64) error {
	// The section makes any offset outside the file, even a negative one, an io.EOF.
	dir, err := zip.NewReader(io.NewSectionReader(r, 0, size), size)
	if errors.Is(err, zip.ErrFormat) {
		return arrayio.Errorf(ErrFormat, "not a .npz file, or a truncated one: it has no valid zip directory")
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Names are never used as paths.
		return zipError(err)
	}
	dir.RegisterDecompressor(methodBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })

	// As in Python, a member that was appended hides an earlier one of its name.
	z.r, z.members = r, map[string]member{}
	var all []member
	for _, f := range dir.File {
		offset, err := f.DataOffset()
		if err != nil {
			return arrayio.Within(f.Name, zipError(fmt.Errorf("finding its data: %w", err)))
		}
		if _, ok := z.members[f.Name]; !ok {
			z.stored = append(z.stored, f.Name)
		}
		z.members[f.Name] = member{f, offset}
		all = append(all, member{f, offset})
	}
	if err := checkExtents(all, size); err != nil {
		return err
	}
	return z.nameArrays()
}

// nameArrays finds the members that are arrays, and names each as NumPy does:
// without its .npy, unless another array's member has that very name.
func (z *Archive) nameArrays() error {
	z.arrays = map[string]member{}
	for _, full := range z.stored {
		if strings.HasSuffix(full, "/data.pkl") {
			return arrayio.Errorf(ErrFormat, "not a .npz file but a PyTorch checkpoint, which is a pickle; save it as safetensors from Python")
		}
		if m := z.members[full]; !strings.HasSuffix(full, suffix) && m.startsAsArray() {
			z.arrays[full] = m
		}
	}
	for _, full := range z.stored {
		name, suffixed := strings.CutSuffix(full, suffix)
		_, taken := z.arrays[name]
		if suffixed && taken {
			name = full
		}
		if (suffixed || taken) && !isResourceFork(name) {
			z.names, z.arrays[name] = append(z.names, name), z.members[full]
		}
	}
	if len(z.names) == 0 && len(z.stored) > 0 {
		return arrayio.Errorf(ErrFormat, "not a .npz file but a zip archive of other files, such as %.200q", z.stored[0])
	}
	return nil
}

func (m member) startsAsArray() bool {
	r, err := m.Open()
	if err != nil {
		return false
	}
	defer func() { _ = r.Close() }()
	var start [len(magic)]byte
	_, err = io.ReadFull(r, start[:])
	return err == nil && string(start[:]) == magic
}

// checkExtents refuses members that leave the file or share bytes, which is how
// a small archive unpacks to more than deflate alone allows.
func checkExtents(members []member, size int64) error {
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.offset, b.offset) })
	var end int64
	for i, m := range members {
		if room := uint64(max(size-m.offset, 0)); m.CompressedSize64 > room {
			return arrayio.Within(m.Name, arrayio.Truncated("member", m.CompressedSize64, room))
		}
		if i > 0 && m.offset < end {
			return arrayio.Errorf(ErrFormat, "members %.200q and %.200q overlap", members[i-1].Name, m.Name)
		}
		end = m.offset + int64(m.CompressedSize64)
	}
	return nil
}

// isResourceFork recognises the companion that macOS adds for each file that it zips.
func isResourceFork(name string) bool {
	return strings.HasPrefix(name, "__MACOSX/") && strings.Contains(name, "/._")
}

// zipError marks the errors by which the zip and flate packages report damage as ErrFormat.
func zipError(err error) error {
	_, damaged := errors.AsType[flate.CorruptInputError](err)
	_, damagedBzip2 := errors.AsType[bzip2.StructuralError](err)
	damaged = damaged || damagedBzip2
	for _, kind := range []error{zip.ErrFormat, zip.ErrAlgorithm, zip.ErrChecksum, io.EOF, io.ErrUnexpectedEOF} {
		damaged = damaged || errors.Is(err, kind)
	}
	if damaged && !errors.Is(err, ErrFormat) {
		return fmt.Errorf("%w: %w", ErrFormat, err)
	}
	return err
}
