package npy_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
)

// file returns a version 2 .npy file with the given header text and data.
func file(header, data string) []byte {
	b := binary.LittleEndian.AppendUint32([]byte("\x93NUMPY\x02\x00"), uint32(len(header)))
	return append(b, header+data...)
}

func dict(descr, shape string) string {
	return fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s}\n", descr, shape)
}

// forms returns the files that NumPy wrote, named TYPE/FORM.npy.
func forms(t testing.TB) fs.FS {
	b := filetest.Content(t, "testdata/forms.zip")
	return nd.Must(zip.NewReader(bytes.NewReader(b), int64(len(b))))
}

// A member is stored in an archive as it is, under a true header that lie may then alter.
type member struct {
	name    string
	content []byte
	lie     func(*zip.FileHeader)
}

func archive(members ...member) []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for _, m := range members {
		size := uint64(len(m.content))
		h := zip.FileHeader{Name: m.name, CRC32: crc32.ChecksumIEEE(m.content), CompressedSize64: size, UncompressedSize64: size}
		if m.lie != nil {
			m.lie(&h)
		}
		nd.Must(nd.Must(z.CreateRaw(&h)).Write(m.content))
	}
	nd.Must(0, z.Close())
	return out.Bytes()
}
