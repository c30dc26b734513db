package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
	"github.com/ndkernel/ndkernel/internal/file/shards"
	"github.com/ndkernel/ndkernel/nd"
)

// alignment is the size of the widest element, to which the header is padded.
const alignment = 8

// Save writes the entries, and metadata unless it is empty, to a .safetensors file:
// save_file(tensors, path, metadata).
//
// The old file stays whole until the new one is complete and on the disk, even if an entry is a
// mapped view of it. Its owner, group and permissions are kept. See [Write] for the layout.
//
// A path that is a folder, ends in a separator or in .json, or holds an index, saves a sharded model.
// A name keeps the shard that it has in the model that the entries came from, or in the one that
// they replace. New names fill the last shard, and then new ones, up to 5 GB each. A save that would
// replace a file of another model, or be ignored beside one, is [io/fs.ErrExist].
func Save(path string, metadata map[string]string, entries ...Entry) error {
	tensors := sources(entries)
	c, err := arrange(metadata, tensors)
	if err != nil {
		return wrap(path, err)
	}
	var b atomicfile.Batch
	defer b.Discard()
	if shards.IsModel(path) {
		err = shards.Save{From: shards.Of(tensors), Metadata: metadata, Tensors: tensors, Encode: encode}.To(&b, path)
	} else {
		err = b.Write(path, c.dataSize, func(f *atomicfile.File) error { return c.write(f) })
	}
	if err == nil {
		err = b.Commit()
	}
	return wrap(path, err)
}

// Write writes the entries to w in the safetensors format. Their names must differ.
//
// A strided, broadcast or mapped view is written in pieces, in bounded memory.
// Wider element types go first, which aligns every tensor. The format has no
// complex128, so that type is [ErrType].
func Write(w io.Writer, metadata map[string]string, entries ...Entry) error {
	return wrap("", encode(w, metadata, sources(entries)))
}

func encode(w io.Writer, metadata map[string]string, tensors []arrayio.Source) error {
	c, err := arrange(metadata, tensors)
	if err != nil {
		return err
	}
	return c.write(w)
}

func sources(entries []Entry) (tensors []arrayio.Source) {
	for _, e := range entries {
		tensors = append(tensors, e.source())
	}
	return tensors
}

// content is a file that has been checked and laid out, and only remains to be written.
type content struct {
	header   []byte
	sources  []arrayio.Source
	dataSize int64
}

func arrange(metadata map[string]string, tensors []arrayio.Source) (content, error) {
	c := content{sources: slices.Clone(tensors)}
	slices.SortStableFunc(c.sources, func(a, b arrayio.Source) int { return cmp.Compare(b.Type.Bits, a.Type.Bits) })
	object := map[string]any{}
	for key, value := range metadata {
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return c, malformed("the metadata under %.200q is not UTF-8", key)
		}
		object[metadataKey] = metadata
	}
	names := arrayio.Names{}
	for _, s := range c.sources {
		rec, err := recordOf(s, names, c.dataSize)
		if err != nil {
			return c, arrayio.Within(s.Name, err)
		}
		object[s.Name] = rec
		c.dataSize += s.Size
	}
	text, err := json.Marshal(object)
	if err != nil {
		return c, err
	}
	for len(text)%alignment != 0 {
		text = append(text, ' ')
	}
	if len(text) > maxHeader {
		return c, arrayio.Errorf(nd.ErrTooLarge, "the header needs %d bytes; the limit is %d", len(text), maxHeader)
	}
	c.header = append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
	return c, nil
}

// recordOf describes s, placed at the given offset.
func recordOf(s arrayio.Source, names arrayio.Names, offset int64) (record, error) {
	if err := names.Add(s.Name, s); err != nil {
		return record{}, err
	}
	dtype := codeOf(s.Type)
	switch {
	case dtype == "":
		return record{}, arrayio.Errorf(ErrType, "the format has no %s type", s.Type.Name)
	case s.ColumnMajor || s.Member != nil:
		return record{}, arrayio.Errorf(ErrType, "the entry belongs to package npy")
	case s.Name == metadataKey:
		return record{}, arrayio.Errorf(ErrName, "the format reserves this name")
	case s.Size > math.MaxInt64-offset:
		return record{}, arrayio.Errorf(nd.ErrTooLarge, "the size of the file overflows")
	}
	rec := record{Dtype: dtype, Shape: []number{}, Offsets: []number{number(offset), number(offset + s.Size)}}
	for _, n := range s.Shape {
		rec.Shape = append(rec.Shape, number(n))
	}
	return rec, nil
}

func (c content) write(w io.Writer) error {
	if _, err := w.Write(c.header); err != nil {
		return err
	}
	for _, s := range c.sources {
		if err := s.Write(w); err != nil {
			return arrayio.Within(s.Name, err)
		}
	}
	return nil
}
