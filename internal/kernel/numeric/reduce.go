package numeric

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/arith"
)

// Reduction is a way to make many elements into one.
type Reduction uint8

// The reductions of numbers and then of bools. Only floats have a Mean.
// Count gives ints. So do ArgMax and ArgMin: the position of the first NaN or else the first extreme, among
// the elements in the order that they were taken in. The two zeros are equal.
const (
	Sum Reduction = iota
	Prod
	Mean
	Min
	Max
	ArgMax
	ArgMin
	Count
	Any
	All
	reductions
)

func (r Reduction) String() string {
	return [...]string{"Sum", "Prod", "Mean", "Min", "Max", "ArgMax", "ArgMin", "Count", "Any", "All"}[r]
}

// Reducer is one reduction of one type. A folder reduces each small piece of the input
// to partial results, quickly, and the totals take those in, without losing anything that matters.
type Reducer struct {
	width, result int // the bytes in an element and in a result
	fold          *folder
	high          *folder   // for the upper halves of 64-bit integers, whose partial sums wrap
	products      *products // for the sums of floats
	totals        totals
	running       runner // for Sum, Min and Max
	// redo, which only a product of floats has, mends the partial results that the fold could not give.
	redo func(w *Work, partials unsafe.Pointer, elements terms)
	// find, which only ArgMax and ArgMin have, stores their results for at most mostPartials outputs.
	find func(w *Work, found []int, elements terms)
	mean bool
}

// Reducer returns a reduction, or nil if the type lacks it.
func (l *Loops) Reducer(r Reduction) *Reducer {
	if l.reducers[r].totals == nil {
		return nil
	}
	return &l.reducers[r]
}

// These are the most that one call of a fold takes. So floats go through shorter chains of
// additions than in NumPy's pairwise sum, and a partial sum of integers cannot overflow.
const (
	RowPiece        = 1024
	mostRows        = 16
	mostIntegerRows = 127
)

const (
	// ShortColumn is the longest column whose result does not depend on how many others are reduced with it.
	ShortColumn = mostRows
	// EitherWay is the longest row that gives the same bits when it is reduced as a column.
	EitherWay = 4
	// ShortSearch is the longest row in which ArgMax and ArgMin are quicker if it is copied to a column: it fills no vector.
	ShortSearch = 7
)

const (
	mostPartials = 1024 // that a Work has room for
	narrow       = 16   // columns: fewer than this do not fill a vector
)

// Work is the memory of one thread's reductions: running totals, and scratch. The zero
// value is ready. It holds up to 24 bytes for each total, and up to 64 KiB of scratch.
//
// How floats are rounded depends on the sequence of calls, and on n and rows in each. It does not depend on strides.
type Work struct {
	reducer       *Reducer
	outputs       int
	first, second []uint64       // the totals, which may have two parts
	counts        []int          // of the elements in each, for ArgMax and ArgMin
	taken         int64          // at most so many integers are in each
	spilled       []arith.Int128 // the sums of earlier ones, if there have been too many
	hasPowers     bool           // whether the latest partial products of floats are scaled
	scratch       *scratch
	dense         *[denseBytes / 8]uint64
	factor        block // from Times
	form          Form
}

type scratch struct {
	partials, high, spare [mostPartials]uint64
}

// Start begins the given number of totals, with nothing in them.
func (w *Work) Start(r *Reducer, outputs int) {
	if w.use(r); outputs > len(w.first) {
		w.first, w.second = make([]uint64, outputs), make([]uint64, outputs)
	}
	w.outputs = outputs
	r.totals.start(w)
}

func (w *Work) use(r *Reducer) {
	if w.reducer = r; w.scratch == nil {
		w.scratch = new(scratch)
	}
}

// AddRows has total at+i take in row i.
func (w *Work) AddRows(at int, x unsafe.Pointer, n, rows, stride int) {
	w.addRows(at, w.take(x, stride), n, rows)
}

