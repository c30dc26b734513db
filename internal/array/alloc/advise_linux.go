package alloc

import (
	"runtime"
	"strings"
	"sync"
	"syscall"
	"unsafe"
)

// onRequest reports whether the system gives huge pages only where it is asked to. Otherwise there is nothing to ask.
var onRequest = sync.OnceValue(func() bool {
	return strings.Contains(read("/sys/kernel/mm/transparent_hugepage/enabled"), "[madvise]")
})

// pages is a range of addresses. It holds no pointer, so it keeps nothing alive.
type pages struct{ start, bytes uintptr }

func (p pages) advise(advice uintptr) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, p.start, p.bytes, advice) // only a hint
}

// adviseHuge asks for the huge pages that fit inside b, and takes the request back when b is freed.
// If it stayed, the kernel would fill in whole huge pages around any small objects that
// came to live there, and the runtime, which believes that memory released, would never return it.
func adviseHuge(b []byte) {
	if !onRequest() {
		return
	}
	const huge = 2 << 20
	address := uintptr(unsafe.Pointer(&b[0])) // the heap does not move
	start, end := (address+huge-1)&^(huge-1), (address+uintptr(len(b)))&^(huge-1)
	inside := pages{start, end - start}
	inside.advise(syscall.MADV_HUGEPAGE)
	runtime.AddCleanup(&b[0], func(p pages) { p.advise(syscall.MADV_NOHUGEPAGE) }, inside)
}
