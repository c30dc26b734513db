package numeric

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// totals is a way to keep the running totals of a Work, in its arrays first and second.
type totals interface {
	start(w *Work)
	// add has the totals from at take in the terms, one after another.
	add(w *Work, at int, t terms)
	merge(w, other *Work)
	// finish stores each total divided by count, and reports whether they all fit.
	finish(w *Work, dst unsafe.Pointer, count int) bool
	// alone is finish for n totals that each are one partial result. Those are at dst, if they are as wide as results.
	alone(w *Work, dst, partials unsafe.Pointer, n, count int) bool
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

// plain keeps totals of the elements' own type. Its step does what W does.
type plain[T number, W way] struct{ step *Step }

func (plain[T, W]) start(w *Work) { fill(part[T](w.first, 0, w.outputs), identity[T, W]()) }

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
		results[j] = canonical(v)
	}
}

func (p plain[T, W]) merge(w, other *Work) {
	p.add(w, 0, terms{unsafe.Pointer(unsafe.SliceData(other.first)), w.outputs, sizeOf[T](), 1, 0})
}

func (plain[T, W]) finish(w *Work, dst unsafe.Pointer, _ int) bool {
	copy(slice[T](dst, w.outputs), part[T](w.first, 0, w.outputs))
	return true
}

func (plain[T, W]) alone(_ *Work, _, _ unsafe.Pointer, _, _ int) bool { return true }

// truths keeps the least or the greatest byte of bools, of which any but 0 is true.
type truths[W way] struct{ plain[uint8, W] }

var zeroByte uint8

func (t truths[W]) finish(w *Work, dst unsafe.Pointer, _ int) bool {
	return t.alone(w, dst, unsafe.Pointer(unsafe.SliceData(w.first)), w.outputs, 1)
}

func (truths[W]) alone(_ *Work, dst, partials unsafe.Pointer, n, _ int) bool {
	return uint8Steps[NotEqual][ScalarY].Run(dst, partials, unsafe.Pointer(&zeroByte), n, 1, 0, 0, 0)
}

// divideFloats divides n sums by count, in place.
func divideFloats[F constraints.Float](w *Work, s *Step, sums unsafe.Pointer, n, count int) bool {
	divisor := unsafe.Pointer(&w.scratch.spare)
	*(*F)(divisor) = F(count)
	return count == 1 || s.Run(sums, sums, divisor, n, 1, 0, 0, 0)
}

// widened keeps sums of float32 as float64.
type widened struct{}

// widenedAdder adds n float32s at x to the float64s at dst. A NaN that it gives may be any.
type widenedAdder func(dst, x unsafe.Pointer, n int)

func (widened) start(w *Work) { clear(w.first[:w.outputs]) }

func (widened) add(w *Work, at int, t terms) {
	sums := part[float64](w.first, at, t.outputs)
	if t.count == 1 {
		if leaf := addWidenedLeaves.For(t.outputs); leaf != nil {
			leaf.Run(unsafe.Pointer(&sums[0]), t.p, t.outputs)
			return
		}
		for j, v := range slice[float32](t.p, len(sums)) {
			sums[j] += float64(v)
		}
		return
	}
	for j, sum := range sums {
		for i := range t.count {
			sum += float64(*(*float32)(unsafe.Add(t.p, t.offset(j, i))))
		}
		sums[j] = sum
	}
}

func (widened) merge(w, other *Work) { plain[float64, adding]{&addFloat64s}.merge(w, other) }

func (widened) finish(w *Work, dst unsafe.Pointer, count int) bool {
	sums := part[float64](w.first, 0, w.outputs)
	if len(sums) >= narrow {
		divideFloats[float64](w, &divideFloat64s, unsafe.Pointer(&sums[0]), len(sums), count)
		shorten := typed.Cast[float32, float64]()
		shorten.Run(dst, unsafe.Pointer(&sums[0]), nil, nil, len(sums))
		return float32Steps[Maximum][Arrays].Run(dst, dst, dst, len(sums), 1, 0, 0, 0) // only makes the NaNs alike
	}
	for j, sum := range sums {
		*at[float32](dst, j) = canonical(float32(sum / float64(count)))
	}
	return true
}

func (widened) alone(w *Work, dst, _ unsafe.Pointer, n, count int) bool {
	return divideFloats[float32](w, &float32Steps[Div][ScalarY], dst, n, count)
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
		*at[float64](dst, j) = canonical(sum)
	}
	return true
}

func (compensated) alone(w *Work, dst, _ unsafe.Pointer, n, count int) bool {
	return divideFloats[float64](w, &float64Steps[Div][ScalarY], dst, n, count)
}
