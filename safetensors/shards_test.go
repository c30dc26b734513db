package safetensors_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/safetensors"
)

const index = "model.safetensors.index.json"

func number(name string, x int32) safetensors.Entry { return safetensors.Named(name, nd.Scalar(x)) }

func write(t *testing.T, path, content string) {
	t.Helper()
	filetest.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
	filetest.OK(t, os.WriteFile(path, []byte(content), 0o600))
}

// twoShards changes to a new folder, in which "m" is a model with a=1 and b=2 in one shard and c=3 in another.
func twoShards(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	write(t, "m/"+index, `{"metadata": {"total_size": 12, "note": "kept"}, "weight_map": {"a": "1.safetensors", "b": "1.safetensors", "c": "2.safetensors"}}`)
	filetest.OK(t, safetensors.Save("m/1.safetensors", map[string]string{"format": "pt"}, number("a", 1), number("b", 2)))
	filetest.OK(t, safetensors.Save("m/2.safetensors", map[string]string{"format": "pt"}, number("c", 3)))
}

// edit opens from, and saves it with the changes in place of the tensors of their names, or after them.
// A change of -1 drops the tensor.
func edit(t *testing.T, from, to string, changes map[string]int32) error {
	t.Helper()
	f, err := safetensors.Open(from)
	filetest.OK(t, err)
	var entries []safetensors.Entry
	for _, e := range nd.Must(f.Entries()) {
		if _, changed := changes[e.Info().Name]; !changed {
			entries = append(entries, e)
		}
	}
	for name, x := range changes {
		if x != -1 {
			entries = append(entries, number(name, x))
		}
	}
	filetest.OK(t, f.Close())
	return safetensors.Save(to, f.Metadata(), entries...)
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	f, err := safetensors.Open(path)
	filetest.OK(t, err)
	got := map[string]int32{}
	for _, info := range f.List() {
		got[info.Name] = nd.Must(safetensors.Load[int32](f, info.Name)).At()
	}
	if filetest.OK(t, f.Close()); fmt.Sprint(got) != "map["+want+"]" {
		t.Errorf("%s holds %v, want %s", path, got, want)
	}
}

// tree returns the content of every file under the current folder.
func tree(t *testing.T) map[string]string {
	files := map[string]string{}
	filetest.OK(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // A folder has none.
		files[filepath.ToSlash(path)] = string(content)
		return err
	}))
	return files
}

func link(t *testing.T, target, name string) {
	filetest.OK(t, os.MkdirAll(filepath.Dir(name), 0o700))
	_ = os.Symlink(target, name)
	if _, err := os.Readlink(name); err != nil {
		t.Skip("this system has no symbolic links")
	}
}

func TestSavingAModelInPlace(t *testing.T) {
	for _, path := range []string{"m", "m/", "m/" + index} {
		twoShards(t)
		untouched := nd.Must(os.Stat("m/1.safetensors"))
		filetest.OK(t, edit(t, path, path, map[string]int32{"c": 30, "d": 4}))
		holds(t, path, "a:1 b:2 c:30 d:4")
		holds(t, "m/2.safetensors", "c:30 d:4")
		if !os.SameFile(untouched, nd.Must(os.Stat("m/1.safetensors"))) {
			t.Error("a shard that did not change was written")
		}
		if text := tree(t)["m/"+index]; !strings.Contains(text, `"total_size": 16`) || !strings.Contains(text, `"note": "kept"`) {
			t.Errorf("the index is %s", text)
		}
		filetest.OK(t, edit(t, path, path, map[string]int32{"c": -1, "d": -1}))
		if holds(t, path, "a:1 b:2"); len(nd.Must(os.ReadDir("m"))) != 2 {
			t.Error("the emptied shard is still there")
		}
	}
}

