package formula

import (
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachStageKnowsOnlyThoseBeforeIt(t *testing.T) {
	for stage, forbidden := range map[string][]string{".": {"nd"}, "expr": {"nd", "plan", "run"}, "plan": {"nd", "run"}, "run": {"nd"}} {
		files, err := filepath.Glob(filepath.Join(stage, "*.go"))
		if err != nil || len(files) == 0 {
			t.Fatalf("no files in %s: %v", stage, err)
		}
		for _, name := range files {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
			if err != nil {
				t.Fatal(err)
			}
			for _, spec := range file.Imports {
				for _, other := range forbidden {
					if strings.HasSuffix(spec.Path.Value, "/"+other+`"`) {
						t.Errorf("%s imports %s", name, spec.Path.Value)
					}
				}
			}
		}
	}
}
