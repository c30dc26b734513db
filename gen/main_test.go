package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/tmpl"
)

// goFiles returns the text of each Go file in dir, by name.
func goFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(name)] = string(text)
	}
	return files
}

// faults lists how the committed files differ from fresh ones.
func faults(committed, fresh map[string]string) (found []string) {
	for _, name := range slices.Sorted(maps.Keys(fresh)) {
		switch text, ok := committed[name]; {
		case !ok:
			found = append(found, name+" is missing")
		case text != fresh[name]:
			found = append(found, name+" is stale")
		case !strings.HasPrefix(text, "// "+tmpl.Header):
			found = append(found, name+" is unmarked")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(committed)) {
		if _, ok := fresh[name]; !ok && name != "doc.go" && !strings.HasSuffix(name, "_types.go") { // gen/types writes those
			found = append(found, name+" is orphaned")
		}
	}
	return found
}

func TestOutputIsCurrent(t *testing.T) {
	dir := t.TempDir()
	if err := generate(dir); err != nil {
		t.Fatal(err)
	}
	fresh := goFiles(t, dir)
	if len(fresh) != len(elements) {
		t.Fatalf("wrote %d files for %d element types", len(fresh), len(elements))
	}
	for _, fault := range faults(goFiles(t, ".."), fresh) {
		t.Errorf("%s: run go generate ./...", fault)
	}
}

func TestFaultsAreFound(t *testing.T) {
	marked := "// " + tmpl.Header
	got := faults(
		map[string]string{"doc.go": "", "nd_a.go": marked, "nd_c.go": marked + "old", "nd_d.go": "", "nd_e.go": marked},
		map[string]string{"nd_a.go": marked, "nd_b.go": marked, "nd_c.go": marked, "nd_d.go": ""})
	want := []string{"nd_b.go is missing", "nd_c.go is stale", "nd_d.go is unmarked", "nd_e.go is orphaned"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
