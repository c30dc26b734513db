package move

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// shuffleFunc applies a *nest.Pattern to each group of turns of the inner loop, for each turn of the outer:
//
//	for each store, for each of its bytes: a[its offset] = b[the offset in a window that the store's table names]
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

// shuffleFormat describes the leaves to make patterns for. Those that are not masked work on two halves of 16 bytes.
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

// MostMoves is the most elements in a row of a pattern: a vector of bytes.
const MostMoves = 64

// unused marks a byte of the destination that a group does not write.
const unused = math.MinInt

// sources says, for each byte that a group of rows writes, at what offset in the source it is read.
type sources struct {
	from   [nest.MostWindows * 64]int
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
	var s sources
	for ; group*cost >= 3; group -= max(group/4, 1) {
		s.list(moves, width, rows, group)
		*p = nest.Pattern{Group: group, Vectors: 1, Vector: vector}
		if !masked && s.fitEnds(p) || masked && s.fitVector(p) {
			return group*cost >= p.Windows+2 && runnable(p)
		}
	}
	return false
}

func (s *sources) list(moves []nest.Move, width int, rows nest.Loop, group int) {
	s.bytes, s.lo, s.hi = 0, math.MaxInt, math.MinInt
	for i := range 64 {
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
	if p.Windows = cover(p.Loads[:], from, 64, math.MaxInt); p.Windows > nest.MostWindows {
		return false
	}
	var last [nest.MostWindows]int
	for i, offset := range from {
		if offset != unused {
			w, place := window(p.Loads[:], 64, offset)
			p.Tables[i/64][i%64] = byte(w*64 + place)
			last[w], stored = max(last[w], place), stored|1<<(i&63)
		}
	}
	for w, place := range last { // a window starts at a byte that is used
		p.Masks[w] = 2<<(place&63) - 1
	}
	p.Masks[nest.MostWindows] = stored
	return true
}

// fitEnds fills p as the first and the last 16 bytes of a group. With no byte masks, the destination must have no gaps.
func (s *sources) fitEnds(p *nest.Pattern) bool {
	p.Second = s.bytes - 16
	return s.bytes >= 16 && !slices.Contains(s.from[:s.bytes], unused) && s.fitLane(p, 0, s.from[:16], 0) && s.fitLane(p, 1, s.from[p.Second:s.bytes], 0)
}

// fitLane fills one half of p, with the offsets from moved by shift. Each load lies within the span of the source.
func (s *sources) fitLane(p *nest.Pattern, lane int, from []int, shift int) bool {
	const zero = 0x80
	starts := p.Loads[lane*nest.MostWindows:][:nest.MostWindows]
	for w := range starts {
		starts[w] = s.lo // for windows that only the other lane needs
	}
	if p.Windows = max(p.Windows, cover(starts, from, 16, s.hi-16)); p.Windows > nest.MostWindows || s.hi-s.lo < 16 {
		return false
	}
	for i, offset := range from {
		w, place := window(starts, 16, offset)
		table := p.Tables[i/16][16*lane+i%16:]
		table[0], table[32], table[64], table[96] = zero, zero, zero, zero
		table[32*w] = byte(place)
	}
	for w := range starts {
		starts[w] += shift
	}
	return true
}
