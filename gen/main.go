// Gen writes the kernels of the root package, one file for each element type.
// Run it with go generate. It imports nothing generated, so it works when the
// output is broken or missing.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/ndkernel/ndkernel/tmpl"
)

// elements has a row for each generated file.
var elements = []tmpl.Element{
	{Name: "Bool", Class: tmpl.Boolean},
	{Name: "Int8", Class: tmpl.Integer},
	{Name: "Int16", Class: tmpl.Integer},
	{Name: "Int32", Class: tmpl.Integer},
	{Name: "Int64", Class: tmpl.Integer},
	{Name: "Uint8", Class: tmpl.Integer},
	{Name: "Uint16", Class: tmpl.Integer},
	{Name: "Uint32", Class: tmpl.Integer},
	{Name: "Uint64", Class: tmpl.Integer},
	{Name: "Float16", Class: tmpl.Half, Bits: 32},
	{Name: "BFloat16", Class: tmpl.Half, Bits: 32},
	{Name: "Float32", Class: tmpl.Float, Bits: 32},
	{Name: "Float64", Class: tmpl.Float, Bits: 64},
	{Name: "Complex64", Class: tmpl.ComplexPair, Bits: 32},
	{Name: "Complex128", Class: tmpl.ComplexPair, Bits: 64},
	{Name: "Any", Class: tmpl.Generic},
}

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
