package arrayio

import "syscall"

// dropPages takes part of a read-only file mapping, from a page boundary.
func dropPages(b []byte) {
	_ = syscall.Madvise(b, syscall.MADV_DONTNEED) // only a hint
}

// askAhead starts reading part of a file mapping, from a page boundary.
func askAhead(b []byte) {
	_ = syscall.Madvise(b, syscall.MADV_WILLNEED) // only a hint
}
