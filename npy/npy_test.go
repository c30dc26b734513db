package npy_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

func encode[T npy.Element](t testing.TB, a nd.Array[T]) []byte {
	t.Helper()
	var out bytes.Buffer
	filetest.OK(t, npy.Write(&out, a))
	return out.Bytes()
}

func TestEveryTypeAndFormThatNumPyWrites(t *testing.T) {
	for name, test := range map[string]func(*testing.T, string){
		"bool": testForms[bool], "float16": testForms[nd.Float16], "float32": testForms[float32], "float64": testForms[float64],
		"int8": testForms[int8], "int16": testForms[int16], "int32": testForms[int32], "int64": testForms[int64],
		"uint8": testForms[uint8], "uint16": testForms[uint16], "uint32": testForms[uint32], "uint64": testForms[uint64],
		"complex64": testForms[complex64], "complex128": testForms[complex128],
	} {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

// testForms reads each form in each way, and checks that writing it again gives
// the very bytes of NumPy's little-endian, version 1 file.
func testForms[T nd.Element](t *testing.T, typ string) {
	fixtures, sample := forms(t), filetest.Sample[T]()
	for _, c := range []struct{ form, index, rewritten string }{
		{"plain", "", "plain"}, {"big", "", "plain"}, {"v2", "", "plain"}, {"v3", "", "plain"},
		{"fortran", "", "fortran"}, {"big-fortran", "", "fortran"},
		{"scalar", "0, 0, 0", "scalar"}, {"empty", ":, :0", "empty"},
	} {
		content := nd.Must(fs.ReadFile(fixtures, typ+"/"+c.form+".npy"))
		path, want := filetest.Temp(t, "a.npy", content), nd.Must(sample.Get(nd.S(c.index)))
		if info, err := npy.Stat(path); !reflect.DeepEqual(info, npy.Info{Type: typ, Shape: want.Shape()}) {
			t.Errorf("%s: Stat gave %v, %v", c.form, info, err)
		}
		for way, a := range map[string]nd.Array[T]{
			"Load": nd.Must(npy.Load[T](path)),
			"Map":  nd.Must(npy.Map[T](path)),
			"Read": nd.Must(npy.Read[T](iotest.OneByteReader(bytes.NewReader(content)))),
		} {
			filetest.Same(t, way+" of "+c.form, a, want)
			if a.IsReadOnly() != (way == "Map") {
				t.Errorf("%s of %s: read-only is %v", way, c.form, a.IsReadOnly())
			}
			if got := encode(t, a); !bytes.Equal(got, nd.Must(fs.ReadFile(fixtures, typ+"/"+c.rewritten+".npy"))) {
				t.Errorf("%s of %s was written as %q", way, c.form, got)
			}
		}
	}
}

func TestHeadersOfOtherWriters(t *testing.T) {
	for _, header := range []string{
		`{"shape":(2,1),"fortran_order":False,"descr":"<u2"}`,
		"{u'descr': u'<u2', u'fortran_order': False, u'shape': (2L, 1L), }    \n",
		" {\n\t'descr' : '<H' ,\r\n 'fortran_order' : True , 'shape' : ( 2 , +1 , ) , }",
		dict("<u2", "(2, 1)") + strings.Repeat(" ", 70_000),
	} {
		a, err := npy.Read[uint16](bytes.NewReader(file(header, "\x01\x00\x02\x01")))
		filetest.OK(t, err)
		filetest.Same(t, strings.TrimSpace(header), a, nd.Must(nd.FromSlice([]uint16{1, 258}, 2, 1)))
	}
}

func TestAnyNonZeroByteIsTrue(t *testing.T) {
	data, want := make([]byte, 259), make([]byte, 259)
	for i := range data {
		data[i], want[i] = byte(i), min(byte(i), 1)
	}
	path := filetest.Temp(t, "a.npy", file(dict("|b1", "(259,)"), string(data)))
	for _, a := range []nd.Array[bool]{nd.Must(npy.Load[bool](path)), nd.Must(npy.Map[bool](path))} {
		if got := encode(t, a); !bytes.HasSuffix(got, want) {
			t.Errorf("the array holds the bytes %v", got[len(got)-len(want):])
		}
	}
}

func TestBadFiles(t *testing.T) {
	const huge = "(1000, 1000, 250)"
	for _, c := range []struct {
		content []byte
		kind    error
		cause   string
	}{
		{[]byte("1,2,3\n4,5,6\n"), npy.ErrFormat, "not a .npy file"},
		{archive(member{name: "a.npy"}), npy.ErrFormat, "npy.OpenArchive"},
		{[]byte("\x93NUMPY\x04\x00\x00\x00\x00\x00"), npy.ErrFormat, "version 4.0"},
		{[]byte("\x93NUMPY\x01\x01\x00\x00"), npy.ErrFormat, "version 1.1"},
		{[]byte("\x93NUMPY\x02\x00\x00\x00\x10\x00{"), io.ErrUnexpectedEOF, "header needs 1048576 bytes, but only 1"},
		{[]byte("\x93NUMPY\x02\x00\x01\x00\x10\x00{"), nd.ErrTooLarge, "1048577 bytes; the limit is 1048576"},
		{[]byte("\x93NUMPY\x02\x00\xff\xff\xff\xff{"), nd.ErrTooLarge, "4294967295 bytes"},
		{file(dict("<f4", huge), "abcd"), io.ErrUnexpectedEOF, "data needs 1000000000 bytes, but only 4"},
		{file(dict("<f4", "(2000000000, 2000000000, 2000000000)"), ""), nd.ErrTooLarge, "overflows"},
		{file(dict("<f4", "(0, 2000000000, 2000000000, 2000000000)"), ""), nd.ErrTooLarge, "more elements"},
		{file(dict("<f4", "(99999999999999999999,)"), ""), nd.ErrTooLarge, "99999999999999999999"},
		{file(dict("<f4", "("+strings.Repeat("1,", 100_000)+")"), ""), nd.ErrTooLarge, "limit of 64"},
		{file(dict("<f4", "(-1,)"), "abcd"), npy.ErrFormat, "a length of 0 or more"},
		{file(dict("<f4", "(1.0,)"), "abcd"), npy.ErrFormat, `expected ","`},
		{file(dict("<f4", "[1]"), "abcd"), npy.ErrFormat, `expected "("`},
		{file(dict("<f4", "(), 'shape': ()"), "abcd"), npy.ErrFormat, `"shape" appears twice`},
		{file(dict("<f4", "(), 'more': 1"), "abcd"), npy.ErrFormat, `unknown key "more"`},
		{file(dict("<f4", "()")+"x", "abcd"), npy.ErrFormat, "expected the end"},
		{file("{'descr': '<f4', 'shape': ()}", "abcd"), npy.ErrFormat, `"fortran_order" is missing`},
		{file("{'fortran_order': 0}", ""), npy.ErrFormat, "True or False"},
		{file("{'descr': '<f4", ""), npy.ErrFormat, "expected a string"},
		{file("{'descr': "+strings.Repeat("[", 100_000), ""), npy.ErrFormat, `expected "("`},
		{file("{'descr': "+strings.Repeat("[('a', ", 10_000), ""), nd.ErrTooLarge, "32 deep"},
		{file("{'descr': [('a', 'f4'), ('a', 'f4')]}", ""), npy.ErrFormat, `"a" appears twice`},
		{file("{'descr': [('a', 'f8', (65536, 65536))]}", ""), nd.ErrTooLarge, "an element takes"},
		{file(dict("<U9999999999", "()"), ""), nd.ErrTooLarge, "an element takes"},
		{file(dict("<i4", "()"), "abcd"), npy.ErrType, "holds int32, not the float32"},
		{file(dict("|O", huge), "pickle"), npy.ErrType, "object"},
		{file(dict("<f16", "(0,)"), ""), npy.ErrType, "long double (<f16)"},
		{file(dict("", "()"), ""), npy.ErrType, "unknown"},
	} {
		path := filetest.Temp(t, "bad.npy", c.content)
		filetest.AllocatesUnder(t, 4<<20, func() {
			_, err := npy.Load[float32](path)
			filetest.Refused(t, err, c.kind, c.cause, path)
			_, err = npy.Map[float32](path)
			filetest.Refused(t, err, c.kind, c.cause, path)
			_, err = npy.Read[float32](bytes.NewReader(c.content))
			filetest.Refused(t, err, c.kind, c.cause)
		})
	}
	_, err := npy.Load[float32](filepath.Join(filetest.Dir(t), "missing.npy"))
	filetest.Refused(t, err, fs.ErrNotExist, "missing.npy")
}

func TestEveryTruncationIsRefused(t *testing.T) {
	content := nd.Must(fs.ReadFile(forms(t), "int16/v2.npy"))
	path := filetest.Temp(t, "a.npy", content)
	for n := len(content) - 1; n >= 0; n-- {
		filetest.OK(t, os.Truncate(path, int64(n)))
		_, err := npy.Stat(path)
		filetest.Refused(t, err, io.ErrUnexpectedEOF, "truncated")
		_, err = npy.Load[int16](path)
		filetest.Refused(t, err, npy.ErrFormat, "truncated")
	}
}

func TestAllocationLimit(t *testing.T) {
	content := encode(t, filetest.Counting(1000))
	path := filetest.Temp(t, "a.npy", content)
	defer nd.SetMaxBytes(nd.SetMaxBytes(3999))
	_, err := npy.Load[int32](path)
	filetest.Refused(t, err, nd.ErrTooLarge, "3999")
	_, err = npy.Read[int32](bytes.NewReader(content))
	filetest.Refused(t, err, nd.ErrTooLarge, "3999")
	if runtime.GOARCH == "wasm" {
		return // there, Map loads
	}
	if a, err := npy.Map[int32](path); err != nil || a.At(999) != 999 {
		t.Errorf("mapping allocates nothing, but gave %v", err)
	}
}

func TestStreamOfArrays(t *testing.T) {
	first, second := filetest.Counting(3, 100_001), filetest.Sample[bool]()
	content := append(encode(t, first), encode(t, second)...)
	r := bytes.NewReader(content)
	filetest.Same(t, "first", nd.Must(npy.Read[int32](r)), first)
	filetest.Same(t, "second", nd.Must(npy.Read[bool](r)), second)
	if _, err := npy.Read[bool](r); !errors.Is(err, io.EOF) {
		t.Errorf("got %v at the end, want io.EOF", err)
	}
	filetest.Same(t, "Load", nd.Must(npy.Load[int32](filetest.Temp(t, "a.npy", content))), first)

	for _, n := range []int64{0, 5, 20, 200} {
		_, err := npy.Read[int32](io.MultiReader(io.LimitReader(bytes.NewReader(content), n), iotest.ErrReader(fs.ErrClosed)))
		filetest.Refused(t, err, fs.ErrClosed)
	}
}

func TestViewsAreWrittenAsTheirElements(t *testing.T) {
	type celsius float32
	a := filetest.Counting(3, 4, 5)
	for name, v := range map[string]nd.Array[int32]{
		"stepped":    nd.Must(a.Get(nd.S("::-1, 1:, ::2"))),
		"permuted":   nd.Must(a.Transpose(1, 2, 0)),
		"transposed": nd.Must(nd.Must(a.Transpose()).Get(nd.S("::-2, None, 1:"))),
		"broadcast":  nd.Must(nd.Must(a.Get(nd.S(":, :1"))).Broadcast(2, 3, 7, 5)),
		"rank 64":    nd.Must(a.Get(nd.S(strings.Repeat("None,", 61) + "::-1"))),
		"zero value": {},
	} {
		filetest.Same(t, name, nd.Must(npy.Read[int32](bytes.NewReader(encode(t, v)))), v)
	}
	named := nd.Vector([]celsius{36.6})
	filetest.Same(t, "named type", nd.Must(npy.Read[celsius](bytes.NewReader(encode(t, named)))), named)
}

func TestFailedSaveLeavesTheOldFile(t *testing.T) {
	path := filetest.Temp(t, "a.npy", []byte("old"))
	filetest.Refused(t, npy.Save(path, filetest.Sample[nd.BFloat16]()), npy.ErrType, "bfloat16", path)
	if files := nd.Must(os.ReadDir(filepath.Dir(path))); len(files) != 1 || string(filetest.Content(t, path)) != "old" {
		t.Errorf("the directory holds %v, and the file %q", files, filetest.Content(t, path))
	}
	for _, room := range []int{0, 130} {
		filetest.Refused(t, npy.Write(&filetest.FullWriter{Room: room}, filetest.Counting(9)), io.ErrShortWrite)
	}
}

func TestSaveOverTheMappedSource(t *testing.T) {
	want := filetest.Counting(300, 100)
	path := filetest.Temp(t, "a.npy", encode(t, want))
	mapped := nd.Must(npy.Map[int32](path))
	err := npy.Save(path, nd.Must(mapped.Get(nd.S("::-2"))))
	if runtime.GOOS == "windows" { // It can be replaced only once nothing refers to the mapping.
		filetest.Refused(t, err, fs.ErrPermission, "mapped")
		filetest.OK(t, npy.Save(path, mapped.Clone()))
		return
	}
	filetest.OK(t, err)
	filetest.Same(t, "new file", nd.Must(npy.Load[int32](path)), nd.Must(want.Get(nd.S("::-2"))))
	filetest.Same(t, "old mapping", mapped, want)
}
