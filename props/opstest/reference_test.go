package opstest

import (
	"math"
	"slices"

	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// The reference is slow and obvious, and shares no code with the library.

// A tensor is a row-major array of bit patterns.
type tensor struct {
	Shape []int
	Bits  []uint64
}

func (t tensor) mapped(f func(uint64) uint64) tensor {
	out := tensor{t.Shape, make([]uint64, len(t.Bits))}
	for i, b := range t.Bits {
		out.Bits[i] = f(b)
	}
	return out
}

var relations = []string{">", ">=", "<", "<=", "==", "!="}

func refCompare(f ref.Format, a tensor, relation string, x uint64) tensor {
	return a.mapped(func(b uint64) uint64 {
		if f.IsNaN(b) || f.IsNaN(x) {
			return ref.Bit(relation == "!=")
		}
		c := f.Order(b, x)
		return ref.Bit([]bool{c > 0, c >= 0, c < 0, c <= 0, c == 0, c != 0}[slices.Index(relations, relation)])
	})
}

func refIsNaN(f ref.Format, a tensor) tensor {
	return a.mapped(func(b uint64) uint64 { return ref.Bit(f.IsNaN(b)) })
}

// refCast gives every NaN as all ones: see canonical.
func refCast(to, from ref.Format, a tensor) tensor {
	return a.mapped(func(b uint64) uint64 { return to.Cast(from, b) })
}

// canonical replaces every NaN by all ones.
func canonical(f ref.Format, t tensor) tensor {
	return t.mapped(func(b uint64) uint64 { return max(b, f.Mask()*ref.Bit(f.IsNaN(b))) })
}

// coordinates turns a row-major position into one for each axis.
func coordinates(shape []int, flat int) []int {
	pos := make([]int, len(shape))
	for axis := len(shape) - 1; axis >= 0; axis-- {
		pos[axis], flat = flat%shape[axis], flat/shape[axis]
	}
	return pos
}

// refBroadcast applies f to the operands' elements at each position of their joint shape.
func refBroadcast(f func(elements []uint64) uint64, operands ...tensor) tensor {
	var shape []int
	for _, t := range operands {
		for len(shape) < len(t.Shape) {
			shape = slices.Insert(shape, 0, 1)
		}
		for i, n := range t.Shape {
			if n != 1 {
				shape[len(shape)-len(t.Shape)+i] = n
			}
		}
	}
	out, elements := tensor{shape, make([]uint64, ref.Size(shape))}, make([]uint64, len(operands))
	for flat := range out.Bits {
		pos := coordinates(shape, flat)
		for k, t := range operands {
			at := 0
			for i, n := range t.Shape {
				at = at*n + pos[len(shape)-len(t.Shape)+i]%n
			}
			elements[k] = t.Bits[at]
		}
		out.Bits[flat] = f(elements)
	}
	return out
}

func refWhere(cond, x, y tensor) tensor {
	return refBroadcast(func(e []uint64) uint64 { return e[2-ref.Bit(e[0] != 0)] }, cond, x, y)
}

func refLogic(op string, x, y tensor) tensor {
	return refBroadcast(func(e []uint64) uint64 {
		a, b := e[0] != 0, e[1] != 0
		return ref.Bit(op == "and" && a && b || op == "or" && (a || b) || op == "xor" && a != b)
	}, x, y)
}

func refNonZero(f ref.Format, a tensor) tensor {
	out := tensor{Shape: []int{0, len(a.Shape)}}
	for flat, b := range a.Bits {
		if f.Order(b, 0) != 0 {
			out.Shape[0]++
			for _, i := range coordinates(a.Shape, flat) {
				out.Bits = append(out.Bits, uint64(i))
			}
		}
	}
	return out
}

// refArgBest is ArgMax if direction is 1, and ArgMin if it is -1.
func refArgBest(f ref.Format, a tensor, axis, direction int) tensor {
	_, out := pickAlong(a, axis, 1, func(row []uint64) []int {
		best := slices.IndexFunc(row, f.IsNaN)
		if best < 0 {
			best = 0
			for i, b := range row {
				if f.Order(b, row[best]) == direction {
					best = i
				}
			}
		}
		return []int{best}
	})
	out.Shape = slices.Delete(out.Shape, axis, axis+1)
	return out
}

func refArgSort(f ref.Format, a tensor, axis int) tensor {
	_, positions := refFirst(f, a, a.Shape[axis], axis, 1)
	return positions
}

func refSequenceMask(f ref.Format, lengths tensor, maxLen int) tensor {
	out := tensor{Shape: append(slices.Clone(lengths.Shape), maxLen)}
	for _, b := range lengths.Bits {
		for i := range maxLen {
			out.Bits = append(out.Bits, ref.Bit((!f.Signed || f.Int(b) > 0) && uint64(i) < b))
		}
	}
	return out
}

// refArange returns the zero tensor if an element is beyond the range of f.
func refArange(f ref.Format, start, stop, step int) tensor {
	var ints []uint64
	for v := start; step > 0 && v < stop || step < 0 && v > stop; v += step {
		if greatest := f.Cast(FormatOf[float64](), math.Float64bits(math.Inf(1))); f.Fraction > 0 {
			if math.IsInf(f.Float(greatest), 0) {
				greatest--
			}
			if math.Abs(float64(v)) > f.Float(greatest) {
				return tensor{}
			}
		} else if v > 0 && uint64(v) > greatest || v < 0 && (!f.Signed || int64(v) < f.Int(f.Sign())) {
			return tensor{}
		}
		ints = append(ints, uint64(v))
	}
	return refCast(f, FormatOf[int64](), tensor{[]int{len(ints)}, ints})
}
