package move

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// CompileChannels builds in p a pattern that splits n pixels into planes, or merges planes, storing a
// whole vector for each channel. It reuses what p was last built for, and reports whether a leaf can run it.
func CompileChannels(p *nest.Pattern, c nest.Channels, n int) bool {
	vector, masked := shuffleFormat()
	if vector == 0 || n*c.Width < vector {
		return false
	}
	size := halfBytes // the bytes that one order serves
	if masked {
		size = vector
	}
	apart := size
	if c.Pixel.To == c.Width { // planes, whose distance does not change the orders
		apart, c.Channel.To = c.Channel.To, size
	}
	if p.BuiltFor != c || p.Vector != vector {
		*p = nest.Pattern{Group: vector / c.Width, Vectors: c.N, Vector: vector}
		orderChannels(p, c, size)
	}
	for v := range c.N {
		p.Stores[v] = v * apart
	}
	return p.BuiltFor == c && runnable(p)
}

// orderChannels builds the orders, each for size bytes. It sets BuiltFor if a leaf has that many windows.
func orderChannels(p *nest.Pattern, c nest.Channels, size int) {
	pixels := size / c.Width
	s := sources{bytes: c.N * size}
	for channel := range c.N {
		for pixel := range pixels {
			for i := range c.Width {
				s.from[channel*c.Channel.To+pixel*c.Pixel.To+i] = channel*c.Channel.From + pixel*c.Pixel.From + i
			}
		}
	}
	from := s.from[:s.bytes]
	s.lo, s.hi = slices.Min(from), slices.Max(from)+1
	var fits bool
	if size == halfBytes {
		fits = s.fitHalf(p, 0, from, 0) && s.fitHalf(p, 1, from, pixels*c.Pixel.From)
	} else {
		fits = s.fitVector(p)
	}
	if fits && p.Windows >= p.Vectors { // only a source that overlaps itself has fewer
		p.Second, p.BuiltFor = pixels*c.Pixel.To, c
	}
}
