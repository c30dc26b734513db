//go:build linux || darwin

package guardpage

import (
	"runtime/debug"
	"testing"
	"unsafe"
)

// faults reports whether storing to b[i], unchecked, hits a no-access page.
func faults(b []byte, i int) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	*(*byte)(unsafe.Add(unsafe.Pointer(&b[0]), i)) = 1
	return false
}

func TestOnlyTheByteOutsideFaults(t *testing.T) {
	for _, n := range []int{1, 100, 4096, 4097} {
		front, back := Bytes(t, n, false), Bytes(t, n, true)
		if faults(front, 0) || faults(front, n-1) || faults(back, 0) || faults(back, n-1) {
			t.Errorf("%d bytes: a byte inside faults", n)
		}
		if !faults(front, -1) || !faults(back, n) {
			t.Errorf("%d bytes: a byte outside is accessible", n)
		}
	}
}
