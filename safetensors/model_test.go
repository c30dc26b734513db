package safetensors_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/safetensors"
)

// quantized holds types that package nd has, that it lacks, and that the format has yet to define.
var quantized = file(object(
	tensor("e", "F8_E4M3", "[3]", 0, 3), tensor("g", "F8_E5M2", "[1]", 3, 4), tensor("s", "F8_E8M0", "[2]", 4, 6),
	tensor("w", "F4", "[2,2]", 6, 8), tensor("x", "F6_E3M2", "[4]", 8, 11), tensor("y", "Q3", "[5]", 11, 13),
), "\x30\x38\x40\x3esswwxxxyy")

func TestAnyTensorIsCarriedUnchanged(t *testing.T) {
	f := nd.Must(safetensors.Open(filetest.Temp(t, "a", quantized)))
	filetest.Same(t, "e", nd.Must(safetensors.LoadAs[float32](f, "e")), nd.Vector([]float32{0.5, 1, 2}))
	filetest.Same(t, "g", nd.Must(safetensors.Map[nd.Float8E5M2](f, "g")), nd.Vector([]nd.Float8E5M2{nd.NewFloat8E5M2(1.5)}))
	_, err := safetensors.LoadAs[float32](f, "w")
	filetest.Refused(t, err, safetensors.ErrType, `"w"`, "F4")

	entries := append(nd.Must(f.Entries()), nd.Must(f.Entry("w")).Renamed("z"))
	filetest.OK(t, f.Close())
	var out bytes.Buffer
	filetest.OK(t, safetensors.Write(&out, nil, entries...))
	got := map[string]string{}
	for _, e := range nd.Must(nd.Must(open(out.Bytes())).Entries()) {
		got[e.Info().Name] = fmt.Sprintf("%s %v %s", e.Info().Type, e.Info().Shape, nd.Must(e.Bytes()))
	}
	if want := map[string]string{
		"e": "float8_e4m3fn [3] 08@", "g": "float8_e5m2 [1] >", "s": "F8_E8M0 [2] ss",
		"w": "F4 [2 2] ww", "x": "F6_E3M2 [4] xxx", "y": "Q3 [5] yy", "z": "F4 [2 2] ww",
	}; !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}

	_, err = open(file(object(tensor("a", "F4", "[3]", 0, 2)), "ab"))
	filetest.Refused(t, err, safetensors.ErrFormat, "whole bytes")
	_, err = open(file(object(tensor("a", "F4", "[2]", 0, 2)), "ab"))
	filetest.Refused(t, err, safetensors.ErrFormat, "takes 1 bytes")
}

func TestEntryInPieces(t *testing.T) {
	var space nd.Workspace
	want := filetest.Counting(5, 3)
	var row nd.Array[int32]
	rows := func(yield func(nd.Array[int32], error) bool) {
		for i := 0; i < 5; i++ {
			if row = nd.Must(want.In(&space).Get(nd.Ints(i))); !yield(row, nil) {
				return
			}
			space.Reset()
		}
	}
	var out bytes.Buffer
	filetest.OK(t, safetensors.Write(&out, nil, safetensors.NamedPieces("a", []int{5, 3}, rows)))
	filetest.Same(t, "a", nd.Must(safetensors.Load[int32](nd.Must(open(out.Bytes())), "a")), want)
	filetest.Refused(t, safetensors.Write(&filetest.FullWriter{}, nil, safetensors.Named("a", row)), nd.ErrReleased)
	filetest.Refused(t, safetensors.Write(&out, nil, safetensors.NamedPieces("a", []int{5, 4}, rows)), nd.ErrShape, `"a"`, "(1, 3)")
}

// model returns a folder with two shards and the given index. Both shards hold "both".
func model(t *testing.T, index string) string {
	dir := filepath.Dir(filetest.Temp(t, "model.safetensors.index.json", []byte(index)))
	for i, name := range []string{"a", "b"} {
		filetest.OK(t, safetensors.Save(filepath.Join(dir, name+".safetensors"), map[string]string{"format": name, name: "1"},
			safetensors.Named(name, nd.Scalar(int32(i))), safetensors.Named("both", nd.Scalar(int32(i)))))
	}
	return dir
}

func TestShardsOpenAsOneFile(t *testing.T) {
	dir := model(t, "\ufeff\r\n"+`{"weight_map": {"a": "a.safetensors", "both": "./b.safetensors"}}`)
	for _, path := range []string{dir, filepath.Join(dir, "model.safetensors.index.json")} {
		f := openPath(t, path)
		if got := fmt.Sprint(f.List(), f.Metadata()); got != "[{a int32 []} {b int32 []} {both int32 []}] map[a:1 b:1 format:a]" {
			t.Errorf("got %s", got)
		}
		filetest.Same(t, "both", nd.Must(safetensors.Map[int32](f, "both")), nd.Scalar[int32](1))
	}
	if n := len(openPath(t, filepath.Dir(filetest.Temp(t, "model.safetensors", quantized))).List()); n != 6 {
		t.Errorf("the folder of a single file gives %d tensors", n)
	}
}

func TestBadModels(t *testing.T) {
	outside := filetest.Temp(t, "a.safetensors", quantized)
	for weights, cause := range map[string]string{
		`{"e": "../001/a.safetensors"}`:                "within the index's folder",
		fmt.Sprintf(`{"e": %q}`, outside):              "within the index's folder",
		`{"e": "..\\001\\a.safetensors"}`:              "within the index's folder",
		`{"a": null}`:                                  "within the index's folder",
		`{"b": "a.safetensors"}`:                       "does not hold it",
		`{"a": "a.safetensors", "b": "b.safetensors"}`: "another shard too",
		`{"a": "model.safetensors.index.json"}`:        "but a JSON file",
		`["a.safetensors"]`:                            "not a shard index",
		"{\n\"a\": \"a.safetensors\",}":                "on line 2",
	} {
		_, err := safetensors.Open(model(t, `{"weight_map": `+weights+"}"))
		filetest.Refused(t, err, safetensors.ErrFormat, cause)
	}
	dir := model(t, `{"weight_map": {"a": "c.safetensors"}}`)
	_, err := safetensors.Open(dir)
	filetest.Refused(t, err, fs.ErrNotExist, "c.safetensors")

	var many []string
	for i := range 10_001 {
		many = append(many, fmt.Sprintf(`"%d":"%d"`, i, i))
	}
	_, err = safetensors.Open(filetest.Temp(t, "index", []byte(`{"weight_map":{`+strings.Join(many, ",")+"}}")))
	filetest.Refused(t, err, nd.ErrTooLarge, "10001 shards")
}
