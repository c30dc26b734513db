package numeric

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// exact keeps sums of integers. Partial sums are Ps, and results are Ts. The first part of a total is an
// int64. For elements of 64 bits that wraps, and the second part is the sum of their upper halves.
type exact[T constraints.Integer, P int32 | int64] struct{}

// mostTaken is how many elements those two parts can take in. Tests lower it.
var mostTaken int64 = 1 << 30

func (exact[T, P]) start(w *Work) {
	compensated{}.start(w)
	w.taken, w.spilled = 0, w.spilled[:0]
}

// whole returns a sum, given what it has wrapped to, and if split the sum of the elements' upper
// halves. The true sum is upper<<32 and less than 1<<64 more, so it has wrapped at most once from there.
func whole(sum, upper int64, split bool) arith.Int128 {
	if !split {
		return arith.Widen(sum, true)
	}
	_, wrapped := bits.Sub64(uint64(sum), uint64(upper)<<32, 0)
	return arith.Int128{Hi: upper>>32 + int64(wrapped), Lo: uint64(sum)}
}

// spill moves the totals of w, which then start again, to the sums of 128 bits that another Work, or w itself, has.
func spill(w, to *Work) {
	if len(to.spilled) == 0 {
		to.spilled = slices.Grow(to.spilled, w.outputs)[:w.outputs]
		clear(to.spilled)
	}
	for j, total := range to.spilled {
		to.spilled[j] = total.Add(whole(int64(w.first[j]), int64(w.second[j]), w.reducer.high != nil))
	}
	compensated{}.start(w)
	w.taken = 0
}

func (exact[T, P]) add(w *Work, at int, t terms) {
	if w.taken+int64(t.count*RowPiece) > mostTaken {
		spill(w, w)
	}
	w.taken += int64(t.count * RowPiece)
	addTerms[P](w, part[int64](w.first, at, t.outputs), t)
	if t.p = unsafe.Pointer(&w.scratch.high); w.reducer.high != nil {
		addTerms[int64](w, part[int64](w.second, at, t.outputs), t)
	}
}

func addTerms[P int32 | int64](w *Work, sums []int64, t terms) {
	if t.wide() {
		if sizeOf[P]() < 8 {
			widen := typed.Cast[int64, P]()
			widen.Run(unsafe.Pointer(&w.scratch.spare), t.p, nil, nil, len(sums))
			t.p = unsafe.Pointer(&w.scratch.spare)
		}
		apply(&addInt64s, sums, sums, t.p)
		return
	}
	for j, sum := range sums {
		for i := range t.count {
			sum += int64(*(*P)(unsafe.Add(t.p, t.offset(j, i))))
		}
		sums[j] = sum
	}
}

func (exact[T, P]) merge(w, other *Work) {
	if w.taken += other.taken; w.taken <= mostTaken && len(other.spilled) == 0 {
		first, second := part[int64](w.first, 0, w.outputs), part[int64](w.second, 0, w.outputs)
		apply(&addInt64s, first, first, unsafe.Pointer(&other.first[0]))
		apply(&addInt64s, second, second, unsafe.Pointer(&other.second[0]))
		return
	}
	spill(w, w)
	spill(other, w)
	for j, total := range other.spilled {
		w.spilled[j] = w.spilled[j].Add(total)
	}
}

func (exact[T, P]) finish(w *Work, dst unsafe.Pointer, _ int) bool {
	results := slice[T](dst, w.outputs)
	if len(w.spilled) == 0 {
		return storeSums(w, results, part[int64](w.first, 0, w.outputs), part[int64](w.second, 0, w.outputs))
	}
	spill(w, w)
	for j, total := range w.spilled {
		if !storeSum(&results[j], total) {
			return false
		}
	}
	return true
}

func (exact[T, P]) alone(w *Work, dst, partials unsafe.Pointer, n, _ int) bool {
	return storeSums(w, slice[T](dst, n), slice[P](partials, n), part[int64](w.scratch.high[:], 0, n))
}

// storeSum stores a total, and reports whether it fits.
func storeSum[T constraints.Integer](result *T, total arith.Int128) bool {
	*result = T(total.Lo)
	return total.Fits(sizeOf[T](), isSigned[T]())
}

// storeSums is storeSum for totals in two parts. It uses vector loops unless the totals are few, or very great.
func storeSums[T constraints.Integer, S int32 | int64](w *Work, results []T, sums []S, uppers []int64) bool {
	split := w.reducer.high != nil
	if len(sums) < narrow || split && !within(w, uppers, -1<<30, 1<<30) {
		for j, sum := range sums {
			if !storeSum(&results[j], whole(int64(sum), uppers[j], split)) {
				return false
			}
		}
		return true
	}
	if highest := int64(identity[T, least]()); sizeOf[T]() < sizeOf[S]() && !within(w, sums, int64(identity[T, greatest]()), highest) {
		return false
	}
	if to, from := unsafe.Pointer(&results[0]), unsafe.Pointer(&sums[0]); to != from {
		convert := typed.Cast[T, S]()
		convert.Run(to, from, nil, nil, len(sums))
	}
	return true
}

// within reports whether all of x is from lo to hi.
func within[S int32 | int64](w *Work, x []S, lo, hi int64) bool {
	least, greatest, ends := &leastInt64, &greatestInt64, slice[S](unsafe.Pointer(&w.scratch.spare), 2)
	if sizeOf[S]() == 4 {
		least, greatest = &leastInt32, &greatestInt32
	}
	least.rows(unsafe.Pointer(&ends[0]), unsafe.Pointer(&x[0]), len(x), 1, 0)
	greatest.rows(unsafe.Pointer(&ends[1]), unsafe.Pointer(&x[0]), len(x), 1, 0)
	return lo <= int64(ends[0]) && int64(ends[1]) <= hi
}

// cannotWrap reports whether dense short rows of 64-bit integers are so small, and not negative, that their
// sums need no check. That takes less time to find out than to fold their upper halves.
func (w *Work) cannotWrap(b block, n, rows int) bool {
	if n >= narrow || b.stride != 8*n {
		return false
	}
	greatestUint64.rows(w.partials(), b.x, n*rows, 1, 0)
	return w.scratch.partials[0] < math.MaxInt64/narrow
}
