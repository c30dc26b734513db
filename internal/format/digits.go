package format

import (
	"math"
	"strconv"
	"strings"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

// floatType describes a binary floating-point type. Its values travel as float64s.
type floatType struct {
	dtype.Type

	// From these magnitudes up, arrays and scalars are printed with an exponent.
	arrayLimit, scalarLimit float64
}

// floatOf describes a float type, or the parts of a complex one. The small floats that NumPy lacks take the limits of its float16.
func floatOf(t dtype.Type) floatType {
	switch {
	case t.IsSmallFloat():
		return floatType{t, 1e3, 1e3}
	case t == dtype.Float32 || t == dtype.Complex64:
		return floatType{dtype.Float32, 1e6, 1e6}
	}
	return floatType{dtype.Float64, 1e8, 1e16}
}

// round returns the value of type t nearest to x, as if t could not overflow.
func (t floatType) round(x float64) float64 {
	_, exp := math.Frexp(x)
	shift := t.Precision() - max(exp, t.MinExp())
	return math.Ldexp(math.RoundToEven(math.Ldexp(x, shift)), -shift)
}

// shortest returns the finite x in a notation of strconv, 'e' or 'f', with the fewest
// digits that tell it from every other value of type t.
func (t floatType) shortest(x float64, notation byte) string {
	if t.Type == dtype.Float32 {
		return strconv.FormatFloat(x, notation, -1, 32)
	}
	if t.IsSmallFloat() { // strconv does not know these, but keeps the digits that they find
		x, _ = strconv.ParseFloat(t.Small(float32(x)).String(), 64)
	}
	return strconv.FormatFloat(x, notation, -1, 64)
}

// AppendFloat appends x as Python writes a float: with a point or an exponent, and with
// the fewest digits that read back as x in a float of the given size, directly or by way of float64.
func AppendFloat(text []byte, x float64, bits int) []byte {
	if name := nonFinite(x); name != "" {
		return append(text, name...)
	}
	if size := math.Abs(x); size == 0 || size >= smallest && size < 1e16 {
		// Here a float32's digits are exact in a float64, or have at most 12 decimals.
		// Those cannot come within a float64's error of a point halfway between two float32s.
		if text = strconv.AppendFloat(text, x, 'f', -1, bits); x == math.Trunc(x) {
			return append(text, ".0"...)
		}
		return text
	}
	short := strconv.AppendFloat(text, x, 'e', -1, bits)
	if bits == 32 {
		if wide, _ := strconv.ParseFloat(string(short[len(text):]), 64); float32(wide) != float32(x) {
			return strconv.AppendFloat(text, x, 'e', -1, 64)
		}
	}
	return short
}

// A decimal is a number's text in pieces: -1.25e+07 is "-1", "25", "+" and "07".
type decimal struct{ whole, fraction, expSign, exp string }

func cutDecimal(s string) decimal {
	var d decimal
	s, exp, scientific := strings.Cut(s, "e")
	if scientific {
		d.expSign, d.exp = exp[:1], exp[1:]
	}
	d.whole, d.fraction, _ = strings.Cut(s, ".")
	return d
}

// rounded returns x with exactly the given number of decimals.
func rounded(x float64, notation byte, decimals int) decimal {
	return cutDecimal(strconv.FormatFloat(x, notation, decimals, 64))
}
