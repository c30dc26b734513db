package opstest

import (
	"math"
	"math/big"
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// split returns the lengths before, of and after an axis.
func (a tensor) split(axis int) (outer, n, inner int) {
	return ref.Size(a.Shape[:axis]), a.Shape[axis], ref.Size(a.Shape[axis+1:])
}

func (a tensor) resized(axis, n int) tensor {
	shape := slices.Clone(a.Shape)
	shape[axis] = n
	return tensor{shape, make([]uint64, ref.Size(shape))}
}

// pickAlong chooses k positions of each row along axis, and returns the elements there too.
func pickAlong(a tensor, axis, k int, choose func(row []uint64) []int) (values, positions tensor) {
	outer, n, inner := a.split(axis)
	values, positions = a.resized(axis, k), a.resized(axis, k)
	for o := range outer {
		for i := range inner {
			row := make([]uint64, n)
			for j := range row {
				row[j] = a.Bits[(o*n+j)*inner+i]
			}
			for j, at := range choose(row)[:k] {
				values.Bits[(o*k+j)*inner+i], positions.Bits[(o*k+j)*inner+i] = row[at], uint64(at)
			}
		}
	}
	return values, positions
}

// stableOrder sorts the positions under n.
func stableOrder(n int, compare func(i, j int) int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		if c := compare(i, j); c != 0 {
			return c
		}
		return i - j
	})
	return order
}

// refFirst is BottomK if direction is 1, and TopK if it is -1.
func refFirst(f ref.Format, a tensor, k, axis, direction int) (values, positions tensor) {
	return pickAlong(a, axis, k, func(row []uint64) []int {
		return stableOrder(len(row), func(i, j int) int { return direction * f.Order(row[i], row[j]) })
	})
}

// refFirstIn is ArgMax of a mask if want is true, and otherwise ArgMin.
func refFirstIn(mask tensor, axis int, want bool) tensor {
	_, at := pickAlong(mask, axis, 1, func(row []uint64) []int {
		return []int{max(slices.IndexFunc(row, func(b uint64) bool { return (b != 0) == want }), 0)}
	})
	return tensor{slices.Delete(at.Shape, axis, axis+1), at.Bits}
}

func refSearchSorted(f ref.Format, sorted, values tensor, right bool) tensor {
	return values.mapped(func(v uint64) (place uint64) {
		for _, b := range sorted.Bits {
			place += ref.Bit(f.Order(b, v) < int(ref.Bit(right)))
		}
		return place
	})
}

func refIsIn(f ref.Format, a, set tensor) tensor {
	return a.mapped(func(v uint64) uint64 {
		return ref.Bit(!f.IsNaN(v) && slices.ContainsFunc(set.Bits, func(b uint64) bool { return f.Order(b, v) == 0 }))
	})
}

// refUnique returns the values, first positions, inverse and counts.
func refUnique(f ref.Format, a tensor) []tensor {
	out := refUniqueAlong(f, tensor{[]int{len(a.Bits)}, a.Bits}, 0)
	out[2].Shape = a.Shape
	return out
}

func refUniqueAlong(f ref.Format, a tensor, axis int) []tensor {
	outer, n, inner := a.split(axis)
	rows := make([][]uint64, n)
	for i, b := range a.Bits {
		rows[i/inner%n] = append(rows[i/inner%n], b)
	}
	compare := func(i, j int) int { return slices.CompareFunc(rows[i], rows[j], f.Order) }
	var first, counts []uint64
	inverse := make([]uint64, n)
	for _, i := range stableOrder(n, compare) {
		if len(first) == 0 || compare(int(first[len(first)-1]), i) != 0 || len(a.Shape) > 1 && slices.ContainsFunc(rows[i], f.IsNaN) {
			first, counts = append(first, uint64(i)), append(counts, 0)
		}
		inverse[i] = uint64(len(first) - 1)
		counts[inverse[i]]++
	}
	values := a.resized(axis, len(first))
	values.Bits = values.Bits[:0]
	for o := range outer {
		for _, i := range first {
			values.Bits = append(values.Bits, rows[i][o*inner:][:inner]...)
		}
	}
	return []tensor{values, {[]int{len(first)}, first}, {[]int{n}, inverse}, {[]int{len(first)}, counts}}
}

func refUnravel(flat tensor, shape []int) tensor {
	out := tensor{Shape: append(slices.Clone(flat.Shape), len(shape))}
	for _, position := range flat.Bits {
		for axis, n := range shape {
			out.Bits = append(out.Bits, position/uint64(ref.Size(shape[axis+1:]))%uint64(n))
		}
	}
	return out
}

// refReduceBy also reports whether every result fits the type, as no mean of integers does. It gives every NaN as all ones.
func refReduceBy(f ref.Format, op nd.Op, v tensor, groups []uint64, n int) (out tensor, fits bool) {
	out, fits = v.resized(0, n), true
	if op == nd.Mean && f.Fraction == 0 {
		return out, false
	}
	columns := ref.Size(v.Shape[1:])
	terms := make([][]uint64, len(out.Bits))
	for i, b := range v.Bits {
		at := int(groups[i/columns])*columns + i%columns
		terms[at] = append(terms[at], b)
	}
	for i, t := range terms {
		switch {
		case len(t) == 0 && op == nd.Mul:
			out.Bits[i] = f.Cast(ref.Format{Width: 1}, 1)
		case len(t) == 0:
		case f.Fraction > 0:
			out.Bits[i] = reduceFloats(f, op, t)
		default:
			exact := reduceIntegers(f, op, t)
			out.Bits[i] = new(big.Int).And(exact, new(big.Int).SetUint64(f.Mask())).Uint64()
			fits = fits && integer(f, out.Bits[i]).Cmp(exact) == 0
		}
	}
	return out, fits
}

func integer(f ref.Format, b uint64) *big.Int {
	if f.Signed {
		return big.NewInt(f.Int(b))
	}
	return new(big.Int).SetUint64(b)
}

func reduceIntegers(f ref.Format, op nd.Op, terms []uint64) *big.Int {
	total := integer(f, terms[0])
	for _, b := range terms[1:] {
		switch x := integer(f, b); {
		case op == nd.Add:
			total.Add(total, x)
		case op == nd.Mul:
			total.Mul(total, x)
		case (x.Cmp(total) < 0) == (op == nd.Min):
			total = x
		}
	}
	return total
}

func reduceFloats(f ref.Format, op nd.Op, terms []uint64) uint64 {
	total := map[nd.Op]float64{nd.Mul: 1, nd.Min: math.Inf(1), nd.Max: math.Inf(-1)}[op]
	scaled, scale := 0.0, math.Exp2(-math.Floor(math.Log2(float64(len(terms))))-1)
	for _, b := range terms {
		switch x := f.Float(b); op {
		case nd.Mul:
			total *= x
		case nd.Min:
			total = min(total, x)
		case nd.Max:
			total = max(total, x)
		default:
			total, scaled = total+x, scaled+float64(x*scale)
		}
		if f.Width == 4 && op == nd.Mul {
			total = float64(float32(total))
		}
	}
	if op == nd.Mean {
		if total /= float64(len(terms)); math.IsInf(total, 0) || math.IsNaN(total) {
			total = scaled / float64(len(terms)) / scale
		}
	}
	return f.Cast(ref.Format{Width: 8, Signed: true, Fraction: 52}, math.Float64bits(total))
}
