package shards

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// The names that transformers gives to a model's files.
const (
	extension   = ".safetensors"
	usualSingle = "model" + extension
	usualIndex  = usualSingle + ".index.json"
)

// numbered matches the name of one of several shards.
var numbered = regexp.MustCompile(`-\d{5}-of-\d*(?:[2-9]|[1-9]\d+)\.safetensors$`)

// indexPatterns match the names of indexes, the likeliest first. The last is that of a variant, such as fp16.
var indexPatterns = []string{"*.safetensors.index.json", "*.index.json", "*.safetensors.index.*.json"}

// Find returns the model at path, which is an index, a single file, or a folder that holds one of either.
func Find(path string) (m *Model, err error) {
	inFolder := isFolder(path)
	if inFolder {
		names, err := list(path)
		if err != nil {
			return nil, err
		}
		path += string(filepath.Separator)
		name, err := choose(path, names)
		if err != nil {
			return nil, err
		}
		path += name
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
		m.Index = name
	}
	if inFolder && slices.Equal(m.Shards, []string{usualSingle}) {
		m.ShardOf = nil // That file is the model, even if its index is stale.
	}
	return m, f.Close()
}

// IsIndex reports whether a file with the given start is meant as an index.
func IsIndex(path string, start []byte) bool {
	switch arrayio.Describe(start) {
	case arrayio.JSON:
		return true
	case arrayio.PlainText, "":
		return isJSON(path)
	}
	return false
}

func isJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// list returns the names in a folder that may be part of a model. One that is yet to be made has none.
func list(folder string) (names []string, err error) {
	files, err := os.ReadDir(folder)
	for _, f := range files {
		// macOS leaves a "._" companion beside each file on some disks, and the ".bin" index is of pickles.
		if !strings.HasPrefix(f.Name(), "._") && !strings.Contains(f.Name(), ".bin.index.") {
			names = append(names, f.Name())
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func matching(names []string, pattern string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		ok, _ := filepath.Match(pattern, name) // The patterns are valid.
		return !ok
	})
}

// choose returns which of the names in a folder stands for its model. The folder ends in a separator.
// As in transformers, a single file comes before an index, unless it is one of that index's shards.
func choose(folder string, names []string) (string, error) {
	for _, pattern := range slices.Concat(indexPatterns, []string{"*" + extension}) {
		found := matching(names, pattern)
		if len(found) == 0 {
			continue
		}
		singles := []string{usualSingle}
		if len(found) == 1 && isJSON(found[0]) {
			plain, _, _ := strings.Cut(found[0], ".index.")
			singles = append(singles, stem(plain)+extension, stem(found[0])+extension)
		}
		for _, single := range singles {
			if slices.Contains(names, single) && !slices.Contains(shardsOf(folder+found[0]), single) {
				return single, nil
			}
		}
		switch {
		case numbered.MatchString(found[0]):
			return "", malformed("the folder holds shards, such as %q, but no index of them", found[0])
		case len(found) > 1:
			return "", malformed("the folder holds %d files that end in %s, such as %q and %q; name one", len(found), pattern[1:], found[0], found[1])
		}
		return found[0], nil
	}
	return "", malformed("the folder holds no .safetensors file, nor an index of any")
}

// stem returns what the shards of an index are named after: "model.fp16" for "model.safetensors.index.fp16.json".
func stem(index string) string {
	return strings.NewReplacer(extension, "", ".index", "", ".json", "").Replace(index)
}

// shardsOf returns the shards that path lists, if it is a valid index.
func shardsOf(path string) []string {
	if m, err := Find(path); err == nil && m.Index != "" {
		return m.Shards
	}
	return nil
}
