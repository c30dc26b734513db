package leaf

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/isa"
	"github.com/ndkernel/ndkernel/internal/nest"
)

// transpose uses the widest vector that the inner loop fills. Both extents are at least 16 bytes of elements.
func transpose(l *[2]nest.Loop, a, b unsafe.Pointer, stream bool) {
	const line = 64
	width := l[1].A
	log, bytes := bits.Len(uint(width))-1, l[1].N*width
	run := active().transpose[min(bits.Len(uint(bytes/16))-1, int(isa.Active()))][log]
	if stream && active().transposeStream[log] != nil && (uintptr(a)|uintptr(l[0].A|bytes))%line == 0 {
		run = active().transposeStream[log]
	}
	run(a, b, nil, unsafe.Pointer(l), 0, min(line>>log, l[0].N), 0, 0)
}
