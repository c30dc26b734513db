//go:build linux || darwin

package verb

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// willNeed starts reading the pages of a mapped file that hold b.
func willNeed(b []byte) {
	first := unsafe.Pointer(unsafe.SliceData(b))
	before := int(uintptr(first) % uintptr(os.Getpagesize()))                                              // a mapping starts on a page
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Add(first, -before)), before+len(b)), unix.MADV_WILLNEED) // only a hint
}
