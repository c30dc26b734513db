package npy

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"strings"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
	"github.com/ndkernel/ndkernel/internal/file/npyformat"
)

// The header of a zip member has fixedHeader bytes before the name, with the checksum at checksumField.
const fixedHeader, checksumField = 30, 14

// SaveArchive writes the entries to a .npz file: np.savez(path, ...). It replaces the old file as [Save] does.
func SaveArchive(path string, entries ...Entry) error {
	sources, size, err := check(entries)
	if err == nil {
		err = atomicfile.Write(path, size, func(f *atomicfile.File) error { return writeArchive(f, sources) })
	}
	return wrap(path, err)
}

// WriteArchive writes the entries to w in the .npz format, each as [Write] does.
// Their names must differ. The same entries always give the same bytes.
func WriteArchive(w io.Writer, entries ...Entry) error {
	sources, _, err := check(entries)
	if err == nil {
		err = writeArchive(w, sources)
	}
	return wrap("", err)
}

// check finds what would stop an entry being written, or read back under its name.
// It returns their sources, and the fewest bytes that those will take.
func check(entries []Entry) (sources []arrayio.Source, size int64, err error) {
	names := arrayio.Names{}
	for _, e := range entries {
		s := e.source()
		name, least := memberName(s), s.Size
		switch err = names.Add(name, s); {
		case err != nil:
		case strings.Contains(name, "\x00") || len(name) > math.MaxUint16 || isResourceFork(name) || strings.HasSuffix(name, "/"):
			err = arrayio.Errorf(ErrName, "a zip archive cannot hold this name")
		case s.Member == nil:
			if _, err = npyformat.FormatHeader(s.Layout); s.Deflate {
				least = 0
			}
		case s.Member.Flags&encrypted != 0:
			err = arrayio.Errorf(ErrFormat, "an encrypted member cannot be copied")
		default:
			least = int64(s.Member.CompressedSize64)
		}
		if err != nil {
			return nil, 0, arrayio.Within(s.Name, err)
		}
		sources, size = append(sources, s), size+min(least, math.MaxInt64-size)
	}
	return sources, size, nil
}

func memberName(s arrayio.Source) string {
	if s.Member != nil {
		return s.Member.Name
	}
	return s.Name + suffix
}

func writeArchive(w io.Writer, sources []arrayio.Source) error {
	file, _ := w.(*atomicfile.File)
	if file != nil && !file.Replaces() {
		file = nil
	}
	z := zip.NewWriter(w)
	for _, s := range sources {
		if err := add(z, file, s); err != nil {
			return arrayio.Within(s.Name, err)
		}
	}
	return z.Close()
}

// add writes s as the next member of z. file is what z writes to, if that can be patched.
//
// A reader of a stream, such as Java's, needs a stored member's checksum before its data.
// In a file it is filled in afterwards. Elsewhere it takes a pass of its own or, if
// there can be only one, the member is framed as deflated, whose checksum may follow it.
func add(z *zip.Writer, file *atomicfile.File, s arrayio.Source) error {
	const january1980 = 1<<5 | 1
	h := &zip.FileHeader{Name: memberName(s), ModifiedDate: january1980, Flags: utf8Name} //nolint:staticcheck // CreateRaw ignores Modified.
	switch m := s.Member; {
	case m != nil:
		h.Method, h.Flags, h.CRC32 = m.Method, h.Flags|m.Flags&^hasDescriptor, m.CRC32
		h.ReaderVersion, h.CompressedSize64, h.UncompressedSize64 = m.ReaderVersion, m.CompressedSize64, m.UncompressedSize64
		member, _, err := createRaw(z, h)
		if err != nil {
			return err
		}
		return (&arrayio.Writer{W: member}).Write(m.Packed)
	case s.Deflate:
		z.RegisterCompressor(zip.Deflate, nil) // the default
		return addDeflated(z, h, s)
	case s.Once && file == nil:
		z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.NoCompression) })
		return addDeflated(z, h, s)
	}
	return addStored(z, file, h, s)
}

func addDeflated(z *zip.Writer, h *zip.FileHeader, s arrayio.Source) error {
	h.Method = zip.Deflate
	member, err := z.CreateHeader(h)
	if err != nil {
		return err
	}
	return npyformat.Write(member, s)
}

func addStored(z *zip.Writer, file *atomicfile.File, h *zip.FileHeader, s arrayio.Source) error {
	header, _ := npyformat.FormatHeader(s.Layout) // check has seen to the error.
	size, sum := uint64(len(header))+uint64(s.Size), crc32.NewIEEE()
	h.CompressedSize64, h.UncompressedSize64 = size, size
	if file == nil {
		if err := npyformat.Write(sum, s); err != nil {
			return err
		}
		h.CRC32 = sum.Sum32()
		member, _, err := createRaw(z, h)
		if err != nil {
			return err
		}
		return npyformat.Write(member, s)
	}
	member, headerSize, err := createRaw(z, h)
	if err = cmp.Or(err, z.Flush()); err != nil {
		return err
	}
	start := file.Written() - headerSize
	if err := npyformat.Write(io.MultiWriter(sum, member), s); err != nil {
		return err
	}
	h.CRC32 = sum.Sum32() // z keeps h, and writes it to the directory.
	return file.Patch(start+checksumField, binary.LittleEndian.AppendUint32(nil, h.CRC32))
}

// createRaw starts a member whose sizes are known, and returns the size of its header.
func createRaw(z *zip.Writer, h *zip.FileHeader) (member io.Writer, headerSize int64, err error) {
	const plain, zip64 = 20, 45 // versions of the format
	h.ReaderVersion = max(h.ReaderVersion, plain)
	if max(h.CompressedSize64, h.UncompressedSize64) >= math.MaxUint32 {
		// Package zip puts 64-bit sizes only in the directory. The member's own header needs them too.
		h.ReaderVersion = max(h.ReaderVersion, zip64)
		h.Extra = binary.LittleEndian.AppendUint64([]byte{1, 0, 16, 0}, h.UncompressedSize64)
		h.Extra = binary.LittleEndian.AppendUint64(h.Extra, h.CompressedSize64)
	}
	h.CreatorVersion, headerSize = h.ReaderVersion, int64(fixedHeader+len(h.Name)+len(h.Extra))
	member, err = z.CreateRaw(h)
	h.Extra = nil
	return member, headerSize, err
}
