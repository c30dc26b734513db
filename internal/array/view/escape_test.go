package view

import (
	"testing"
	"unsafe"
)

var last byte

// TestStackMost fails if a compiler starts to keep larger variables on the stack.
// The engine would then hand stack memory to other threads.
func TestStackMost(t *testing.T) {
	allocations := testing.AllocsPerRun(1, func() {
		var larger [StackMost + 1]byte
		last = *(*byte)(unsafe.Add(HidePointer(unsafe.Pointer(&larger)), StackMost))
	})
	if allocations != 1 || last != 0 {
		t.Errorf("a variable of %d bytes made %v allocations, want 1", StackMost+1, allocations)
	}
}
