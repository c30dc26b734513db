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
	// It has no leaves, and is nil for the types that Go cannot compare.
	Top func(at []int, x unsafe.Pointer, n int)
}

// MaxTop is the most positions that Search.Top finds.
const MaxTop = 16

type (
	keysKernel    = table.Kernel[Each]
	rowsKernel    = table.Kernel[Rows]
	columnsKernel = table.Kernel[Columns]
	aboveKernel   = table.Kernel[Above]
)

var (
	searches1 = [...]Search{
		Int: {
			keysKernel{Go: intKeys[int8, int32], Leaves: &keysInt1Leaves}, rowsKernel{Go: rows[int8], Leaves: &rowsInt1Leaves},
			columnsKernel{Go: columns[int8, int32], Leaves: &columnsInt1Leaves}, aboveKernel{Go: above[int8], Leaves: &aboveInt1Leaves},
			keysKernel{Go: nil, Leaves: &maximaInt1Leaves}, top[int8],
		},
		Uint: {
			keysKernel{Go: intKeys[int8, int32], Leaves: &keysInt1Leaves}, rowsKernel{Go: rows[uint8], Leaves: &rowsInt1Leaves},
			columnsKernel{Go: columns[uint8, int32], Leaves: &columnsInt1Leaves}, aboveKernel{Go: above[uint8], Leaves: &aboveInt1Leaves},
			keysKernel{Go: nil, Leaves: &maximaInt1Leaves}, top[uint8],
		},
		Float: {
			keysKernel{Go: floatKeys[int8, int32], Leaves: &keysFloat1Leaves}, rowsKernel{Go: rowsSmall[int8], Leaves: &rowsFloat1Leaves},
			columnsKernel{Go: columnsSmall[int8], Leaves: &columnsFloat1Leaves}, aboveKernel{Go: aboveSmall[int8], Leaves: &aboveFloat1Leaves},
			keysKernel{Go: nil, Leaves: &maximaFloat1Leaves}, nil,
		},
	}
	searches2 = [...]Search{
		Int: {
			keysKernel{Go: intKeys[int16, int32], Leaves: &keysInt2Leaves}, rowsKernel{Go: rows[int16], Leaves: &rowsInt2Leaves},
			columnsKernel{Go: columns[int16, int32], Leaves: &columnsInt2Leaves}, aboveKernel{Go: above[int16], Leaves: &aboveInt2Leaves},
			keysKernel{Go: nil, Leaves: &maximaInt2Leaves}, top[int16],
		},
		Uint: {
			keysKernel{Go: intKeys[int16, int32], Leaves: &keysInt2Leaves}, rowsKernel{Go: rows[uint16], Leaves: &rowsInt2Leaves},
			columnsKernel{Go: columns[uint16, int32], Leaves: &columnsInt2Leaves}, aboveKernel{Go: above[uint16], Leaves: &aboveInt2Leaves},
			keysKernel{Go: nil, Leaves: &maximaInt2Leaves}, top[uint16],
		},
		Float: {
			keysKernel{Go: floatKeys[int16, int32], Leaves: &keysFloat2Leaves}, rowsKernel{Go: rowsSmall[int16], Leaves: &rowsFloat2Leaves},
			columnsKernel{Go: columnsSmall[int16], Leaves: &columnsFloat2Leaves}, aboveKernel{Go: aboveSmall[int16], Leaves: &aboveFloat2Leaves},
			keysKernel{Go: nil, Leaves: &maximaFloat2Leaves}, nil,
		},
	}
	searches4 = [...]Search{
		Int: {
			keysKernel{Go: intKeys[int32, int32], Leaves: &keysInt4Leaves}, rowsKernel{Go: rows[int32], Leaves: &rowsInt4Leaves},
			columnsKernel{Go: columns[int32, int32], Leaves: &columnsInt4Leaves}, aboveKernel{Go: above[int32], Leaves: &aboveInt4Leaves},
			keysKernel{Go: nil, Leaves: &maximaInt4Leaves}, top[int32],
		},
		Uint: {
			keysKernel{Go: intKeys[int32, int32], Leaves: &keysInt4Leaves}, rowsKernel{Go: rows[uint32], Leaves: &rowsInt4Leaves},
			columnsKernel{Go: columns[uint32, int32], Leaves: &columnsInt4Leaves}, aboveKernel{Go: above[uint32], Leaves: &aboveInt4Leaves},
			keysKernel{Go: nil, Leaves: &maximaInt4Leaves}, top[uint32],
		},
		Float: {
			keysKernel{Go: floatKeys[int32, int32], Leaves: &keysFloat4Leaves}, rowsKernel{Go: rows[float32], Leaves: &rowsFloat4Leaves},
			columnsKernel{Go: columns[float32, int32], Leaves: &columnsFloat4Leaves}, aboveKernel{Go: above[float32], Leaves: &aboveFloat4Leaves},
			keysKernel{Go: nil, Leaves: &maximaFloat4Leaves}, top[float32],
		},
	}
	searches8 = [...]Search{
		Int: {
			keysKernel{Go: intKeys[int64, int64], Leaves: &keysInt8Leaves}, rowsKernel{Go: rows[int64], Leaves: &rowsInt8Leaves},
			columnsKernel{Go: columns[int64, int64], Leaves: &columnsInt8Leaves}, aboveKernel{Go: above[int64], Leaves: &aboveInt8Leaves},
			keysKernel{Go: nil, Leaves: &maximaInt8Leaves}, top[int64],
		},
		Uint: {
			keysKernel{Go: intKeys[int64, int64], Leaves: &keysInt8Leaves}, rowsKernel{Go: rows[uint64], Leaves: &rowsInt8Leaves},
			columnsKernel{Go: columns[uint64, int64], Leaves: &columnsInt8Leaves}, aboveKernel{Go: above[uint64], Leaves: &aboveInt8Leaves},
			keysKernel{Go: nil, Leaves: &maximaInt8Leaves}, top[uint64],
		},
		Float: {
			keysKernel{Go: floatKeys[int64, int64], Leaves: &keysFloat8Leaves}, rowsKernel{Go: rows[float64], Leaves: &rowsFloat8Leaves},
			columnsKernel{Go: columns[float64, int64], Leaves: &columnsFloat8Leaves}, aboveKernel{Go: above[float64], Leaves: &aboveFloat8Leaves},
			keysKernel{Go: nil, Leaves: &maximaFloat8Leaves}, top[float64],
		},
	}
)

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

