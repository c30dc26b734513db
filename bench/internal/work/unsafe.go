package work

import "unsafe"

// A Job keeps its operands as bytes, so that one plain loop serves every type
// of a width. The invariant: the types hold no pointers, and every slice of
// bytes starts an allocation that is aligned for them.

// recast returns the memory of s as a slice of U.
func recast[U, T any](s []T) []U {
	var t T
	var u U
	if len(s) == 0 {
		return nil
	}
	return unsafe.Slice((*U)(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(t)/unsafe.Sizeof(u))
}

// newBytes returns n zero bytes, aligned for any element type.
func newBytes(n int) []byte { return recast[byte](make([]uint64, (n+7)/8))[:n] }