func TestANameKeepsItsShard(t *testing.T) {
	twoShards(t)
	filetest.OK(t, edit(t, "m", "new/copy/", map[string]int32{"a": 10}))
	holds(t, "new/copy/"+index, "a:10 b:2 c:3")
	holds(t, "new/copy/1.safetensors", "a:10 b:2")

	// With no entry from a file, the model that is replaced says where the names go.
	filetest.OK(t, safetensors.Save("m", nil, number("c", 7), number("a", 8)))
	holds(t, "m/1.safetensors", "a:8")
	holds(t, "m/2.safetensors", "c:7")

	filetest.OK(t, safetensors.Save("fresh/", nil, number("a", 1)))
	holds(t, "fresh/model-00001-of-00001.safetensors", "a:1")
	holds(t, "fresh/"+index, "a:1")
}

func TestAShardIsWrittenIfAnythingInItChanged(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be replaced")
	}
	twoShards(t)
	f := openPath(t, "m")
	a, b, c := nd.Must(f.Entry("a")), nd.Must(f.Entry("b")), nd.Must(f.Entry("c"))
	filetest.OK(t, safetensors.Save("m", f.Metadata(), a.Renamed("b"), b.Renamed("a"), c))
	holds(t, "m", "a:2 b:1 c:3")
	filetest.OK(t, safetensors.Save("m", f.Metadata(), a, b, c)) // as they were opened, but no longer as on the disk
	holds(t, "m", "a:1 b:2 c:3")
	filetest.OK(t, safetensors.Save("m", map[string]string{"k": "v"}, a, b, c))
	if got := openPath(t, "m").Metadata(); !maps.Equal(got, map[string]string{"k": "v"}) {
		t.Errorf("the metadata is %v", got)
	}
}

func TestASaveReplacesOnlyItsOwnModel(t *testing.T) {
	for name, c := range map[string]struct {
		files           map[string]string
		from, to, cause string
	}{
		"the shards of another index": {nil, "m", "m/other.index.json", "would replace 2.safetensors"},
		"shards that two indexes list": {
			map[string]string{"m/other.index.json": `{"weight_map": {"c": "2.safetensors"}}`}, "m", "m", "would replace 2.safetensors"},
		"a file that no index lists": {map[string]string{"n/2.safetensors": "mine"}, "m", "n", "would replace 2.safetensors"},
		"a listed file that is no shard": {
			map[string]string{"n/" + index: `{"weight_map": {"c": "notes.txt"}}`, "n/notes.txt": "mine"}, "m/2.safetensors", "n", "would replace notes.txt"},
		"the other shards":          {nil, "m/1.safetensors", "m", "the others would be lost"},
		"beside a single file":      {map[string]string{"n/model.safetensors": string(quantized)}, "m", "n", "ignored beside model.safetensors"},
		"by name beside one":        {map[string]string{"n/model.safetensors": string(quantized)}, "m", "n/" + index, "ignored beside model.safetensors"},
		"a variant beside its file": {map[string]string{"n/model.fp16.safetensors": string(quantized)}, "m", "n/model.safetensors.index.fp16.json", "ignored beside"},
		"a configuration":           {map[string]string{"m/config.json": `{"layers": 2}`}, "m", "m/config.json", "not a shard index"},
	} {
		t.Run(name, func(t *testing.T) {
			twoShards(t)
			for path, content := range c.files {
				write(t, path, content)
			}
			before := tree(t)
			filetest.Refused(t, edit(t, c.from, c.to, map[string]int32{"c": 30}), fs.ErrExist, c.cause)
			if after := tree(t); !maps.Equal(before, after) {
				t.Errorf("the files changed from\n%q to\n%q", before, after)
			}
		})
	}
}

func TestAFailedSaveLeavesEveryShard(t *testing.T) {
	twoShards(t)
	before := tree(t)
	short := safetensors.NamedPieces("c", []int{1}, func(func(nd.Array[int32], error) bool) {})
	for _, path := range []string{"m", "new/copy/"} {
		filetest.Refused(t, safetensors.Save(path, nil, number("a", 10), short), nd.ErrShape)
		filetest.Refused(t, safetensors.Save(path, nil), safetensors.ErrFormat, "at least one")
	}
	if after := tree(t); !maps.Equal(before, after) {
		t.Errorf("the files are now %q", after)
	}
}

