//go:build (amd64 || arm64) && gc && !purego

package stack

import (
	"testing"
	"unsafe"
)

// If this fails, the runtime has moved the bounds. Calls are then still safe, but copy every list.
func TestTheHeapIsOutside(t *testing.T) {
	if p := unsafe.Pointer(onHeap); Outside(p) != p {
		t.Error("the heap does not count as outside the stack")
	}
}
