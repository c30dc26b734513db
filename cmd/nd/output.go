package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/npyformat"
	"github.com/ndkernel/ndkernel/internal/file/shards"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

// The extensions of the files that can be read, and those that OUT may have.
var (
	binaryFormats = []string{".npy", ".npz", ".safetensors"}
	formats       = slices.Concat(binaryFormats, []string{".csv", ".json", ".png"})
)

// writeOne writes a file of one array.
func (r request) writeOne(o *outputs, in *input, result arrayio.Source) error {
	if in.is(r.out) {
		all, err := in.sources()
		if err != nil {
			return err
		}
		if len(all) > 1 || in.sharded {
			return fmt.Errorf("%s is the input, and the rest of it would be lost; add --keep-others, or choose another output", r.out)
		}
	}
	return writeFile(o, r.out, r.format, in.metadata(), []arrayio.Source{result})
}

// writeFile writes the arrays to path. Only .npz and .safetensors can hold more than one.
func writeFile(o *outputs, path, format string, metadata map[string]string, arrays []arrayio.Source) error {
	var size int64 // the least that the file takes, if that is known
	for _, s := range arrays {
		if s.Member != nil {
			size += int64(s.Member.CompressedSize64)
		} else if !s.Deflate && slices.Contains(binaryFormats, format) {
			size += s.Size
		}
	}
	return o.write(path, size, func(w io.Writer) (err error) {
		switch format {
		case ".npz":
			return npy.WriteArchive(w, entries[npy.Entry](arrays)...)
		case ".safetensors":
			return writeTensors(w, metadata, arrays)
		case ".csv":
			o.guarded, err = writeCSV(w, arrays[0])
			return err
		case ".json":
			return writeJSON(w, arrays[0])
		case ".png":
			return writePNG(w, arrays[0])
		}
		return npyformat.Write(w, arrays[0])
	})
}

func writeTensors(w io.Writer, metadata map[string]string, tensors []arrayio.Source) error {
	return safetensors.Write(w, metadata, entries[safetensors.Entry](tensors)...)
}

type entry interface{ npy.Entry | safetensors.Entry }

func entries[E entry](arrays []arrayio.Source) (list []E) {
	for _, s := range arrays {
		list = append(list, E(s.Entry()))
	}
	return list
}

func sources[E entry](list []E, err error) (arrays []arrayio.Source, _ error) {
	for _, e := range list {
		arrays = append(arrays, arrayio.Entry(e).Source())
	}
	return arrays, err
}

// sources returns all that the input holds, as it is stored.
func (in *input) sources() ([]arrayio.Source, error) {
	switch {
	case in.archive != nil:
		return sources(in.archive.Entries())
	case in.tensors != nil:
		return sources(in.tensors.Entries())
	case in.following > 0:
		return nil, fmt.Errorf("%s: %d bytes follow its array, as when np.save is called twice on one file, and they would be lost; save the result to another file, without --keep-others", in.path, in.following)
	}
	return []arrayio.Source{{Name: unnamed}}, nil
}

// rewrite writes the whole input again, with the results in place of the arrays that they came from.
func (r request) rewrite(o *outputs, in *input, results []arrayio.Source) error {
	arrays, err := in.sources()
	if err != nil {
		return in.explain(err)
	}
	from := shards.Of(arrays)
	for _, result := range results {
		i := slices.IndexFunc(arrays, func(s arrayio.Source) bool { return s.Name == result.Name && s.Type.Name != arrayio.Unreadable })
		arrays[i] = result
	}
	path, known := r.out, slices.Contains(formats, r.format)
	if in.sharded && !known && !in.is(path) {
		path += string(filepath.Separator) // a folder, perhaps yet to be made
	}
	switch {
	case in.tensors != nil && path != "-" && shards.IsModel(path):
		return shards.Save{From: from, Metadata: in.metadata(), Tensors: arrays, Encode: writeTensors}.To(&o.Batch, path)
	case known && r.format != in.format:
		return usageError(fmt.Sprintf("--keep-others writes the input's format, %s, but the output ends in %s", in.format, r.format))
	case in.sharded && in.is(path):
		return fmt.Errorf("%s is only one shard of the input; give the model's folder as the output", path)
	}
	return writeFile(o, path, in.format, in.metadata(), arrays)
}
