package npy_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"crypto/rand"
	"encoding/binary"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

func TestArchivesThatNumPyWrites(t *testing.T) {
	shape := []int{2, 3, 4}
	want := []npy.Info{
		{Name: "a", Type: "float32", Shape: shape},
		{Name: "fortran", Type: "int64", Shape: shape},
		{Name: "../odd name é", Type: "uint16", Shape: shape},
		{Name: "object", Type: "object (|O)", Shape: []int{3}},
		{Name: "structured", Type: "structured", Shape: []int{2}, Fields: []npy.Info{{Name: "a]'", Type: "int32"}, {Name: "b", Type: "float32", Shape: []int{2}}}},
		{Name: "string", Type: "string (<U3)", Shape: []int{1}},
		{Name: "datetime", Type: "datetime (<M8[D])", Shape: []int{1}, Unit: "D"},
	}
	for _, name := range []string{"stored", "deflated", "zip64"} {
		z := nd.Must(npy.OpenArchive("testdata/" + name + ".npz"))
		if got, err := z.List(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s lists %v, %v", name, got, err)
		}
		filetest.Same(t, name, nd.Must(npy.LoadFrom[float32](z, "a")), filetest.Sample[float32]())
		filetest.Same(t, name, nd.Must(npy.LoadFrom[uint16](z, "../odd name é")), filetest.Sample[uint16]())
		for _, info := range want[3:] {
			_, err := npy.LoadFrom[uint8](z, info.Name)
			filetest.Refused(t, err, npy.ErrType, info.Type)
		}
		_, err := npy.MapFrom[float64](z, "a")
		filetest.Refused(t, err, npy.ErrType, name+`.npz: "a"`, "float32", "float64")
		_, err = z.Stat("b")
		filetest.Refused(t, err, npy.ErrName, `"b"`, `"a", "fortran"`)

		mapped := nd.Must(npy.MapFrom[int64](z, "fortran"))
		filetest.OK(t, z.Close())
		filetest.Same(t, name, mapped, filetest.Sample[int64]())
		filetest.Refused(t, mapped.Fill(0), nd.ErrReadOnly)
		_, err = npy.LoadFrom[float32](z, "a")
		filetest.Refused(t, err, fs.ErrClosed)
	}
}

func TestSaveArchive(t *testing.T) {
	flipped, zeros := nd.Must(filetest.Counting(3, 5).Get(nd.S(":, ::-1"))), nd.Must(nd.Zeros[int32](600, 600))
	names := []string{"", "/etc/a\n\"b\"", "../../c.npy", "d/", `e\f`}
	entries := []npy.Entry{npy.Named("zeros", zeros).Compressed()}
	for _, name := range names {
		entries = append(entries, npy.Named(name, flipped))
	}
	path := filepath.Join(filetest.Dir(t), "a.npz")
	filetest.OK(t, npy.SaveArchive(path, entries...))
	if n := len(filetest.Content(t, path)); n > 10_000 {
		t.Errorf("the archive takes %d bytes, so nothing was compressed", n)
	}
	z := nd.Must(npy.OpenArchive(path))
	if got := z.Names(); !slices.Equal(got[1:], names) {
		t.Errorf("the names are %q", got)
	}
	filetest.Same(t, "zeros", nd.Must(npy.LoadFrom[int32](z, "zeros")), zeros)
	for _, name := range names {
		filetest.Same(t, name, nd.Must(npy.MapFrom[int32](z, name)), flipped)
	}
	filetest.OK(t, z.Close())
}

func TestBadEntriesWriteNothing(t *testing.T) {
	a := filetest.Counting(5000)
	for _, c := range []struct {
		entry npy.Entry
		kind  error
	}{
		{npy.Named("first", a), npy.ErrName},
		{npy.Named("a\x00b", a), npy.ErrName},
		{npy.Named("\xff", a), npy.ErrName},
		{npy.Named("__MACOSX/._a", a), npy.ErrName},
		{npy.Named(strings.Repeat("n", 65532), a), npy.ErrName},
		{npy.Named("b", filetest.Sample[nd.BFloat16]()), npy.ErrType},
		{npy.Entry{}, npy.ErrType},
	} {
		filetest.Refused(t, npy.WriteArchive(&filetest.FullWriter{}, npy.Named("first", a), c.entry), c.kind)
	}
	filetest.Refused(t, npy.WriteArchive(&filetest.FullWriter{Room: 100}, npy.Named("a", a)), io.ErrShortWrite)
}

func loadA(content []byte) error {
	z, err := npy.NewArchive(bytes.NewReader(content), int64(len(content)))
	if err == nil {
		_, err = npy.LoadFrom[uint8](z, "a")
	}
	return err
}

// deflated returns an archive whose one member, a.npy, claims to unpack to size bytes.
func deflated(content []byte, size uint64) []byte {
	var packed bytes.Buffer
	w := nd.Must(flate.NewWriter(&packed, flate.BestSpeed))
	nd.Must(w.Write(content))
	nd.Must(0, w.Close())
	return archive(member{"a.npy", packed.Bytes(), func(h *zip.FileHeader) {
		h.Method, h.UncompressedSize64, h.CRC32 = zip.Deflate, size, crc32.ChecksumIEEE(content)
	}})
}

