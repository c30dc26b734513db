package loops

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/lanes"
)

// Search holds the kernels that look for great keys in one element type.
// Each takes the Flip and Inf of an Order as p and q.
type Search struct {
	// Keys writes each key, xor r, as an int32, or an int64 for 8-byte elements.
	Keys Kernel[lanes.Each]
	Rows Kernel[lanes.Rows]
	// Columns keeps in best whatever suits it, so calls that share best must have the same n.
	Columns Kernel[lanes.Columns]
	Above   Kernel[lanes.Above]
	// Maxima takes r contiguous rows of n elements, in Ascending order. For each
	// column it writes, as Keys would, the greatest key, but may pass over NaN.
	// It only pays as a leaf, and so has no Go form.
	Maxima Kernel[lanes.Each]
	// Top sets at to the positions of the largest of n elements, largest first.
	// It has no leaves, and is nil for the types that Go cannot compare.
	Top func(at []int, x unsafe.Pointer, n int)
}

// MaxTop is the most positions that Search.Top finds.
const MaxTop = 16

type (
	keysKernel    = Kernel[lanes.Each]
	rowsKernel    = Kernel[lanes.Rows]
	columnsKernel = Kernel[lanes.Columns]
	aboveKernel   = Kernel[lanes.Above]
)

var (
	searches1 = [...]Search{
		lanes.Int: {
			keysKernel{intKeys[int8, int32], &lanes.KeysInt1}, rowsKernel{rows[int8], &lanes.RowsInt1},
			columnsKernel{columns[int8, int32], &lanes.ColumnsInt1}, aboveKernel{above[int8], &lanes.AboveInt1},
			keysKernel{nil, &lanes.MaximaInt1}, top[int8],
		},
		lanes.Uint: {
			keysKernel{intKeys[int8, int32], &lanes.KeysInt1}, rowsKernel{rows[uint8], &lanes.RowsInt1},
			columnsKernel{columns[uint8, int32], &lanes.ColumnsInt1}, aboveKernel{above[uint8], &lanes.AboveInt1},
			keysKernel{nil, &lanes.MaximaInt1}, top[uint8],
		},
	}
	searches2 = [...]Search{
		lanes.Int: {
			keysKernel{intKeys[int16, int32], &lanes.KeysInt2}, rowsKernel{rows[int16], &lanes.RowsInt2},
			columnsKernel{columns[int16, int32], &lanes.ColumnsInt2}, aboveKernel{above[int16], &lanes.AboveInt2},
			keysKernel{nil, &lanes.MaximaInt2}, top[int16],
		},
		lanes.Uint: {
			keysKernel{intKeys[int16, int32], &lanes.KeysInt2}, rowsKernel{rows[uint16], &lanes.RowsInt2},
			columnsKernel{columns[uint16, int32], &lanes.ColumnsInt2}, aboveKernel{above[uint16], &lanes.AboveInt2},
			keysKernel{nil, &lanes.MaximaInt2}, top[uint16],
		},
		lanes.Float: {
			keysKernel{floatKeys[int16, int32], &lanes.KeysFloat2}, rowsKernel{rowsHalves, &lanes.RowsFloat2},
			columnsKernel{columnsHalves, &lanes.ColumnsFloat2}, aboveKernel{aboveHalves, &lanes.AboveFloat2},
			keysKernel{nil, &lanes.MaximaFloat2}, nil,
		},
	}
	searches4 = [...]Search{
		lanes.Int: {
			keysKernel{intKeys[int32, int32], &lanes.KeysInt4}, rowsKernel{rows[int32], &lanes.RowsInt4},
			columnsKernel{columns[int32, int32], &lanes.ColumnsInt4}, aboveKernel{above[int32], &lanes.AboveInt4},
			keysKernel{nil, &lanes.MaximaInt4}, top[int32],
		},
		lanes.Uint: {
			keysKernel{intKeys[int32, int32], &lanes.KeysInt4}, rowsKernel{rows[uint32], &lanes.RowsInt4},
			columnsKernel{columns[uint32, int32], &lanes.ColumnsInt4}, aboveKernel{above[uint32], &lanes.AboveInt4},
			keysKernel{nil, &lanes.MaximaInt4}, top[uint32],
		},
		lanes.Float: {
			keysKernel{floatKeys[int32, int32], &lanes.KeysFloat4}, rowsKernel{rows[float32], &lanes.RowsFloat4},
			columnsKernel{columns[float32, int32], &lanes.ColumnsFloat4}, aboveKernel{above[float32], &lanes.AboveFloat4},
			keysKernel{nil, &lanes.MaximaFloat4}, top[float32],
		},
	}
	searches8 = [...]Search{
		lanes.Int: {
			keysKernel{intKeys[int64, int64], &lanes.KeysInt8}, rowsKernel{rows[int64], &lanes.RowsInt8},
			columnsKernel{columns[int64, int64], &lanes.ColumnsInt8}, aboveKernel{above[int64], &lanes.AboveInt8},
			keysKernel{nil, &lanes.MaximaInt8}, top[int64],
		},
		lanes.Uint: {
			keysKernel{intKeys[int64, int64], &lanes.KeysInt8}, rowsKernel{rows[uint64], &lanes.RowsInt8},
			columnsKernel{columns[uint64, int64], &lanes.ColumnsInt8}, aboveKernel{above[uint64], &lanes.AboveInt8},
			keysKernel{nil, &lanes.MaximaInt8}, top[uint64],
		},
		lanes.Float: {
			keysKernel{floatKeys[int64, int64], &lanes.KeysFloat8}, rowsKernel{rows[float64], &lanes.RowsFloat8},
			columnsKernel{columns[float64, int64], &lanes.ColumnsFloat8}, aboveKernel{above[float64], &lanes.AboveFloat8},
			keysKernel{nil, &lanes.MaximaFloat8}, top[float64],
		},
	}
)

