package shards_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/internal/file/shards"
	"github.com/ndkernel/ndkernel/nd"
)

// asPlaced returns a tensor of 10 bytes and 5 elements for each that m lists.
func asPlaced(m *shards.Model) map[string][]arrayio.Source {
	placed := map[string][]arrayio.Source{}
	for name, shard := range m.ShardOf {
		placed[shard] = append(placed[shard], arrayio.Source{Name: name, Layout: arrayio.Layout{Shape: []int{5}, Size: 10}})
	}
	return placed
}

func TestNewIndexKeepsTheRest(t *testing.T) {
	m := nd.Must(shards.Parse([]byte(`{"weight_map":{"z":"a&b","a":"./b"},"x":[1.50],"metadata":{"total_size":100.0,"total_parameters":25.0,"k":null}}`)))
	m.Contents, m.Elements = map[string]shards.Content{}, 27 // as opening it would find
	const want = `{"metadata":{"k":null,"total_parameters":8,"total_size":20},"weight_map":{"a":"b","z":"a&b"},"x":[1.50]}`
	if got := strings.Join(strings.Fields(string(m.IndexOf(asPlaced(m)))), ""); got != want {
		t.Errorf("got %s", got)
	}
}

func TestNewNamesArePlacedBySize(t *testing.T) {
	const gigabyte = 1_000_000_000
	dir := filetest.Dir(t)
	for _, c := range []struct {
		sizes []int64
		want  string
	}{
		{[]int64{3, 2, 7, 1}, "map[a:m-00001-of-00003 b:m-00001-of-00003 c:m-00002-of-00003 d:m-00003-of-00003]"},
		{[]int64{9, 2, 7, 1, 4, 1}, "map[a:m-00001-of-00003 b:m-00001-of-00003 c:m-00002-of-00003 d:m-00003-of-00003 e:m-00003-of-00003 f:m-00004-of-00004]"},
	} {
		var tensors []arrayio.Source
		for i, size := range c.sizes {
			tensors = append(tensors, arrayio.Source{Name: string(rune('a' + i)), Layout: arrayio.Layout{Size: size * gigabyte}})
		}
		m, err := shards.Find(dir)
		if err != nil {
			m = &shards.Model{}
		}
		index := m.IndexOf(shards.Place(m, tensors, "m"))
		filetest.OK(t, os.WriteFile(filepath.Join(dir, "m.index.json"), index, 0o600))
		if got := strings.ReplaceAll(fmt.Sprint(nd.Must(shards.Parse(index)).ShardOf), ".safetensors", ""); got != c.want {
			t.Errorf("got %s", got)
		}
	}
}

// FuzzIndex checks that an index is refused, or stays within its folder and survives being written again.
func FuzzIndex(f *testing.F) {
	for _, text := range []string{
		`{"metadata": {"total_size": 8}, "weight_map": {"a": "1.safetensors", "b": "sub/../2.safetensors"}}`,
		"\ufeff{\"weight_map\":{\"\\u00e9\":\"../x\",\"\":\"/y\",\"c\":null},\"metadata\":[]}",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := shards.Parse(text)
		if filetest.Documented(t, err); err != nil {
			return
		}
		for _, shard := range m.Shards {
			if path := filepath.Join("top", "folder", m.PathOf(shard)); !strings.HasPrefix(filepath.ToSlash(path), "top/folder/") {
				t.Fatalf("%q leads to %q", shard, path)
			}
		}
		if again, err := shards.Parse(m.IndexOf(asPlaced(m))); err != nil || !maps.Equal(again.ShardOf, m.ShardOf) {
			t.Fatalf("written again, it gives %v, %v", again, err)
		}
	})
}