func TestBadArchives(t *testing.T) {
	good := member{name: "a.npy", content: file(dict("|u1", "(4,)"), "abcd")}
	lying := func(lie func(*zip.FileHeader)) []byte { return archive(member{good.name, good.content, lie}) }
	giga := file(dict("|u1", "(1000000000,)"), "")
	noise := make([]byte, 1<<20) // enough that a gigabyte could come out of it
	nd.Must(rand.Read(noise))

	overlapping := archive(good, member{name: "b.npy", content: good.content})
	const offsetField = 42 // in a directory record
	binary.LittleEndian.PutUint32(overlapping[bytes.LastIndex(overlapping, []byte("PK\x01\x02"))+offsetField:], 0)

	for cause, content := range map[string][]byte{
		"no valid zip directory": archive(good)[:150],
		"PyTorch checkpoint":     archive(member{name: "model/data.pkl"}),
		"of other files":         archive(member{name: "a.txt"}),
		"overlap":                overlapping,
		"checksum":               lying(func(h *zip.FileHeader) { h.CRC32++ }),
		"unsupported":            lying(func(h *zip.FileHeader) { h.Method = 77 }),
		"corrupt":                archive(member{"a.npy", []byte("\xff\xff"), func(h *zip.FileHeader) { h.Method = zip.Deflate }}),
		"member needs 1000000":   lying(func(h *zip.FileHeader) { h.CompressedSize64 = 1e6 }),
		"the 500 claimed":        lying(func(h *zip.FileHeader) { h.UncompressedSize64 = 500 }),
		"not a .npy file":        archive(member{name: "a.npy", content: []byte("some other text")}),
		"but only 0 are there":   archive(member{name: "a.npy", content: giga}),
		"cannot unpack":          deflated(giga, uint64(len(giga))+1e9),
		"unpacks to less than":   deflated(slices.Concat(giga, noise), uint64(len(giga))+1e9),
		"1048576 stray bytes":    deflated(slices.Concat(good.content, noise), uint64(len(good.content))+1<<20),
	} {
		filetest.AllocatesUnder(t, 10<<20, func() { filetest.Refused(t, loadA(content), npy.ErrFormat, cause) })
	}
}

func TestZipBombMeetsTheAllocationLimit(t *testing.T) {
	content := file(dict("|u1", "(4000000,)"), string(make([]byte, 4e6)))
	bomb := deflated(content, uint64(len(content)))
	filetest.OK(t, loadA(bomb))
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 20))
	filetest.AllocatesUnder(t, 1<<20, func() { filetest.Refused(t, loadA(bomb), nd.ErrTooLarge, "4000000") })
}

func TestMembersAreNamedAsInNumPy(t *testing.T) {
	holding := func(name, value string) member { return member{name: name, content: file(dict("|u1", "()"), value)} }
	content := archive(holding("a.npy", "1"), holding("bare", "2"), holding("b.npy", "3"), holding("b", "4"), holding("a.npy", "5"))
	z := nd.Must(npy.NewArchive(bytes.NewReader(content), int64(len(content))))
	var got []string
	for _, name := range z.Names() {
		got = append(got, name+"="+string(nd.Must(npy.LoadFrom[uint8](z, name)).ToSlice()))
	}
	if want := []string{"a=5", "bare=2", "b.npy=3", "b=4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A reader of a stream, such as Java's ZipInputStream, sees only each member's own header.
func TestStoredMembersDescribeThemselves(t *testing.T) {
	entries := []npy.Entry{npy.Named("a", filetest.Counting(5000)), npy.Named("é", filetest.Sample[bool]())}
	path := filepath.Join(filetest.Dir(t), "a.npz")
	filetest.OK(t, npy.SaveArchive(path, entries...))
	var stream bytes.Buffer
	filetest.OK(t, npy.WriteArchive(&stream, entries...))
	b, le := stream.Bytes(), binary.LittleEndian
	if !bytes.Equal(b, filetest.Content(t, path)) {
		t.Error("the file and the stream differ")
	}
	for range entries {
		flags, sum, size := le.Uint16(b[6:]), le.Uint32(b[14:]), le.Uint32(b[22:])
		b = b[30+le.Uint16(b[26:])+le.Uint16(b[28:]):]
		if flags&8 != 0 || size == 0 || crc32.ChecksumIEEE(b[:size]) != sum {
			t.Fatalf("flags %#x, size %d, checksum %#x", flags, size, sum)
		}
		b = b[size:]
	}
}

func TestOtherMembersAreIgnored(t *testing.T) {
	content := archive(member{name: "notes.txt"}, member{name: "dir/"}, member{name: "__MACOSX/._a.npy"}, member{name: "a.npy"})
	z := nd.Must(npy.NewArchive(bytes.NewReader(content), int64(len(content))))
	if got := z.Names(); !slices.Equal(got, []string{"a"}) {
		t.Errorf("the names are %q", got)
	}
	_, err := z.List()
	filetest.Refused(t, err, io.ErrUnexpectedEOF, `"a"`)
	filetest.OK(t, z.Close())
}
