package index

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/stack"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Selection is an index applied to an array. The element at result position p
// is at Offset, plus p times the strides of Dims, plus what each Term adds at p.
//
// It is made in two steps: Survey finds its rank, and Resolve fills it in. It keeps no
// pointer to the items or to the arrays' headers, which may be on the caller's stack,
// so other threads may read a Selection that is on the heap.
type Selection struct {
	// Set by Survey.
	Rank   int  // of the result
	Copies bool // the result is not a view

	// Set by the caller, before Resolve.
	Dims      []view.Dim  // Rank of them, to be filled
	Ranges    []Range     // if not nil, one for each source axis, preset to the whole axis
	Counter   MaskCounter // needed only if the selection copies
	SkipCount bool        // a lone mask need not be counted

	Terms  []Term
	Offset int
	// Uncounted says that a mask was not counted, and its size stands for its count.
	Uncounted bool
	// Unchecked says that the index arrays broadcast to nothing, so NumPy does not look at their values.
	Unchecked bool

	selector           Kind // or Zero between plain brackets
	lone               bool // there is only one array item
	skip, gap          int  // the axes passed over before the first item, and by the ellipsis
	blockAt, blockRank int  // between plain brackets, the result axes that the arrays share

	spare     []view.Dim // the layouts of Terms
	short     []uint64   // room for copies of short Go slices
	shortUsed int
	lists     alloc.Loan // the copies of longer ones
}

// MaskCounter counts the true entries of a mask.
type MaskCounter interface {
	Count(mask *Term) (int, error)
}

// Reset empties s, and keeps its room for reuse.
func (s *Selection) Reset() {
	s.lists.Return()
	for i := range s.Terms {
		s.Terms[i] = Term{}
	}
	terms, spare, short := s.Terms[:0], s.spare[:0], s.short
	*s = Selection{}
	s.Terms, s.spare, s.short = terms, spare, short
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

	Kind TermKind
	Type dtype.Type
}

// Stride returns how far a term that is not a Mask moves in its data per step on a result axis.
func (t *Term) Stride(axis int) int {
	if i := axis - t.At; uint(i) < uint(len(t.Dims)) && t.Dims[i].N != 1 {
		return t.Dims[i].Stride
	}
	return 0
}

// IsPlain reports whether t is an array of positions on one axis.
func (t *Term) IsPlain() bool { return t.Kind == Positions && t.Over == nil }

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
		return s.brackets(src.Dims(), []Item{asArray(&items[0])})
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

// NewDims returns n axes with arbitrary contents, which last until Reset.
func (s *Selection) NewDims(n int) []view.Dim {
	used := len(s.spare)
	s.spare = slices.Grow(s.spare, n)[:used+n]
	return s.spare[used : used+n : used+n]
}

// CopyDims returns a copy of dims, which lasts until Reset.
func (s *Selection) CopyDims(dims []view.Dim) []view.Dim {
	own := s.NewDims(len(dims))
	for i := range own { // they are too few to repay a call of copy
		own[i] = dims[i]
	}
	return own
}

// entriesOf returns a List's entries where other threads may read them. A Go slice
// of any length may be on the stack, which can move, so it is copied unless it is known not to be.
func (s *Selection) entriesOf(it *Item) unsafe.Pointer {
	if p := stack.Outside(it.Ref); p != nil {
		return p
	}
	const piece = 1 << 20 // bytes, between which the goroutine can be preempted
	bytes := it.A * it.Type.Width()
	own := s.Room(bytes)
	for done := 0; done < bytes; done += piece {
		copyBytes(unsafe.Add(own, done), unsafe.Add(it.Ref, done), min(piece, bytes-done))
		if bytes > piece {
			runtime.Gosched()
		}
	}
	return own
}

// Room returns memory for some entries, with arbitrary contents, which lasts until Reset.
func (s *Selection) Room(bytes int) unsafe.Pointer {
	if s.short == nil {
		s.short = make([]uint64, 64)
	}
	words := (bytes + 7) / 8
	if words >= len(s.short)-s.shortUsed {
		return s.lists.Borrow(bytes)
	}
	s.shortUsed += words
	return unsafe.Pointer(&s.short[s.shortUsed-words])
}

func copyBytes(to, from unsafe.Pointer, n int) {
	copy(unsafe.Slice((*byte)(to), n), unsafe.Slice((*byte)(from), n))
}

// addTerm adds a term over the given data, and returns it for the caller to finish.
func (s *Selection) addTerm(data unsafe.Pointer, dims []view.Dim, t dtype.Type, axis int) *Term {
	n := len(s.Terms)
	s.Terms = slices.Grow(s.Terms, 1)[:n+1] // Reset has cleared it
	term := &s.Terms[n]
	term.Data, term.Dims, term.Type, term.Axis = data, dims, t, axis
	return term
}
