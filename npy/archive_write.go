package npy

import (
	"archive/zip"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"strings"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
)

// The header of a zip member has fixedHeader bytes before the name, with the checksum at checksumField.
const fixedHeader, checksumField = 30, 14

// SaveArchive writes the entries to a .npz file: np.savez(path, ...). It is atomic, as [Save] is.
func SaveArchive(path string, entries ...Entry) error {
	var stored int64
	for _, e := range entries {
		if !e.deflate {
			stored += e.source.Size
		}
	}
	return wrap(path, atomicfile.Write(path, stored, func(f *atomicfile.File) error { return writeArchive(f, entries) }))
}

// WriteArchive writes the entries to w in the .npz format, each as [Write] does.
// Their names must differ. The same entries always give the same bytes.
func WriteArchive(w io.Writer, entries ...Entry) error {
	return wrap("", writeArchive(w, entries))
}

func writeArchive(w io.Writer, entries []Entry) error {
	names := arrayio.Names{}
	for _, e := range entries {
		if err := e.check(names); err != nil {
			return arrayio.Within(e.name, err)
		}
	}
	z := zip.NewWriter(w)
	for _, e := range entries {
		if err := e.add(z, w); err != nil {
			return err
		}
	}
	return z.Close()
}

// check finds what would stop the entry being written, or read back under its name.
func (e Entry) check(names arrayio.Names) error {
	if err := names.Add(e.name, e.source); err != nil {
		return err
	}
	if strings.Contains(e.name, "\x00") || len(e.name+suffix) > math.MaxUint16 || isResourceFork(e.name) {
		return arrayio.Errorf(ErrName, "a zip archive cannot hold this name")
	}
	_, err := formatDescr(e.source.Type)
	return err
}

// add writes the entry as the next member of z, which writes to w.
func (e Entry) add(z *zip.Writer, w io.Writer) error {
	const january1980, utf8Name = 1<<5 | 1, 0x800
	h := &zip.FileHeader{Name: e.name + suffix, ModifiedDate: january1980, Flags: utf8Name} //nolint:staticcheck // CreateRaw ignores Modified.
	if e.deflate {
		h.Method = zip.Deflate
		member, err := z.CreateHeader(h)
		if err != nil {
			return err
		}
		return e.write(member)
	}

	// A reader of a stream, such as Java's, needs a stored member's size and checksum before its
	// data. In a file the checksum is filled in afterwards. Anywhere else it takes a pass of its own.
	header, err := formatHeader(e.source.Layout)
	if err != nil {
		return err
	}
	size, sum := uint64(len(header))+uint64(e.source.Size), crc32.NewIEEE()
	h.CompressedSize64, h.UncompressedSize64 = size, size
	file, _ := w.(*atomicfile.File)
	if file == nil || !file.Replaces() {
		if err := e.write(sum); err != nil {
			return err
		}
		h.CRC32 = sum.Sum32()
		member, _, err := createRaw(z, h)
		if err != nil {
			return err
		}
		return e.write(member)
	}
	member, headerSize, err := createRaw(z, h)
	if err = cmp.Or(err, z.Flush()); err != nil {
		return err
	}
	start := file.Written() - headerSize
	if err := e.write(io.MultiWriter(sum, member)); err != nil {
		return err
	}
	h.CRC32 = sum.Sum32() // z keeps h, and writes it to the directory.
	return file.Patch(start+checksumField, binary.LittleEndian.AppendUint32(nil, h.CRC32))
}

// createRaw starts a member whose sizes are known, and returns the size of its header.
func createRaw(z *zip.Writer, h *zip.FileHeader) (member io.Writer, headerSize int64, err error) {
	h.CreatorVersion, h.ReaderVersion, h.Extra = 20, 20, nil
	if max(h.CompressedSize64, h.UncompressedSize64) >= math.MaxUint32 {
		// Package zip puts 64-bit sizes only in the directory. The member's own header needs them too.
		h.CreatorVersion, h.ReaderVersion = 45, 45
		h.Extra = binary.LittleEndian.AppendUint64([]byte{1, 0, 16, 0}, h.UncompressedSize64)
		h.Extra = binary.LittleEndian.AppendUint64(h.Extra, h.CompressedSize64)
	}
	headerSize = int64(fixedHeader + len(h.Name) + len(h.Extra))
	member, err = z.CreateRaw(h)
	h.Extra = nil
	return member, headerSize, err
}
