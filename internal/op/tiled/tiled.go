// Package tiled runs the operations that make masks and indices over arrays of
// any layout. It cuts the work into tiles, shares them among threads, and hands
// contiguous runs to package loops. A strided source is copied a tile at a time.
//
// Its callers have checked shapes and axes and guard mapped files. A result is
// row-major and overlaps no source. Pointers move only within the shape of the
// view they came from, or within a scratch.
package tiled

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/lanes"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/op/engine"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// Source is an array to read, and the means to copy its elements. It holds the
// View itself, since a pointer beside an interface would escape to the heap.
type Source struct {
	view.View
	Element engine.Element
}

const (
	// tileBytes keeps a staged tile and its result in the first-level cache.
	tileBytes = 16 << 10
	// runBytes bounds what one call of a leaf reads, and fits the second-level cache.
	runBytes = 256 << 10

	intSize = int(unsafe.Sizeof(0))
)

// scratch is one thread's working memory. Its contents are arbitrary. Being
// large and free of pointers, it starts on a page, so vectors in it are aligned.
type scratch struct {
	tiles [3][tileBytes / 8]uint64
	rows  [runBytes / 8]uint64

	pattern nest.Pattern // of the last tile staged

	// Only NonZero uses these.
	fields [view.MaxRank]lanes.Fields
	words  [blockSize]uint16
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newScratch() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) release()                  { scratches.Put(s) }
func (s *scratch) tile(i int) unsafe.Pointer { return unsafe.Pointer(&s.tiles[i]) }

// stage copies v to buf, and makes v the row-major view of the copy.
func (s *scratch) stage(e engine.Element, v *view.View, buf unsafe.Pointer) {
	src := *v
	restage(v, buf)
	engine.CopyHere(e, v, &src, &s.pattern)
}

// restage is stage when buf already holds the copy.
func restage(v *view.View, buf unsafe.Pointer) {
	src := *v
	copy(v.SetRank(src.Rank()), src.Dims())
	v.Data = buf
	v.Pack()
}

// cost estimates the nanoseconds that streaming over n elements takes, when
// bytes are read and written for each.
func cost(n, bytes int) int {
	const vectorBytes, goElements = 48, 3 // done in a nanosecond
	if isa.Active() == isa.Go {
		return n / goElements
	}
	return n / vectorBytes * bytes
}

// shared holds a job of type J while threads work on it. Only the holder of
// the reservation writes it.
type shared[J any] struct {
	job          J
	do           func(job *J, lo, hi int)
	units, parts int
}

func (s *shared[J]) Run(part int) {
	if lo, hi := parallel.Range(s.units, part, s.parts); lo < hi {
		s.do(&s.job, lo, hi)
	}
}

// split calls do for ranges of units on several threads, or reports that the
// caller should do them all. The threads get a copy of job, which can therefore
// stay on the stack.
func (s *shared[J]) split(job *J, do func(job *J, lo, hi int), units, cost int) bool {
	if units < 2 {
		return false
	}
	parts := parallel.Reserve(cost)
	if parts < 2 {
		return false
	}
	defer func() {
		*s = shared[J]{}
		parallel.Release()
	}()
	s.job, s.do, s.units, s.parts = *job, do, units, min(parts, units)
	parallel.Run(s, s.parts)
	return true
}

func ceilDiv(a, b int) int { return a/b + min(a%b, 1) }

func abs(a int) int { return max(a, -a) }
