package main

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

func refuses(t *testing.T, line, cause string) {
	t.Helper()
	if stdout, stderr, status := command(line); status == 0 || stdout != "" || !strings.Contains(stderr, cause) {
		t.Errorf("%s: status %d, %q, %q; want a failure with %q", line, status, stdout, stderr, cause)
	}
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got := filetest.Content(t, path); string(got) != want {
		t.Errorf("%s holds\n%q, want\n%q", path, got, want)
	}
}

// kinds changes to a new directory with kinds.npz, and returns that archive's members.
func kinds(t *testing.T) fs.FS {
	b := filetest.Content(t, "../../npy/testdata/kinds.npz")
	t.Chdir(filetest.Dir(t))
	filetest.OK(t, os.WriteFile("kinds.npz", b, 0o600))
	return nd.Must(zip.NewReader(bytes.NewReader(b), int64(len(b))))
}

func TestOtherKindsArePrinted(t *testing.T) {
	kinds(t)
	for line, want := range map[string]string{
		"big words|::-1":                    "[['a\\x00b' '=é😀']\n ['cat' '']]\n",
		"words|1, 0":                        "a\\x00b\n",
		"bytes|[0, 2]":                      "['csr' '']\n",
		"dates|:":                           "['2020-01-01' '1969-12-31' 'NaT']\n",
		"dates|:2|--dtype|int32":            "[18262    -1]\n",
		"periods|:":                         "[3 NaT]\n",
		"aligned|:":                         "[(1, 2.5, '+1') (2, inf, 'a\"b')]\n",
		"fortran records|0, 2":              "(2, 4.5, 'ab', [(2., -2) (20., 7)], '1970-01-03')\n",
		"records|1, [2, 0]|--field|größe":   "[7.5 5.5]\n",
		"records|1, 0|--field|pose.y":       "[-3  7]\n",
		"void|1:|--dtype|bfloat16":          "[2. 3.]\n",
		"bzip2|0, 0|--dtype|complex64":      "[ 1.+0.j  6.+0.j 11.+0.j 16.+0.j]\n",
		"records|0|--field|id|--dtype|bool": "[False  True  True]\n",
	} {
		expect(t, "get|kinds.npz|-n|"+line, want)
	}
	for line, cause := range map[string]string{
		"lzma|:":                   "LZMA",
		"void|:":                   "bfloat16",
		"with objects|:":           "not supported",
		"words|0, 0, 0":            "too many",
		"words|:|--dtype|int8":     "holds string",
		"records|:|--field|x":      "no field",
		"dates|:|--dtype|int8":     "18262 does not fit int8",
		"dates|:|--dtype|F32":      "one of bool, int8",
		"dates|:|-o|a.safetensors": "no datetime",
		"records|0|-o|a.csv":       `"pose"`,
		"padded|:|-o|a.csv":        "(2, 3, 4)",
		"aligned|:|-o|a.json":      "Inf",
		"bytes|:|-o|a.csv":         "not text",
	} {
		refuses(t, "get|kinds.npz|-n|"+line, cause)
	}
}

func TestSavingKeepsTheStoredType(t *testing.T) {
	members := kinds(t)
	for _, name := range []string{"words", "big words", "bytes", "dates", "periods", "records", "fortran records", "aligned", "void", "long double"} {
		want := string(nd.Must(fs.ReadFile(members, name+".npy")))
		expect(t, "get|kinds.npz|-n|"+name+"|::-1|-o|a.npz", "")
		stdout, _, _ := command("get|a.npz|::-1|-o|-")
		if name == "records" || name == "fortran records" { // NumPy wrote their header in Latin-1.
			stdout, want = stdout[strings.IndexByte(stdout[12:], '\n')+12:], want[strings.IndexByte(want[12:], '\n')+12:]
		}
		if stdout != want {
			t.Errorf("%s: got\n%q, want\n%q", name, stdout, want)
		}
	}
}

