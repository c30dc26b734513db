package move

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// CompileWeave builds in p a pattern that splits n pixels into planes, or merges planes, storing a
// whole vector for each channel. It reuses the tables if p was last built for w, and reports whether a leaf can run it.
func CompileWeave(p *nest.Pattern, w nest.Weave, n int) bool {
	vector, masked := shuffleFormat()
	if w.Vector = vector; vector == 0 || n*w.Width < vector {
		return false
	}
	size := 64 // the bytes that one table serves
	if !masked {
		size = 16
	}
	apart := size
	if w.Row.To == w.Width { // planes, whose distance does not change the tables
		apart, w.Channel.To = w.Channel.To, size
	}
	if p.Of != w && !weave(p, w, size) {
		return false
	}
	for v := range w.Channels {
		p.Stores[v] = v * apart
	}
	return runnable(p)
}

// weave builds the tables, each for size bytes, and reports whether a routine has that many windows.
func weave(p *nest.Pattern, w nest.Weave, size int) bool {
	*p = nest.Pattern{Group: w.Vector / w.Width, Vectors: w.Channels, Vector: w.Vector}
	rows := size / w.Width
	s := sources{bytes: w.Channels * size}
	for channel := range w.Channels {
		for row := range rows {
			for i := range w.Width {
				s.from[channel*w.Channel.To+row*w.Row.To+i] = channel*w.Channel.From + row*w.Row.From + i
			}
		}
	}
	from := s.from[:s.bytes]
	s.lo, s.hi = slices.Min(from), slices.Max(from)+1
	fits := size == 64 && s.fitVector(p) || size == 16 && s.fitLane(p, 0, from, 0) && s.fitLane(p, 1, from, rows*w.Row.From)
	if fits && p.Windows >= p.Vectors { // only a source that overlaps itself has fewer
		p.Second, p.Of = rows*w.Row.To, w
	}
	return p.Of == w
}
