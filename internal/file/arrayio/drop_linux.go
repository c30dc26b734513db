package arrayio

import "syscall"

// dropPages takes part of a read-only file mapping, from a page boundary.
func dropPages(b []byte) {
	_ = syscall.Madvise(b, syscall.MADV_DONTNEED) // only a hint
}