// SearchOf returns the kernels of the real type T.
func SearchOf[T any]() *Search {
	class := min(formats[dtype.Of[T]()].class, lanes.Float)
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

func rowsHalves(dst, x unsafe.Pointer, n, step, rows, stride int, p, q uint64) {
	for r := range rows {
		best, at := int64(math.MinInt16), 0
		for i := range n {
			if key := halfKey(*(*uint16)(unsafe.Add(x, r*stride+i*step)), p, q); key > best {
				best, at = key, i
			}
		}
		slice[int](dst, rows)[r] = at
	}
}

func columnsHalves(best, at, x unsafe.Pointer, n, rows, stride, first int, p, q uint64) {
	b, where := slice[int32](best, n), slice[int32](at, n)
	for r := range rows {
		for i, v := range slice[uint16](unsafe.Add(x, r*stride), n) {
			if key := int32(halfKey(v, p, q)); key > b[i] || first+r == 0 {
				b[i], where[i] = key, int32(first+r)
			}
		}
	}
}

func aboveHalves(dst, x unsafe.Pointer, room, n int, bits, p, q uint64) (count int) {
	bar := halfKey(uint16(bits), p, q)
	for i, v := range slice[uint16](x, n) {
		if halfKey(v, p, q) > bar {
			slice[int](dst, room)[count] = i
			if count++; count == room {
				break
			}
		}
	}
	return count
}

// Ranks returns the kernel that counts, for each of n keys, the lower ones.
func Ranks[K Key]() Kernel[lanes.Each] {
	if unsafe.Sizeof(K(0)) == 4 {
		return each(ranks[int32], &lanes.Ranks4)
	}
	return each(ranks[int64], &lanes.Ranks8)
}

func ranks[K Key](dst, x, _, _ unsafe.Pointer, n int, _, _, _ uint64) {
	d, keys := slice[K](dst, n), slice[K](x, n)
	for i, key := range keys {
		lower := K(0)
		for _, other := range keys {
			lower += K(bit(other < key))
		}
		d[i] = lower
	}
}
