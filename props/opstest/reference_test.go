package opstest

import (
	"cmp"
	"math"
	"math/big"
	"slices"
)

// The reference is slow and obvious, and shares no code with the library.

// A format says how bits stand for a number. Booleans are 1-byte unsigned.
type format struct {
	name     string
	width    int
	signed   bool
	fraction int // bits, if it is a float
}

// A tensor is a row-major array of bit patterns.
type tensor struct {
	Shape []int
	Bits  []uint64
}

func sizeOf(shape []int) int {
	n := 1
	for _, d := range shape {
		n *= d
	}
	return n
}

func (f format) mask() uint64 { return math.MaxUint64 >> (64 - 8*f.width) }
func (f format) sign() uint64 { return 1 << (8*f.width - 1) }
func (f format) inf() uint64  { return f.sign() - 1<<f.fraction }
func (f format) bias() int    { return int(f.inf() >> f.fraction / 2) }

func (f format) isNaN(b uint64) bool { return f.fraction > 0 && b&^f.sign() > f.inf() }

func (f format) int(b uint64) int64 {
	if b&f.sign() != 0 {
		b |= ^f.mask()
	}
	return int64(b)
}

// float decodes a float of any format.
func (f format) float(b uint64) float64 {
	exponent, fraction := int(b&^f.sign()>>f.fraction), b&(1<<f.fraction-1)
	var v float64
	switch {
	case f.isNaN(b):
		return math.NaN()
	case b&^f.sign() == f.inf():
		v = math.Inf(1)
	case exponent == 0:
		v = math.Ldexp(float64(fraction), 1-f.bias()-f.fraction)
	default:
		v = math.Ldexp(float64(fraction+1<<f.fraction), exponent-f.bias()-f.fraction)
	}
	if b&f.sign() != 0 {
		return -v
	}
	return v
}

// order compares two elements, with NaN equal to itself and above the rest.
func (f format) order(a, b uint64) int {
	switch {
	case f.isNaN(a) || f.isNaN(b):
		return cmp.Compare(boolBits(f.isNaN(a)), boolBits(f.isNaN(b)))
	case f.fraction > 0:
		return cmp.Compare(f.float(a), f.float(b))
	case f.signed:
		return cmp.Compare(f.int(a), f.int(b))
	}
	return cmp.Compare(a, b)
}

