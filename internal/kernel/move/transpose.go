package move

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/machine"
)

// transposeFunc copies elements from b to a, where a is dense on the inner loop and b on the outer:
//
//	a[i*l[0].A + j*width] = b[i*width + j*l[1].B]
//
// It takes a strip of turns of the outer loop at a time. The outer loop covers at least TransposeBytes, and the inner the leaf's Least.
// The leaves that work on squares of whole cache lines need a line of each, and room for a square.
type transposeFunc func(a, b, room, l unsafe.Pointer, strip int)

// The kinds of transposeFunc.
const (
	inRegisters = iota
	byLines     // touches each cache line once
	pastCache   // the same, with stores that bypass the cache
	transposeKinds
)

// TransposeBytes is the least that each loop of a transposeFunc covers, and its widest element.
const TransposeBytes = 16

const line = machine.CacheLine

// Transposes reports whether the Transpose leaf takes elements of the given width.
func Transposes(width int) bool {
	return width <= TransposeBytes && width&(width-1) == 0 && transposeLeaves[inRegisters][log2(width)].Has(TransposeBytes)
}

// transpose uses the widest vector that the inner loop fills.
func transpose(l *[2]nest.Loop, a, b unsafe.Pointer, large bool) {
	log, bytes := log2(l[1].A), l[1].N*l[1].A
	lines := transposeLeaves[byLines][log]
	if large && (uintptr(a)|uintptr(l[0].A|bytes))%line == 0 {
		lines = transposeLeaves[pastCache][log]
	}
	if best := lines.Peek(min(bytes, l[0].N<<log)); best != nil && (large || collides(l, best.Vector)) { // Benchmark: "square transpose".
		transposeLines(lines.For(line).Run, l, a, b, log)
		return
	}
	transposeLeaves[inRegisters][log].For(bytes).Run(a, b, nil, unsafe.Pointer(l), min(line>>log, l[0].N))
}

// collides reports whether the rows of either side evict each other. Those of a do no harm if one store fills a line.
func collides(l *[2]nest.Loop, vector int) bool {
	return l[1].B%machine.CollidingStride == 0 || l[0].A%machine.CollidingStride == 0 && vector < line
}

// transposeLines gives run a square of whole cache lines, which fits in room wherever that starts.
func transposeLines(run transposeFunc, l *[2]nest.Loop, a, b unsafe.Pointer, log int) {
	room := local(new([line*line + line]byte))
	run(a, b, unsafe.Add(room, -uintptr(room)%line), unsafe.Pointer(l), line>>log)
}