func TestDates(t *testing.T) {
	// These are what NumPy prints for np.datetime64(n, unit).
	for _, c := range []struct {
		n          int64
		unit, want string
	}{
		{-1971, "Y", "-001"}, {-13, "M", "1968-12"}, {2, "W", "1970-01-15"}, {25, "h", "1970-01-02T01"}, {-1, "m", "1969-12-31T23:59"},
		{3, "25s", "1970-01-01T00:01:15"}, {-1, "ms", "1969-12-31T23:59:59.999"}, {math.MaxInt64, "ns", "2262-04-11T23:47:16.854775807"},
		{5, "as", "1970-01-01T00:00:00.000000000000000005"}, {1e7, "D", "29349-01-26"},
	} {
		if got := date(c.n, c.unit); got != c.want {
			t.Errorf("%d %s is %s, want %s", c.n, c.unit, got, c.want)
		}
	}
}

func TestTextOutputs(t *testing.T) {
	kinds(t)
	filetest.OK(t, npy.Save("floats.npy", nd.Must(nd.FromSlice([]float32{0.1, 1e20, 16777216, float32(math.Inf(-1)), 1e-45, float32(math.Copysign(0, -1))}, 3, 2))))
	filetest.OK(t, npy.Save("cells.npy", nd.Vector([]string{"=1+1", " @a", "-2", "\tx", "a;=b", "", "two\nlines"})))
	filetest.OK(t, npy.Save("long.npy", nd.Must(nd.Arange[int16](1001))))
	for line, want := range map[string]string{
		"floats.npy|:|-o|out.csv":                      "0.1,1e+20\n16777216.0,-inf\n1e-45,-0.0\n",
		"floats.npy|0|--dtype|bfloat16|-o|out.csv":     "0.100097656\n9.972771e+19\n",
		"floats.npy|1, 0|--dtype|complex64|-o|out.csv": "(16777216.0+0.0j)\n",
		"floats.npy|2|--dtype|bool|-o|out.csv":         "1\n0\n",
		"cells.npy|:|-o|out.csv":                       "\"'=1+1\"\n\"' @a\"\n\"'-2\"\n\"'\tx\"\n\"a;=b\"\n\"\"\n\"two\nlines\"\n",
		"kinds.npz|-n|aligned|:|-o|out.csv":            "\"i\",\"名\",\"s\"\n1,2.5,\"'+1\"\n2,inf,\"a\"\"b\"\n",
		"floats.npy|[[0], [1]], 0|-o|out.json":         "[[0.1],[16777216.0]]\n",
		"kinds.npz|-n|periods|:|-o|out.json":           "[3,null]\n",
		"kinds.npz|-n|records|0, 1|-o|out.json":        `{"id":1,"größe":3.5,"name":"a","pose":[{"x":1.0,"y":-1},{"x":10.0,"y":7}],"day":"1970-01-02"}` + "\n",
	} {
		if _, stderr, status := command("get|" + line); status != 0 || (stderr != "") != strings.Contains(want, `"'`) {
			t.Errorf("%s: status %d, %q", line, status, stderr)
		}
		holds(t, line[strings.LastIndexByte(line, '|')+1:], want)
	}
	expect(t, "get|long.npy|:", "[   0    1    2 ...  998  999 1000]\n")
	if stdout, _, _ := command("get|--full|long.npy|:"); len(strings.Fields(stdout)) != 1002 || !strings.Contains(stdout, " 500 ") {
		t.Errorf("--full printed %s", stdout)
	}
}

