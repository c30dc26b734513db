package ref

import (
	"cmp"
	"math"
	"math/big"
)

// Format says how the bits of a real number or a boolean stand for its value.
// Its methods take and return bit patterns, in the low bits of a uint64.
type Format struct {
	Name     string
	Width    int // in bytes
	Signed   bool
	Fraction int  // in bits, or 0 if it is not a float
	Finite   bool // it is a float with no infinities, which saturates instead
}

// The 8-bit floats.
var (
	Float8E4M3 = Format{Name: "float8_e4m3fn", Width: 1, Signed: true, Fraction: 3, Finite: true}
	Float8E5M2 = Format{Name: "float8_e5m2", Width: 1, Signed: true, Fraction: 2}
)

// Mask returns a pattern of all ones.
func (f Format) Mask() uint64 { return math.MaxUint64 >> (64 - 8*f.Width) }

// Sign returns the pattern of the top bit alone.
func (f Format) Sign() uint64 { return 1 << (8*f.Width - 1) }

// Inf returns the pattern of infinity, or of the largest number if f is Finite. Those above it are NaNs.
func (f Format) Inf() uint64 {
	if f.Finite {
		return f.Sign() - 2
	}
	return f.Sign() - 1<<f.Fraction
}

func (f Format) bias() int { return int(f.Inf() >> f.Fraction / 2) }

// IsNaN reports whether b is a NaN.
func (f Format) IsNaN(b uint64) bool { return f.Fraction > 0 && b&^f.Sign() > f.Inf() }

// Int decodes a signed integer.
func (f Format) Int(b uint64) int64 {
	if b&f.Sign() != 0 {
		b |= ^f.Mask()
	}
	return int64(b)
}

// Float decodes a float.
func (f Format) Float(b uint64) float64 {
	exponent, fraction := int(b&^f.Sign()>>f.Fraction), b&(1<<f.Fraction-1)
	var v float64
	switch {
	case f.IsNaN(b):
		return math.NaN()
	case b&^f.Sign() == f.Inf() && !f.Finite:
		v = math.Inf(1)
	case exponent == 0:
		v = math.Ldexp(float64(fraction), 1-f.bias()-f.Fraction)
	default:
		v = math.Ldexp(float64(fraction+1<<f.Fraction), exponent-f.bias()-f.Fraction)
	}
	if b&f.Sign() != 0 {
		return -v
	}
	return v
}

// Order compares two elements as a sort does: NaN equals itself, and is above the rest.
func (f Format) Order(a, b uint64) int {
	switch {
	case f.IsNaN(a) || f.IsNaN(b):
		return cmp.Compare(Bit(f.IsNaN(a)), Bit(f.IsNaN(b)))
	case f.Fraction > 0:
		return cmp.Compare(f.Float(a), f.Float(b))
	case f.Signed:
		return cmp.Compare(f.Int(a), f.Int(b))
	}
	return cmp.Compare(a, b)
}

// Nearest rounds x to a float, ties to even. It changes x.
func (f Format) Nearest(x *big.Float) uint64 {
	sign := f.Sign() * Bit(x.Signbit())
	switch {
	case x.IsInf():
		return sign | f.Inf()
	case x.Sign() == 0:
		return sign
	}
	exponent := max(x.MantExp(nil)-1, 1-f.bias())
	if exponent > f.bias()+1 {
		return sign | f.Inf()
	}
	units := x.SetMantExp(x.Abs(x), f.Fraction-exponent) // in the last place
	whole, _ := units.Uint64()
	if c := units.Cmp(new(big.Float).SetMantExp(new(big.Float).SetUint64(2*whole+1), -1)); c > 0 || c == 0 && whole%2 == 1 {
		whole++
	}
	return sign | min(uint64(exponent+f.bias()-1)<<f.Fraction+whole, f.Inf())
}

// Cast converts b from another format, as nd.Cast does. It gives every NaN as all ones.
func (f Format) Cast(from Format, b uint64) uint64 {
	exact := new(big.Float).SetPrec(128)
	switch {
	case from.IsNaN(b):
		return f.Mask() * Bit(f.Fraction > 0)
	case from.Fraction > 0:
		exact.SetFloat64(from.Float(b))
	case f.Fraction == 0 && from.Signed:
		return uint64(from.Int(b)) & f.Mask()
	case f.Fraction == 0:
		return b & f.Mask()
	case from.Signed:
		exact.SetInt64(from.Int(b))
	default:
		exact.SetUint64(b)
	}
	if f.Fraction > 0 {
		return f.Nearest(exact)
	}
	if f.Signed {
		v, _ := exact.Int64() // truncates and saturates
		return uint64(min(max(v, f.Int(f.Sign())), f.Int(f.Sign()-1))) & f.Mask()
	}
	v, _ := exact.Uint64()
	return min(v, f.Mask())
}

// Bit returns 1 for true and 0 for false.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