func TestRenamesThatStopHalfwayLeaveOneVersion(t *testing.T) {
	twoShards(t)
	blocking := safetensors.NamedPieces("c", []int{1}, func(yield func(nd.Array[int32], error) bool) {
		filetest.OK(t, os.Rename("m/2.safetensors", "aside"))
		write(t, "m/2.safetensors/in the way", "")
		yield(nd.Scalar[int32](30), nil)
	})
	if safetensors.Save("m", nil, number("a", 10), blocking) == nil {
		t.Fatal("a file replaced a folder")
	}
	f := openPath(t, "m")
	filetest.Same(t, "a", nd.Must(safetensors.Load[int32](f, "a")), nd.Scalar[int32](10))
	filetest.Same(t, "c", nd.Must(safetensors.Load[int32](f, "c")), nd.Vector([]int32{30}))
}

func TestOtherRevisionsInADownloadCacheStay(t *testing.T) {
	for _, store := range []string{"blobs", "elsewhere"} {
		twoShards(t)
		filetest.OK(t, os.Rename("m", store))
		for _, name := range []string{index, "1.safetensors", "2.safetensors"} {
			link(t, "../../"+store+"/"+name, "snapshots/old/"+name)
			link(t, "../../"+store+"/"+name, "snapshots/new/"+name)
		}
		filetest.OK(t, edit(t, "snapshots/new", "snapshots/new", map[string]int32{"a": 10, "c": -1}))
		holds(t, "snapshots/new", "a:10 b:2")
		holds(t, "snapshots/old", "a:1 b:2 c:3")
	}
	twoShards(t)
	filetest.OK(t, os.Rename("m", "blobs"))
	for _, path := range []string{"one/model.safetensors", "two"} {
		link(t, "../blobs/1.safetensors", filepath.Join(strings.Split(path, "/")[0], "model.safetensors"))
		filetest.OK(t, edit(t, path, path, map[string]int32{"a": 10}))
		holds(t, path, "a:10 b:2")
		holds(t, "blobs", "a:1 b:2 c:3")
	}
	link(t, "../blobs", "three/linked")
	write(t, "three/"+index, `{"weight_map": {"c": "linked/2.safetensors"}}`)
	filetest.Refused(t, edit(t, "three", "three", map[string]int32{"c": 30}), fs.ErrExist, "would replace")
}

func TestWhichModelAFolderMeans(t *testing.T) {
	twoShards(t)
	filetest.OK(t, os.Rename("m/"+index, "m/model.safetensors.index.fp16.json"))
	holds(t, "m", "a:1 b:2 c:3")

	filetest.OK(t, os.Rename("m/model.safetensors.index.fp16.json", "m/"+index))
	filetest.OK(t, safetensors.Save("m/model.safetensors", nil, number("single", 1)))
	holds(t, "m", "single:1")
	for _, stale := range []string{"gone.safetensors", "model.safetensors"} {
		write(t, "m/"+index, `{"weight_map": {"a": "`+stale+`"}}`)
		holds(t, "m", "single:1")
	}
	write(t, "m/"+index, `{"weight_map": {"single": "model.safetensors", "c": "2.safetensors"}}`)
	holds(t, "m", "c:3 single:1")

	write(t, "half/model-00001-of-00002.safetensors", string(quantized))
	_, err := safetensors.Open("half")
	filetest.Refused(t, err, safetensors.ErrFormat, "no index")
}

func TestABadIndexGivesItsLine(t *testing.T) {
	for _, fault := range []string{`"a": "a",}`, `"a": 5}`, "\"\xe9\": \"a\"}", "\"a\": \"a\"}\x00\x00", `'a': 'a'}`} {
		_, err := safetensors.Open(model(t, "{\n\"weight_map\": {\n"+fault+"\n}"))
		filetest.Refused(t, err, safetensors.ErrFormat, "on line 3")
	}
}
