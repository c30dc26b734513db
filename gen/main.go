// Gen writes the kernels of the root package, one file for each element type.
// Run it with go generate. It imports none of its output, so it works when that
// is broken or missing.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/gen/table"
	"github.com/ndkernel/ndkernel/tmpl"
)

// elements has a row for each generated file.
var elements = slices.Concat(table.Types, table.List{tmpl.Generic})

// outputs matches the files that the generator owns.
const outputs = "nd_*.go"

func main() {
	if err := generate("."); err != nil {
		log.Fatal(err)
	}
}

// generate replaces the generated files in dir.
func generate(dir string) error {
	old, err := filepath.Glob(filepath.Join(dir, outputs))
	if err != nil {
		return err
	}
	for _, name := range old {
		if err := os.Remove(name); err != nil {
			return err
		}
	}
	for _, e := range elements {
		name := filepath.Join(dir, "nd_"+strings.ToLower(e.Name)+".go")
		if err := tmpl.Kernels(e).Save(name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