func TestPipeline(t *testing.T) {
	workspace(t)
	for _, file := range []string{"a.npy", "one.npz", "odd.bin"} {
		line := "get|-|[4, 0]|-o|-"
		if file == "odd.bin" {
			line += "|--name="
		}
		rows, _, _ := piped(string(filetest.Content(t, file)), line)
		if got, stderr, _ := piped(rows, "get|-|:, 1"); got != "[9 1]\n" {
			t.Errorf("%s: got %q, %q", file, got, stderr)
		}
	}
	var long strings.Builder
	filetest.OK(t, npy.Write(&long, filetest.Counting(maxPiped/4+1)))
	for stdin, want := range map[string]string{
		long.String(): fmt.Sprintln(maxPiped / 4), "": "nd: standard input: it is empty\n", long.String()[:200]: "nd: standard input: truncated",
	} {
		if stdout, stderr, _ := piped(stdin, "get|-|-1"); !strings.HasPrefix(stdout+stderr, want) {
			t.Errorf("got %q, %q, want %q", stdout, stderr, want)
		}
	}
}

func TestInfo(t *testing.T) {
	members := kinds(t)
	filetest.OK(t, os.WriteFile("a.npy", nd.Must(fs.ReadFile(members, "aligned.npy")), 0o600))
	filetest.OK(t, safetensors.Save("b", map[string]string{"format": "pt"}, safetensors.Named("", nd.Scalar(true))))
	expect(t, "info|--json|b", `{"format":"safetensors","arrays":[{"name":"","type":"bool","shape":[]}],"metadata":{"format":"pt"}}`+"\n")
	expect(t, "info|a.npy|--json", `{"format":"npy","arrays":[{"type":"structured","shape":[2],"fields":[{"name":"i","type":"uint8","shape":[]},`+
		`{"name":"名","type":"float64","shape":[]},{"name":"s","type":"bytes (|S3)","shape":[]}]}]}`+"\n")
	if stdout, _, _ := command("info|kinds.npz"); !strings.Contains(stdout, "\n    y  ") || !strings.Contains(stdout, "LZMA") {
		t.Errorf("got %s", stdout)
	}
}

func TestMistakenFilesAreNamed(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	var checkpoint bytes.Buffer
	z := zip.NewWriter(&checkpoint)
	nd.Must(z.Create("model/data.pkl"))
	filetest.OK(t, z.Close())
	for content, what := range map[string]string{
		checkpoint.String(): "PyTorch checkpoint",
		"version https://git-lfs.github.com/spec/v1\noid sha256:ab\n": "Git LFS pointer",
		"\n<!DOCTYPE html>\n<html>Sign in</html>":                     "HTML",
		"GGUF\x03\x00\x00\x00\x01\x00\x00\x00\x00\x00":                "GGUF",
		"\x80\x04\x95\x10\x00\x00\x00\x00\x00\x00\x00":                "pickle",
		"Entry not found": `text, which starts "Entry not found"`,
	} {
		for _, name := range []string{"a.npy", "a.npz", "a.safetensors", "a.pt"} {
			filetest.OK(t, os.WriteFile(name, []byte(content), 0o600))
			refuses(t, "info|"+name, what)
		}
		_, err := npy.Load[uint8]("a.pt")
		filetest.Refused(t, err, npy.ErrFormat, what)
		_, err = npy.OpenArchive("a.pt")
		filetest.Refused(t, err, npy.ErrFormat, what)
		_, err = safetensors.Open("a.pt")
		filetest.Refused(t, err, npy.ErrFormat, what)
	}
}

// contents describes each tensor of a model, and its metadata.
func contents(t *testing.T, path string) string {
	f, err := safetensors.Open(path)
	filetest.OK(t, err)
	text := fmt.Sprint(f.Metadata())
	for _, info := range f.List() {
		text += fmt.Sprintf(" %v %s", info, nd.Must(nd.Must(f.Entry(info.Name)).Bytes()))
	}
	filetest.OK(t, f.Close())
	return text
}