func boolBits(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (t tensor) mapped(f func(uint64) uint64) tensor {
	out := tensor{t.Shape, make([]uint64, len(t.Bits))}
	for i, b := range t.Bits {
		out.Bits[i] = f(b)
	}
	return out
}

var relations = []string{">", ">=", "<", "<=", "==", "!="}

func refCompare(f format, a tensor, relation string, x uint64) tensor {
	return a.mapped(func(b uint64) uint64 {
		if f.isNaN(b) || f.isNaN(x) {
			return boolBits(relation == "!=")
		}
		c := f.order(b, x)
		return boolBits([]bool{c > 0, c >= 0, c < 0, c <= 0, c == 0, c != 0}[slices.Index(relations, relation)])
	})
}

func refIsNaN(f format, a tensor) tensor {
	return a.mapped(func(b uint64) uint64 { return boolBits(f.isNaN(b)) })
}

// refCast gives every NaN as all ones: see canonical.
func refCast(to, from format, a tensor) tensor {
	return a.mapped(func(b uint64) uint64 {
		exact := new(big.Float).SetPrec(128)
		switch {
		case from.isNaN(b):
			return to.mask() * boolBits(to.fraction > 0)
		case from.fraction > 0:
			exact.SetFloat64(from.float(b))
		case to.fraction == 0 && from.signed:
			return uint64(from.int(b)) & to.mask()
		case to.fraction == 0:
			return b & to.mask()
		case from.signed:
			exact.SetInt64(from.int(b))
		default:
			exact.SetUint64(b)
		}
		if to.fraction > 0 {
			return to.nearest(exact)
		}
		if to.signed {
			v, _ := exact.Int64() // truncates and saturates
			return uint64(min(max(v, to.int(to.sign())), to.int(to.sign()-1))) & to.mask()
		}
		v, _ := exact.Uint64()
		return min(v, to.mask())
	})
}

// nearest rounds x to the float format f, ties to even.
func (f format) nearest(x *big.Float) uint64 {
	sign := f.sign() * boolBits(x.Signbit())
	switch {
	case x.IsInf():
		return sign | f.inf()
	case x.Sign() == 0:
		return sign
	}
	exponent := max(x.MantExp(nil)-1, 1-f.bias())
	if exponent > f.bias() {
		return sign | f.inf()
	}
	units := x.SetMantExp(x.Abs(x), f.fraction-exponent) // in the last place
	whole, _ := units.Uint64()
	if c := units.Cmp(new(big.Float).SetMantExp(new(big.Float).SetUint64(2*whole+1), -1)); c > 0 || c == 0 && whole%2 == 1 {
		whole++
	}
	return sign | (uint64(exponent+f.bias()-1)<<f.fraction + whole)
}

// canonical replaces every NaN by all ones.
func canonical(f format, t tensor) tensor {
	return t.mapped(func(b uint64) uint64 { return max(b, f.mask()*boolBits(f.isNaN(b))) })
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
	out, elements := tensor{shape, make([]uint64, sizeOf(shape))}, make([]uint64, len(operands))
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
	return refBroadcast(func(e []uint64) uint64 { return e[2-boolBits(e[0] != 0)] }, cond, x, y)
}

func refLogic(op string, x, y tensor) tensor {
	return refBroadcast(func(e []uint64) uint64 {
		a, b := e[0] != 0, e[1] != 0
		return boolBits(op == "and" && a && b || op == "or" && (a || b) || op == "xor" && a != b)
	}, x, y)
}

func refNonZero(f format, a tensor) tensor {
	out := tensor{Shape: []int{0, len(a.Shape)}}
	for flat, b := range a.Bits {
		if f.order(b, 0) != 0 {
			out.Shape[0]++
			for _, i := range coordinates(a.Shape, flat) {
				out.Bits = append(out.Bits, uint64(i))
			}
		}
	}
	return out
}

// alongAxis replaces each row along axis by the k results of f.
func alongAxis(a tensor, axis, k int, f func(row []uint64) []uint64) tensor {
	n, inner := a.Shape[axis], sizeOf(a.Shape[axis+1:])
	out := tensor{Shape: slices.Clone(a.Shape)}
	out.Shape[axis] = k
	out.Bits = make([]uint64, sizeOf(out.Shape))
	for outer := range sizeOf(a.Shape[:axis]) {
		for i := range inner {
			row := make([]uint64, n)
			for j := range row {
				row[j] = a.Bits[(outer*n+j)*inner+i]
			}
			for j, b := range f(row)[:k] {
				out.Bits[(outer*k+j)*inner+i] = b
			}
		}
	}
	return out
}

// refArgBest is ArgMax if direction is 1, and ArgMin if it is -1.
func refArgBest(f format, a tensor, axis, direction int) tensor {
	out := alongAxis(a, axis, 1, func(row []uint64) []uint64 {
		best := slices.IndexFunc(row, f.isNaN)
		if best < 0 {
			best = 0
			for i, b := range row {
				if f.order(b, row[best]) == direction {
					best = i
				}
			}
		}
		return []uint64{uint64(best)}
	})
	out.Shape = slices.Delete(out.Shape, axis, axis+1)
	return out
}

func sortedPositions(f format, row []uint64, direction int) []uint64 {
	positions := make([]uint64, len(row))
	for i := range positions {
		positions[i] = uint64(i)
	}
	slices.SortFunc(positions, func(i, j uint64) int { return cmp.Or(direction*f.order(row[i], row[j]), cmp.Compare(i, j)) })
	return positions
}

func refArgSort(f format, a tensor, axis int) tensor {
	return alongAxis(a, axis, a.Shape[axis], func(row []uint64) []uint64 { return sortedPositions(f, row, 1) })
}

func refTopK(f format, a tensor, k, axis int) (values, positions tensor) {
	var found [][]uint64
	positions = alongAxis(a, axis, k, func(row []uint64) []uint64 {
		found = append(found, sortedPositions(f, row, -1))
		return found[len(found)-1]
	})
	values = alongAxis(a, axis, k, func(row []uint64) (top []uint64) {
		for _, i := range found[0] {
			top = append(top, row[i])
		}
		found = found[1:]
		return top
	})
	return values, positions
}

func refSequenceMask(f format, lengths tensor, maxLen int) tensor {
	out := tensor{Shape: append(slices.Clone(lengths.Shape), maxLen)}
	for _, b := range lengths.Bits {
		for i := range maxLen {
			out.Bits = append(out.Bits, boolBits((!f.signed || f.int(b) > 0) && uint64(i) < b))
		}
	}
	return out
}

func refArange(f format, start, stop, step int) tensor {
	var ints []uint64
	for v := start; step > 0 && v < stop || step < 0 && v > stop; v += step {
		ints = append(ints, uint64(v))
	}
	return refCast(f, format{width: 8, signed: true}, tensor{[]int{len(ints)}, ints})
}
