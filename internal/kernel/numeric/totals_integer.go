package numeric

import (
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"
)

// exact keeps sums of integers in 128 bits, low word first. Partial sums are Ps, and results are Ts.
type exact[T constraints.Integer, P int32 | int64] struct{}

func (exact[T, P]) start(w *Work) { compensated{}.start(w) }

// highWord returns the upper half of a sum of 64-bit integers, given that sum as it has wrapped, and the sum
// of their upper halves. The true sum is upper<<32 and less than 1<<64 more, so it has wrapped at most once from there.
func highWord(sum, upper int64) uint64 {
	_, wrapped := bits.Sub64(uint64(sum), uint64(upper)<<32, 0)
	return uint64(upper>>32) + wrapped
}

func (exact[T, P]) add(w *Work, at int, t terms) {
	lows, highs, split := w.first[at:at+t.outputs], w.second[at:][:t.outputs], w.reducer.high != nil
	if t.count == 1 && !split {
		for j, sum := range slice[P](t.p, len(lows)) {
			low, carry := bits.Add64(lows[j], uint64(sum), 0)
			lows[j], highs[j] = low, highs[j]+uint64(int64(sum)>>63)+carry
		}
		return
	}
	for j, low := range lows {
		// A call has few enough terms for these sums not to overflow, but for 64-bit elements.
		var sum, upper int64
		for i := range t.count {
			sum += int64(*(*P)(unsafe.Add(t.p, t.offset(j, i))))
		}
		high := uint64(sum >> 63)
		if split {
			for i := range t.count {
				upper += *(*int64)(unsafe.Add(unsafe.Pointer(&w.scratch.high), t.offset(j, i)))
			}
			high = highWord(sum, upper)
		}
		low, carry := bits.Add64(low, uint64(sum), 0)
		lows[j], highs[j] = low, highs[j]+high+carry
	}
}

func (exact[T, P]) merge(w, other *Work) {
	for j := range w.outputs {
		low, carry := bits.Add64(w.first[j], other.first[j], 0)
		w.first[j], w.second[j] = low, w.second[j]+other.second[j]+carry
	}
}

// meanOf divides a sum of count integers, rounding down, and returns the low word. Inverting the
// bits of a negative sum before and after is what rounds it down.
func meanOf(high, low uint64, count int) uint64 {
	sign := uint64(int64(high) >> 63)
	mean, _ := bits.Div64(high^sign, low^sign, uint64(count))
	return mean ^ sign
}

// excess returns 0 if a sum fits T.
func excess[T constraints.Integer](high, low uint64) uint64 {
	if isSigned[T]() {
		high ^= uint64(int64(low) >> 63)
	}
	return high | (uint64(T(low)) ^ low)
}

func (exact[T, P]) finish(w *Work, dst unsafe.Pointer, count int) bool {
	var over uint64
	for j, low := range w.first[:w.outputs] {
		if count != 1 {
			low = meanOf(w.second[j], low, count)
		} else {
			over |= excess[T](w.second[j], low)
		}
		*at[T](dst, j) = T(low)
	}
	return over == 0
}

func (exact[T, P]) alone(w *Work, dst, partials unsafe.Pointer, n, count int) bool {
	var over uint64
	sums, results := slice[P](partials, n), slice[T](dst, n)
	switch split := w.reducer.high != nil; {
	case split && count != 1:
		for j, upper := range part[int64](w.scratch.high[:], 0, n) {
			results[j] = T(meanOf(highWord(int64(sums[j]), upper), uint64(sums[j]), count))
		}
	case split:
		for j, upper := range part[int64](w.scratch.high[:], 0, n) {
			over |= excess[T](highWord(int64(sums[j]), upper), uint64(sums[j]))
		}
	case count != 1:
		// Half more than the sum gives a quotient that is far from any whole number, next to what
		// these steps can lose. The offset makes it positive, so that truncating rounds it down.
		const offset = 1 << 32
		inverse := 1 / float64(count)
		for j, sum := range sums {
			results[j] = T(int64((float64(sum)+0.5)*inverse+offset) - offset)
		}
	default:
		for j, sum := range sums {
			results[j], over = T(sum), over|uint64(P(T(sum))^sum)
		}
	}
	return over == 0
}

// product keeps products of integers as a magnitude and flags. It takes in elements, not partial results.
type product[T constraints.Integer] struct{}

// The flags of a product.
const (
	negative = 1 << iota
	overflowed
)

func (product[T]) start(w *Work) {
	for j := range w.outputs {
		w.first[j], w.second[j] = 1, 0
	}
}

// multiply keeps a magnitude that has overflowed from becoming 0, which only a factor of 0 may make it.
func multiply(w *Work, j int, size, flags uint64) {
	high, low := bits.Mul64(w.first[j], size)
	if high != 0 {
		low, flags = 1, flags|overflowed
	}
	w.first[j], w.second[j] = low, w.second[j]^flags&negative|flags&overflowed
}

func (product[T]) add(w *Work, at int, t terms) {
	for j := range t.outputs {
		for i := range t.count {
			x := *(*T)(unsafe.Add(t.p, t.offset(j, i)))
			if x < 0 {
				multiply(w, at+j, -uint64(x), negative)
			} else {
				multiply(w, at+j, uint64(x), 0)
			}
		}
	}
}

func (product[T]) merge(w, other *Work) {
	for j := range w.outputs {
		multiply(w, j, other.first[j], other.second[j])
	}
}

func (product[T]) finish(w *Work, dst unsafe.Pointer, _ int) bool {
	for j, size := range w.first[:w.outputs] {
		flags, value := w.second[j], size
		if flags&negative != 0 {
			value = -size
		}
		v := T(value)
		if size != 0 && (flags&overflowed != 0 || uint64(v) != value || (v < 0) != (flags&negative != 0)) {
			return false
		}
		*at[T](dst, j) = v
	}
	return true
}

func (product[T]) alone(_ *Work, _, _ unsafe.Pointer, _, _ int) bool {
	panic("a product of integers has no partial results")
}
