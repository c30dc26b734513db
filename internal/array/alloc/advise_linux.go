package alloc

import (
	"runtime"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/machine"
)

// onRequest reports whether the system gives huge pages only where it is asked to. Otherwise there is nothing to ask.
var onRequest = sync.OnceValue(func() bool {
	return strings.Contains(read("/sys/kernel/mm/transparent_hugepage/enabled"), "[madvise]")
})

// pages is a range of huge pages, by their addresses. It holds no pointer, so it keeps nothing alive.
type pages struct{ start, end uintptr }

func (p pages) advise(advice uintptr) {
	if p.start < p.end {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, p.start, p.end-p.start, advice) // only a hint
	}
}

// requests counts the arrays that have asked for each huge page. There can be several, because the
// runtime reuses an array's memory before it runs the array's cleanup.
var requests = struct {
	sync.Mutex
	count map[uintptr]int
}{count: map[uintptr]int{}}

// adviseHuge asks for the huge pages that fit inside b, and takes the request back when b is freed.
// If it stayed, the kernel would fill in whole huge pages around any small objects that
// came to live there, and the runtime, which believes that memory released, would never return it.
func adviseHuge(b []byte) {
	if !onRequest() {
		return
	}
	const huge = machine.HugePage
	address := uintptr(unsafe.Pointer(&b[0])) // the heap does not move
	inside := pages{(address + huge - 1) &^ (huge - 1), (address + uintptr(len(b))) &^ (huge - 1)}
	inside.request()
	runtime.AddCleanup(&b[0], pages.withdraw, inside)
}

func (p pages) request() {
	requests.Lock()
	defer requests.Unlock()
	for page := p.start; page < p.end; page += machine.HugePage {
		requests.count[page]++
	}
	p.advise(syscall.MADV_HUGEPAGE)
}

// withdraw undoes request, but for the pages that a later array has asked for.
func (p pages) withdraw() {
	requests.Lock()
	defer requests.Unlock()
	unwanted := p.start // where the current run of such pages starts
	for page := p.start; page < p.end; page += machine.HugePage {
		requests.count[page]--
		if requests.count[page] == 0 {
			delete(requests.count, page)
			continue
		}
		pages{unwanted, page}.advise(syscall.MADV_NOHUGEPAGE)
		unwanted = page + machine.HugePage
	}
	pages{unwanted, p.end}.advise(syscall.MADV_NOHUGEPAGE)
}
