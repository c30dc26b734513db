package view_test

import (
	"testing"

	"github.com/ndkernel/ndkernel/internal/array/view"
)

// descend makes the goroutine's stack grow, which moves it, and then writes through p.
//
//go:noinline
func descend(depth int, p *int) byte {
	var frame [1 << 10]byte
	frame[depth%len(frame)] = 1
	if depth == 0 {
		*p++
		return frame[*p]
	}
	return descend(depth-1, p) + frame[depth/2%len(frame)]
}

// A hidden pointer that the compiler saved as an integer would still point into the old stack.
func TestHiddenPointerFollowsAMovingStack(t *testing.T) {
	result := make(chan int)
	go func() {
		count := 0
		p := view.Hide(&count)
		for depth := 16; depth <= 256; depth *= 4 {
			descend(depth, p)
		}
		result <- count
	}()
	if got := <-result; got != 3 {
		t.Errorf("%d of 3 writes reached the variable", got)
	}
}
