package move

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
	"github.com/ndkernel/ndkernel/internal/machine"
)

// shuffleFunc applies a *nest.Pattern to each group of turns of the inner loop, for each turn of the outer:
//
//	for each store, for each of its bytes: a[its offset] = b[the offset in a window that the store's order names]
//
// The last group ends with the loop, so it may overlap the one before.
type shuffleFunc func(a, b, pattern, l unsafe.Pointer, group int)

func shuffle(p *nest.Pattern, l *[2]nest.Loop, a, b unsafe.Pointer) {
	shuffleLeaves[p.Windows][p.Vectors].For(p.Vector).Run(a, b, unsafe.Pointer(p), unsafe.Pointer(l), p.Group)
}

// ShuffleBytes returns the most bytes that the Shuffle leaf stores at once, or 0 if there is no such leaf.
func ShuffleBytes() int {
	size, _ := shuffleFormat()
	return size
}

// shuffleFormat describes the leaves to make patterns for. Those that are not masked work on two halves of a vector.
func shuffleFormat() (size int, masked bool) {
	if l := shuffleLeaves[1][1].Peek(table.Any); l != nil {
		return l.Vector, l.Masked
	}
	return 0, false
}

// runnable reports whether there is a leaf for p's loads and stores, which reads its format.
func runnable(p *nest.Pattern) bool {
	l := shuffleLeaves[p.Windows][p.Vectors].Peek(p.Vector)
	return l != nil && l.Vector == p.Vector
}

const (
	// MostMoves is the most elements in a row of a pattern: a vector of bytes.
	MostMoves = machine.Vector
	// The bytes in a window of a leaf that has byte masks, and of one that has not.
	wholeBytes, halfBytes = 64, 16
)

// unused marks a byte of the destination that a group does not write.
const unused = math.MinInt

// sources says, for each byte that a group of rows writes, at what offset in the source it is read.
type sources struct {
	from   [nest.MostWindows * wholeBytes]int
	bytes  int // the span of the destination
	lo, hi int // the span of the source
}

// Compile builds in p a pattern that copies several short rows at once, and reports whether it is
// faster than spending cost moves on each row. The loop rows steps from row to row, and moves lists the
// elements of one. The lowest To must be 0, and rows must not interleave in the destination.
// If two moves write the same place, the last wins.
func Compile(p *nest.Pattern, moves []nest.Move, width int, rows nest.Loop, cost int) bool {
	vector, masked := shuffleFormat()
	span := 0
	for _, m := range moves {
		span = max(span, m.To+width)
	}
	if span > vector || span > rows.A {
		return false
	}
	group := min((vector-span)/rows.A+1, rows.N)
	if stride := max(rows.B, -rows.B); stride > 0 { // more rows would not fit the windows
		group = min(group, (nest.MostWindows*vector-width)/stride+1)
	}
	const overhead = 2 // a group takes as long as one move for each window, and so many more
	var s sources
	for ; group*cost > overhead; group -= max(group/4, 1) {
		s.list(moves, width, rows, group)
		*p = nest.Pattern{Group: group, Vectors: 1, Vector: vector}
		if !masked && s.fitEnds(p) || masked && s.fitVector(p) {
			return group*cost >= p.Windows+overhead && runnable(p)
		}
	}
	return false
}

func (s *sources) list(moves []nest.Move, width int, rows nest.Loop, group int) {
	s.bytes, s.lo, s.hi = 0, math.MaxInt, math.MinInt
	for i := range wholeBytes {
		s.from[i] = unused
	}
	for row := range group {
		for _, m := range moves {
			to, from := row*rows.A+m.To, row*rows.B+m.From
			for i := range width {
				s.from[to+i] = from + i
			}
			s.bytes, s.lo, s.hi = max(s.bytes, to+width), min(s.lo, from), max(s.hi, from+width)
		}
	}
}

// cover finds the fewest windows of the given size that hold every offset in
// from, none starting after last. It returns how many, or more than MostWindows.
func cover(starts []int, from []int, size, last int) (windows int) {
	for end := unused + 1; ; windows++ {
		start := math.MaxInt
		for _, offset := range from {
			if offset >= end {
				start = min(start, offset)
			}
		}
		if start == math.MaxInt {
			return windows
		}
		if windows == nest.MostWindows {
			return windows + 1
		}
		starts[windows] = min(start, last)
		end = starts[windows] + size
	}
}

// window returns the first of the windows that holds an offset, and its place there.
func window(starts []int, size, offset int) (w, place int) {
	for offset >= starts[w]+size {
		w++
	}
	return w, offset - starts[w]
}

// fitVector fills p for a leaf that loads and stores under byte masks.
func (s *sources) fitVector(p *nest.Pattern) bool {
	from, stored := s.from[:s.bytes], uint64(0)
	p.Windows = cover(p.Loads[:], from, wholeBytes, math.MaxInt)
	if p.Windows > nest.MostWindows {
		return false
	}
	var last [nest.MostWindows]int
	for i, offset := range from {
		if offset != unused {
			w, place := window(p.Loads[:], wholeBytes, offset)
			p.Orders[i/wholeBytes][i%wholeBytes] = byte(w*wholeBytes + place)
			last[w], stored = max(last[w], place), stored|1<<(i&63)
		}
	}
	for w, place := range last { // a window starts at a byte that is used
		p.Masks[w] = 2<<(place&63) - 1
	}
	p.Masks[nest.MostWindows] = stored
	return true
}

// fitEnds fills p as the first and the last half of a group. With no byte masks, the destination must have no gaps.
func (s *sources) fitEnds(p *nest.Pattern) bool {
	p.Second = s.bytes - halfBytes
	gapless := s.bytes >= halfBytes && !slices.Contains(s.from[:s.bytes], unused)
	return gapless && s.fitHalf(p, 0, s.from[:halfBytes], 0) && s.fitHalf(p, 1, s.from[p.Second:s.bytes], 0)
}

// fitHalf fills one half of p, with the offsets from moved by shift. Each load lies within the span of the source.
func (s *sources) fitHalf(p *nest.Pattern, half int, from []int, shift int) bool {
	const zero = 0x80
	starts := p.Loads[half*nest.MostWindows:][:nest.MostWindows]
	for w := range starts {
		starts[w] = s.lo // for windows that only the other half needs
	}
	p.Windows = max(p.Windows, cover(starts, from, halfBytes, s.hi-halfBytes))
	if p.Windows > nest.MostWindows || s.hi-s.lo < halfBytes {
		return false
	}
	for i, offset := range from {
		w, place := window(starts, halfBytes, offset)
		order := p.Orders[i/halfBytes][halfBytes*half+i%halfBytes:]
		order[0], order[32], order[64], order[96] = zero, zero, zero, zero
		order[32*w] = byte(place)
	}
	for w := range starts {
		starts[w] += shift
	}
	return true
}
