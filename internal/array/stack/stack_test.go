package stack

import (
	"sync"
	"testing"
	"unsafe"
)

// large is too big to be declared on a stack, but is passed there.
type large [1 << 20]byte

//go:noinline
func (l large) isOutside(depth int) bool {
	if depth > 0 && l.isOutside(depth-1) { // grows the stack, which moves it
		return true
	}
	return Outside(unsafe.Pointer(&l[0])) != nil || Outside(unsafe.Pointer(&l[len(l)-1])) != nil
}

func TestNothingOnTheStackIsOutside(t *testing.T) {
	var all sync.WaitGroup
	for depth := range 4 {
		all.Go(func() {
			var small int
			if Outside(unsafe.Pointer(&small)) != nil || onHeap.isOutside(depth) {
				t.Error("a variable on the stack counts as outside it")
			}
		})
	}
	all.Wait()
}

var onHeap = new(large)
