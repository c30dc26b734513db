package vec

import "math"

// Math is shorthand for formulas on lanes of one type.
type Math struct {
	Lanes
	Type
}

// Unsigned returns the Math that reads the same lanes as unsigned integers.
func (m Math) Unsigned() Math { return Math{m.Lanes, Type{Uint, m.Width}} }

// Bits returns the constant with the given bits.
func (m Math) Bits(bits uint64) Vec { return m.Constant(m.Width, bits&(m.SignBit()<<1-1)) }

// Number returns the constant nearest to x.
func (m Math) Number(x float64) Vec { return m.Bits(m.Encode(x)) }

// Encode returns the bits of the value nearest to x.
func (t Type) Encode(x float64) uint64 {
	switch {
	case t.Class != Float:
		return uint64(int64(x))
	case t.Width == 4:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Add returns a + b.
func (m Math) Add(a, b Vec) Vec { return m.Do(Add, m.Type, a, b) }

// Sub returns a - b.
func (m Math) Sub(a, b Vec) Vec { return m.Do(Sub, m.Type, a, b) }

// Mul returns a * b.
func (m Math) Mul(a, b Vec) Vec { return m.Do(Mul, m.Type, a, b) }

// Div returns a / b.
func (m Math) Div(a, b Vec) Vec { return m.Do(Div, m.Type, a, b) }

// And returns the bits that a and b share.
func (m Math) And(a, b Vec) Vec { return m.Do(And, Type{Uint, m.Width}, a, b) }

// Or returns the bits of either a or b.
func (m Math) Or(a, b Vec) Vec { return m.Do(Or, Type{Uint, m.Width}, a, b) }

// Xor returns the bits in which a and b differ.
func (m Math) Xor(a, b Vec) Vec { return m.Do(Xor, Type{Uint, m.Width}, a, b) }

// Less returns the mask of a < b.
func (m Math) Less(a, b Vec) Mask { return m.Compare(Less, m.Type, a, b) }

// Equal returns the mask of a == b.
func (m Math) Equal(a, b Vec) Mask { return m.Compare(Equal, m.Type, a, b) }

// If returns yes where c holds, and no elsewhere.
func (m Math) If(c Mask, yes, no Vec) Vec { return m.Select(m.Type, c, yes, no) }

// Min returns min(a, b).
func (m Math) Min(a, b Vec) Vec {
	if m.Class == Float || m.Has(Min, m.Type) {
		return m.Do(Min, m.Type, a, b)
	}
	return m.If(m.Less(a, b), a, b)
}

// Max returns max(a, b).
func (m Math) Max(a, b Vec) Vec {
	if m.Class == Float || m.Has(Max, m.Type) {
		return m.Do(Max, m.Type, a, b)
	}
	return m.If(m.Less(a, b), b, a)
}

// Neg returns -x. It changes only the sign of a float.
func (m Math) Neg(x Vec) Vec {
	if m.Class == Float {
		return m.Xor(x, m.Bits(m.SignBit()))
	}
	return m.Sub(m.Bits(0), x)
}

// Abs returns |x|. It changes only the sign of a float.
func (m Math) Abs(x Vec) Vec {
	switch m.Class {
	case Float:
		return m.And(x, m.Bits(m.SignBit()-1))
	case Int:
		return m.Max(x, m.Neg(x))
	}
	return x
}

// NaN returns the one NaN that results hold: positive, quiet, and with no payload.
func (m Math) NaN() Vec { return m.Bits(map[int]uint64{4: 0x7fc << 20, 8: 0x7ff8 << 48}[m.Width]) }

// Canonical replaces every NaN by that one. Processors differ in which NaN an instruction gives.
func (m Math) Canonical(x Vec) Vec {
	switch {
	case m.Class != Float:
		return x
	case m.Has(Fixup, m.Type):
		return m.Do(Fixup, m.Type, m.NaN(), x, m.Bits(fixupTable))
	}
	return m.If(m.Equal(x, x), x, m.NaN())
}

// rounder is so great that floats near it have no fraction, and differ by as much as their bits do.
func (m Math) rounder() Vec { return m.Number(map[int]float64{4: 0x1.8p23, 8: 0x1.8p52}[m.Width]) }

// FromSmallInt turns integers of the same width into floats, with no instruction for
// that. Their magnitude must be under 2**22 for float32, and under 2**51 for float64.
func (m Math) FromSmallInt(x Vec) Vec { return m.Sub(m.Unsigned().Add(x, m.rounder()), m.rounder()) }

// ToSmallInt is the inverse of FromSmallInt.
func (m Math) ToSmallInt(x Vec) Vec { return m.Unsigned().Sub(m.Add(x, m.rounder()), m.rounder()) }

// Saturate truncates floats to integers that are no wider. A value that is out of range gives the nearest, and NaN gives 0.
func Saturate(m Machine, from, to Type, v Vec) Vec {
	f := Math{m, from}
	beyond, highest, zero := math.Ldexp(1, 8*to.Width), uint64(math.MaxUint64), f.Number(0)
	if to.Class == Int {
		beyond, highest = beyond/2, to.SignBit()-1
		v = m.Do(AtLeast, f.Type, f.If(f.Equal(v, v), v, zero), f.Number(-beyond))
	} else {
		v = f.If(f.Less(zero, v), v, zero)
	}
	if to.Width == f.Width { // the highest integer is no float
		return f.If(f.Less(v, f.Number(beyond)), m.Convert(to, f.Type, v), f.Bits(highest))
	}
	via := int32s
	if to.Class == Uint && to.Width == 4 {
		via.Width = 8
	}
	if v = m.Convert(via, f.Type, m.Do(AtMost, f.Type, v, f.Number(beyond-1))); via != to {
		v = m.Convert(to, via, v)
	}
	return v
}
