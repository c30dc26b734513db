package alloc

import (
	"runtime"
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
