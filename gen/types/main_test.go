package main

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/gen/table"
)

const root = "../.."

func TestOutputIsCurrent(t *testing.T) {
	fresh, err := render(root, table.Types)
	if err != nil || len(fresh) == 0 {
		t.Fatalf("rendered %d files: %v", len(fresh), err)
	}
	for name, want := range fresh {
		if got, _ := os.ReadFile(name); !bytes.Equal(got, want) {
			t.Errorf("%s is stale or missing: run go generate", name)
		}
	}
	committed, err := find(root, "_types.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range committed {
		if fresh[name] == nil {
			t.Errorf("%s has no template", name)
		}
	}
}

func TestARowThatCannotBeServedIsRefused(t *testing.T) {
	for _, row := range []table.Type{
		{Name: "Int128", Class: table.Signed, Width: 16},
		{Name: "Classless", Width: 4},
		{Name: "TF32", Class: table.SmallFloat, Width: 4, Fraction: 10},
		{Name: "NoFraction", Class: table.SmallFloat, Width: 1},
		{Name: "TooWide", Class: table.SmallFloat, Width: 2, Fraction: 4},
		{Name: "Twin", Class: table.SmallFloat, Width: 2, Fraction: 10, Safetensors: "F16"},
	} {
		_, err := render(root, slices.Concat(table.List{row}, table.Types))
		if err == nil || !strings.Contains(err.Error(), row.Name) {
			t.Errorf("%s: got %v", row.Name, err)
		}
	}
}
