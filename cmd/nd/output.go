package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/npyformat"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

// formats lists the extensions that OUT may have.
var formats = []string{".npy", ".npz", ".safetensors", ".csv", ".json", ".png"}

// writeOne writes a file of one array, in the format of its extension.
func writeOne(o *outputs, path string, in *input, result arrayio.Source) error {
	if in.is(path) {
		all, err := in.sources()
		if err != nil {
			return err
		}
		if len(all) > 1 || in.model != nil {
			return fmt.Errorf("%s is the input, and the rest of it would be lost; add --keep-others, or choose another output", path)
		}
	}
	format := extension(path)
	if path == "-" {
		format = ".npy"
	}
	return writeFile(o, path, format, in.metadata(), []arrayio.Source{result})
}

// writeFile writes the arrays to path. Only .npz and .safetensors can hold more than one.
func writeFile(o *outputs, path, format string, metadata map[string]string, arrays []arrayio.Source) error {
	var size int64 // the least that the file takes, if that is known
	for _, s := range arrays {
		if s.Member != nil {
			size += int64(s.Member.CompressedSize64)
		} else if !s.Deflate && slices.Contains(formats[:3], format) {
			size += s.Size
		}
	}
	return o.write(path, size, func(w io.Writer) error {
		switch format {
		case ".npz":
			return npy.WriteArchive(w, entries[npy.Entry](arrays)...)
		case ".safetensors":
			return safetensors.Write(w, metadata, entries[safetensors.Entry](arrays)...)
		case ".csv":
			return writeCSV(w, arrays[0])
		case ".json":
			return writeJSON(w, arrays[0])
		case ".png":
			return writePNG(w, arrays[0])
		}
		return npyformat.Write(w, arrays[0])
	})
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
	}
	return []arrayio.Source{{Name: unnamed}}, nil
}

// replace puts each result in the place of the array of its name, and reports whether there was any.
func replace(arrays, results []arrayio.Source) (changed bool) {
	for _, r := range results {
		if i := slices.IndexFunc(arrays, func(s arrayio.Source) bool { return s.Name == r.Name && s.Type.Name != arrayio.Unreadable }); i >= 0 {
			arrays[i], changed = r, true
		}
	}
	return changed
}

// rewrite writes the whole input again, with the results in place of the arrays that they came from.
func rewrite(o *outputs, path string, in *input, results []arrayio.Source) error {
	format := extension(path)
	switch other := slices.Contains(formats, format) && format != in.format; {
	case in.model != nil && (!other || format == ".json") && format != in.format && path != "-":
		return rewriteModel(o, path, in, results)
	case other:
		return usageError(fmt.Sprintf("--keep-others writes the input's format, %s, but the output ends in %s", in.format, format))
	case in.model != nil && in.is(path):
		return fmt.Errorf("%s is only one shard of the input; give the model's folder as the output", path)
	}
	arrays, err := in.sources()
	if err != nil {
		return in.explain(err)
	}
	replace(arrays, results)
	return writeFile(o, path, in.format, in.metadata(), arrays)
}

// rewriteModel writes a sharded model, under the same names, to a folder or beside an index.
func rewriteModel(o *outputs, path string, in *input, results []arrayio.Source) error {
	index := path
	if extension(path) != ".json" {
		index = filepath.Join(path, filepath.Base(in.model.Index))
	}
	inPlace := sameFile(filepath.Dir(index), filepath.Dir(in.model.Index))
	if inPlace && !sameFile(index, in.model.Index) {
		return fmt.Errorf("the shards of %s would replace those of the input; choose another folder", path)
	}
	var size, elements int64 // the changes in the totals
	for _, r := range results {
		old, _ := in.source(r.Name) // The result came from it.
		size, elements = size+r.Size-old.Size, elements+count(r.Shape)-count(old.Shape)
	}
	for _, shard := range in.model.Shards {
		out := filepath.Join(filepath.Dir(index), filepath.FromSlash(shard))
		if !inPlace && in.is(out) {
			return fmt.Errorf("%s is a link to a file of the input; remove it first", out)
		}
		f, err := safetensors.Open(in.model.PathOf(shard))
		if err != nil {
			return err
		}
		arrays, err := sources(f.Entries())
		if _ = f.Close(); err != nil {
			return err
		}
		if changed := replace(arrays, results); inPlace && !changed {
			continue
		}
		if err := o.makeFolder(filepath.Dir(out)); err != nil {
			return err
		}
		if err := writeFile(o, out, ".safetensors", f.Metadata(), arrays); err != nil {
			return err
		}
	}
	return o.write(index, 0, func(w io.Writer) error {
		_, err := w.Write(in.model.Resized(size, elements))
		return err
	})
}

func count(shape []int) int64 {
	n := int64(1)
	for _, length := range shape {
		n *= int64(length)
	}
	return n
}

func sameFile(a, b string) bool {
	x, err1 := os.Stat(a)
	y, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(x, y)
}
