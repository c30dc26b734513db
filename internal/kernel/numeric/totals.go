package numeric

import (
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/kernel/loops"
)

// totals is a way to keep the running totals of a Work, in its arrays first and second.
type totals interface {
	start(w *Work)
	// add has the totals from at take in the terms, one after another.
	add(w *Work, at int, t terms)
	merge(w, other *Work)
	// finish stores each total divided by count, and reports whether they all fit.
	finish(w *Work, dst unsafe.Pointer, count int) bool
}

// terms is count values for each of some outputs. Its strides are in bytes.
type terms struct {
	p                     unsafe.Pointer
	outputs, outputStride int
	count, stride         int
}

func (t *terms) offset(output, i int) int { return output*t.outputStride + i*t.stride }

// wide reports whether t is one dense row that repays a call of a vector loop.
func (t *terms) wide() bool { return t.count == 1 && t.outputs >= narrow }

// part returns the elements from at of an array of totals, which holds Ts.
func part[T any](totals []uint64, at, n int) []T {
	return slice[T](unsafe.Pointer(unsafe.SliceData(totals)), len(totals))[at : at+n]
}

// apply sets dst[i] = x[i] op y[i].
func apply[T any](s *Step, dst, x []T, y unsafe.Pointer) {
	s.Run(unsafe.Pointer(&dst[0]), unsafe.Pointer(&x[0]), y, len(dst), 1, 0, 0, 0)
}

// plain keeps totals of the elements' own type: extremes, and products of floats. Its step does what W does.
type plain[T number, W way] struct{ step *Step }

func (plain[T, W]) start(w *Work) {
	results, start := part[T](w.first, 0, w.outputs), identity[T, W]()
	for done := copy(results, []T{start}); done < len(results); done *= 2 {
		copy(results[done:], results[:done])
	}
}

func (p plain[T, W]) add(w *Work, at int, t terms) {
	results := part[T](w.first, at, t.outputs)
	if t.wide() {
		apply(p.step, results, results, t.p)
		return
	}
	for j, v := range results {
		for i := range t.count {
			v = combine[T, W](v, *(*T)(unsafe.Add(t.p, t.offset(j, i))))
		}
		results[j] = settled(v)
	}
}

func (p plain[T, W]) merge(w, other *Work) {
	p.add(w, 0, terms{unsafe.Pointer(unsafe.SliceData(other.first)), w.outputs, sizeOf[T](), 1, 0})
}

func (plain[T, W]) finish(w *Work, dst unsafe.Pointer, _ int) bool {
	copy(slice[T](dst, w.outputs), part[T](w.first, 0, w.outputs))
	return true
}

// truths keeps the least or the greatest byte of bools, of which any but 0 is true.
type truths[W way] struct{ plain[uint8, W] }

func (truths[W]) finish(w *Work, dst unsafe.Pointer, _ int) bool {
	nonzero := loops.Compare(loops.NotEqual, uint8(0))
	nonzero.Run(dst, unsafe.Pointer(unsafe.SliceData(w.first)), nil, nil, w.outputs)
	return true
}

// widened keeps sums of float32 as float64.
type widened struct{}

var (
	widen, shorten = loops.Cast[float64, float32](), loops.Cast[float32, float64]()
	addFloat64s    = Step{twin: addFloat64, leaves: &addFloat64Leaves}
)

func (widened) start(w *Work) { clear(w.first[:w.outputs]) }

func (widened) add(w *Work, at int, t terms) {
	sums := part[float64](w.first, at, t.outputs)
	if spare := unsafe.Pointer(&w.scratch.spare); t.wide() {
		widen.Run(spare, t.p, nil, nil, t.outputs)
		apply(&addFloat64s, sums, sums, spare)
		return
	}
	for j, sum := range sums {
		for i := range t.count {
			sum += float64(*(*float32)(unsafe.Add(t.p, t.offset(j, i))))
		}
		sums[j] = settled(sum)
	}
}

func (widened) merge(w, other *Work) { plain[float64, adding]{&addFloat64s}.merge(w, other) }

