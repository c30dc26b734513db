package numeric

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// fold reduces each row or each column of a block to a partial result, and stores those densely at dst.
// The twins in this file fix the order of the steps, which decides how floats are rounded.
type fold func(dst, x unsafe.Pointer, n, rows, stride int)

// The leaves of a folder, by the shape that they take.
const (
	downColumns = iota
	alongRows
	rowsOf2 // and the rest: dense rows of at most so many elements, and more than half as many
	rowsOf4
	rowsOf8
	rowsOf16
	foldShapes
)

// group is the bytes of partial results that a long row keeps side by side. It is a whole number of vectors on every tier.
const group = 64

// leastVector is the bytes in the shortest vector of any tier.
const leastVector = 32

// batch is a number of short rows that gives whole vectors of results on every tier.
const batch = 16

// folder holds the folds of one way of combining one type.
type folder struct {
	width, partial        int // the bytes in an element and in a partial result
	rowsTwin, columnsTwin fold
	leaves                *[foldShapes]table.Slot[fold]
}

func (f *folder) columns(dst, x unsafe.Pointer, n, rows, stride int) {
	table.Kernel[fold]{Go: f.columnsTwin, Leaves: &f.leaves[downColumns]}.For(n)(dst, x, n, rows, stride)
}

func (f *folder) rows(dst, x unsafe.Pointer, n, rows, stride int) {
	if lane := max(f.partial, 4); n > 1 && n*lane < group && rows > batch && stride == n*f.width {
		// These leaves read up to a group from the start of a row, so the last rows are not for them.
		safe := rows - (group/lane-1)/n
		if leaves := f.leaves[rowsOf2+bits.Len(uint(n-1))-1]; safe >= batch && leaves.Has(safe) {
			run := leaves.For(safe).Run
			run(dst, x, n, safe&^(batch-1), stride)
			if last := safe - batch; safe%batch != 0 {
				run(unsafe.Add(dst, last*f.partial), unsafe.Add(x, last*stride), n, batch, stride)
			}
			if rows -= safe; rows == 0 {
				return
			}
			dst, x = unsafe.Add(dst, safe*f.partial), unsafe.Add(x, safe*stride)
		}
	}
	table.Kernel[fold]{Go: f.rowsTwin, Leaves: &f.leaves[alongRows]}.For(n)(dst, x, n, rows, stride)
}

// The ways of combining. They differ in size, so Go compiles each loop anew for each, with the tests of its size decided.
type (
	adding      [1]byte
	addingHigh  [2]byte // the upper halves of 64-bit integers
	counting    [3]byte // the elements that are not 0
	multiplying [4]byte
	least       [5]byte
	greatest    [6]byte

	way interface {
		adding | addingHigh | counting | multiplying | least | greatest
	}
)

func identity[P number, W way]() P {
	var w W
	highest := uint64(math.MaxUint64) >> (64 - 8*sizeOf[P]())
	switch {
	case len(w) < len(multiplying{}):
		return 0
	case len(w) == len(multiplying{}):
		return 1
	case isFloat[P]() && len(w) == len(least{}):
		return P(math.Inf(1))
	case isFloat[P]():
		return P(math.Inf(-1))
	case isSigned[P]():
		highest >>= 1
	}
	if len(w) == len(least{}) {
		return P(highest)
	}
	return P(highest) + 1 // wraps round to the lowest
}

// combine has to be inlined, and is nearly too long for that.
func combine[P number, W way](a, b P) P {
	var w W
	switch len(w) {
	case len(multiplying{}):
		if p := a * b; p*p != 0 || a == 0 || b == 0 {
			return p
		}
		return P(nan) // it is near to underflowing, so redo must take over
	case len(least{}):
		if unsafe.Sizeof(a) == 1 { // Go chooses between bytes with a branch
			return P(min(int32(a), int32(b)))
		}
		return min(a, b)
	case len(greatest{}):
		if unsafe.Sizeof(a) == 1 {
			return P(max(int32(a), int32(b)))
		}
		return max(a, b)
	}
	return a + b
}

var nan = math.NaN()

// term returns what the element at p adds to a partial result.
func term[T, P number, W way](p unsafe.Pointer, offset int) P {
	var w W
	x := *(*T)(unsafe.Add(p, offset))
	switch {
	case len(w) == len(counting{}):
		return P((uint32(x) + 0xff) >> 8)
	case len(w) == len(addingHigh{}) && T(0)-1 < 0: // T is signed
		return P(int64(x) >> 32)
	case len(w) == len(addingHigh{}):
		return P(uint64(x) >> 32)
	}
	return P(x)
}

// foldColumns takes the rows eight at a time, combined in pairs, then four likewise, and the rest one by one.
func foldColumns[T, P number, W way](dst, x unsafe.Pointer, n, rows, stride int) {
	results, start := slice[P](dst, n), identity[P, W]()
	for i := range results {
		results[i] = start
	}
	takeIn[T, P, W](results, x, rows, stride)
	if isFloat[P]() {
		canonicalize(results)
	}
}

