// Package leaf chooses and runs vector routines.
package leaf

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/nest"
)

// Run runs the leaf.
func Run(*nest.Nest, *[2]nest.Loop, unsafe.Pointer, unsafe.Pointer, unsafe.Pointer) bool {
	return false
}
