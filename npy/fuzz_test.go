package npy_test

import (
	"bytes"
	"io/fs"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

// FuzzHeader reads arbitrary bytes both as a file and as the text of a header,
// since few mutations of a file keep its header's length right.
func FuzzHeader(f *testing.F) {
	fixtures := forms(f)
	for _, name := range []string{"bool/plain", "uint8/fortran", "uint8/scalar", "float32/empty", "float32/v3", "complex128/big"} {
		f.Add(nd.Must(fs.ReadFile(fixtures, name+".npy")))
	}
	for _, header := range []string{
		dict("|u1", "(2, 3)"), dict(">f4", "(2L,)"), dict("|O", "()"), dict("?", "(0, 9223372036854775807)"),
		`{u"shape":(1,),"fortran_order":True,"descr":[('a\'', '<i4', (2,))],}`,
	} {
		f.Add([]byte(header))
	}
	data := string(bytes.Repeat([]byte{0, 1, 2, 255}, 64))
	f.Fuzz(func(t *testing.T, b []byte) {
		if len(b) == 0 {
			return
		}
		for _, b := range [][]byte{b, file(string(b), data)} {
			checkRead[bool](t, b, 1)
			checkRead[uint8](t, b, 1)
			checkRead[float32](t, b, 4)
			checkRead[complex128](t, b, 16)
		}
	})
}

// checkRead checks that b is refused, or gives an array that it had room for and needs all it consumed.
func checkRead[T nd.Element](t *testing.T, b []byte, width int) {
	r := bytes.NewReader(b)
	a, err := npy.Read[T](r)
	if filetest.Documented(t, err); err != nil {
		return
	}
	used := len(b) - r.Len()
	if a.Size() > used/width {
		t.Fatalf("%d bytes gave shape %v", used, a.Shape())
	}
	if a.Size() > 0 {
		a.At(slices.Repeat([]int{-1}, a.Rank())...)
	}
	_, err = npy.Read[T](bytes.NewReader(b[:used-1]))
	filetest.Refused(t, err, npy.ErrFormat, "truncated")
}

func FuzzArchive(f *testing.F) {
	for _, name := range []string{"stored", "deflated", "zip64", "kinds"} {
		f.Add(filetest.Content(f, "testdata/"+name+".npz"))
	}
	f.Add(archive(member{name: "a.npy", content: file(dict("<f4", "(1,)"), "abcd")}))
	defer nd.SetMaxBytes(nd.SetMaxBytes(16 << 20))
	f.Fuzz(func(t *testing.T, b []byte) {
		z, err := npy.NewArchive(bytes.NewReader(b), int64(len(b)))
		if filetest.Documented(t, err); err != nil {
			return
		}
		entries, err := z.Entries()
		filetest.OK(t, err)
		var copied bytes.Buffer
		if npy.WriteArchive(&copied, entries...) == nil {
			again, err := npy.NewArchive(bytes.NewReader(copied.Bytes()), int64(copied.Len()))
			if err != nil || !slices.Equal(again.Names(), z.Names()) {
				t.Fatalf("a copy of %q gives %v, %v", z.Names(), again, err)
			}
		}
		for _, e := range entries {
			_, err := e.Bytes()
			filetest.Documented(t, err)
		}
		for _, name := range z.Names() {
			info, err := z.Stat(name)
			filetest.Documented(t, err)
			for _, get := range []func(*npy.Archive, string) (nd.Array[float32], error){npy.LoadFrom[float32], npy.MapFrom[float32]} {
				a, err := get(z, name)
				if filetest.Documented(t, err); err == nil && (info.Type != "float32" || !slices.Equal(info.Shape, a.Shape())) {
					t.Fatalf("%v gave a float32 array of shape %v", info, a.Shape())
				}
			}
		}
	})
}
