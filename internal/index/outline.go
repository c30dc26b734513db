package index

import (
	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Outline is what an index selects from a shape, apart from any data. Like a
// view.View, it holds a few axes without allocating.
type Outline struct {
	IsView    bool
	Workspace *alloc.Workspace // of the first index array that has one

	shape  short[int]
	ranges short[Range]
}

// short is a list that is usually no longer than view.InlineRank.
type short[T any] struct {
	n      int
	inline [view.InlineRank]T
	spill  []T
}

// resize makes the list n long, and returns it for the caller to fill.
func (s *short[T]) resize(n int) []T {
	s.n = n
	if n > len(s.inline) {
		s.spill = make([]T, n)
	}
	return s.list()
}

func (s *short[T]) list() []T {
	if s.n > len(s.inline) {
		return s.spill
	}
	return s.inline[:s.n]
}

// SetShape sets the shape of the result to the lengths in dims.
func (o *Outline) SetShape(dims []view.Dim) {
	for i := range o.shape.resize(len(dims)) {
		o.shape.list()[i] = dims[i].N
	}
}

// SetRanges says that the result is a view, which keeps the given part of each source axis.
func (o *Outline) SetRanges(ranges []Range) {
	o.IsView = true
	copy(o.ranges.resize(len(ranges)), ranges)
}

// Shape returns the shape of the result, in place.
func (o *Outline) Shape() []int { return o.shape.list() }

// Ranges returns what a view keeps of each source axis, in place.
func (o *Outline) Ranges() []Range { return o.ranges.list() }
