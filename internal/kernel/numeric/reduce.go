package numeric

import "unsafe"

// Reduction is a way to make many elements into one.
type Reduction uint8

// The reductions of numbers, which keep their type, and then of bools. Count gives ints.
const (
	Sum Reduction = iota
	Prod
	Mean
	Min
	Max
	Count
	Any
	All
	reductions
)

func (r Reduction) String() string {
	return [...]string{"Sum", "Prod", "Mean", "Min", "Max", "Count", "Any", "All"}[r]
}

// Reducer is one reduction of one type. A folder reduces each small piece of the input
// to partial results, quickly, and the totals take those in, without losing anything that matters.
type Reducer struct {
	width, result int // the bytes in an element and in a result
	fold          *folder
	high          *folder // for the upper halves of 64-bit integers, whose partial sums wrap
	totals        totals
	direct        bool  // whether a lone partial result is the result, or the sum that divide makes the mean of
	divide        *Step // for the Mean of floats
	mean          bool
}

// Reducer returns a reduction, or nil if the type lacks it.
func (l *Loops) Reducer(r Reduction) *Reducer {
	if l.reducers[r].totals == nil {
		return nil
	}
	return &l.reducers[r]
}

// mostRows and longestRow are the most that one call of a fold takes. So floats go through no longer a chain of
// additions than in NumPy's pairwise sum, and a partial sum of integers cannot overflow.
const mostRows = 16

func (r *Reducer) longestRow() int {
	if r.width == 8 {
		return 512
	}
	return 1024
}

const (
	mostPartials = 1024 // that a Work has room for
	narrow       = 16   // columns: fewer than this do not fill a vector
)

// Work is the memory of one thread's reductions: running totals, and scratch. The zero
// value is ready. It holds 16 bytes for each total, and up to 64 KiB of scratch.
//
// How floats are rounded depends on the sequence of calls, and on n and rows in each. It does not depend on strides.
type Work struct {
	reducer       *Reducer
	outputs       int
	first, second []uint64 // the totals, which may have two parts
	scratch       *scratch
	dense         *[mostPartials * mostRows / 4]uint64
}

type scratch struct {
	partials, high, spare [mostPartials]uint64
}

// Start begins the given number of totals, with nothing in them.
func (w *Work) Start(r *Reducer, outputs int) {
	if w.scratch == nil {
		w.scratch = new(scratch)
	}
	if outputs > len(w.first) {
		w.first, w.second = make([]uint64, outputs), make([]uint64, outputs)
	}
	w.reducer, w.outputs = r, outputs
	r.totals.start(w)
}

// AddRows has total at+i take in row i.
func (w *Work) AddRows(at int, x unsafe.Pointer, n, rows, stride int) {
	r := w.reducer
	if r.fold == nil {
		r.totals.add(w, at, terms{x, rows, stride, n, r.width})
		return
	}
	size, longest := r.fold.partial, r.longestRow()
	for i := 0; n >= longest && i < rows; i++ { // the whole pieces of a long row are folded as rows themselves
		for done, pieces := 0, n/longest; done < pieces; done += mostPartials {
			count := min(pieces-done, mostPartials)
			parts := w.foldRows(unsafe.Add(x, i*stride+done*longest*r.width), longest, count, longest*r.width)
			r.totals.add(w, at+i, terms{parts, 1, 0, count, size})
		}
	}
	for i, rest := 0, n%longest; rest > 0 && i < rows; i += mostPartials {
		count := min(rows-i, mostPartials)
		parts := w.foldRows(unsafe.Add(x, i*stride+(n-rest)*r.width), rest, count, stride)
		r.totals.add(w, at+i, terms{parts, count, size, 1, 0})
	}
}

// AddColumns has total at+j take in column j.
func (w *Work) AddColumns(at int, x unsafe.Pointer, n, rows, stride int) {
	r := w.reducer
	if r.fold == nil {
		r.totals.add(w, at, terms{x, n, r.width, rows, stride})
		return
	}
	size, i := r.fold.partial, 0
	// Narrow rows are laid side by side, to make mostRows wide ones.
	for n*r.width < narrow*4 && n < narrow && rows-i >= 2*mostRows {
		side := min((rows-i)/mostRows, len(w.dense)/mostRows/n)
		block := w.densely(unsafe.Add(x, i*stride), n*r.width, side*mostRows, stride)
		r.totals.add(w, at, terms{w.foldColumns(block, side*n, mostRows, side*n*r.width), n, size, side, n * size})
		i += side * mostRows
	}
	for ; i < rows; i += mostRows {
		for j := 0; j < n; j += mostPartials {
			count := min(n-j, mostPartials)
			parts := w.foldColumns(unsafe.Add(x, i*stride+j*r.width), count, min(rows-i, mostRows), stride)
			r.totals.add(w, at+j, terms{parts, count, size, 1, 0})
		}
	}
}

