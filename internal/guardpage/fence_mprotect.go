//go:build linux || darwin

package guardpage

import (
	"os"
	"syscall"
	"testing"
)

// fenced maps whole pages that hold at least n bytes, between two no-access pages.
func fenced(t testing.TB, n int) []byte {
	t.Helper()
	page := os.Getpagesize()
	size := (n/page + 1) * page
	all, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatalf("guardpage: mapping %d bytes: %v", n, err)
	}
	t.Cleanup(func() {
		if err := syscall.Munmap(all); err != nil {
			t.Errorf("guardpage: unmapping: %v", err)
		}
	})
	room := all[page : page+size]
	if err := syscall.Mprotect(room, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatalf("guardpage: opening %d bytes: %v", n, err)
	}
	return room
}
