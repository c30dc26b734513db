package alloc

import (
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestCgroupLimitIsTheLowestOnThePath(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"pod/memory.max": "5000\n", "pod/app/memory.max": "max\n", "pod/small/memory.max": "300\n",
		"memory/memory.limit_in_bytes": "7000\n", "cpu,memory/job/memory.limit_in_bytes": "600\n",
	} {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for groups, want := range map[string]uint64{
		"0::/pod/app\n":                         5000,
		"0::/pod/small\n":                       300,
		"0::/\n":                                math.MaxUint64,
		"3:cpu:/pod/small\n2:memory:/host/id\n": 7000, // a container sees its own group as the root
		"2:cpu,memory:/job\n":                   600,
		"2:memory,blkio:/\n":                    7000,
		"":                                      math.MaxUint64,
	} {
		if got := cgroupLimit(root, groups); got != want {
			t.Errorf("%q: got %d, want %d", groups, got, want)
		}
	}
}
