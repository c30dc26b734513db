package index

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/mask"
)

// Selection is an index applied to an array. The element at result position p
// is at Offset, plus p times the strides of Dims, plus what each Term adds at p.
//
// It is made in two steps, so that the caller can keep it on the stack: Survey
// says how much room it takes, and Resolve fills the room given.
type Selection struct {
	// Set by Survey.
	Rank   int  // of the result
	Arrays int  // the most Terms there will be
	Copies bool // the result is not a view

	// Room for Resolve.
	Dims      []view.Dim  // Rank of them
	Terms     []Term      // empty, with capacity for Arrays
	Spare     []view.Dim  // for the layouts of Terms; it grows if it has to
	Ranges    []Range     // if not nil, one for each source axis, preset to the whole axis
	Tally     *mask.Tally // receives the counts of the last mask
	SkipCount bool        // a lone mask need not be counted

	Offset int
	// Uncounted says that a mask was not counted, and its size stands for its count.
	Uncounted bool
	// Unchecked says that the index arrays broadcast to nothing, so NumPy does not look at their values.
	Unchecked bool

	selector           Kind // or Zero between plain brackets
	lone               bool // there is only one array item
	skip, gap          int  // the axes passed over before the first item, and by the ellipsis
	blockAt, blockRank int  // between plain brackets, the result axes that the arrays share
}

// TermKind says where a Term's positions come from.
type TermKind uint8

// The kinds of term.
const (
	Positions TermKind = iota // integers at Data
	Mask                      // the true entries at Data, which fill the one result axis At
	Sequence                  // no data: Start, plus the result position times the strides of Dims
)

// Term is one index array: it chooses a position on an axis for each result position.
type Term struct {
	Data unsafe.Pointer
	Dims []view.Dim // the layout of Data
	At   int        // the result axis that Dims[0] lines up with

	Axis, Size, Step int // the source axis, its length and its stride

	// Over is the source axes that a Mask covers. For other kinds, if set, a
	// position counts through these axes in row-major order, and Step is unused.
	Over  []view.Dim
	Start int

	Kind    TermKind
	Type    dtype.Type
	OnStack bool // Data may point into the caller's stack
}

// Stride returns how far a term that is not a Mask moves in its data per step on a result axis.
func (t *Term) Stride(axis int) int {
	if i := axis - t.At; uint(i) < uint(len(t.Dims)) && t.Dims[i].N != 1 {
		return t.Dims[i].Stride
	}
	return 0
}

// Span returns the memory that t reads.
func (t *Term) Span() view.Span { return view.SpanAt(t.Data, t.Type.Width()).Across(t.Dims) }

// Reach widens s to cover every offset that t can add.
func (t *Term) Reach(s view.Span) view.Span {
	if t.Over != nil {
		return s.Across(t.Over)
	}
	return s.Repeat(max(t.Size, 1), t.Step)
}

// Survey checks how the items fit src's rank, and finds the rank of the result.
func (s *Selection) Survey(src *view.View, items []Item) (err error) {
	if len(items) == 0 || items[0].Kind < Gather {
		err = s.survey(src.Rank(), items)
	} else {
		err = s.surveySelector(src, &items[0], items[1:])
	}
	if err != nil {
		return err
	}
	return view.CheckRank(errs.ErrIndex, s.Rank)
}

// Resolve fills in the selection that Survey measured. It checks plain
// positions and shapes, and leaves the values in index arrays to the caller.
func (s *Selection) Resolve(src *view.View, items []Item) error {
	switch s.selector {
	case Zero:
		return s.brackets(src.Dims(), items)
	case Gather:
		item := [1]Item{asArray(&items[0])}
		return s.brackets(src.Dims(), view.Hide(&item)[:])
	case Pick, PickBroadcast:
		return s.pick(src, &items[0])
	case Coords:
		return s.coords(src, &items[0])
	case Flat:
		return s.flat(src, items[1:])
	}
	return s.brackets(src.Dims(), items[1:])
}

// Size returns the number of elements selected.
func (s *Selection) Size() (int, error) {
	size, bound := 1, 1
	for _, d := range s.Dims {
		var ok bool
		if bound, ok = view.Mul(bound, max(d.N, 1)); !ok {
			return view.SizeOf(view.ShapeOf(s.Dims))
		}
		size *= d.N
	}
	return size, nil
}

// Borrow returns n spare dims.
func (s *Selection) Borrow(n int) []view.Dim {
	if n > len(s.Spare) {
		return make([]view.Dim, n)
	}
	dims := s.Spare[:n:n]
	s.Spare = s.Spare[n:]
	return dims
}

// addTerm returns a new term. It never reallocates, since terms may point into the stack.
func (s *Selection) addTerm() *Term {
	s.Terms = s.Terms[:len(s.Terms)+1]
	return &s.Terms[len(s.Terms)-1]
}
