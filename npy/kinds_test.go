package npy_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

const kindsPath = "testdata/kinds.npz"

func kinds(t *testing.T) *npy.Archive {
	z := nd.Must(npy.OpenArchive(kindsPath))
	t.Cleanup(func() { _ = z.Close() })
	return z
}

// unzipped returns one of the .npy files that NumPy wrote to kinds.npz.
func unzipped(t testing.TB, name string) []byte {
	b := filetest.Content(t, kindsPath)
	return nd.Must(fs.ReadFile(nd.Must(zip.NewReader(bytes.NewReader(b), int64(len(b)))), name+".npy"))
}

func shaped[T any](data []T, shape ...int) nd.Array[T] { return nd.Must(nd.FromSlice(data, shape...)) }

func TestStrings(t *testing.T) {
	z, words := kinds(t), shaped([]string{"cat", "", "a\x00b", "=é😀"}, 2, 2)
	for name, want := range map[string]nd.Array[string]{"words": words, "big words": words, "bytes": nd.Vector([]string{"csr", "\xff\x00z", ""})} {
		content := unzipped(t, name)
		filetest.Same(t, name, nd.Must(npy.LoadFrom[string](z, name)), want)
		filetest.Same(t, name, nd.Must(npy.MapFrom[string](z, name)), want)
		filetest.Same(t, name, nd.Must(npy.Load[string](filetest.Temp(t, "a.npy", content))), want)
		filetest.Same(t, name, nd.Must(npy.Read[string](bytes.NewReader(content))), want)
		if got := encode(t, want); name != "big words" && !bytes.Equal(got, content) {
			t.Errorf("%s were written as %q", name, got)
		}
	}
	type label string
	for _, a := range []nd.Array[label]{{}, nd.Scalar[label](""), nd.Must(nd.Vector([]label{"a", "bc"}).Broadcast(3, 2))} {
		filetest.Same(t, "labels", nd.Must(npy.Read[label](bytes.NewReader(encode(t, a)))), a)
	}

	_, err := npy.Read[string](bytes.NewReader(file(dict("<U1", "()"), "\x00\xd8\x00\x00")))
	filetest.Refused(t, err, npy.ErrFormat, "0xd800")
	_, err = npy.LoadFrom[string](z, "padded")
	filetest.Refused(t, err, npy.ErrType, "holds int16, not the string")
	filetest.Refused(t, npy.Write(io.Discard, nd.Scalar("a\x00")), nd.ErrValue, "NUL")
	entry := npy.Named("a", words)
	filetest.OK(t, words.SetAt("much longer", 0, 0))
	filetest.Refused(t, npy.WriteArchive(io.Discard, entry), nd.ErrValue, "changed")
}

func TestManyStrings(t *testing.T) {
	defer parallel.Force(3)()
	texts := make([]string, 70_001)
	for i := range texts {
		texts[i] = strings.Repeat(fmt.Sprint(i), 19)[:i%19]
	}
	texts[30_000] = "ü"
	path := filepath.Join(filetest.Dir(t), "a.npy")
	filetest.OK(t, npy.Save(path, nd.Vector(texts)))
	filetest.Same(t, "Load", nd.Must(npy.Load[string](path)), nd.Vector(texts))
}

func TestFields(t *testing.T) {
	z := kinds(t)
	for _, name := range []string{"records", "fortran records"} {
		path := filetest.Temp(t, "a.npy", unzipped(t, name))
		filetest.Same(t, name, nd.Must(npy.LoadField[float64](path, "größe")), shaped([]float64{2.5, 3.5, 4.5, 5.5, 6.5, 7.5}, 2, 3))
		filetest.Same(t, name, nd.Must(npy.LoadField[string](path, "name")), shaped([]string{"", "a", "ab", "abc", "abcd", "abcd"}, 2, 3))
		filetest.Same(t, name, nd.Must(npy.LoadFieldFrom[int64](z, name, "day")), shaped([]int64{0, 1, 2, 3, 4, 5}, 2, 3))
		filetest.Same(t, name, nd.Must(npy.LoadFieldFrom[float32](z, name, "pose.x")), shaped([]float32{0, 0, 1, 10, 2, 20, 3, 30, 4, 40, 5, 50}, 2, 3, 2))
	}
	filetest.Same(t, "aligned", nd.Must(npy.LoadFieldFrom[float64](z, "aligned", "名")), nd.Vector([]float64{2.5, math.Inf(1)}))
	const want = "{records structured [2 3] [{id uint8 []} {größe float64 []} {name string (<U4) []} " +
		"{pose structured [2] [{x float32 []} {y int16 []}]} {day datetime (<M8[D]) []}]}"
	if got := fmt.Sprint(nd.Must(z.Stat("records"))); got != want {
		t.Errorf("Stat gave %s", got)
	}

	for _, c := range []struct {
		name, field string
		kind        error
		cause       string
	}{
		{"records", "size", npy.ErrName, `"id", "größe"`},
		{"records", "id", npy.ErrType, "holds uint8, not the int32"},
		{"records", "pose", npy.ErrType, `"x", "y"`},
		{"words", "a", npy.ErrType, "no fields"},
		{"with objects", "a", npy.ErrType, "objects"},
	} {
		_, err := npy.LoadFieldFrom[int32](z, c.name, c.field)
		filetest.Refused(t, err, c.kind, c.cause)
	}
}