func (widened) finish(w *Work, dst unsafe.Pointer, count int) bool {
	sums := part[float64](w.first, 0, w.outputs)
	if count == 1 && len(sums) >= narrow { // converting the one NaN gives the one NaN
		shorten.Run(dst, unsafe.Pointer(&sums[0]), nil, nil, len(sums))
		return true
	}
	for j, sum := range sums {
		*at[float32](dst, j) = settled(float32(sum / float64(count)))
	}
	return true
}

// compensated keeps sums of float64, and in a second part all that rounding has lost from them.
type compensated struct{}

func (compensated) start(w *Work) {
	clear(w.first[:w.outputs])
	clear(w.second[:w.outputs])
}

func (compensated) add(w *Work, at int, t terms) {
	sums, lost := part[float64](w.first, at, t.outputs), part[float64](w.second, at, t.outputs)
	if t.wide() && t.outputs <= mostPartials {
		errors := part[float64](w.scratch.spare[:], 0, t.outputs)
		apply(&float64Steps[sumError][Arrays], errors, sums, t.p)
		apply(&addFloat64s, lost, lost, unsafe.Pointer(&errors[0]))
		apply(&addFloat64s, sums, sums, t.p)
		return
	}
	for j, sum := range sums {
		rest := lost[j]
		for i := range t.count {
			x := *(*float64)(unsafe.Add(t.p, t.offset(j, i)))
			next := sum + x
			fromX := next - sum
			sum, rest = next, rest+((sum-(next-fromX))+(x-fromX))
		}
		sums[j], lost[j] = sum, rest
	}
}

func (c compensated) merge(w, other *Work) {
	c.add(w, 0, terms{unsafe.Pointer(unsafe.SliceData(other.first)), w.outputs, 8, 1, 0})
	lost := part[float64](w.second, 0, w.outputs)
	for j, v := range part[float64](other.second, 0, w.outputs) {
		lost[j] += v
	}
}

func (compensated) finish(w *Work, dst unsafe.Pointer, count int) bool {
	lost := part[float64](w.second, 0, w.outputs)
	for j, sum := range part[float64](w.first, 0, w.outputs) {
		if math.Abs(lost[j]) <= math.MaxFloat64 { // an infinite sum makes it NaN
			sum += lost[j]
		}
		if count != 1 {
			sum /= float64(count)
		}
		*at[float64](dst, j) = settled(sum)
	}
	return true
}

// exact keeps sums of integers in 128 bits, low word first. Partial sums are Ps, and results are Ts.
type exact[T constraints.Integer, P int32 | int64] struct{}

func (exact[T, P]) start(w *Work) { compensated{}.start(w) }

func (exact[T, P]) add(w *Work, at int, t terms) {
	lows, highs, split := w.first[at:at+t.outputs], w.second[at:at+t.outputs], w.reducer.high != nil
	for j, low := range lows {
		// A call has few enough terms for these sums not to overflow, but for 64-bit elements.
		var sum, upper int64
		for i := range t.count {
			sum += int64(*(*P)(unsafe.Add(t.p, t.offset(j, i))))
			if split {
				upper += *(*int64)(unsafe.Add(unsafe.Pointer(&w.scratch.high), t.offset(j, i)))
			}
		}
		high := sum >> 63
		if split { // the true sum is upper<<32 and less than 1<<64 more, so it has wrapped at most once from there
			_, wrapped := bits.Sub64(uint64(sum), uint64(upper)<<32, 0)
			high = upper>>32 + int64(wrapped)
		}
		low, carry := bits.Add64(low, uint64(sum), 0)
		lows[j], highs[j] = low, highs[j]+uint64(high)+carry
	}
}

func (exact[T, P]) merge(w, other *Work) {
	for j := range w.outputs {
		low, carry := bits.Add64(w.first[j], other.first[j], 0)
		w.first[j], w.second[j] = low, w.second[j]+other.second[j]+carry
	}
}

func (exact[T, P]) finish(w *Work, dst unsafe.Pointer, count int) bool {
	for j, low := range w.first[:w.outputs] {
		high := w.second[j]
		sign := uint64(int64(high) >> 63)
		if count != 1 { // inverting the bits of a negative sum before and after makes the division round down
			low, _ = bits.Div64(high^sign, low^sign, uint64(count))
			low, high = low^sign, sign
		}
		v := T(low)
		if high != sign || uint64(v) != low || (v < 0) != (sign != 0) {
			return false
		}
		*at[T](dst, j) = v
	}
	return true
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
