package sorting

import (
	"sort"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// element stands for any type of its width.
type element interface{ int8 | int16 | int32 | int64 }

// Bounds returns the lowest and the highest of keys, which are not empty.
func Bounds[K Key](keys []K) (least, most K) {
	least, most = keys[0], keys[0]
	for i := 0; i < len(keys); i += stretch {
		var lo, hi int64
		n := min(len(keys)-i, stretch)
		if l := leaf[K](&bounds4Leaves, &bounds8Leaves, n); l != nil {
			lo, hi = l.Run(start(keys[i:]), n)
		} else {
			lo, hi = bounds[K](start(keys[i:]), n)
		}
		least, most = min(least, K(lo)), max(most, K(hi))
	}
	return least, most
}

func bounds[K Key](x unsafe.Pointer, n int) (least, most int64) {
	lo, hi := *at[K](x, 0), *at[K](x, 0)
	for _, key := range slice[K](x, n) {
		lo, hi = min(lo, key), max(hi, key)
	}
	return int64(lo), int64(hi)
}

// Spread returns most less least, which a K may not hold.
func Spread[K Key](least, most K) uint64 { return uint64(most) - uint64(least) }

// Elements sets the elements at dst to those that have the given keys in an
// ascending order. They may be the same memory. A zero is +0, and a NaN is any NaN.
func Elements[K Key](dst unsafe.Pointer, keys []K, o typed.Order) {
	offset, sign, limit := int64(o.Flip), o.Lowest(), int64(Lowest[K]())
	if o.Inf != 0 {
		offset, limit = o.Key(0), 0
	}
	if offset == 0 && o.Inf == 0 && dst == start(keys) {
		return
	}
	var k table.Kernel[elementsFunc]
	switch {
	case width[K]() == 8:
		k = table.Kernel[elementsFunc]{Go: elements[int64, int64], Leaves: &elements8Leaves}
	case o.Width == 4:
		k = table.Kernel[elementsFunc]{Go: elements[int32, int32], Leaves: &elements4Leaves}
	case o.Width == 2:
		k = table.Kernel[elementsFunc]{Go: elements[int16, int32], Leaves: &elements2Leaves}
	default:
		k = table.Kernel[elementsFunc]{Go: elements[int8, int32], Leaves: &elements1Leaves}
	}
	for i := 0; i < len(keys); i += stretch {
		n := min(len(keys)-i, stretch)
		k.For(n)(unsafe.Add(dst, i*o.Width), start(keys[i:]), n, offset, sign, limit)
	}
}

func elements[E element, K Key](dst, x unsafe.Pointer, n int, offset, sign, limit int64) {
	to := slice[E](dst, n)
	for i, key := range slice[K](x, n) {
		v := key - K(offset)
		to[i] = E(v ^ (v^(K(sign)-v))&-K(count(v < K(limit))))
	}
}

// Restore gives the n sorted floats at dst the NaNs of their source, in the order that it
// has them, and if zeros is set its zeros too. Those are the elements that share a key.
func Restore(dst, src unsafe.Pointer, n int, o typed.Order, zeros bool) {
	switch o.Width {
	case 1:
		restore(slice[int8](dst, n), slice[int8](src, n), int8(o.Inf), zeros)
	case 2:
		restore(slice[int16](dst, n), slice[int16](src, n), int16(o.Inf), zeros)
	case 4:
		restore(slice[int32](dst, n), slice[int32](src, n), int32(o.Inf), zeros)
	default:
		restore(slice[int64](dst, n), slice[int64](src, n), int64(o.Inf), zeros)
	}
}

func restore[E element](dst, src []E, inf E, zeros bool) {
	sign := E(-1) << (8*width[E]() - 1)
	numbers := sort.Search(len(dst), func(i int) bool { return dst[i]&^sign > inf })
	for i, next := 0, numbers; next < len(dst) && i < len(src); i++ {
		dst[next] = src[i]
		next += count(src[i]&^sign > inf)
	}
	if zeros {
		next := sort.Search(numbers, func(i int) bool { return dst[i] >= 0 })
		end := sort.Search(numbers, func(i int) bool { return dst[i] > 0 })
		for i := 0; next < end && i < len(src); i++ {
			dst[next] = src[i]
			next += count(src[i]&^sign == 0)
		}
	}
}

// Pick sets the elements at dst, of the given width, to those at the positions of src, whose stride is step.
func Pick(dst, src unsafe.Pointer, positions []int, width, step int) {
	switch width {
	case 1:
		pick[int8](dst, src, positions, step)
	case 2:
		pick[int16](dst, src, positions, step)
	case 4:
		pick[int32](dst, src, positions, step)
	default:
		pick[int64](dst, src, positions, step)
	}
}

func pick[E element](dst, src unsafe.Pointer, positions []int, step int) {
	for i, position := range positions {
		*at[E](dst, i) = *(*E)(unsafe.Add(src, position*step))
	}
}
