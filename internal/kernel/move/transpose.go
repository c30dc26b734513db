package move

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// transposeFunc copies elements from b to a, where a is dense on the inner loop and b on the outer:
//
//	a[i*l[0].A + j*width] = b[i*width + j*l[1].B]
//
// It takes a strip of turns of the outer loop at a time. The outer loop covers at least 16 bytes, and the inner the leaf's Least.
// The leaves that work on squares of whole cache lines need a line of each, and room for a square.
type transposeFunc func(a, b, room, l unsafe.Pointer, strip int)

// The kinds of transposeFunc.
const (
	inRegisters = iota
	byLines     // touches each cache line once
	pastCache   // the same, with stores that bypass the cache
	transposeKinds
)

const line = 64 // bytes in a cache line

// Transposes reports whether the Transpose leaf takes elements of the given width, in loops that cover 16 bytes or more.
func Transposes(width int) bool {
	return width <= 16 && width&(width-1) == 0 && transposeLeaves[inRegisters][log2(width)].Has(16)
}

// transpose uses the widest vector that the inner loop fills.
func transpose(l *[2]nest.Loop, a, b unsafe.Pointer, large bool) {
	const collide = 1024 // rows that are a multiple of this apart share a few sets of the cache
	log, bytes := log2(l[1].A), l[1].N*l[1].A
	lines := transposeLeaves[byLines][log]
	if large && (uintptr(a)|uintptr(l[0].A|bytes))%line == 0 {
		lines = transposeLeaves[pastCache][log]
	}
	// Rows of a that collide do no harm if one store fills a line.
	if best := lines.Peek(min(bytes, l[0].N<<log)); best != nil && (large || l[1].B%collide == 0 || l[0].A%collide == 0 && best.Vector < line) {
		transposeLines(lines.For(line).Run, l, a, b, log)
		return
	}
	transposeLeaves[inRegisters][log].For(bytes).Run(a, b, nil, unsafe.Pointer(l), min(line>>log, l[0].N))
}

// transposeLines gives run a square of whole cache lines, which fits in room wherever that starts.
func transposeLines(run transposeFunc, l *[2]nest.Loop, a, b unsafe.Pointer, log int) {
	room := local(new([line*line + line]byte))
	run(a, b, unsafe.Add(room, -uintptr(room)%line), unsafe.Pointer(l), line>>log)
}
