package typed

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// Search holds the kernels that look for great keys in one element type.
// Each takes the Flip and Inf of an Order as p and q.
type Search struct {
	// Keys writes each key, xor r, as an int32, or an int64 for 8-byte elements.
	Keys table.Kernel[Each]
	Rows table.Kernel[Rows]
	// Columns keeps in best whatever suits it, so calls that share best must have the same n.
	Columns table.Kernel[Columns]
	Above   table.Kernel[Above]
	// Maxima takes r contiguous rows of n elements. For each
	// column it writes, as Keys would, the greatest key, but may pass over NaN.
	// It only pays as a leaf, and so has no Go form.
	Maxima table.Kernel[Each]
	// Top sets at to the positions of the largest of n elements, largest first.
	// It has no leaves, and is nil for the types that Go cannot compare. Benchmark: "top 5", in the Go tier.
	Top func(at []int, x unsafe.Pointer, n int)
}

// MaxTop is the most positions that Search.Top finds.
const MaxTop = 16

// SearchOf returns the kernels of the real type T.
func SearchOf[T any]() *Search {
	class := classOf(dtype.Of[T]())
	if class != Int && class != Uint { // floats of one width differ only in their Order
		class = Float
	}
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		return &searches1[class]
	case 2:
		return &searches2[class]
	case 4:
		return &searches4[class]
	}
	return &searches8[class]
}

// Key is the type in which Keys and Columns keep the keys of some element type.
type Key interface{ int32 | int64 }

func intKeys[I constraints.Signed, K Key](dst, x, _, _ unsafe.Pointer, n int, p, _, r uint64) {
	d, flip := slice[K](dst, n), K(I(p))^K(r)
	for i, v := range slice[I](x, n) {
		d[i] = K(v) ^ flip
	}
}

func floatKeys[I constraints.Signed, K Key](dst, x, _, _ unsafe.Pointer, n int, p, q, r uint64) {
	d, lowest := slice[K](dst, n), int64(-1)<<(8*unsafe.Sizeof(I(0))-1)
	for i, v := range slice[I](x, n) {
		d[i] = K(floatKey(int64(v^I(p)), lowest, int64(q))) ^ K(r)
	}
}

// The loops for types that Go can compare do so directly, which is faster than
// making keys.

func over[T number](v, limit T) bool  { return !(v <= limit) } //nolint:staticcheck // true of NaN
func under[T number](v, limit T) bool { return !(v >= limit) } //nolint:staticcheck // true of NaN

func rows[T number](dst, x unsafe.Pointer, n, step, rows, stride int, p, q uint64) {
	smallest := descending(p, q != 0)
	for r := range rows {
		row := unsafe.Add(x, r*stride)
		if smallest {
			slice[int](dst, rows)[r] = firstMin[T](row, n, step)
		} else {
			slice[int](dst, rows)[r] = firstMax[T](row, n, step)
		}
	}
}

func firstMax[T number](x unsafe.Pointer, n, step int) (at int) {
	best := *(*T)(x)
	for i := range n {
		if v := *(*T)(unsafe.Add(x, i*step)); over(v, best) {
			best, at = v, i
			if isNaN(v) {
				break
			}
		}
	}
	return at
}

func firstMin[T number](x unsafe.Pointer, n, step int) (at int) {
	best := *(*T)(x)
	for i := range n {
		if v := *(*T)(unsafe.Add(x, i*step)); under(v, best) {
			best, at = v, i
			if isNaN(v) {
				break
			}
		}
	}
	return at
}

func columns[T number, K Key](best, at, x unsafe.Pointer, n, rows, stride, first int, p, q uint64) {
	b, where, smallest := slice[T](best, n), slice[K](at, n), descending(p, q != 0)
	if first == 0 {
		copy(b, slice[T](x, n))
		clear(where)
	}
	for r := range rows {
		row, now := slice[T](unsafe.Add(x, r*stride), n), K(first+r)
		if smallest {
			for i, v := range row {
				if under(v, b[i]) && !isNaN(b[i]) {
					b[i], where[i] = v, now
				}
			}
			continue
		}
		for i, v := range row {
			if over(v, b[i]) && !isNaN(b[i]) {
				b[i], where[i] = v, now
			}
		}
	}
}

func above[T number](dst, x unsafe.Pointer, room, n int, bits, p, q uint64) (count int) {
	for i := 0; i < n && count < room; i++ {
		i += firstAbove[T](unsafe.Pointer(&slice[T](x, n)[i]), n-i, bits, p, q)
		if i < n {
			slice[int](dst, room)[count] = i
			count++
		}
	}
	return count
}

func firstAbove[T number](x unsafe.Pointer, n int, bits, p, q uint64) int {
	limit, s, i := fromBits[T](bits), slice[T](x, n), 0
	if descending(p, q != 0) {
		for ; i <= n-4; i += 4 {
			if v := quad[T](x, i); under(v[0], limit) || under(v[1], limit) || under(v[2], limit) || under(v[3], limit) {
				break
			}
		}
		for i < n && s[i] >= limit {
			i++
		}
		return i
	}
	for ; i <= n-4; i += 4 {
		if v := quad[T](x, i); over(v[0], limit) || over(v[1], limit) || over(v[2], limit) || over(v[3], limit) {
			break
		}
	}
	for i < n && s[i] <= limit {
		i++
	}
	return i
}

// top inserts into a sorted list of the best so far.
func top[T number](at []int, x unsafe.Pointer, n int) {
	var list [MaxTop]T
	best, s := list[:len(at)], slice[T](x, n)
	for i := 0; i < len(s); i++ {
		j := min(i, len(best)-1)
		if i >= len(best) {
			limit := best[j]
			for i < len(s) && s[i] <= limit {
				i++
			}
			if i == len(s) || isNaN(limit) {
				return
			}
		}
		v := s[i]
		for ; j > 0 && over(v, best[j-1]) && !isNaN(best[j-1]); j-- {
			best[j], at[j] = best[j-1], at[j-1]
		}
		best[j], at[j] = v, i
	}
}

func rowsSmall[I constraints.Signed](dst, x unsafe.Pointer, n, step, rows, stride int, p, q uint64) {
	for r := range rows {
		best, at := int64(math.MinInt64), 0
		for i := range n {
			if key := smallKey(*(*I)(unsafe.Add(x, r*stride+i*step)), p, q); key > best {
				best, at = key, i
			}
		}
		slice[int](dst, rows)[r] = at
	}
}

func columnsSmall[I constraints.Signed, K Key](best, at, x unsafe.Pointer, n, rows, stride, first int, p, q uint64) {
	b, where := slice[K](best, n), slice[K](at, n)
	for r := range rows {
		for i, v := range slice[I](unsafe.Add(x, r*stride), n) {
			if key := K(smallKey(v, p, q)); key > b[i] || first+r == 0 {
				b[i], where[i] = key, K(first+r)
			}
		}
	}
}

func aboveSmall[I constraints.Signed](dst, x unsafe.Pointer, room, n int, bits, p, q uint64) (count int) {
	limit := smallKey(I(bits), p, q)
	for i, v := range slice[I](x, n) {
		if smallKey(v, p, q) > limit {
			slice[int](dst, room)[count] = i
			count++
			if count == room {
				break
			}
		}
	}
	return count
}
