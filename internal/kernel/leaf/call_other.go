//go:build !amd64 || purego

package leaf

import "unsafe"

// call is never reached, since every slot is 0.
func call(_, _, _, _ unsafe.Pointer, _, _, _, _ int, _ routine) int {
	panic("leaf: this build has no assembly")
}