func TestKeepOthersInAModel(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	shard := func(header, data string) []byte {
		return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
	}
	filetest.OK(t, os.Mkdir("in", 0o700))
	for name, content := range map[string][]byte{
		"1.st": shard(`{"__metadata__":{"format":"pt"},"embed":{"dtype":"BF16","shape":[3],"data_offsets":[0,6]},`+
			`"scale":{"dtype":"F8_E8M0","shape":[1],"data_offsets":[6,7]}}`, "aabbccs"),
		"2.st":         shard(`{"__metadata__":{"n":"2"},"head":{"dtype":"F4","shape":[3,4],"data_offsets":[0,6]}}`, "AABBCC"),
		"m.index.json": []byte(`{"metadata":{"total_size":13},"weight_map":{"embed":"1.st","scale":"1.st","head":"2.st"}}`),
	} {
		filetest.OK(t, os.WriteFile("in/"+name, content, 0o600))
	}
	before := contents(t, "in")
	for line, cause := range map[string]string{
		"embed|:1|-o|in/m.index.json":                   "would be lost",
		"embed|:1|--keep-others|-o|in/other.index.json": "would replace",
		"embed|:1|--keep-others|-o|out.npz":             "the input's format",
		"embed|:1|-n|head|-o|out.npz":                   "needs --keep-others",
		"embed|:1|--keep-others":                        "needs -o",
		"embed|:1|--dtype|int8|--keep-others|-o|out/a":  "does not fit",
		"head|:, ::-1|--keep-others|-o|out":             "whole rows",
		"head|..., 0|--keep-others|-o|out":              "whole rows",
		"head|0|-o|out.csv":                             "not supported",
		"head|0":                                        "not supported",
	} {
		refuses(t, "get|in|-n|"+line, cause)
	}
	if files := nd.Must(os.ReadDir(".")); len(files) != 1 || contents(t, "in") != before {
		t.Fatalf("the refusals left %v", files)
	}

	const want = "map[format:pt n:2] {embed bfloat16 [2]} ccaa {scale F8_E8M0 [1]} s {head F4 [2 4]} CCAA"
	for _, out := range []string{"out", "more/x.index.json", "one.safetensors", "in"} {
		expect(t, "get|in|-n|embed|-n|head|[2, 0]|--keep-others|-o|"+out, "")
		if got := contents(t, out); got != want {
			t.Errorf("%s holds %s", out, got)
		}
	}
	if got := contents(t, "out/2.st"); got != "map[n:2] {head F4 [2 4]} CCAA" || !bytes.Contains(filetest.Content(t, "out/m.index.json"), []byte(`"total_size": 9`)) {
		t.Errorf("the second shard holds %s, and the index %s", got, filetest.Content(t, "out/m.index.json"))
	}
	expect(t, "get|one.safetensors|-n|embed|:1|-o|embed.safetensors", "")
	if got := contents(t, "embed.safetensors"); got != "map[format:pt n:2] {embed bfloat16 [1]} cc" {
		t.Errorf("one tensor is saved as %s", got)
	}
	refuses(t, "get|one.safetensors|-n|embed|:1|-o|one.safetensors", "would be lost")
}

func TestKeepOthersInAnArchive(t *testing.T) {
	members := kinds(t)
	filetest.OK(t, os.WriteFile("a.npy", nd.Must(fs.ReadFile(members, "aligned.npy")), 0o600))
	refuses(t, "get|a.npy|:|--field|i|-o|a.npy", "other fields would be lost")
	before, _, _ := command("info|kinds.npz")
	expect(t, "get|kinds.npz|-n|bzip2|::-1|--keep-others|-o|kinds.npz", "")
	expect(t, "info|kinds.npz", before)
	expect(t, "get|kinds.npz|-n|bzip2|:, 0, 0", "[61  1]\n")
	after := nd.Must(zip.OpenReader("kinds.npz"))
	for _, name := range []string{"notes.txt", "with objects.npy", "padded.npy"} {
		if !bytes.Equal(nd.Must(fs.ReadFile(after, name)), nd.Must(fs.ReadFile(members, name))) {
			t.Errorf("%s changed", name)
		}
	}
	filetest.OK(t, after.Close())
}
