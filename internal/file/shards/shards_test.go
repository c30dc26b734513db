package shards_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/internal/file/shards"
	"github.com/ndkernel/ndkernel/nd"
)

func TestResizedKeepsTheRest(t *testing.T) {
	m := nd.Must(shards.Parse([]byte(`{"weight_map":{"z":"a&b","a":"./b"},"x":[1.50],"metadata":{"total_size":100.0,"total_parameters":25,"k":null}}`)))
	const want = `{"metadata":{"k":null,"total_parameters":20,"total_size":80},"weight_map":{"z":"a&b","a":"./b"},"x":[1.50]}`
	if got := strings.Join(strings.Fields(string(m.Resized(-20, -5))), ""); got != want {
		t.Errorf("got %s", got)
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
		if again, err := shards.Parse(m.Resized(1, 1)); err != nil || !maps.Equal(again.ShardOf, m.ShardOf) {
			t.Fatalf("written again, it gives %v, %v", again, err)
		}
	})
}
