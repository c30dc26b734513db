package numeric

import (
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"
)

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
func multiply(size, flags, by uint64) (uint64, uint64) {
	high, low := bits.Mul64(size, by)
	if high != 0 {
		return 1, flags | overflowed
	}
	return low, flags
}

func (product[T]) add(w *Work, at int, t terms) {
	sizes, allFlags := w.first[at:at+t.outputs], w.second[at:][:t.outputs]
	for j, size := range sizes {
		flags, row := allFlags[j], unsafe.Add(t.p, j*t.outputStride)
		for i := range t.count {
			x, sign := *(*T)(unsafe.Add(row, i*t.stride)), uint64(0)
			if T(0)-1 < 0 {
				sign = uint64(int64(x) >> 63)
			}
			size, flags = multiply(size, flags^sign&negative, uint64(x)^sign-sign)
		}
		sizes[j], allFlags[j] = size, flags
	}
}

func (product[T]) merge(w, other *Work) {
	for j, flags := range other.second[:w.outputs] {
		w.first[j], w.second[j] = multiply(w.first[j], w.second[j]^flags&negative|flags&overflowed, other.first[j])
	}
}

func (product[T]) finish(w *Work, dst unsafe.Pointer, _ int) bool {
	results, allFlags := slice[T](dst, w.outputs), w.second[:w.outputs]
	for j, size := range w.first[:w.outputs] {
		sign := -(allFlags[j] & negative)
		value := size ^ sign - sign
		if v := T(value); (allFlags[j]&overflowed != 0 || uint64(v) != value || (v < 0) != (sign != 0)) && size != 0 {
			return false
		}
		results[j] = T(value)
	}
	return true
}

func (product[T]) alone(_ *Work, _, _ unsafe.Pointer, _, _ int) bool {
	panic("a product of integers has no partial results")
}
