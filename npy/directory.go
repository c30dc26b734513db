package npy

import (
	"archive/zip"
	"cmp"
	"compress/bzip2"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/npyformat"
)

const (
	// suffix ends the name of each member that NumPy writes.
	suffix = ".npy"
	// methodBzip2 is the number of that compression method in a zip archive.
	methodBzip2 = 12
	// Bits of a member's flags.
	encrypted, hasDescriptor, utf8Name = 0x1, 0x8, 0x800
)

// otherMethods names the well-known compression methods that Go lacks.
var otherMethods = map[uint16]string{9: "Deflate64", 14: "LZMA", 93: "Zstandard", 95: "XZ", 98: "PPMd"}

// A directory lists what an archive holds, in the order it is stored.
type directory struct {
	members []*member
	names   []string // of the members that are arrays
	arrays  map[string]*member
}

// A member is a file in the zip archive.
type member struct {
	*zip.File
	name   string // as an array, if it is one
	offset int64  // of its content
}

func (d *directory) read(r io.ReaderAt, size int64) error {
	// The section makes any offset outside the file, even a negative one, an io.EOF.
	z, err := zip.NewReader(io.NewSectionReader(r, 0, size), size)
	if errors.Is(err, zip.ErrFormat) {
		return cmp.Or(arrayio.Mistaken(arrayio.NPZ, arrayio.Start(r)),
			arrayio.Errorf(ErrFormat, "not a .npz file, or a truncated one: it has no valid zip directory"))
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Names are never used as paths.
		return zipError(err)
	}
	z.RegisterDecompressor(methodBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })

	var all []*member
	place := map[string]int{}
	for _, f := range z.File {
		offset, err := f.DataOffset()
		if err != nil {
			return arrayio.Within(f.Name, zipError(fmt.Errorf("finding its data: %w", err)))
		}
		m := &member{f, f.Name, offset}
		all = append(all, m)
		if i, ok := place[f.Name]; ok { // As in Python, a member that was appended hides an earlier one.
			d.members[i] = m
		} else if !strings.HasSuffix(f.Name, "/") && !isResourceFork(f.Name) {
			place[f.Name], d.members = len(d.members), append(d.members, m)
		}
	}
	if err := checkExtents(all, size); err != nil {
		return err
	}
	if d.findArrays(); len(d.names) > 0 || len(z.File) == 0 {
		return nil
	}
	if slices.ContainsFunc(all, func(m *member) bool { return strings.HasSuffix(m.Name, "/data.pkl") }) {
		return arrayio.Errorf(ErrFormat, "not %s but %s", arrayio.NPZ, arrayio.Checkpoint)
	}
	return arrayio.Errorf(ErrFormat, "not %s but a zip archive of other files, such as %.200q", arrayio.NPZ, z.File[0].Name)
}

// findArrays finds the members that are arrays, and names each as NumPy does:
// without its .npy, unless another array's member has that very name.
func (d *directory) findArrays() {
	d.arrays = map[string]*member{}
	for _, m := range d.members {
		if !strings.HasSuffix(m.Name, suffix) && m.startsAsArray() {
			d.arrays[m.Name] = m
		}
	}
	for _, m := range d.members {
		name, suffixed := strings.CutSuffix(m.Name, suffix)
		if !suffixed && d.arrays[name] != m {
			continue
		}
		for d.arrays[name] != nil && d.arrays[name] != m {
			name += suffix
		}
		m.name, d.arrays[name], d.names = name, m, append(d.names, name)
	}
}

func (m *member) startsAsArray() bool {
	r, err := m.Open()
	if err != nil {
		return false
	}
	defer func() { _ = r.Close() }()
	var start [len(npyformat.Magic)]byte
	_, err = io.ReadFull(r, start[:])
	return err == nil && string(start[:]) == npyformat.Magic
}

// unreadable names what keeps m from being unpacked, or returns "".
func (m *member) unreadable() string {
	switch {
	case m.Flags&encrypted != 0:
		return "encryption"
	case m.Method == zip.Store || m.Method == zip.Deflate || m.Method == methodBzip2:
		return ""
	}
	return cmp.Or(otherMethods[m.Method], fmt.Sprint("method ", m.Method)) + " compression"
}

// checkExtents refuses members that leave the file or share bytes, which is how
// a small archive unpacks to more than deflate alone allows.
func checkExtents(members []*member, size int64) error {
	slices.SortFunc(members, func(a, b *member) int { return cmp.Compare(a.offset, b.offset) })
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

// zipError marks the errors by which packages zip, flate and bzip2 report damage as ErrFormat.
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
