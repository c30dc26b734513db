package opstest

import (
	"bytes"
	"errors"
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// A kind is an element type with its operations, reduced to bit patterns so
// that the tests themselves need no type parameters. Each operation calls the
// Into form, on a buffer from the case into, unless that is nil.
type kind struct {
	ref.Format
	compare  func(a operand, relation string, x uint64, into *Case) tensor
	isNaN    func(a operand) tensor
	toMask   func(a operand) tensor
	fromMask func(m operand) tensor
	where    func(cond, x, y operand, into *Case) tensor
	nonZero  func(a operand, into *Case) tensor
	argBest  func(a operand, axis, direction int, into *Case) tensor
	argSort  func(a operand, axis int) tensor
	topK     func(a operand, k, axis int, into *Case) (values, positions tensor)
	arange   func(bounds ...int) tensor
	cast     []func(a operand, into *Case) tensor // to each of kinds
}

var kinds = []kind{
	kindOf[int8](), kindOf[int16](), kindOf[int32](), kindOf[int64](),
	kindOf[uint8](), kindOf[uint16](), kindOf[uint32](), kindOf[uint64](),
	kindOf[nd.Float8E4M3](), kindOf[nd.Float8E5M2](),
	kindOf[nd.Float16](), kindOf[nd.BFloat16](),
	kindOf[float32](), kindOf[float64](),
}

func kindOf[T nd.Real]() kind {
	return kind{
		Format:   FormatOf[T](),
		compare:  compare[T],
		isNaN:    func(a operand) tensor { return bitsOf(nd.IsNaN(typed[T](a))) },
		toMask:   func(a operand) tensor { return bitsOf(nd.ToMask(typed[T](a))) },
		fromMask: func(m operand) tensor { return bitsOf(nd.FromMask[T](typed[bool](m))) },
		where:    where[T],
		nonZero:  nonZero[T],
		argBest:  argBest[T],
		argSort:  func(a operand, axis int) tensor { return bitsOf(nd.Must(nd.ArgSort(typed[T](a), axis))) },
		topK:     topK[T],
		arange: func(bounds ...int) tensor {
			a, err := nd.Arange[T](bounds...)
			if errors.Is(err, nd.ErrValue) {
				return tensor{}
			}
			return bitsOf(nd.Must(a, err))
		},
		cast: []func(operand, *Case) tensor{
			cast[int8, T], cast[int16, T], cast[int32, T], cast[int64, T], cast[uint8, T], cast[uint16, T], cast[uint32, T], cast[uint64, T],
			cast[nd.Float8E4M3, T], cast[nd.Float8E5M2, T], cast[nd.Float16, T], cast[nd.BFloat16, T], cast[float32, T], cast[float64, T],
		},
	}
}

func typed[T any](a operand) nd.Array[T] { return ArrayOf[T](a.laid) }

// bitsOf reads a result, which must be row-major.
func bitsOf[T any](a nd.Array[T]) tensor {
	data, ok := a.Data()
	if !ok {
		panic("the result is not a writable row-major array")
	}
	return tensor{a.Shape(), Unpack(FormatOf[T]().Width, BytesOf(data))}
}

// filled runs an Into form on a dirty buffer with room for n elements, and
// panics unless it used just the front.
func filled[T any](c *Case, n int, f func(buf []T) (nd.Array[T], error)) tensor {
	buf := Buffer[T](c, n)
	before := slices.Clone(buf)
	a := nd.Must(f(buf))
	if data, _ := a.Data(); len(data) > 0 && &data[0] != &buf[0] {
		panic("the result is not at the front of the buffer")
	}
	if !bytes.Equal(BytesOf(buf[a.Size():]), BytesOf(before[a.Size():])) {
		panic("the buffer was written past the result")
	}
	return bitsOf(a)
}

func compare[T nd.Real](a operand, relation string, bits uint64, into *Case) tensor {
	x := FromBits[T](bits)[0]
	i := slices.Index(relations, relation)
	if into == nil {
		return bitsOf([]func(nd.Array[T], T) nd.Array[bool]{
			nd.Greater[T], nd.GreaterEqual[T], nd.Less[T], nd.LessEqual[T], nd.Equal[T], nd.NotEqual[T],
		}[i](typed[T](a), x))
	}
	return filled(into, len(a.Bits), func(buf []bool) (nd.Array[bool], error) {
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
	return ref.Size(slices.DeleteFunc(shape[:], func(n int) bool { return n == 0 }))
}

func where[T any](cond, x, y operand, into *Case) tensor {
	c, yes, no := typed[bool](cond), typed[T](x), typed[T](y)
	if into == nil {
		return bitsOf(nd.Must(nd.Where(c, yes, no)))
	}
	return filled(into, roomFor(cond, x, y), func(buf []T) (nd.Array[T], error) { return nd.WhereInto(buf, c, yes, no) })
}

func logic(op string, x, y operand, into *Case) tensor {
	a, b, i := typed[bool](x), typed[bool](y), slices.Index([]string{"and", "or", "xor"}, op)
	if into == nil {
		return bitsOf(nd.Must([]func(x, y nd.Array[bool]) (nd.Array[bool], error){nd.And, nd.Or, nd.Xor}[i](a, b)))
	}
	return filled(into, roomFor(x, y), func(buf []bool) (nd.Array[bool], error) {
		return []func([]bool, nd.Array[bool], nd.Array[bool]) (nd.Array[bool], error){nd.AndInto, nd.OrInto, nd.XorInto}[i](buf, a, b)
	})
}

func nonZero[T nd.Element](a operand, into *Case) tensor {
	if into == nil {
		return bitsOf(nd.NonZero(typed[T](a)))
	}
	return filled(into, len(a.Bits)*len(a.Shape), func(buf []int) (nd.Array[int], error) { return nd.NonZeroInto(buf, typed[T](a)) })
}

func argBest[T nd.Real](a operand, axis, direction int, into *Case) tensor {
	alloc, reuse := nd.ArgMax[T], nd.ArgMaxInto[T]
	if direction < 0 {
		alloc, reuse = nd.ArgMin[T], nd.ArgMinInto[T]
	}
	if into == nil {
		return bitsOf(nd.Must(alloc(typed[T](a), axis)))
	}
	return filled(into, len(a.Bits), func(buf []int) (nd.Array[int], error) { return reuse(buf, typed[T](a), axis) })
}

func topK[T nd.Real](a operand, k, axis int, into *Case) (values, positions tensor) {
	if into == nil {
		v, p, err := nd.TopK(typed[T](a), k, axis)
		return bitsOf(nd.Must(v, err)), bitsOf(p)
	}
	values = filled(into, len(a.Bits), func(top []T) (v nd.Array[T], err error) {
		positions = filled(into, len(a.Bits), func(at []int) (p nd.Array[int], _ error) {
			v, p, err = nd.TopKInto(top, at, typed[T](a), k, axis)
			return p, err
		})
		return v, err
	})
	return values, positions
}

func cast[U, T nd.Real](a operand, into *Case) tensor {
	if into == nil {
		return bitsOf(nd.Cast[U](typed[T](a)))
	}
	return filled(into, len(a.Bits), func(buf []U) (nd.Array[U], error) { return nd.CastInto(buf, typed[T](a)) })
}