// densely returns rows of the given bytes with no gaps between them, copied if need be.
func (w *Work) densely(x unsafe.Pointer, bytes, rows, stride int) unsafe.Pointer {
	if stride == bytes {
		return x
	}
	if w.dense == nil {
		w.dense = new([len(w.dense)]uint64)
	}
	room := slice[byte](unsafe.Pointer(w.dense), 8*len(w.dense))
	for i := range rows {
		copy(room[i*bytes:], slice[byte](unsafe.Add(x, i*stride), bytes))
	}
	return unsafe.Pointer(w.dense)
}

// foldRows returns the partial results of at most mostPartials rows.
func (w *Work) foldRows(x unsafe.Pointer, n, rows, stride int) unsafe.Pointer {
	if high := w.reducer.high; high != nil {
		high.rows(unsafe.Pointer(&w.scratch.high), x, n, rows, stride)
	}
	w.reducer.fold.rows(unsafe.Pointer(&w.scratch.partials), x, n, rows, stride)
	return unsafe.Pointer(&w.scratch.partials)
}

// foldColumns returns the partial results of at most mostPartials columns.
func (w *Work) foldColumns(x unsafe.Pointer, n, rows, stride int) unsafe.Pointer {
	if high := w.reducer.high; high != nil {
		high.columns(unsafe.Pointer(&w.scratch.high), x, n, rows, stride)
	}
	w.reducer.fold.columns(unsafe.Pointer(&w.scratch.partials), x, n, rows, stride)
	return unsafe.Pointer(&w.scratch.partials)
}

// Merge has each total take in the same one of other, which was started alike.
func (w *Work) Merge(other *Work) { w.reducer.totals.merge(w, other) }

// Finish stores the results densely at dst. For Mean, count is the number of elements
// in each, at least 1. It returns false if an integer result does not fit its type.
func (w *Work) Finish(dst unsafe.Pointer, count int) (ok bool) {
	if !w.reducer.mean {
		count = 1
	}
	return w.reducer.totals.finish(w, dst, count)
}

// Rows stores the reduction of each row densely at dst, which overlaps none of them.
// It replaces the running totals, and returns what Finish would.
func (w *Work) Rows(r *Reducer, dst, x unsafe.Pointer, n, rows, stride int) (ok bool) {
	if r.direct && n <= r.longestRow() {
		r.fold.rows(dst, x, n, rows, stride)
		return w.divide(r, dst, rows, n)
	}
	for i := 0; i < rows; i += mostPartials {
		w.Start(r, min(rows-i, mostPartials))
		w.AddRows(0, unsafe.Add(x, i*stride), n, w.outputs, stride)
		if !w.Finish(unsafe.Add(dst, i*r.result), n) {
			return false
		}
	}
	return true
}

// Columns is like Rows, for each column.
func (w *Work) Columns(r *Reducer, dst, x unsafe.Pointer, n, rows, stride int) (ok bool) {
	if r.direct && rows <= mostRows {
		r.fold.columns(dst, x, n, rows, stride)
		return w.divide(r, dst, n, rows)
	}
	for j := 0; j < n; j += mostPartials {
		w.Start(r, min(n-j, mostPartials))
		w.AddColumns(0, unsafe.Add(x, j*r.width), w.outputs, rows, stride)
		if !w.Finish(unsafe.Add(dst, j*r.result), rows) {
			return false
		}
	}
	return true
}

// divide turns n sums of floats into means, if r is their Mean.
func (w *Work) divide(r *Reducer, sums unsafe.Pointer, n, count int) bool {
	if !r.mean {
		return true
	}
	w.Start(r, 1)
	divisor := unsafe.Pointer(&w.scratch.spare)
	if r.width == 4 {
		*(*float32)(divisor) = float32(count)
	} else {
		*(*float64)(divisor) = float64(count)
	}
	return r.divide.Run(sums, sums, divisor, n, 1, 0, 0, 0)
}
