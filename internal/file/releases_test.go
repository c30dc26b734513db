package file_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

// TestFilesOfEarlierReleasesOpenWhole reads what commit 737a54a saved. Commit 28f404e saved first.npz, and the
// same bytes for a.npy and a.safetensors; it had none of the other formats. Never write these files again.
func TestFilesOfEarlierReleasesOpenWhole(t *testing.T) {
	a := nd.Must(nd.FromSlice([]float32{0, -1, 2.5, 1e20, 7.038531e-26, 5}, 2, 3))
	transposed, mask := nd.Must(a.Transpose()), nd.Vector([]bool{true, false})
	filetest.Same(t, "a.npy", nd.Must(npy.Load[float32]("testdata/a.npy")), transposed)
	for _, path := range []string{"testdata/a.npz", "testdata/first.npz"} {
		z := nd.Must(npy.OpenArchive(path))
		filetest.Same(t, path, nd.Must(npy.LoadFrom[float32](z, "a")), a)
		filetest.Same(t, path, nd.Must(npy.LoadFrom[float32](z, "t")), transposed)
		filetest.Same(t, path, nd.Must(npy.LoadFrom[bool](z, "mask")), mask)
		filetest.OK(t, z.Close())
	}
	for _, path := range []string{"testdata/a.safetensors", "testdata/model", "testdata/model/model.safetensors.index.json"} {
		f := nd.Must(safetensors.Open(path))
		filetest.Same(t, path, nd.Must(safetensors.Load[float32](f, "a")), a)
		filetest.Same(t, path, nd.Must(safetensors.Load[nd.BFloat16](f, "half")), nd.Scalar(nd.NewBFloat16(1.5)))
		filetest.Same(t, path, nd.Must(safetensors.Load[bool](f, "mask")), mask)
		if filetest.OK(t, f.Close()); f.Metadata()["format"] != "pt" {
			t.Errorf("%s has the metadata %v", path, f.Metadata())
		}
	}
	var decoded [2]struct {
		A nd.Array[float32]
		S nd.Array[string]
	}
	filetest.OK(t, json.Unmarshal(filetest.Content(t, "testdata/a.json"), &decoded[0]))
	filetest.OK(t, gob.NewDecoder(bytes.NewReader(filetest.Content(t, "testdata/a.gob"))).Decode(&decoded[1]))
	for _, d := range decoded {
		filetest.Same(t, "numbers", d.A, a)
		filetest.Same(t, "strings", d.S, nd.Vector([]string{"é", ""}))
	}
}