func TestDates(t *testing.T) {
	z := kinds(t)
	filetest.Same(t, "dates", nd.Must(npy.MapFrom[int64](z, "dates")), nd.Vector([]int64{18262, -1, math.MinInt64}))
	filetest.Same(t, "periods", nd.Must(npy.LoadFrom[int64](z, "periods")), nd.Vector([]int64{3, math.MinInt64}))
	if a, b := nd.Must(z.Stat("dates")), nd.Must(z.Stat("periods")); a.Unit != "D" || b.Unit != "25s" {
		t.Errorf("the units are %q and %q", a.Unit, b.Unit)
	}
}

func TestOtherSpellings(t *testing.T) {
	for descr, want := range map[string]string{
		"<l": "int64", "int": "int64", "L": "uint64", "float": "float64", "double": "float64", "half": "float16", "intc": "int32",
		"complex": "complex128", "bfloat16": "bfloat16", "<f1": "float8_e5m2", "datetime64[ns]": "datetime (datetime64[ns])", "i3": "unknown (i3)",
	} {
		if info, err := npy.Stat(filetest.Temp(t, "a.npy", file(dict(descr, "(0,)"), ""))); info.Type != want {
			t.Errorf("%s is %v, %v", descr, info, err)
		}
	}
	z, want := kinds(t), nd.Cast[nd.BFloat16](nd.Vector([]int{1, 2, 3}))
	filetest.Same(t, "void", nd.Must(npy.MapFrom[nd.BFloat16](z, "void")), want)
	_, err := npy.LoadFrom[nd.Float16](z, "void")
	filetest.Refused(t, err, npy.ErrType, "bfloat16")
	_, err = npy.LoadAsFrom[float32](z, "void")
	filetest.Refused(t, err, npy.ErrType, "bfloat16")
	_, err = npy.LoadAsFrom[float64](z, "long double")
	filetest.Refused(t, err, npy.ErrType, "long double")
}

func TestOtherPackings(t *testing.T) {
	z := kinds(t)
	for _, name := range []string{"bzip2", "padded"} {
		filetest.Same(t, name, nd.Must(npy.LoadFrom[int16](z, name)), filetest.Sample[int16]())
		filetest.Same(t, name, nd.Must(npy.MapFrom[int16](z, name)), filetest.Sample[int16]())
	}
	_, err := npy.LoadFrom[int16](z, "lzma")
	filetest.Refused(t, err, npy.ErrFormat, "LZMA")
	if list := nd.Must(z.List()); len(list) != 14 || !strings.Contains(list[12].Type, "LZMA") {
		t.Errorf("List gave %v", list)
	}
}

// packed returns the method, checksum and stored bytes of each member.
func packed(b []byte) (members []string) {
	for _, f := range nd.Must(zip.NewReader(bytes.NewReader(b), int64(len(b)))).File {
		members = append(members, fmt.Sprintf("%s %d %d %d %x", f.Name, f.Method, f.Flags&7, f.CRC32, nd.Must(io.ReadAll(nd.Must(f.OpenRaw())))))
	}
	return members
}

func TestEntriesAreCarriedUnchanged(t *testing.T) {
	z := kinds(t)
	entries := nd.Must(z.Entries())
	plain := nd.Must(npy.Named("", filetest.Sample[int16]()).Bytes())
	for _, name := range []string{"bzip2", "padded"} {
		e := nd.Must(z.Entry(name))
		if !bytes.Equal(nd.Must(e.Bytes()), plain) || !reflect.DeepEqual(e.Info(), nd.Must(z.Stat(name))) {
			t.Errorf("%s has other bytes, or is %v", name, e.Info())
		}
	}
	dates := nd.Must(z.Entry("dates"))
	filetest.OK(t, z.Close())
	var out bytes.Buffer
	filetest.OK(t, npy.WriteArchive(&out, entries...))
	if got, want := packed(out.Bytes()), packed(filetest.Content(t, kindsPath)); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}

	out.Reset()
	filetest.OK(t, npy.WriteArchive(&out, dates.Renamed("a"), dates.Compressed().Renamed("b")))
	again := nd.Must(npy.NewArchive(bytes.NewReader(out.Bytes()), int64(out.Len())))
	for _, name := range []string{"a", "b"} {
		filetest.Same(t, name, nd.Must(npy.LoadFrom[int64](again, name)), nd.Vector([]int64{18262, -1, math.MinInt64}))
	}
}