func (w *Work) addRows(at int, b block, n, rows int) {
	r := w.reducer
	if r.fold == nil {
		r.totals.add(w, at, terms{b.x, rows, b.stride, n, r.width})
		return
	}
	size := r.fold.partial
	for i := 0; n >= RowPiece && i < rows; i++ { // the whole pieces of a long row are folded as rows themselves
		for done, pieces := 0, n/RowPiece; done < pieces; done += mostPartials {
			count := min(pieces-done, mostPartials)
			w.foldRows(w.partials(), w.cut(w.from(b, i, done*RowPiece*r.width), RowPiece*r.width), RowPiece, count)
			r.totals.add(w, at+i, terms{w.partials(), 1, 0, count, size})
		}
	}
	for i, rest := 0, n%RowPiece; rest > 0 && i < rows; i += mostPartials {
		count := min(rows-i, mostPartials)
		w.foldRows(w.partials(), w.from(b, i, (n-rest)*r.width), rest, count)
		r.totals.add(w, at+i, terms{w.partials(), count, size, 1, 0})
	}
}

// AddColumns has total at+j take in column j.
func (w *Work) AddColumns(at int, x unsafe.Pointer, n, rows, stride int) {
	w.addColumns(at, w.take(x, stride), n, rows)
}

func (w *Work) addColumns(at int, b block, n, rows int) {
	r := w.reducer
	if r.fold == nil {
		r.totals.add(w, at, terms{b.x, n, r.width, rows, b.stride})
		return
	}
	const wide = 64 // columns: a call for each mostRows of fewer would cost more than the work
	size, i := r.fold.partial, 0
	for n <= wide && rows-i >= 2*mostRows {
		i += w.addSideBySide(at, w.from(b, i, 0), n, min(rows-i, denseBytes/r.width/n))
	}
	for ; i < rows; i += mostRows {
		for j := 0; j < n; j += mostPartials {
			count := min(n-j, mostPartials)
			w.foldColumns(w.partials(), w.from(b, i, j*r.width), count, min(rows-i, mostRows))
			r.totals.add(w, at+j, terms{w.partials(), count, size, 1, 0})
		}
	}
}

// addSideBySide lays narrow rows side by side, to make wide ones. It takes in most of the given rows, and returns how many.
func (w *Work) addSideBySide(at int, b block, n, rows int) (taken int) {
	r := w.reducer
	size, side, height := r.fold.partial, rows/mostRows, mostRows
	if !r.foldsTwice() { // a long run costs these no accuracy, so there can be few partial results
		side = min(side, group/n+1)
		height = min(rows/side, mostIntegerRows)
	} else if side > mostRows {
		side -= side % mostRows
	}
	w.foldColumns(w.partials(), w.widen(b, n, side, height), side*n, height)
	parts := terms{w.partials(), n, size, side, n * size}
	// Folding again pays if the rows fill a vector.
	if again := min(side, mostRows); r.foldsTwice() && side/again*n*size >= group/2 {
		parts.p, parts.count = unsafe.Pointer(&w.scratch.high), side/again
		r.fold.columns(parts.p, w.partials(), parts.count*n, again, parts.count*parts.stride)
	}
	r.totals.add(w, at, parts)
	return side * height
}

// foldRows stores the partial results of at most mostPartials rows.
func (w *Work) foldRows(dst unsafe.Pointer, b block, n, rows int) {
	if b.y != nil {
		w.foldProductRows(dst, b, n, rows)
		return
	}
	if r := w.reducer; r.high == nil {
		if r.fold.rows(dst, b.x, n, rows, b.stride); r.redo != nil {
			r.redo(w, dst, terms{b.x, rows, b.stride, n, r.width})
		}
		return
	}
	most := max(2*RowPiece/n, 1)
	for i := 0; i < rows; i += most { // so many stay in the first-level cache for the second fold
		x, count := unsafe.Add(b.x, i*b.stride), min(rows-i, most)
		w.reducer.high.rows(unsafe.Pointer(&w.scratch.high[i]), x, n, count, b.stride)
		w.reducer.fold.rows(unsafe.Add(dst, 8*i), x, n, count, b.stride)
	}
}

