// Package ndkernel holds the generated kernels behind package
// [github.com/ndkernel/ndkernel/nd], which is the one to import.
//
// Each element type has a file with one entry point, which switches to a
// kernel by family, operation and rank. The loops are written once, in tmpl.
package ndkernel

//go:generate go run ./gen/types
//go:generate go run ./gen
