package safetensors

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/shards"
	"github.com/ndkernel/ndkernel/nd"
)

// A File is an open .safetensors file, or all the shards of a model. It is safe for concurrent use.
type File struct {
	path    string
	model   *shards.Model
	names   []string
	tensors map[string]arrayio.Data
	files   []*os.File // those that Open opened
}

// Info describes a stored tensor.
type Info struct {
	// Name is any text. It is never used as a path.
	Name string
	// Type is the element type, such as "float32" or "bfloat16". One that package nd
	// lacks has the format's own name, such as "F4".
	Type string
	// Shape is the length of each axis.
	Shape []int
}

// Open opens the file at path, and reads and checks its header.
//
// A sharded model opens as one File, from the path of its index, such as model.safetensors.index.json,
// or of its folder. The name of a shard may not lead out of that folder.
// As in transformers, a folder's model.safetensors comes before its index.
func Open(path string) (*File, error) {
	model, err := shards.Find(path)
	if err != nil {
		return nil, wrap(path, err)
	}
	f := newFile(path, model)
	shardOf := map[string]string{}
	for _, shard := range model.Shards {
		known := len(f.names)
		var h header
		file, err := arrayio.Open(model.PathOf(shard), func(r io.ReaderAt, size int64) (err error) {
			h, err = f.add(r, size, shard)
			return err
		})
		if err != nil {
			_ = f.Close()
			return nil, wrap(model.PathOf(shard), err)
		}
		info, _ := file.Stat() // Without it, the shard counts as changed.
		f.files, model.Contents[shard] = append(f.files, file), shards.Content{File: info, Tensors: len(h.names), Metadata: h.metadata}
		for _, name := range f.names[known:] {
			shardOf[name] = shard
		}
	}
	for _, tensor := range slices.Sorted(maps.Keys(model.ShardOf)) {
		if shardOf[tensor] == "" {
			_ = f.Close()
			return nil, wrap(path, malformed("the index puts %.200q in %.200q, which does not hold it", tensor, model.ShardOf[tensor]))
		}
	}
	model.ShardOf = shardOf
	return f, nil
}

// NewFile is like [Open] for the size bytes that r holds, which are not an index.
func NewFile(r io.ReaderAt, size int64) (*File, error) {
	f := newFile("", &shards.Model{})
	if _, err := f.add(r, size, ""); err != nil {
		return nil, wrap("", err)
	}
	return f, nil
}

func newFile(path string, model *shards.Model) *File {
	model.Contents = map[string]shards.Content{}
	return &File{path: path, model: model, tensors: map[string]arrayio.Data{}}
}

// add reads the header of one shard, and takes its metadata and the tensors that count.
func (f *File) add(r io.ReaderAt, size int64, shard string) (header, error) {
	h, err := readHeader(r, size)
	if err != nil {
		return h, cmp.Or(arrayio.Mistaken(arrayio.Safetensors, arrayio.Start(r)), err)
	}
	for _, name := range h.names {
		if !f.model.Holds(shard, name) {
			continue
		}
		if _, twice := f.tensors[name]; twice {
			return h, malformed("%.200q is in another shard too, and the index does not say which to use", name)
		}
		f.names, f.tensors[name] = append(f.names, name), arrayio.Data{Layout: h.tensors[name], At: r}
		f.model.Elements += arrayio.Count(h.tensors[name].Shape)
	}
	if merged := maps.Clone(h.metadata); merged != nil {
		maps.Copy(merged, f.model.Metadata)
		f.model.Metadata = merged
	}
	return h, nil
}

// Close closes the files that [Open] opened. Arrays and entries from them stay valid.
func (f *File) Close() (err error) {
	for _, file := range f.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// List describes every tensor, in the order they are stored.
func (f *File) List() []Info {
	list := make([]Info, len(f.names))
	for i, name := range f.names {
		list[i] = describe(name, f.tensors[name].Layout)
	}
	return list
}

// Stat describes the named tensor.
func (f *File) Stat(name string) (Info, error) {
	return withTensor(f, name, func(d arrayio.Data) (Info, error) { return describe(name, d.Layout), nil })
}

// Metadata returns a copy of the file's free-form text, or nil if it has none.
// For a sharded model it is that of all the shards; where they differ, the first's.
func (f *File) Metadata() map[string]string { return maps.Clone(f.model.Metadata) }

// Load copies the named tensor into a new array: f.get_tensor(name).
func Load[T nd.Element](f *File, name string) (nd.Array[T], error) {
	return withTensor(f, name, arrayio.Load[T])
}

// LoadAs is [Load] for a tensor of any real or boolean type, which it converts as [nd.Cast]
// does, rounding once. A value that an integer T cannot hold is [nd.ErrValue].
func LoadAs[T nd.Real](f *File, name string) (nd.Array[T], error) {
	return withTensor(f, name, arrayio.LoadAs[T])
}

// Map returns a read-only view of the named tensor: f.get_slice(name).
// Only the pages that are used are read, so the tensor may be larger than memory.
//
// It stays mapped while the array, or any view of it, is reachable, even after
// [File.Close]. If the file is truncated meanwhile, reading gives [nd.ErrFault].
// A tensor that cannot be viewed in place, as when f is not on disk, is loaded instead.
func Map[T nd.Element](f *File, name string) (nd.Array[T], error) {
	return withTensor(f, name, arrayio.Map[T])
}

// Entry returns the named tensor, whatever its type, to be written to another file unchanged.
// It views the tensor as [Map] does.
func (f *File) Entry(name string) (Entry, error) {
	return withTensor(f, name, func(d arrayio.Data) (Entry, error) {
		data, err := d.AsBytes().Raw()
		if err != nil {
			return Entry{}, err
		}
		s := arrayio.Stored(name, d.Layout, data)
		s.Origin = shards.Origin{Model: f.model, Name: name}
		return Entry(s.Entry()), nil
	})
}

// Entries returns an [File.Entry] for each tensor, in the order they are stored.
func (f *File) Entries() ([]Entry, error) {
	entries := make([]Entry, len(f.names))
	for i, name := range f.names {
		var err error
		if entries[i], err = f.Entry(name); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func withTensor[V any](f *File, name string, use func(arrayio.Data) (V, error)) (v V, err error) {
	d, ok := f.tensors[name]
	if !ok {
		return v, wrap(f.path, arrayio.NotFound(name, f.names))
	}
	v, err = use(d)
	return v, wrap(f.path, arrayio.Within(name, err))
}

func describe(name string, l arrayio.Layout) Info {
	return Info{Name: name, Type: l.Type.Name, Shape: slices.Clone(l.Shape)}
}
