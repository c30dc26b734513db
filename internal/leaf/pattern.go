package leaf

import (
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/internal/isa"
	"github.com/ndkernel/ndkernel/internal/nest"
)

// MostMoves is the most elements in a row of a pattern: a vector of bytes.
const MostMoves = 64

// Move is one element of a row, by its offsets in the destination and the source.
type Move struct{ To, From int }

// unused marks a byte of the destination that a group does not write.
const unused = math.MinInt

// sources gives the source offset of each byte of a group's destination.
type sources struct {
	from   [64]int
	bytes  int // the span of the destination
	lo, hi int // the span of the source
}

// Compile makes p the Shuffle of rows that each consist of moves, of elements
// of the given width, for the loop rows. Each To is at least 0, one is 0, and
// rows do not interleave in the destination; where moves collide, the last
// wins. A row costs the Go kernel, or another leaf, the given number of
// moves. Compile reports whether there is a pattern that is faster.
func Compile(p *nest.Pattern, moves []Move, width int, rows nest.Loop, cost int) bool {
	span := 0
	for _, m := range moves {
		span = max(span, m.To+width)
	}
	if span > VectorBytes() || span > rows.A {
		return false
	}
	group := min((VectorBytes()-span)/rows.A+1, rows.N)
	if stride := max(rows.B, -rows.B); stride > 0 { // more rows would not fit the windows
		group = min(group, (nest.MostWindows*VectorBytes()-width)/stride+1)
	}
	var s sources
	for ; group*cost >= 3; group -= max(group/4, 1) {
		s.list(moves, width, rows, group)
		*p = nest.Pattern{Group: group}
		if isa.Active() == isa.AVX2 && s.fitLanes(p) || isa.Active() == isa.AVX512 && s.fitVector(p) {
			return group*cost >= p.Windows+2
		}
	}
	return false
}

func (s *sources) list(moves []Move, width int, rows nest.Loop, group int) {
	s.bytes, s.lo, s.hi = 0, math.MaxInt, math.MinInt
	for i := range s.from {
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

// fitVector fills p for AVX-512, which loads and stores under byte masks.
func (s *sources) fitVector(p *nest.Pattern) bool {
	const secondPair, store = 4, 5
	from := s.from[:s.bytes]
	if p.Windows = cover(p.Loads[:], from, 64, math.MaxInt); p.Windows > nest.MostWindows {
		return false
	}
	for i, offset := range from {
		if offset != unused {
			w, place := window(p.Loads[:], 64, offset)
			p.Table[i] = byte(w%2*64 + place)
			p.Masks[w] |= 1 << (place & 63)
			p.Masks[secondPair] |= uint64(w/2) << (i & 63)
			p.Masks[store] |= 1 << (i & 63)
		}
	}
	return true
}

// fitLanes fills p for AVX2, which has no byte masks. So the destination must
// have no gaps, and each load must lie within the span of the group's source.
func (s *sources) fitLanes(p *nest.Pattern) bool {
	const zero = 0x80
	if s.bytes < 16 || s.hi-s.lo < 16 || slices.Contains(s.from[:s.bytes], unused) {
		return false
	}
	for i := range p.Table {
		p.Table[i] = zero
	}
	p.Second = s.bytes - 16
	for lane, from := range [2][]int{s.from[:16], s.from[p.Second:s.bytes]} {
		starts := p.Loads[lane*nest.MostWindows:][:nest.MostWindows]
		for w := range starts {
			starts[w] = s.lo // for windows that only the other lane needs
		}
		if p.Windows = max(p.Windows, cover(starts, from, 16, s.hi-16)); p.Windows > nest.MostWindows {
			return false
		}
		for i, offset := range from {
			w, place := window(starts, 16, offset)
			p.Table[32*w+16*lane+i] = byte(place)
		}
	}
	return true
}
