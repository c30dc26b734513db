package leaf

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

const line = 64 // bytes in a cache line

// transpose uses the widest vector that the inner loop fills. Both extents are at least 16 bytes of elements.
func transpose(l *[2]nest.Loop, a, b unsafe.Pointer, large bool) {
	const collide = 1024 // rows that are a multiple of this apart share a few sets of the cache
	width := l[1].A
	log, bytes := bits.Len(uint(width))-1, l[1].N*width
	if min(bytes, l[0].N*width) >= line && (large || l[1].B%collide == 0 || l[0].A%collide == 0 && isa.Active() == isa.AVX2) {
		transposeLines(l, a, b, log, large && (uintptr(a)|uintptr(l[0].A|bytes))%line == 0)
		return
	}
	r := active().transpose[min(bits.Len(uint(bytes/16))-1, VectorBytes()/32)][log]
	r.run(a, b, nil, unsafe.Pointer(l), 0, min(line>>log, l[0].N), 0, 0)
}

// transposeLines gives its routine a square of whole cache lines, which fits in room wherever that starts.
func transposeLines(l *[2]nest.Loop, a, b unsafe.Pointer, log int, stream bool) {
	r := active().transposeLines[log]
	if stream {
		r = active().transposeStream[log]
	}
	room := unsafe.Pointer(new([line*line + line]byte))
	r.run(a, b, unsafe.Add(room, -uintptr(room)%line), unsafe.Pointer(l), 0, line>>log, 0, 0)
}
