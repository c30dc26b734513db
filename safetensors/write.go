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
	"github.com/ndkernel/ndkernel/nd"
)

// alignment is the size of the widest element, to which the header is padded.
const alignment = 8

// An Entry is an array of any element type, with the name it is to have in a file.
type Entry struct {
	name   string
	source arrayio.Source
}

// Named makes an entry for [Save]. It views a, which is read when the file is written.
func Named[T nd.Element](name string, a nd.Array[T]) Entry {
	return Entry{name, arrayio.RowMajor(a)}
}

// Save writes the entries, and metadata unless it is empty, to a .safetensors file:
// save_file(tensors, path, metadata).
//
// It is atomic: the old file stays whole until the new one is complete, even if an entry
// is a mapped view of it, and its permissions are kept. See [Write] for the layout.
func Save(path string, metadata map[string]string, entries ...Entry) error {
	c, err := arrange(metadata, entries)
	if err == nil {
		err = atomicfile.Write(path, c.dataSize, func(f *atomicfile.File) error { return c.write(f) })
	}
	return wrap(path, err)
}

// Write writes the entries to w in the safetensors format. Their names must differ.
//
// A strided, broadcast or mapped view is written in pieces, in bounded memory.
// Wider element types go first, which aligns every tensor. The format has no
// complex128, so that type is [ErrType].
func Write(w io.Writer, metadata map[string]string, entries ...Entry) error {
	c, err := arrange(metadata, entries)
	if err == nil {
		err = c.write(w)
	}
	return wrap("", err)
}

// content is a file that has been checked and laid out, and only remains to be written.
type content struct {
	header   []byte
	entries  []Entry
	dataSize int64
}

func arrange(metadata map[string]string, entries []Entry) (content, error) {
	c := content{entries: slices.Clone(entries)}
	slices.SortStableFunc(c.entries, func(a, b Entry) int {
		return cmp.Compare(arrayio.Width(b.source.Type), arrayio.Width(a.source.Type))
	})
	object := map[string]any{}
	for key, value := range metadata {
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return c, malformed("the metadata under %.200q is not UTF-8", key)
		}
		object[metadataKey] = metadata
	}
	names := arrayio.Names{}
	for _, e := range c.entries {
		rec, err := e.record(names, c.dataSize)
		if err != nil {
			return c, arrayio.Within(e.name, err)
		}
		object[e.name] = rec
		c.dataSize += e.source.Size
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

// record describes the entry, placed at the given offset.
func (e Entry) record(names arrayio.Names, offset int64) (record, error) {
	if err := names.Add(e.name, e.source); err != nil {
		return record{}, err
	}
	dtype, ok := dtypes[e.source.Type]
	switch {
	case !ok:
		return record{}, arrayio.Errorf(ErrType, "the format has no %s type", e.source.Type)
	case e.name == metadataKey:
		return record{}, arrayio.Errorf(ErrName, "the format reserves this name")
	case e.source.Size > math.MaxInt64-offset:
		return record{}, arrayio.Errorf(nd.ErrTooLarge, "the size of the file overflows")
	}
	rec := record{Dtype: dtype, Shape: []number{}, Offsets: []number{number(offset), number(offset + e.source.Size)}}
	for _, n := range e.source.Shape {
		rec.Shape = append(rec.Shape, number(n))
	}
	return rec, nil
}

func (c content) write(w io.Writer) error {
	if _, err := w.Write(c.header); err != nil {
		return err
	}
	for _, e := range c.entries {
		if err := e.source.Write(w); err != nil {
			return err
		}
	}
	return nil
}
