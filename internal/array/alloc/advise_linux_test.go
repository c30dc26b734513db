package alloc

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// marked counts the ranges of this process's memory that ask for huge pages.
func marked() int { return strings.Count(read("/proc/self/smaps")+" ", " hg ") }

func TestFreedMemoryIsNotLeftMarkedForHugePages(t *testing.T) {
	before := marked()
	p := Unzeroed(4 * hugeFrom)
	if marked() == before {
		t.Skip("this system takes no requests for huge pages")
	}
	runtime.KeepAlive(p)
	for deadline := time.Now().Add(time.Minute); marked() > before; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("the memory is still marked")
		}
	}
}

// isMarked reports whether the memory at address asks for huge pages.
func isMarked(address uintptr) bool {
	var start, end uintptr
	for line := range strings.Lines(read("/proc/self/smaps") + "\n") {
		var from, to uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &from, &to); err == nil {
			start, end = from, to
		} else if strings.HasPrefix(line, "VmFlags:") && start <= address && address < end {
			return slices.Contains(strings.Fields(line), "hg")
		}
	}
	return false
}

func TestLiveArraysKeepTheirHugePages(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that cleanups run late
	const size = 4 * hugeFrom
	if p := Unzeroed(size); !isMarked(uintptr(p) + size/2) {
		t.Skip("this system takes no requests for huge pages")
	}
	for round := range 10 {
		for range 3 {
			Unzeroed(size)
		}
		live := Unzeroed(size)
		time.Sleep(2 * time.Millisecond)
		if !isMarked(uintptr(live) + size/2) {
			t.Errorf("the array of round %d has lost its huge pages", round)
		}
		runtime.KeepAlive(live)
	}
}
