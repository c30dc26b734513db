package main

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

// The tests in this file check that no output loses or alters what the input held.

func TestAFileOfTwoArraysKeepsItsSecond(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	var both bytes.Buffer
	for range 2 {
		filetest.OK(t, npy.Write(&both, filetest.Counting(2)))
	}
	filetest.OK(t, os.WriteFile("m.npy", both.Bytes(), 0o600))
	for _, output := range []string{"--keep-others|-o|m.npy", "-o|m.npy", "--keep-others|-o|n.npy"} {
		refuses(t, "get|m.npy|:|"+output, "136 bytes follow")
	}
	holds(t, "m.npy", both.String())
	expect(t, "get|m.npy|:|-o|first.npy", "")
	expect(t, "info|m.npy", "int32  (2,)\nmore follows: 136 bytes after this array, which get does not read\n")
	expect(t, "info|--json|m.npy", `{"format":"npy","arrays":[{"type":"int32","shape":[2]}],"bytes_following":136}`+"\n")
}

func TestKeepOthersLeavesOtherModels(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	for _, folder := range []string{"blobs", "snapshot", "single"} {
		filetest.OK(t, os.Mkdir(folder, 0o700))
	}
	filetest.OK(t, safetensors.Save("blobs/1.st", nil, safetensors.Named("w", nd.Vector([]uint8("ab")))))
	filetest.OK(t, os.WriteFile("blobs/m.index.json", []byte(`{"weight_map":{"w":"1.st"}}`), 0o600))
	filetest.OK(t, os.WriteFile("single/model.safetensors", filetest.Content(t, "blobs/1.st"), 0o600))
	refuses(t, "get|blobs|:1|--keep-others|-o|single", "ignored beside model.safetensors")
	expect(t, "get|single|::-1|--keep-others|-o|single", "")
	expect(t, "get|single/model.safetensors|:", "[98 97]\n")

	for _, name := range []string{"1.st", "m.index.json"} {
		_ = os.Symlink("../blobs/"+name, "snapshot/"+name)
		if _, err := os.Readlink("snapshot/" + name); err != nil {
			t.Skip("this system has no symbolic links")
		}
	}
	expect(t, "get|snapshot|:1|--keep-others|-o|snapshot", "")
	expect(t, "get|snapshot|:", "[97]\n")
	expect(t, "get|blobs|:", "[97 98]\n")
}

func TestADamagedMemberGetsNoNewChecksum(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	var archive bytes.Buffer
	filetest.OK(t, npy.WriteArchive(&archive, npy.Named("a", nd.Vector([]uint8("intact")))))
	damaged := bytes.Replace(archive.Bytes(), []byte("intact"), []byte("broken"), 1)
	filetest.OK(t, os.WriteFile("a.npz", damaged, 0o600))
	refuses(t, "get|a.npz|:|-o|b.npz", "checksum")

	e := nd.Must(nd.Must(npy.NewArchive(bytes.NewReader(damaged), int64(len(damaged)))).Entry("a"))
	_, err := e.Bytes()
	filetest.Refused(t, err, npy.ErrFormat, "checksum")
	filetest.OK(t, npy.SaveArchive("b.npz", e.Compressed()))
	refuses(t, "get|b.npz|:", "checksum")
}

func TestTextKeepsWhatItCanAndRefusesTheRest(t *testing.T) {
	kinds(t)
	filetest.OK(t, npy.Save("bytes.npy", nd.Vector([]string{"\xfe", "\xff"})))
	filetest.OK(t, npy.Save("whole.npy", nd.Vector([]float64{math.Copysign(0, -1), 1, 1e20})))
	filetest.OK(t, npy.Save("close.npy", nd.Vector([]float32{7.038531e-26})))
	refuses(t, "get|bytes.npy|:|-o|a.json", "not text")
	refuses(t, "get|kinds.npz|-n|aligned|:|-o|a.json", `nd: cannot write the element at [1] as JSON: field "名": JSON has no +Inf`)
	for line, want := range map[string]string{
		"whole.npy|:|-o|a.json": "[-0.0,1.0,1e+20]\n",
		"whole.npy|:|-o|a.csv":  "-0.0\n1.0\n1e+20\n",
		"close.npy|:|-o|a.json": "[7.038530691851209e-26]\n",
		"close.npy|:|-o|a.csv":  "7.038530691851209e-26\n",
	} {
		expect(t, "get|"+line, "")
		holds(t, line[strings.LastIndexByte(line, '|')+1:], want)
	}
}

func TestTheGuardOfACellCanBeUndone(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	words := []string{"-ing", "'-ing", "''", "'tis", "it's"}
	filetest.OK(t, npy.Save("words.npy", nd.Vector(words)))
	if _, stderr, status := command("get|words.npy|:|-o|a.csv"); status != 0 || !strings.Contains(stderr, "before 4 of the cells") {
		t.Errorf("status %d, %q", status, stderr)
	}
	var back []string
	for _, row := range nd.Must(csv.NewReader(bytes.NewReader(filetest.Content(t, "a.csv"))).ReadAll()) {
		back = append(back, strings.TrimPrefix(row[0], "'"))
	}
	if !slices.Equal(back, words) {
		t.Errorf("got %q", back)
	}
}

func TestFormatsOfStandardOutput(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	filetest.OK(t, npy.Save("a.npy", nd.Must(filetest.Counting(2, 2).Transpose())))
	expect(t, "get|a.npy|:|--format|csv", "0,2\n1,3\n")
	expect(t, "get|a.npy|:|--format|json|-o|-", "[[0,2],[1,3]]\n")
	expect(t, "get|a.npy|:|--format|npy", string(filetest.Content(t, "a.npy")))
	for flags, cause := range map[string]string{
		"-o|-.csv": "--format", "--format|png": "npy, csv or json", "--format|csv|-o|b.npy": "extension", "--format|npy|--keep-others": "one array",
	} {
		refuses(t, "get|a.npy|:|"+flags, cause)
	}
	if files := nd.Must(os.ReadDir(".")); len(files) != 1 {
		t.Errorf("the refusals left %v", files)
	}
}

func TestUnusualRecords(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	// Each text is what NumPy prints.
	for descr, want := range map[string]string{
		`[('n', '|u1'), ('id', '|V16')]`:                    `[(5, b'\x61\x62\x63\x64\x65\x66\x67\x68\x69\x6A\x6B\x6C\x6D\x6E\x6F\x70')]`,
		`[('n', '|u1'), ('id', '|V2'), ('', '|V14')]`:       `[(5, b'\x61\x62')]`,
		`[('n', '|u1'), ('', '|V16')]`:                      "[(5,)]",
		`[((-1.5e-07, 'n'), '|u1'), ('', '|V16')]`:          "[(5,)]",
		`[(({'u': (b')', [])}, 'n'), '|u1'), ('', '|V16')]`: "[(5,)]",
	} {
		header := "{'descr': " + descr + ", 'fortran_order': False, 'shape': (1,)}\n"
		start := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
		filetest.OK(t, os.WriteFile("a.npy", append(start, header+"\x05abcdefghijklmnop"...), 0o600))
		if stdout, stderr, _ := piped(string(filetest.Content(t, "a.npy")), "get|-|:"); stdout != want+"\n" {
			t.Errorf("%s: got %s%s", descr, stdout, stderr)
		}
	}
}
