// Package mask counts and lists the true entries of boolean arrays. Any byte but 0 is true.
package mask

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/leaf"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

const (
	maxParts = 16
	// bytesPerNs is how fast one core counts.
	bytesPerNs = 64
)

// Tally is the count of a mask in parts of its outermost loop, which tells
// each thread where its share of the chosen elements begins.
type Tally struct {
	Parts  int
	Before [maxParts + 1]int // the true entries before each part, and in all

	Snapshot nest.Snapshot // kept until Release, if the mask is worth it
}

// Loops appends the fewest loops, at least one, that walk a mask and the axes
// of the array that it covers. Neither may be empty.
func Loops(dst []nest.Loop, mask, over []view.Dim) []nest.Loop {
	dst = append(dst, nest.Loop{N: 1})
	for i, d := range mask {
		dst = nest.Join(dst, nest.Loop{N: d.N, A: over[i].Stride, X: d.Stride})
	}
	return dst
}

// counting is the parallel job, guarded by the reservation.
var counting counter

type counter struct {
	data   unsafe.Pointer
	loops  []nest.Loop
	tally  Tally
	counts [maxParts]struct {
		_ cpu.CacheLinePad
		n int
	}
}

// Run counts one part.
func (c *counter) Run(part int) { c.counts[part].n = c.tally.countPart(c.data, c.loops, part) }

func (t *Tally) countPart(data unsafe.Pointer, loops []nest.Loop, part int) int {
	lo, hi := parallel.Aligned(loops[0].N, part, t.Parts)
	if t.Snapshot.N > 0 {
		return leaf.ToWords(snapshot.words[lo/nest.Word:], unsafe.Add(data, lo), 1, hi-lo)
	}
	return count(unsafe.Add(data, lo*loops[0].X), nest.Loop{N: hi - lo, X: loops[0].X}, loops[1:])
}

// Count returns the number of true entries in a mask that covers the axes
// over. If tally is not nil, it receives the counts by part.
func Count(data unsafe.Pointer, dims, over []view.Dim, tally *Tally) int {
	span := view.SpanAt(data, 1).Across(dims)
	if span.Lo == span.Hi {
		return 0
	}
	var buf [4]nest.Loop
	loops, bytes := Loops(buf[:0], dims, over), int(span.Hi-span.Lo)
	if tally == nil {
		tally = view.Hide(&Tally{})
	} else {
		tally.keep(data, loops)
	}
	// Parts are of use only if the copy that follows may be split.
	reach := view.Span{Hi: 1}.Across(over)
	tally.Parts = 1
	if parallel.Worth(int((reach.Hi - reach.Lo) / 8)) {
		tally.Parts = min(loops[0].N, maxParts)
	}
	// Only a mask too long to be on the stack may go to other threads.
	if bytes > view.StackMost && tally.Parts > 1 && parallel.Reserve(bytes/bytesPerNs) > 1 {
		countTogether(data, loops, tally)
	} else {
		for part := range tally.Parts {
			tally.Before[part+1] = tally.countPart(data, loops, part)
		}
	}
	for part := range tally.Parts {
		tally.Before[part+1] += tally.Before[part]
	}
	return tally.Before[tally.Parts]
}

func countTogether(data unsafe.Pointer, loops []nest.Loop, tally *Tally) {
	defer parallel.Release()
	defer func() { counting.data, counting.tally.Snapshot.First = nil, nil }()
	counting.data, counting.loops, counting.tally = data, append(counting.loops[:0], loops...), *tally
	parallel.Run(&counting, tally.Parts)
	for part := range tally.Parts {
		tally.Before[part+1] = counting.counts[part].n
	}
}

// count counts the entries of the loop l and those inside it.
func count(p unsafe.Pointer, l nest.Loop, inner []nest.Loop) (n int) {
	switch {
	case l.X == 0 && l.N > 1:
		return l.N * count(p, nest.Loop{N: 1}, inner)
	case len(inner) == 0:
		return countRun(p, l.N, l.X)
	case len(inner) == 1 && inner[0].X != 0 && effort(l) < effort(inner[0]):
		// The order does not matter to a count, so run along the better of the two.
		for i := range inner[0].N {
			n += countRun(unsafe.Add(p, i*inner[0].X), l.N, l.X)
		}
		return n
	}
	for i := range l.N {
		n += count(unsafe.Add(p, i*l.X), inner[0], inner[1:])
	}
	return n
}

// effort ranks loops by the cost of counting along them, per entry.
func effort(l nest.Loop) int { return min(max(l.X, -l.X), 64) + 256/l.N }

// countRun counts n entries, stride bytes apart.
func countRun(p unsafe.Pointer, n, stride int) (count int) {
	if stride == -1 {
		p, stride = unsafe.Add(p, 1-n), 1
	}
	i := 0
	if stride == 1 {
		count, i = leaf.Count(p, n)
		for b := unsafe.Slice((*byte)(p), n); i+8 <= n; i += 8 {
			count += bits.OnesCount64(nest.Tops(binary.LittleEndian.Uint64(b[i:])))
		}
	}
	for ; i < n; i++ {
		count += (int(*(*byte)(unsafe.Add(p, i*stride))) + 255) >> 8
	}
	return count
}
