package opstest

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/nd"
)

// A kind is an element type with its operations, reduced to bit patterns so
// that the tests themselves need no type parameters. Each operation calls the
// Into form, on a dirty buffer, if into is set.
type kind struct {
	format
	compare  func(a operand, relation string, x uint64, into bool) tensor
	isNaN    func(a operand) tensor
	toMask   func(a operand) tensor
	fromMask func(m operand) tensor
	where    func(cond, x, y operand, into bool) tensor
	nonZero  func(a operand, into bool) tensor
	argBest  func(a operand, axis, direction int, into bool) tensor
	argSort  func(a operand, axis int) tensor
	topK     func(a operand, k, axis int, into bool) (values, positions tensor)
	arange   func(bounds ...int) tensor
	cast     []func(a operand, into bool) tensor // to each of kinds
}

var boolFormat = format{name: "bool", width: 1}

var kinds = []kind{
	kindOf[int8]("int8", true, 0), kindOf[int16]("int16", true, 0), kindOf[int32]("int32", true, 0), kindOf[int64]("int64", true, 0),
	kindOf[uint8]("uint8", false, 0), kindOf[uint16]("uint16", false, 0), kindOf[uint32]("uint32", false, 0), kindOf[uint64]("uint64", false, 0),
	kindOf[nd.Float16]("float16", true, 10), kindOf[nd.BFloat16]("bfloat16", true, 7),
	kindOf[float32]("float32", true, 23), kindOf[float64]("float64", true, 52),
}

func kindOf[T nd.Real](name string, signed bool, fraction int) kind {
	return kind{
		format:   format{name, int(unsafe.Sizeof(*new(T))), signed, fraction},
		compare:  compare[T],
		isNaN:    func(a operand) tensor { return bitsOf(nd.IsNaN(typed[T](a))) },
		toMask:   func(a operand) tensor { return bitsOf(nd.ToMask(typed[T](a))) },
		fromMask: func(m operand) tensor { return bitsOf(nd.FromMask[T](typed[bool](m))) },
		where:    where[T],
		nonZero:  nonZero[T],
		argBest:  argBest[T],
		argSort:  func(a operand, axis int) tensor { return bitsOf(nd.Must(nd.ArgSort(typed[T](a), axis))) },
		topK:     topK[T],
		arange:   func(bounds ...int) tensor { return bitsOf(nd.Must(nd.Arange[T](bounds...))) },
		cast: []func(operand, bool) tensor{
			cast[int8, T], cast[int16, T], cast[int32, T], cast[int64, T], cast[uint8, T], cast[uint16, T], cast[uint32, T], cast[uint64, T],
			cast[nd.Float16, T], cast[nd.BFloat16, T], cast[float32, T], cast[float64, T],
		},
	}
}

func typed[T any](a operand) nd.Array[T] {
	data := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(a.memory))), len(a.memory)/int(unsafe.Sizeof(*new(T))))
	return nd.Must(nd.FromStrides(data, a.offset, a.Shape, a.strides))
}

// bitsOf reads a result, which must be row-major.
func bitsOf[T any](a nd.Array[T]) tensor {
	data, ok := a.Data()
	if !ok {
		panic("the result is not a writable row-major array")
	}
	t := tensor{a.Shape(), make([]uint64, len(data))}
	for i := range data {
		t.Bits[i] = loops.Load(unsafe.Pointer(&data[i]), int(unsafe.Sizeof(data[i])))
	}
	return t
}

// filled runs an Into form on a dirty buffer with room for n elements, and
// panics unless it used just the front.
func filled[T any](n int, f func(buf []T) (nd.Array[T], error)) tensor {
	const spare, dirt = 70, 0xa5
	buf, width := make([]T, n+spare), int(unsafe.Sizeof(*new(T)))
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&buf[0])), len(buf)*width)
	for i := range bytes {
		bytes[i] = dirt
	}
	a := nd.Must(f(buf))
	if data, _ := a.Data(); len(data) > 0 && &data[0] != &buf[0] {
		panic("the result is not at the front of the buffer")
	}
	if slices.ContainsFunc(bytes[a.Size()*width:], func(b byte) bool { return b != dirt }) {
		panic("the buffer was written past the result")
	}
	return bitsOf(a)
}

