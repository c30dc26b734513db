// Package shards reads and rewrites the index of a sharded safetensors model, which is JSON such as
//
//	{"metadata": {"total_size": 4305}, "weight_map": {"embed": "model-00001-of-00002.safetensors"}}
package shards

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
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
	Index   string            // the path of the index, or ""
	Shards  []string          // their names within the folder, in order
	ShardOf map[string]string // for each tensor that the index lists
	folder  string
	members object // of the index
}

// An object is a JSON object whose values are kept as they were written.
type object = map[string]json.RawMessage

func malformed(format string, args ...any) error {
	return arrayio.Errorf(arrayio.ErrFormat, format, args...)
}

// Find returns the model at path, which is an index, a single file, or a folder that holds one of either.
func Find(path string) (m *Model, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if path, err = findIn(path); err != nil {
			return nil, err
		}
	}
	folder, name := filepath.Split(path)
	f, err := arrayio.Open(path, func(r io.ReaderAt, size int64) error {
		if !IsIndex(path, arrayio.Start(r)) {
			m = &Model{Shards: []string{name}}
			return nil
		}
		if size > maxIndex {
			return arrayio.Errorf(nd.ErrTooLarge, "the index takes %d bytes; the limit is %d", size, maxIndex)
		}
		text, err := io.ReadAll(io.NewSectionReader(r, 0, size))
		if err == nil {
			m, err = Parse(text)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if m.folder = folder; m.members != nil {
		m.Index = path
	}
	return m, f.Close()
}

// IsIndex reports whether a file with the given start is meant as an index.
func IsIndex(path string, start []byte) bool {
	what := arrayio.Describe(start)
	return what == arrayio.JSON || what == arrayio.PlainText && filepath.Ext(path) == ".json"
}

// findIn returns the one index in a folder or, if it has none, its one safetensors file.
func findIn(folder string) (string, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	for _, suffix := range []string{".safetensors.index.json", ".index.json", ".safetensors"} {
		var found []string
		for _, f := range files {
			// macOS leaves a "._" companion beside each file on some disks, and the ".bin" index is of pickles.
			if name := f.Name(); strings.HasSuffix(name, suffix) && !strings.HasPrefix(name, "._") && !strings.Contains(name, ".bin.index.") {
				found = append(found, name)
			}
		}
		if len(found) == 1 {
			return folder + string(filepath.Separator) + found[0], nil
		} else if len(found) > 1 {
			return "", malformed("the folder holds %d files that end in %s, such as %q and %q; name one", len(found), suffix, found[0], found[1])
		}
	}
	return "", malformed("the folder holds no .safetensors file, nor an index of any")
}

// Parse reads an index.
func Parse(text []byte) (*Model, error) {
	m := &Model{}
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); !utf8.Valid(text) {
		return nil, malformed("bad shard index: it is not UTF-8")
	}
	err := json.Unmarshal(text, &m.members)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, malformed("bad shard index: %v, on line %d", e, 1+bytes.Count(text[:e.Offset], []byte("\n")))
	}
	if err != nil || json.Unmarshal(m.members["weight_map"], &m.ShardOf) != nil || len(m.ShardOf) == 0 {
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

// Resized returns the text of the index for a model that has grown by the given bytes and elements.
func (m *Model) Resized(size, elements int64) []byte {
	members := maps.Clone(m.members)
	var metadata object
	if json.Unmarshal(members["metadata"], &metadata) == nil && metadata != nil {
		for key, change := range map[string]int64{"total_size": size, "total_parameters": elements} {
			var total float64 // Some writers divide to get it, and leave a ".0".
			if json.Unmarshal(metadata[key], &total) == nil && total > 0 && total < 1<<53 {
				metadata[key] = strconv.AppendInt(nil, int64(total)+change, 10)
			}
		}
		members["metadata"] = encode(metadata)
	}
	return encode(members)
}

func encode(o object) []byte {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	_ = e.Encode(o) // Every value is valid JSON.
	return text.Bytes()
}