// takeIn combines each result with its column, in the order of foldColumns.
func takeIn[T, P number, W way](results []P, x unsafe.Pointer, rows, stride int) {
	w, r := sizeOf[T](), 0
	for ; r+8 <= rows; r += 8 {
		a, b, c, d := unsafe.Add(x, r*stride), unsafe.Add(x, (r+1)*stride), unsafe.Add(x, (r+2)*stride), unsafe.Add(x, (r+3)*stride)
		for i, v := range results {
			j, k := i*w, i*w+4*stride
			first := combine[P, W](term[T, P, W](a, j), term[T, P, W](b, j))
			second := combine[P, W](term[T, P, W](c, j), term[T, P, W](d, j))
			third := combine[P, W](term[T, P, W](a, k), term[T, P, W](b, k))
			fourth := combine[P, W](term[T, P, W](c, k), term[T, P, W](d, k))
			results[i] = combine[P, W](v, combine[P, W](combine[P, W](first, second), combine[P, W](third, fourth)))
		}
	}
	for ; r+4 <= rows; r += 4 {
		a, b, c, d := unsafe.Add(x, r*stride), unsafe.Add(x, (r+1)*stride), unsafe.Add(x, (r+2)*stride), unsafe.Add(x, (r+3)*stride)
		for i, v := range results {
			first := combine[P, W](term[T, P, W](a, i*w), term[T, P, W](b, i*w))
			second := combine[P, W](term[T, P, W](c, i*w), term[T, P, W](d, i*w))
			results[i] = combine[P, W](v, combine[P, W](first, second))
		}
	}
	for ; r < rows; r++ {
		a := unsafe.Add(x, r*stride)
		for i, v := range results {
			results[i] = combine[P, W](v, term[T, P, W](a, i*w))
		}
	}
}

// foldRows cuts a row into groups, and folds each 16 of those as the rows of a block, and then the rest.
// The elements that are left over join the rest, as the end of one more group. Last, the two
// halves of the group are combined until one result remains. Integers give the same in any order.
func foldRows[T, P number, W way](dst, x unsafe.Pointer, n, rows, stride int) {
	const together = 16
	w, lanes, start := sizeOf[T](), min(group/4, group/sizeOf[P]()), identity[P, W]()
	if n < lanes {
		foldShortRows[T, P, W](slice[P](dst, rows), x, n, stride)
		return
	}
	if isFloat[P]() && len(*new(W)) >= len(least{}) && n >= 128 {
		for r := range rows {
			*at[P](dst, r) = extreme[P, W](slice[P](unsafe.Add(x, r*stride), n))
		}
		return
	}
	var empty [group / 4]P
	for i := range empty {
		empty[i] = start
	}
	for r := range rows {
		row, all, done := unsafe.Add(x, r*stride), empty, 0
		for ; n-done >= together*lanes; done += together * lanes {
			some := empty
			takeIn[T, P, W](some[:lanes], unsafe.Add(row, done*w), together, lanes*w)
			for i := range lanes {
				all[i] = combine[P, W](all[i], some[i])
			}
		}
		rest := empty
		if n-done >= lanes {
			takeIn[T, P, W](rest[:lanes], unsafe.Add(row, done*w), (n-done)/lanes, lanes*w)
		}
		for i := -(n % lanes); i < 0; i++ {
			rest[lanes+i] = combine[P, W](rest[lanes+i], term[T, P, W](row, (n+i)*w))
		}
		for i := 0; done > 0 && i < lanes; i++ {
			rest[i] = combine[P, W](all[i], rest[i])
		}
		for i := 0; lanes > 8 && i < 8; i++ {
			rest[i] = combine[P, W](rest[i], rest[i+8])
		}
		even := combine[P, W](combine[P, W](rest[0], rest[4]), combine[P, W](rest[2], rest[6]))
		odd := combine[P, W](combine[P, W](rest[1], rest[5]), combine[P, W](rest[3], rest[7]))
		*at[P](dst, r) = canonical(combine[P, W](even, odd))
	}
}

// loses reports whether a float v is sure to leave the least or greatest so far as it is. A comparison is cheaper than min or max.
func loses[P number, W way](v, best P) bool {
	var w W
	if P(1)/2 == 0 {
		return false
	}
	return len(w) == len(least{}) && v > best || len(w) == len(greatest{}) && v < best
}

// extreme returns the least or greatest of a row of floats.
func extreme[P number, W way](row []P) P {
	best := row[0]
	for _, v := range row {
		if !loses[P, W](v, best) {
			best = combine[P, W](best, v)
		}
	}
	return canonical(best)
}

// foldShortRows combines neighbours, then neighbouring results, and so on. A row has fewer than 16 elements.
func foldShortRows[T, P number, W way](results []P, x unsafe.Pointer, n, stride int) {
	w, start := sizeOf[T](), identity[P, W]()
	for r := range results {
		// That tree has a whole branch for each bit of n. The smallest is at the end of the row.
		row, v := unsafe.Add(x, r*stride), start
		if n&1 != 0 {
			v = combine[P, W](term[T, P, W](row, (n-1)*w), v)
		}
		if i := n &^ 3 * w; n&2 != 0 {
			v = combine[P, W](combine[P, W](term[T, P, W](row, i), term[T, P, W](row, i+w)), v)
		}
		if i := n &^ 7 * w; n&4 != 0 {
			a := combine[P, W](term[T, P, W](row, i), term[T, P, W](row, i+w))
			b := combine[P, W](term[T, P, W](row, i+2*w), term[T, P, W](row, i+3*w))
			v = combine[P, W](combine[P, W](a, b), v)
		}
		if n&8 != 0 {
			a := combine[P, W](term[T, P, W](row, 0), term[T, P, W](row, w))
			b := combine[P, W](term[T, P, W](row, 2*w), term[T, P, W](row, 3*w))
			c := combine[P, W](term[T, P, W](row, 4*w), term[T, P, W](row, 5*w))
			d := combine[P, W](term[T, P, W](row, 6*w), term[T, P, W](row, 7*w))
			v = combine[P, W](combine[P, W](combine[P, W](a, b), combine[P, W](c, d)), v)
		}
		results[r] = canonical(v)
	}
}