func over[T number](v, bar T) bool  { return !(v <= bar) } //nolint:staticcheck // true of NaN
func under[T number](v, bar T) bool { return !(v >= bar) } //nolint:staticcheck // true of NaN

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
			if best, at = v, i; isNaN(v) {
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
			if best, at = v, i; isNaN(v) {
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
		if i += firstAbove[T](unsafe.Pointer(&slice[T](x, n)[i]), n-i, bits, p, q); i < n {
			slice[int](dst, room)[count] = i
			count++
		}
	}
	return count
}

func firstAbove[T number](x unsafe.Pointer, n int, bits, p, q uint64) int {
	bar, s, i := fromBits[T](bits), slice[T](x, n), 0
	if descending(p, q != 0) {
		for ; i <= n-4; i += 4 {
			if v := quad[T](x, i); under(v[0], bar) || under(v[1], bar) || under(v[2], bar) || under(v[3], bar) {
				break
			}
		}
		for i < n && s[i] >= bar {
			i++
		}
		return i
	}
	for ; i <= n-4; i += 4 {
		if v := quad[T](x, i); over(v[0], bar) || over(v[1], bar) || over(v[2], bar) || over(v[3], bar) {
			break
		}
	}
	for i < n && s[i] <= bar {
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
			bar := best[j]
			for i < len(s) && s[i] <= bar {
				i++
			}
			if i == len(s) || isNaN(bar) {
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

func columnsSmall[I constraints.Signed](best, at, x unsafe.Pointer, n, rows, stride, first int, p, q uint64) {
	b, where := slice[int32](best, n), slice[int32](at, n)
	for r := range rows {
		for i, v := range slice[I](unsafe.Add(x, r*stride), n) {
			if key := int32(smallKey(v, p, q)); key > b[i] || first+r == 0 {
				b[i], where[i] = key, int32(first+r)
			}
		}
	}
}

func aboveSmall[I constraints.Signed](dst, x unsafe.Pointer, room, n int, bits, p, q uint64) (count int) {
	bar := smallKey(I(bits), p, q)
	for i, v := range slice[I](x, n) {
		if smallKey(v, p, q) > bar {
			slice[int](dst, room)[count] = i
			if count++; count == room {
				break
			}
		}
	}
	return count
}