func TestLoadAs(t *testing.T) {
	fixtures := forms(t)
	for _, typ := range strings.Fields("int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64") {
		for _, form := range []string{"plain", "big-fortran"} {
			path := filetest.Temp(t, "a.npy", nd.Must(fs.ReadFile(fixtures, typ+"/"+form+".npy")))
			filetest.Same(t, typ, nd.Must(npy.LoadAs[float32](path)), filetest.Sample[float32]())
			filetest.Same(t, typ, nd.Must(npy.LoadAs[int8](path)), filetest.Sample[int8]())
			filetest.Same(t, typ, nd.Must(npy.LoadAs[nd.BFloat16](path)), filetest.Sample[nd.BFloat16]())
		}
	}
	filetest.Same(t, "bool", nd.Must(npy.LoadAs[float64](filetest.Temp(t, "a.npy", file(dict("|b1", "(2,)"), "\x00\x07")))), nd.Vector([]float64{0, 1}))
	_, err := npy.LoadAs[float32](filetest.Temp(t, "a.npy", encode(t, nd.Scalar(1i))))
	filetest.Refused(t, err, npy.ErrType, "complex128")

	defer parallel.Force(3)()
	large := filetest.Counting(1_100_003)
	filetest.Same(t, "large", nd.Must(npy.LoadAs[float64](filetest.Temp(t, "a.npy", encode(t, large)))), nd.Cast[float64](large))
}

// checkBounds checks that good converts to U as nd.Cast does, and that bad is refused, wherever it is.
func checkBounds[U, T nd.Real](t *testing.T, good, bad T) {
	t.Helper()
	for _, at := range []int{0, 37, 4098} {
		a := nd.Must(nd.Full(good, 4099))
		filetest.Same(t, "good", nd.Must(npy.LoadAs[U](filetest.Temp(t, "a.npy", encode(t, a)))), nd.Cast[U](a))
		filetest.OK(t, a.SetAt(bad, at))
		_, err := npy.LoadAs[U](filetest.Temp(t, "a.npy", encode(t, a)))
		filetest.Refused(t, err, nd.ErrValue, fmt.Sprint(" ", bad, " "))
	}
}

func TestLoadAsNeverWraps(t *testing.T) {
	checkBounds[uint8, int64](t, 255, 256)
	checkBounds[uint8, int8](t, 127, -1)
	checkBounds[uint64, int16](t, 32767, -32768)
	checkBounds[int8, uint16](t, 127, 65535)
	checkBounds[int32, int64](t, math.MinInt32, math.MinInt32-1)
	checkBounds[int64, uint64](t, math.MaxInt64, math.MaxInt64+1)
	checkBounds[uint8, float32](t, -0.9, -1)
	checkBounds[uint8, float32](t, 255.9, 256)
	checkBounds[int64, float64](t, math.MinInt64, -math.MinInt64)
	checkBounds[int16, float64](t, -32768.9, math.NaN())
}

func TestMapRaw(t *testing.T) {
	path := filetest.Temp(t, "tokens.bin", []byte("hdr\x01\x00\x02\x00\x03\x00\x04\x01"))
	tokens := []uint16{1, 2, 3, 260}
	filetest.Same(t, "all", nd.Must(npy.MapRaw[uint16](path, 3)), nd.Vector(tokens))
	filetest.Same(t, "inferred", nd.Must(npy.MapRaw[uint16](path, 3, -1, 2)), shaped(tokens, 2, 2))
	filetest.Same(t, "front", nd.Must(npy.MapRaw[uint16](path, 3, 1, 3)), shaped(tokens[:3], 1, 3))
	filetest.Same(t, "nothing", nd.Must(npy.MapRaw[uint16](path, 11)), nd.Vector(tokens[:0]))
	for _, c := range []struct {
		offset int64
		shape  []int
		kind   error
	}{
		{0, nil, nd.ErrShape}, {3, []int{-1, 3}, nd.ErrShape}, {3, []int{-1, -1}, nd.ErrShape}, {3, []int{-1, 0}, nd.ErrShape},
		{3, []int{5}, io.ErrUnexpectedEOF}, {-1, nil, nd.ErrIndex}, {12, nil, nd.ErrIndex},
	} {
		_, err := npy.MapRaw[uint16](path, c.offset, c.shape...)
		filetest.Refused(t, err, c.kind, path)
	}
}
