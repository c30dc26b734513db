// Package shards finds and saves the files of a sharded safetensors model. Its index is JSON such as
//
//	{"metadata": {"total_size": 4305}, "weight_map": {"embed": "model-00001-of-00002.safetensors"}}
package shards

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

const (
	maxIndex  = 100_000_000 // bytes, as for the header of one file
	maxShards = 10_000      // each is kept open
)

// A Model is the files that hold a model's tensors. One that is not sharded has one shard and no index.
type Model struct {
	Index   string            // the name of the index within the folder, or ""
	Shards  []string          // their names within the folder, in order
	ShardOf map[string]string // for each tensor that the index lists, and once it is open for every tensor
	folder  string            // empty, or ending in a separator
	members object            // of the index

	// These are set by opening the shards.
	Contents map[string]Content
	Metadata map[string]string // of all the shards
	Elements int64             // in all the tensors
}

// Content is what a shard held when it was opened.
type Content struct {
	File     fs.FileInfo
	Tensors  int
	Metadata map[string]string
}

// An object is a JSON object whose values are kept as they were written.
type object = map[string]json.RawMessage

func malformed(format string, args ...any) error {
	return arrayio.Errorf(arrayio.ErrFormat, format, args...)
}

// Parse reads an index.
func Parse(text []byte) (*Model, error) {
	m := &Model{}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	bad := func(fault any, offset int64) error {
		return malformed("bad shard index: %v, on line %d", fault, 1+bytes.Count(text[:offset], []byte("\n")))
	}
	for i, r := range string(text) {
		if r == utf8.RuneError && !bytes.HasPrefix(text[i:], []byte("\ufffd")) {
			return nil, bad("it is not UTF-8", int64(i))
		}
	}
	if e, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &m.members)); ok {
		return nil, bad(e, e.Offset)
	}
	weights := m.members["weight_map"]
	err := json.Unmarshal(weights, &m.ShardOf)
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && weights[0] == '{' {
		return nil, bad("a shard's name is a JSON "+e.Value, int64(bytes.Index(text, weights))+e.Offset)
	}
	if err != nil || len(m.ShardOf) == 0 {
		return nil, malformed(`this JSON is not a shard index: it needs a "weight_map" from the names of tensors to those of files`)
	}
	shards := map[string]bool{}
	for tensor, name := range m.ShardOf {
		// A symbolic link in the folder may lead anywhere, as those of a download cache do. It is not the index's choice.
		clean := path.Clean(name)
		if clean == "." || !filepath.IsLocal(name) || strings.ContainsAny(name, "\\\x00") {
			return nil, malformed("bad shard index: %.200q, the shard of %.200q, is not a file within the index's folder", name, tensor)
		}
		m.ShardOf[tensor], shards[clean] = clean, true
	}
	if len(shards) > maxShards {
		return nil, arrayio.Errorf(nd.ErrTooLarge, "the index names %d shards; the limit is %d", len(shards), maxShards)
	}
	m.Shards = slices.Sorted(maps.Keys(shards))
	return m, nil
}

// PathOf returns the path of a shard.
func (m *Model) PathOf(shard string) string { return m.folder + filepath.FromSlash(shard) }

// Holds reports whether a tensor that is found in a shard counts: it does unless the index puts it in another.
func (m *Model) Holds(shard, tensor string) bool {
	listed, ok := m.ShardOf[tensor]
	return !ok || listed == shard
}

// IndexOf returns the text of an index that lists the tensors of each shard, and is otherwise like m's.
func (m *Model) IndexOf(placed map[string][]arrayio.Source) []byte {
	var size, elements int64
	shardOf := map[string]string{}
	for shard, tensors := range placed {
		bytes, n := totals(tensors)
		size, elements = size+bytes, elements+n
		for _, s := range tensors {
			shardOf[s.Name] = shard
		}
	}
	members, metadata := object{}, object{}
	maps.Copy(members, m.members)
	if json.Unmarshal(members["metadata"], &metadata) != nil || metadata == nil {
		metadata = object{}
	}
	var stated float64 // Some writers divide to get it, and leave a ".0".
	if json.Unmarshal(metadata["total_parameters"], &stated) == nil {
		if m.Contents != nil && stated > 0 && stated < 1<<53 { // Not every element is a parameter, so it moves by the difference.
			elements += int64(stated) - m.Elements
		}
		metadata["total_parameters"] = encode(elements)
	}
	metadata["total_size"] = encode(size)
	members["metadata"], members["weight_map"] = encode(metadata), encode(shardOf)
	return encode(members)
}

// totals returns the bytes and the elements in the tensors.
func totals(tensors []arrayio.Source) (size, elements int64) {
	for _, s := range tensors {
		size, elements = size+s.Size, elements+arrayio.Count(s.Shape)
	}
	return size, elements
}

func encode(value any) []byte {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	_ = e.Encode(value) // Every value is valid JSON.
	return text.Bytes()
}
