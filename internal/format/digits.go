package format

import (
	"math"
	"strconv"
	"strings"

	"github.com/ndkernel/ndkernel/internal/array/half"
)

// floatType describes a binary floating-point type. Its values travel as float64s.
type floatType struct {
	bits   int // of the significand, the hidden one included
	minExp int // of the smallest normal number, as math.Frexp gives it

	// From these magnitudes up, arrays and scalars are printed with an exponent.
	arrayLimit, scalarLimit float64
}

var (
	binary16 = floatType{bits: 11, minExp: -13, arrayLimit: 1e3, scalarLimit: 1e3}
	binary32 = floatType{bits: 24, minExp: -125, arrayLimit: 1e6, scalarLimit: 1e6}
	binary64 = floatType{bits: 53, minExp: -1021, arrayLimit: 1e8, scalarLimit: 1e16}
	// NumPy has no bfloat16. It takes the limits of the other half.
	brain16 = floatType{bits: 8, minExp: -125, arrayLimit: 1e3, scalarLimit: 1e3}
)

func floatOfBits(n int) floatType {
	if n == 32 {
		return binary32
	}
	return binary64
}

// round returns the value of type t nearest to x, as if t could not overflow.
func (t floatType) round(x float64) float64 {
	_, exp := math.Frexp(x)
	shift := t.bits - max(exp, t.minExp)
	return math.Ldexp(math.RoundToEven(math.Ldexp(x, shift)), -shift)
}

// shortest returns the finite x in a notation of strconv, 'e' or 'f', with the fewest
// digits that tell it from every other value of type t.
func (t floatType) shortest(x float64, notation byte) string {
	bits := 64
	switch t {
	case binary32:
		bits = 32
	case binary16: // strconv does not know the halves, but keeps the digits that they find
		x, _ = strconv.ParseFloat(half.NewFloat16(float32(x)).String(), 64)
	case brain16:
		x, _ = strconv.ParseFloat(half.NewBFloat16(float32(x)).String(), 64)
	}
	return strconv.FormatFloat(x, notation, -1, bits)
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
