package safetensors_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/safetensors"
)

const fixture = "testdata/types.safetensors"

func openPath(t *testing.T, path string) *safetensors.File {
	t.Helper()
	f, err := safetensors.Open(path)
	filetest.OK(t, err)
	t.Cleanup(func() { filetest.OK(t, f.Close()) })
	return f
}

func tensor(name, dtype, shape string, begin, end int64) string {
	return fmt.Sprintf(`%q:{"dtype":%q,"shape":%s,"data_offsets":[%d,%d]}`, name, dtype, shape, begin, end)
}

func object(members ...string) string { return "{" + strings.Join(members, ",") + "}" }

func TestEveryTypeThatPythonWrites(t *testing.T) {
	for name, test := range map[string]func(*testing.T, string){
		"int8": testType[int8], "int16": testType[int16], "int32": testType[int32], "int64": testType[int64],
		"uint8": testType[uint8], "uint16": testType[uint16], "uint32": testType[uint32], "uint64": testType[uint64],
		"float16": testType[nd.Float16], "bfloat16": testType[nd.BFloat16], "float32": testType[float32], "float64": testType[float64],
		"bool": testType[bool], "complex64": testType[complex64],
	} {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func testType[T nd.Element](t *testing.T, typ string) {
	f := openPath(t, fixture)
	for form, index := range map[string]string{"plain": "", "scalar": "0, 0, 0", "empty": ":, :0"} {
		name, want := typ+"/"+form, nd.Must(filetest.Sample[T]().Get(nd.S(index)))
		if info, err := f.Stat(name); !reflect.DeepEqual(info, safetensors.Info{Name: name, Type: typ, Shape: want.Shape()}) {
			t.Errorf("Stat gave %v, %v", info, err)
		}
		filetest.Same(t, "Load of "+form, nd.Must(safetensors.Load[T](f, name)), want)
		filetest.Same(t, "Map of "+form, nd.Must(safetensors.Map[T](f, name)), want)

		var out bytes.Buffer
		transposed := nd.Must(want.Transpose())
		filetest.OK(t, safetensors.Write(&out, nil, safetensors.Named("a", transposed)))
		filetest.Same(t, "Write of "+form, nd.Must(safetensors.Map[T](nd.Must(open(out.Bytes())), "a")), transposed)
	}
}

func TestErrorsForOneTensor(t *testing.T) {
	f := openPath(t, fixture)
	if n, meta := len(f.List()), f.Metadata(); n != 45 || meta["format"] != "pt" {
		t.Errorf("got %d tensors and the metadata %v", n, meta)
	}
	_, err := safetensors.Load[uint8](f, "float8_e4m3fn/plain")
	filetest.Refused(t, err, safetensors.ErrType, fixture, "float8_e4m3fn/plain", "holds float8_e4m3fn")
	_, err = safetensors.Map[nd.Float16](f, "bfloat16/plain")
	filetest.Refused(t, err, safetensors.ErrType, "holds bfloat16, not the float16")
	_, err = safetensors.Load[uint8](f, "nothing")
	filetest.Refused(t, err, safetensors.ErrName, `"nothing"`, "and 37 more")

	defer nd.SetMaxBytes(nd.SetMaxBytes(100))
	_, err = safetensors.Load[float64](f, "float64/plain")
	filetest.Refused(t, err, nd.ErrTooLarge, "100 bytes")

	// The size of a type that the format lacks is unchecked, so it must not pass for ours.
	f = nd.Must(open(file(object(tensor("a", "float32", "[0]", 0, 4)), "abcd")))
	_, err = safetensors.Load[float32](f, "a")
	filetest.Refused(t, err, safetensors.ErrType, "unknown (float32)")
}

func TestUnalignedData(t *testing.T) {
	want := filetest.Counting(40, 70)
	data := nd.Must(binary.Append(nil, binary.LittleEndian, want.ToSlice()))
	for pad := range 4 {
		header := object(tensor("a", "I32", "[40,70]", 0, int64(len(data)))) + strings.Repeat(" ", pad)
		f := openPath(t, filetest.Temp(t, "a", file(header, string(data))))
		filetest.Same(t, "Load", nd.Must(safetensors.Load[int32](f, "a")), want)
		mapped := nd.Must(safetensors.Map[int32](f, "a"))
		filetest.Same(t, "transposed", nd.Must(mapped.Transpose()), nd.Must(want.Transpose()))
		for _, index := range []nd.Index{nd.S("::-1, ::2"), nd.S(":, [3, 1]"), nd.S("[5, 0]"), nd.Mask(nd.Greater(want, 99))} {
			filetest.Same(t, "Get", nd.Must(mapped.Get(index)), nd.Must(want.Get(index)))
		}
		column := nd.Must(mapped.Get(nd.S("0, :40")))
		filetest.Same(t, "as an index", nd.Must(want.Get(nd.Indices(column))), want)
	}
}

func TestBadFiles(t *testing.T) {
	a := tensor("a", "U8", "[4]", 0, 4)
	for _, c := range []struct {
		content []byte
		kind    error
		cause   string
	}{
		{nil, io.ErrUnexpectedEOF, "needs 8 bytes, but only 0"},
		{[]byte("version https://git-lfs"), safetensors.ErrFormat, "Git LFS"},
		{[]byte("<!DOCTYPE html>"), safetensors.ErrFormat, "not a safetensors file"},
		{[]byte("\x00\x00\x00\x05\x00\x00\x00\x00{}"), io.ErrUnexpectedEOF, "header needs 83886080 bytes, but only 2"},
		{file("", ""), safetensors.ErrFormat, "ends early"},
		{file(`{"a":}`, ""), safetensors.ErrFormat, "at byte 6"},
		{file("{}{}", ""), safetensors.ErrFormat, "follows its JSON"},
		{file("[]", ""), safetensors.ErrFormat, "not a JSON object"},
		{file("{\"\xff\":1}", ""), safetensors.ErrFormat, "UTF-8"},
		{file(strings.Repeat("[", 100_000), ""), safetensors.ErrFormat, "depth"},
		{file(`{"__metadata__":{"k":1}}`, ""), safetensors.ErrFormat, "text to text"},
		{file(`{"a":{"dtype":"U8","data_offsets":[0,1]}}`, "a"), safetensors.ErrFormat, "needs a dtype, a shape"},
		{file(`{"__metadata__":{"k":null}}`, ""), safetensors.ErrFormat, `"k" is null`},
		{file(`{"a":{"DTYPE":"U8","shape":[],"data_offsets":[0,1]}}`, "a"), safetensors.ErrFormat, "needs a dtype"},
		{file(`{"a":{"dtype":"I8","dtype":"U8","shape":[],"data_offsets":[0,1]}}`, "a"), safetensors.ErrFormat, `"dtype" appears twice`},
		{file(`{"__metadata__":{"\\\uD83D\ude00\udc00":""}}`, ""), safetensors.ErrFormat, `\udc00 is half`},
		{file(object(a, a), "abcd"), safetensors.ErrFormat, `"a" appears twice`},
		{file(object(a), "abc"), io.ErrUnexpectedEOF, "out-of-range offsets [0, 4]"},
		{file(object(a), "abcde"), safetensors.ErrFormat, "1 stray bytes"},
		{file(object(a, tensor("b", "U8", "[4]", 2, 6)), "abcdef"), safetensors.ErrFormat, `"a" and "b" overlap`},
		{file(object(a, tensor("b", "U8", "[4]", 0, 4)), "abcd"), safetensors.ErrFormat, "overlap"},
		{file(object(a, tensor("b", "U8", "[1]", 5, 6)), "abcdef"), safetensors.ErrFormat, `gap of 1 bytes before "b"`},
		{file(object(tensor("a", "U8", "[1]", math.MaxInt64-1, math.MaxInt64)), "a"), safetensors.ErrFormat, "out-of-range"},
		{file(object(tensor("a", "U8", "[1000000000]", 0, 1e9)), "a"), io.ErrUnexpectedEOF, "1000000000 bytes, but only 1"},
		{file(object(tensor("a", "U8", "[0]", 4, 0)), "abcd"), safetensors.ErrFormat, "backwards"},
		{file(object(tensor("a", "U8", "[4]", -4, 0)), "abcd"), safetensors.ErrFormat, `"-4" is not a valid`},
		{file(object(tensor("a", "U8", "[null]", 0, 0)), ""), safetensors.ErrFormat, `"null" is not a valid`},
		{file(object(tensor("a", "F32", "[2]", 0, 4)), "abcd"), safetensors.ErrFormat, "shape (2,) takes 8 bytes"},
		{file(object(tensor("a", "U8", "[65536,65536,65536,65536]", 0, 0)), ""), nd.ErrTooLarge, "overflows"},
		{file(object(tensor("a", "U8", "["+strings.Repeat("1,", 40_000)+"1]", 0, 1)), "a"), nd.ErrTooLarge, "limit is 65536"},
	} {
		path := filetest.Temp(t, "bad.safetensors", c.content)
		filetest.AllocatesUnder(t, 2<<20, func() {
			_, err := safetensors.Open(path)
			filetest.Refused(t, err, c.kind, c.cause, path)
		})
	}
	_, err := safetensors.Open(filepath.Join(filetest.Dir(t), "missing"))
	filetest.Refused(t, err, fs.ErrNotExist)
}

func TestFieldNamesMatchExactly(t *testing.T) {
	header := `{"__metadata__":null,"\\ud800\ud83d\ude00":{"dtype":"U8","shape":[8],"data_offsets":[0,8],"DTYPE":"F32","Shape":[2],"x":1,"x":2}}`
	want := []safetensors.Info{{Name: `\ud800😀`, Type: "uint8", Shape: []int{8}}}
	if got := nd.Must(open(file(header, "12345678"))).List(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestHeaderLimit(t *testing.T) {
	for length, kind := range map[uint64]error{100_000_000: safetensors.ErrFormat, 100_000_001: nd.ErrTooLarge} {
		path := filetest.Temp(t, "a", append(binary.LittleEndian.AppendUint64(nil, length), '{'))
		filetest.OK(t, os.Truncate(path, 8+int64(length)))
		filetest.AllocatesUnder(t, 1<<20, func() {
			_, err := safetensors.Open(path)
			filetest.Refused(t, err, kind)
		})
	}
}

func TestTruncatedAfterOpening(t *testing.T) {
	content := filetest.Content(t, fixture)
	path := filetest.Temp(t, "a", content)
	f := openPath(t, path)
	filetest.OK(t, os.Truncate(path, int64(len(content)-100)))
	_, err := safetensors.Load[bool](f, "bool/plain")
	filetest.Refused(t, err, io.ErrUnexpectedEOF, "truncated")
	_, err = safetensors.Map[bool](f, "bool/plain")
	filetest.Refused(t, err, io.ErrUnexpectedEOF, "truncated")
}

func TestLayoutOfAWrittenFile(t *testing.T) {
	var out bytes.Buffer
	filetest.OK(t, safetensors.Write(&out, map[string]string{"k": "v"},
		safetensors.Named("narrow", nd.Scalar[uint8](7)),
		safetensors.Named("wide", nd.Must(nd.Scalar[int16](258).Broadcast(2)))))
	header := object(`"__metadata__":{"k":"v"}`, tensor("narrow", "U8", "[]", 4, 5), tensor("wide", "I16", "[2]", 0, 4))
	want := file(header+strings.Repeat(" ", -len(header)&7), "\x02\x01\x02\x01\x07")
	if !bytes.Equal(out.Bytes(), want) {
		t.Errorf("got  %q\nwant %q", out.Bytes(), want)
	}
}

func TestNamesAreText(t *testing.T) {
	names := []string{"", "../../escape", "/abs", `quote"back\slash`, "line\nbreak\x00\x1b[0m", "é\u2028😀<&>", `"},"x":{`}
	metadata := map[string]string{}
	var entries []safetensors.Entry
	for i, name := range names {
		entries, metadata[name] = append(entries, safetensors.Named(name, nd.Scalar(int32(i)))), name
	}
	path := filepath.Join(filetest.Dir(t), "a.safetensors")
	filetest.OK(t, safetensors.Save(path, metadata, entries...))
	f := openPath(t, path)
	for i, name := range names {
		filetest.Same(t, name, nd.Must(safetensors.Load[int32](f, name)), nd.Scalar(int32(i)))
	}
	if got := f.Metadata(); !maps.Equal(got, metadata) {
		t.Errorf("the metadata is %q", got)
	}
}

func TestBadEntriesWriteNothing(t *testing.T) {
	a, path := filetest.Counting(3), filepath.Join(filetest.Dir(t), "a.safetensors")
	first := safetensors.Named("first", a)
	for _, c := range []struct {
		entry safetensors.Entry
		kind  error
		cause string
	}{
		{first, safetensors.ErrName, "twice"},
		{safetensors.Named("__metadata__", a), safetensors.ErrName, "reserves"},
		{safetensors.Named("\xff", a), safetensors.ErrName, "UTF-8"},
		{safetensors.Named("b", nd.Scalar(1i)), safetensors.ErrType, "complex128"},
		{safetensors.Entry{}, safetensors.ErrType, "Named"},
	} {
		filetest.Refused(t, safetensors.Write(&filetest.FullWriter{}, nil, first, c.entry), c.kind, c.cause)
		filetest.Refused(t, safetensors.Save(path, nil, first, c.entry), c.kind, c.cause)
	}
	filetest.Refused(t, safetensors.Save(path, map[string]string{"k": "\xff"}, first), safetensors.ErrFormat, "UTF-8")
	if files := nd.Must(os.ReadDir(filepath.Dir(path))); len(files) != 0 {
		t.Errorf("left %v behind", files)
	}
	for _, room := range []int{0, 80} {
		filetest.Refused(t, safetensors.Write(&filetest.FullWriter{Room: room}, nil, first), io.ErrShortWrite)
	}
}
