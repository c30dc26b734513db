package work

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

// fileRows time every way to save and load a small array. bench/files times large ones against NumPy.
var fileRows = slices.Concat(
	rowsOfWays("Save", saves, "npy", "npy stream", "npy in pieces", "npz", "npz stream",
		"npz in pieces", "npz compressed", "safetensors", "safetensors stream", "safetensors in pieces"),
	rowsOfWays("Load", loads, "npy", "npy stream", "npy as float64", "npy field", "npy mapped", "raw mapped",
		"npz", "npz as float64", "npz field", "npz mapped", "npz bytes", "safetensors", "safetensors as float64", "safetensors mapped", "safetensors bytes"),
)

func rowsOfWays(verb string, describe func(k *call, way string), ways ...string) []Row {
	return converted(ways, func(way string) Row {
		return Row{verb + " " + way, shape(512, 512), func(k *call) { describe(k, way) }}
	})
}

// path returns that of a file in a folder which lasts until the job is closed.
func (k *call) path(name string) string {
	if k.folder == "" {
		k.folder = nd.Must(os.MkdirTemp("", "bench"))
	}
	return filepath.Join(k.folder, name)
}

func saves(k *call, way string) {
	a, _ := table(k, "a", normal)
	path, stream := k.path("saved"), new(bytes.Buffer)
	pieces := func(yield func(nd.Array[float32], error) bool) {
		_ = yield(a.Get(nd.To(256))) && yield(a.Get(nd.From(256)))
	}
	k.writes(map[string]func() error{
		"npy":        func() error { return npy.Save(path, a) },
		"npy stream": func() error { stream.Reset(); return npy.Write(stream, a) },
		"npy in pieces": func() error {
			w, err := npy.Create[float32](path, 512)
			if err != nil {
				return err
			}
			return errors.Join(w.Append(a), w.Close())
		},
		"npz":                   func() error { return npy.SaveArchive(path, npy.Named("a", a)) },
		"npz in pieces":         func() error { return npy.SaveArchive(path, npy.NamedPieces("a", a.Shape(), pieces)) },
		"npz compressed":        func() error { return npy.SaveArchive(path, npy.Named("a", a).Compressed()) },
		"safetensors in pieces": func() error { return safetensors.Save(path, nil, safetensors.NamedPieces("a", a.Shape(), pieces)) },
		"npz stream":            func() error { stream.Reset(); return npy.WriteArchive(stream, npy.Named("a", a)) },
		"safetensors":           func() error { return safetensors.Save(path, nil, safetensors.Named("a", a)) },
		"safetensors stream":    func() error { stream.Reset(); return safetensors.Write(stream, nil, safetensors.Named("a", a)) },
	}[way])
}

// loads checks the last element of what it loads.
func loads(k *call, way string) {
	a, x := table(k, "a", normal)
	plain, records, archive, tensors := k.path("a.npy"), k.path("records.npy"), k.path("a.npz"), k.path("a.safetensors")
	nd.Must(0, errors.Join(npy.Save(plain, a), safetensors.Save(tensors, nil, safetensors.Named("a", a))))
	file := nd.Must(os.ReadFile(plain))
	header := "{'descr': [('x', '<f4'), ('y', '<f4')], 'fortran_order': False, 'shape': (512, 256), }"
	fields := fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n%s", header, recast[byte](x))
	nd.Must(0, errors.Join(os.WriteFile(records, fields, 0o666), zipOf(archive, map[string][]byte{"a.npy": file, "records.npy": fields})))
	z, f := nd.Must(npy.OpenArchive(archive)), nd.Must(safetensors.Open(tensors))
	k.open = append(k.open, z, f)

	last, wide := lastOf[float32], lastOf[float64]
	raw := func(b []byte, err error) (float32, error) { return last(nd.Vector(recast[float32](b)), err) }
	load := map[string]func() (float32, error){
		"npy":                    func() (float32, error) { return last(npy.Load[float32](plain)) },
		"npy stream":             func() (float32, error) { return last(npy.Read[float32](bytes.NewReader(file))) },
		"npy as float64":         func() (float32, error) { return wide(npy.LoadAs[float64](plain)) },
		"npy field":              func() (float32, error) { return last(npy.LoadField[float32](records, "y")) },
		"npy mapped":             func() (float32, error) { return last(npy.Map[float32](plain)) },
		"raw mapped":             func() (float32, error) { return last(npy.MapRaw[float32](records, 128, 512, 512)) },
		"npz":                    func() (float32, error) { return last(npy.LoadFrom[float32](z, "a")) },
		"npz as float64":         func() (float32, error) { return wide(npy.LoadAsFrom[float64](z, "a")) },
		"npz field":              func() (float32, error) { return last(npy.LoadFieldFrom[float32](z, "records", "y")) },
		"npz mapped":             func() (float32, error) { return last(npy.MapFrom[float32](z, "a")) },
		"npz bytes":              func() (float32, error) { return raw(nd.Must(z.Entry("a")).Bytes()) },
		"safetensors":            func() (float32, error) { return last(safetensors.Load[float32](f, "a")) },
		"safetensors as float64": func() (float32, error) { return wide(safetensors.LoadAs[float64](f, "a")) },
		"safetensors mapped":     func() (float32, error) { return last(safetensors.Map[float32](f, "a")) },
		"safetensors bytes":      func() (float32, error) { return raw(nd.Must(f.Entry("a")).Bytes()) },
	}[way]
	k.writes(func() error {
		got, err := load()
		if want := x[len(x)-1]; err == nil && got != want {
			return fmt.Errorf("the last element is %v, want %v", got, want)
		}
		return err
	})
}

func lastOf[T float32 | float64](a nd.Array[T], err error) (float32, error) {
	if err != nil {
		return 0, err
	}
	return float32(a.At(slices.Repeat([]int{-1}, a.Rank())...)), nil
}

// zipOf saves files in an archive, uncompressed. Package npy cannot write a structured array.
func zipOf(path string, files map[string][]byte) error {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// The padding puts the first array's elements at a multiple of their size, so that they can be mapped.
		padding := []byte{0xff, 0xff, 1, 0, 0}
		if _, err := nd.Must(z.CreateHeader(&zip.FileHeader{Name: name, Extra: padding})).Write(files[name]); err != nil {
			return err
		}
	}
	return errors.Join(z.Close(), os.WriteFile(path, b.Bytes(), 0o666))
}
