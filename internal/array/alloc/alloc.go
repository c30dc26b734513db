// Package alloc gets memory for results, and refuses sizes that would kill the process.
package alloc

import (
	"strings"
	"unsafe"
)

// hugeFrom is the size from which huge pages repay the system call, as in NumPy.
const hugeFrom = 4 << 20

// Unzeroed returns bytes of garbage-collected memory, aligned for any element
// type, with arbitrary contents. It must hold no pointers, and must be written
// in full before a user sees it. The size must be positive and pass Check.
func Unzeroed(bytes int) unsafe.Pointer {
	// Growing a Builder is the one public way to allocate without clearing.
	// Its string is never read, so writing through the pointer is harmless.
	var b strings.Builder
	b.Grow(bytes)
	b.WriteByte(0)
	p := unsafe.Pointer(unsafe.StringData(b.String()))
	Advise(p, bytes)
	return p
}

// Advise asks for huge pages under a large allocation that starts at p, until it is freed.
func Advise(p unsafe.Pointer, bytes int) {
	if bytes >= hugeFrom {
		adviseHuge(unsafe.Slice((*byte)(p), bytes))
	}
}
