package format

import (
	"math"
	"strings"
)

const (
	maxDecimals = 8    // NumPy's precision
	smallest    = 1e-4 // smaller magnitudes are printed with an exponent
	maxSpread   = 1000 // and so are arrays whose magnitudes differ by a larger factor
)

func (t floatType) reals(xs []float64, scalar bool) []string {
	if scalar {
		return []string{t.scalar(xs[0], ".0")}
	}
	return apply(xs, newColumn(t, xs, "").word)
}

func (t floatType) complexes(zs []complex128, scalar bool) []string {
	if scalar {
		re, im := real(zs[0]), t.scalar(imag(zs[0]), "")+"j"
		if re == 0 && !math.Signbit(re) {
			return []string{im}
		}
		return []string{"(" + t.scalar(re, "") + signed(im, "+") + ")"}
	}
	re := newColumn(t, apply(zs, func(z complex128) float64 { return real(z) }), "")
	im := newColumn(t, apply(zs, func(z complex128) float64 { return imag(z) }), "+")
	return apply(zs, func(z complex128) string {
		padded := im.word(imag(z))
		bare := strings.TrimRight(padded, " ")
		return re.word(real(z)) + bare + "j" + padded[len(bare):]
	})
}

// scalar prints x on its own, in full. An integer is followed by point.
func (t floatType) scalar(x float64, point string) string {
	if name := nonFinite(x); name != "" {
		return name
	}
	if size := math.Abs(x); x != 0 && (size < smallest || size >= t.scalarLimit) {
		return t.shortest(x, 'e')
	}
	s := t.shortest(x, 'f')
	if !strings.Contains(s, ".") {
		s += point
	}
	return s
}

// nonFinite returns the name of a NaN or an infinity, and "" for other values.
func nonFinite(x float64) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	}
	return ""
}

// signed puts plus before a number that has no minus sign.
func signed(s, plus string) string {
	if s[0] == '-' {
		return s
	}
	return plus + s
}

// A column is the notation and the widths that the floats of one array share.
type column struct {
	floatType
	plus                 string // the sign of positive numbers
	notation             byte   // 'e' or 'f'
	whole, fraction, exp int    // the widths of a decimal's pieces
}

func newColumn(t floatType, xs []float64, plus string) column {
	c := column{floatType: t, plus: plus, notation: t.notationFor(xs)}
	name := 0
	for _, x := range xs {
		if s := nonFinite(x); s != "" {
			name = max(name, len(signed(s, plus)))
			continue
		}
		d := c.decimal(x)
		c.whole = max(c.whole, len(signed(d.whole, plus)))
		c.fraction = max(c.fraction, len(d.fraction))
		c.exp = max(c.exp, len(d.exp))
	}
	c.whole += max(0, name-c.width())
	return c
}

func (t floatType) notationFor(xs []float64) byte {
	low, high := math.Inf(1), 0.0
	for _, x := range xs {
		if x != 0 && nonFinite(x) == "" {
			low, high = min(low, math.Abs(x)), max(high, math.Abs(x))
		}
	}
	// NumPy compares and divides in the array's own type.
	if high >= t.arrayLimit || low < t.round(smallest) || t.round(high/low) > maxSpread {
		return 'e'
	}
	return 'f'
}

func (c column) width() int {
	n := c.whole + len(".") + c.fraction
	if c.notation == 'e' {
		n += len("e+") + c.exp
	}
	return n
}

// decimal returns the digits that the finite x needs, up to maxDecimals.
func (c column) decimal(x float64) decimal {
	d := cutDecimal(c.shortest(x, c.notation))
	if len(d.fraction) > maxDecimals {
		d = rounded(x, c.notation, maxDecimals)
		d.fraction = strings.TrimRight(d.fraction, "0")
	}
	return d
}

func (c column) word(x float64) string {
	if name := nonFinite(x); name != "" {
		name = signed(name, c.plus)
		return padding(" ", name, c.width()) + name
	}
	d := c.decimal(x)
	end := padding(" ", d.fraction, c.fraction)
	if c.notation == 'e' {
		if len(d.fraction) < c.fraction {
			d = rounded(x, 'e', c.fraction) // true digits, where 'f' leaves blanks
		}
		end = "e" + d.expSign + padding("0", d.exp, c.exp) + d.exp
	}
	whole := signed(d.whole, c.plus)
	return padding(" ", whole, c.whole) + whole + "." + d.fraction + end
}
