//go:build (amd64 || arm64) && gc && !purego

package stack

import "unsafe"

// The runtime keeps the bounds of a goroutine's stack in the first two words of its g, where
// runtime/cgo and the linker rely on them (see runtime/runtime2.go). The assembly uses them only if they
// enclose the stack pointer, and calls nothing, so the stack cannot move while it looks.

//go:noescape
func outside(p unsafe.Pointer) unsafe.Pointer