func compare[T nd.Real](a operand, relation string, bits uint64, into bool) tensor {
	var x T
	loops.Store(unsafe.Pointer(&x), int(unsafe.Sizeof(x)), bits)
	i := slices.Index(relations, relation)
	if !into {
		return bitsOf([]func(nd.Array[T], T) nd.Array[bool]{
			nd.Greater[T], nd.GreaterEqual[T], nd.Less[T], nd.LessEqual[T], nd.Equal[T], nd.NotEqual[T],
		}[i](typed[T](a), x))
	}
	return filled(len(a.Bits), func(buf []bool) (nd.Array[bool], error) {
		return []func([]bool, nd.Array[T], T) (nd.Array[bool], error){
			nd.GreaterInto[T], nd.GreaterEqualInto[T], nd.LessInto[T], nd.LessEqualInto[T], nd.EqualInto[T], nd.NotEqualInto[T],
		}[i](buf, typed[T](a), x)
	})
}

// roomFor is at least the size that the operands broadcast to.
func roomFor(operands ...operand) int {
	var shape [64]int
	for _, a := range operands {
		for i, n := range a.Shape {
			shape[len(a.Shape)-1-i] = max(shape[len(a.Shape)-1-i], n)
		}
	}
	return sizeOf(slices.DeleteFunc(shape[:], func(n int) bool { return n == 0 }))
}

func where[T any](cond, x, y operand, into bool) tensor {
	c, yes, no := typed[bool](cond), typed[T](x), typed[T](y)
	if !into {
		return bitsOf(nd.Must(nd.Where(c, yes, no)))
	}
	return filled(roomFor(cond, x, y), func(buf []T) (nd.Array[T], error) { return nd.WhereInto(buf, c, yes, no) })
}

func logic(op string, x, y operand, into bool) tensor {
	a, b, i := typed[bool](x), typed[bool](y), slices.Index([]string{"and", "or", "xor"}, op)
	if !into {
		return bitsOf(nd.Must([]func(x, y nd.Array[bool]) (nd.Array[bool], error){nd.And, nd.Or, nd.Xor}[i](a, b)))
	}
	return filled(roomFor(x, y), func(buf []bool) (nd.Array[bool], error) {
		return []func([]bool, nd.Array[bool], nd.Array[bool]) (nd.Array[bool], error){nd.AndInto, nd.OrInto, nd.XorInto}[i](buf, a, b)
	})
}

func nonZero[T nd.Element](a operand, into bool) tensor {
	if !into {
		return bitsOf(nd.NonZero(typed[T](a)))
	}
	return filled(len(a.Bits)*len(a.Shape), func(buf []int) (nd.Array[int], error) { return nd.NonZeroInto(buf, typed[T](a)) })
}

func argBest[T nd.Real](a operand, axis, direction int, into bool) tensor {
	alloc, reuse := nd.ArgMax[T], nd.ArgMaxInto[T]
	if direction < 0 {
		alloc, reuse = nd.ArgMin[T], nd.ArgMinInto[T]
	}
	if !into {
		return bitsOf(nd.Must(alloc(typed[T](a), axis)))
	}
	return filled(len(a.Bits), func(buf []int) (nd.Array[int], error) { return reuse(buf, typed[T](a), axis) })
}

func topK[T nd.Real](a operand, k, axis int, into bool) (values, positions tensor) {
	if !into {
		v, p, err := nd.TopK(typed[T](a), k, axis)
		return bitsOf(nd.Must(v, err)), bitsOf(p)
	}
	values = filled(len(a.Bits), func(top []T) (v nd.Array[T], err error) {
		positions = filled(len(a.Bits), func(at []int) (p nd.Array[int], _ error) {
			v, p, err = nd.TopKInto(top, at, typed[T](a), k, axis)
			return p, err
		})
		return v, err
	})
	return values, positions
}

func cast[U, T nd.Real](a operand, into bool) tensor {
	if !into {
		return bitsOf(nd.Cast[U](typed[T](a)))
	}
	return filled(len(a.Bits), func(buf []U) (nd.Array[U], error) { return nd.CastInto(buf, typed[T](a)) })
}