// foldColumns is like foldRows, for columns.
func (w *Work) foldColumns(dst unsafe.Pointer, b block, n, rows int) {
	if b.y != nil {
		w.foldProductColumns(dst, b, n, rows)
		return
	}
	r := w.reducer
	if r.high != nil {
		r.high.columns(unsafe.Pointer(&w.scratch.high), b.x, n, rows, b.stride)
	}
	if r.fold.columns(dst, b.x, n, rows, b.stride); r.redo != nil {
		r.redo(w, dst, terms{b.x, n, r.width, rows, b.stride})
	}
}

// Merge has each total take in the same one of other, which was started alike and has the later elements.
func (w *Work) Merge(other *Work) { w.reducer.totals.merge(w, other) }

// Finish stores the results densely at dst. For Mean, count is the number of elements
// in each, at least 1. It returns false if an integer result does not fit its type.
func (w *Work) Finish(dst unsafe.Pointer, count int) (ok bool) {
	return w.reducer.totals.finish(w, dst, w.reducer.divisor(count))
}

// Rows stores the reduction of each row densely at dst, which overlaps none of them.
// It replaces the running totals, and returns what Finish would.
func (w *Work) Rows(r *Reducer, dst, x unsafe.Pointer, n, rows, stride int) (ok bool) {
	w.use(r)
	b := w.take(x, stride)
	for i := 0; i < rows; i += mostPartials {
		count, from, to := min(rows-i, mostPartials), w.from(b, i, 0), unsafe.Add(dst, i*r.result)
		switch ok = true; {
		case r.find != nil:
			r.find(w, slice[int](to, count), terms{from.x, count, stride, n, r.width})
		case r.high != nil && w.cannotWrap(from, n, count):
			r.fold.rows(to, from.x, n, count, stride)
		case r.fold != nil && n <= RowPiece:
			w.foldRows(w.room(to), from, n, count)
			ok = r.totals.alone(w, to, w.room(to), count, r.divisor(n))
		default:
			w.Start(r, count)
			w.addRows(0, from, n, count)
			ok = w.Finish(to, n)
		}
		if !ok {
			return false
		}
	}
	return true
}

// Columns is like Rows, for each column.
func (w *Work) Columns(r *Reducer, dst, x unsafe.Pointer, n, rows, stride int) (ok bool) {
	w.use(r)
	b := w.take(x, stride)
	for j := 0; j < n; j += mostPartials {
		count, from, to := min(n-j, mostPartials), w.from(b, 0, j*r.width), unsafe.Add(dst, j*r.result)
		switch groups := (rows + mostRows - 1) / mostRows; {
		case r.find != nil:
			r.find(w, slice[int](to, count), terms{from.x, count, r.width, rows, stride})
			ok = true
		case r.fold != nil && groups == 1:
			w.foldColumns(w.room(to), from, count, rows)
			ok = r.totals.alone(w, to, w.room(to), count, r.divisor(rows))
		case r.foldsTwice() && groups <= mostRows && count >= narrow && groups*count <= mostPartials:
			for i := range groups {
				w.foldColumns(unsafe.Add(w.partials(), i*count*r.width), w.from(from, i*mostRows, 0), count, min(rows-i*mostRows, mostRows))
			}
			r.fold.columns(to, w.partials(), count, groups, count*r.width)
			ok = r.totals.alone(w, to, to, count, r.divisor(rows))
		default:
			w.Start(r, count)
			w.addColumns(0, from, count, rows)
			ok = w.Finish(to, rows)
		}
		if !ok {
			return false
		}
	}
	return true
}

// room returns where to put the partial results that will become those at dst: there, if they are as wide.
func (w *Work) room(dst unsafe.Pointer) unsafe.Pointer {
	if w.reducer.fold.partial == w.reducer.result {
		return dst
	}
	return w.partials()
}

func (w *Work) partials() unsafe.Pointer { return unsafe.Pointer(&w.scratch.partials) }

// foldsTwice reports whether partial results have the elements' own type, and so can be folded again.
func (r *Reducer) foldsTwice() bool {
	return r.fold != nil && r.fold.partial == r.width && r.high == nil && r.redo == nil
}

// divisor returns what a total of count elements is divided by.
func (r *Reducer) divisor(count int) int {
	if r.mean {
		return count
	}
	return 1
}
