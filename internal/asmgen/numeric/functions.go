package main

import (
	"math"

	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// The Go loops and all the leaves take the same steps, and so give the same bits. For float32 that rests on
// a comparison of every input (see vec.MulAdd). After any change here, run in internal/kernel/numeric:
//
//	go test -run Functions -everyfloat -timeout 0

// format holds what the functions need to know of a float type.
type format struct {
	fraction, bias int     // the bits of the fraction, and the bias of the exponent
	ln2High        float64 // ln 2 in so few bits that its product with any exponent is exact
	ln2Low         float64 // the rest of ln 2
	lowest         float64 // Exp gives 0 below this
	highest        float64 // and +Inf above this

	// These are Chebyshev fits, lowest power first: of (e**r - 1 - r) / r² for |r| <= ln(2)/2,
	// and in s² of (2 atanh(s)/s - 2) / s² for |s| <= 3 - √8.
	exp, log []float64
}

var formats = map[Type]format{
	f32: {
		fraction: 23, bias: 127, ln2High: 0x1.62e4p-1, ln2Low: math.Ln2 - 0x1.62e4p-1, lowest: -104, highest: 89,
		exp: []float64{0.5, 0.16666576, 0.041666552, 0.008363233, 0.001392625},
		log: []float64{0.66666687, 0.3998878, 0.2957995},
	},
	f64: {
		fraction: 52, bias: 1023, ln2High: 0x1.62e42feep-1, ln2Low: math.Ln2 - 0x1.62e42feep-1, lowest: -746, highest: 710,
		exp: []float64{
			0.5000000000000001, 0.16666666666666669, 0.041666666666623824, 0.008333333333330039, 0.0013888888917367081,
			0.00019841269863171557, 2.4801521057868204e-05, 2.7557268276905696e-06, 2.7620201591031547e-07, 2.5100472505694996e-08,
		},
		log: []float64{
			0.666666666666667, 0.39999999999899505, 0.28571428625975487, 0.2222221113479508,
			0.18182889125261723, 0.15331721600556042, 0.14616449685043406,
		},
	},
}

// mulAdd returns a*b + c. It is fused only for float32, since on some processors Go has no quick way to fuse float64s.
func mulAdd(m Math, a, b, c Vec) Vec {
	if m.Type == f32 {
		return m.Do(MulAdd, m.Type, a, b, c)
	}
	return m.Add(m.Mul(a, b), c)
}

// polynomial takes the coefficients in pairs, which halves the chain of steps that wait for each other.
func polynomial(m Math, x, square Vec, coefficients []float64) Vec {
	switch len(coefficients) {
	case 1:
		return m.Number(coefficients[0])
	case 2:
		return mulAdd(m, x, m.Number(coefficients[1]), m.Number(coefficients[0]))
	}
	return mulAdd(m, square, polynomial(m, x, square, coefficients[2:]), polynomial(m, x, square, coefficients[:2]))
}

// splitExp returns r, a and b, and the whole number k, for which e**x is (1 + r + a*b) * 2**k.
// The low bits of biased are the integer k + bias.
func splitExp(m Math, x Vec, bias int) (r, a, b, k, biased Vec) {
	f := formats[m.Type]
	rounder := m.Number(math.Ldexp(1.5, f.fraction) + float64(bias)) // so great that a sum with it has no fraction
	biased = mulAdd(m, x, m.Number(math.Log2E), rounder)
	k = m.Sub(biased, rounder)
	r = mulAdd(m, k, m.Number(-f.ln2Low), mulAdd(m, k, m.Number(-f.ln2High), x))
	square := m.Mul(r, r)
	return r, square, polynomial(m, r, square, f.exp), k, biased
}

func exp(m Math, x Vec) Vec {
	f := formats[m.Type]
	x = m.Do(AtMost, m.Type, x, m.Number(f.highest))
	r, a, b, k, biased := splitExp(m, x, 2*f.bias)
	p, vanishes := m.Add(mulAdd(m, a, b, r), m.Number(1)), m.Less(x, m.Number(f.lowest))
	if m.Has(Scale, m.Type) {
		return m.Do(Scale, m.Type, m.If(vanishes, m.Number(0), p), k)
	}
	// 2**k may be out of range, but its two halves are not. Only the second product is rounded.
	half := m.Shift(m.Width, m.Shift(m.Width, biased, -1), f.fraction)
	p = m.Mul(m.Mul(p, half), m.Unsigned().Sub(m.Shift(m.Width, biased, f.fraction), half))
	return m.If(vanishes, m.Number(0), p)
}

// sigmoid is e**x far below 0, where 1 + e**x rounds to 1 and e**-x would overflow too soon.
func sigmoid(m Math, x Vec) Vec {
	far := m.Less(x, m.Number(-40))
	e := exp(m, m.If(far, x, m.Sub(m.Number(0), x)))
	return m.If(far, e, m.Div(m.Number(1), m.Add(e, m.Number(1))))
}

// tanh is u / (u+2), where u = e**2|x| - 1 is found without cancelling.
func tanh(m Math, x Vec) Vec {
	f := formats[m.Type]
	size := m.Do(AtMost, m.Type, m.Abs(x), m.Number(20)) // where tanh has reached 1
	r, a, b, _, biased := splitExp(m, m.Add(size, size), f.bias)
	q := m.Add(r, m.Mul(a, b)) // fused, this would differ from its twin for a few small x
	power := m.Shift(m.Width, biased, f.fraction)
	u := mulAdd(m, q, power, m.Sub(power, m.Number(1)))
	return m.Or(m.Div(u, m.Add(u, m.Number(2))), m.And(x, m.Bits(m.SignBit())))
}

// logarithm writes x as (1+d) * 2**k with 1+d between √½ and √2. Then ln(1+d) is 2 atanh(s), for s = d / (d+2).
func logarithm(m Math, x Vec) Vec {
	f, bits := formats[m.Type], m.Unsigned()
	lift := math.Ldexp(1, f.fraction) // makes a denormal normal, and has an integer in its low bits added to it
	denormal := m.Less(x, m.Number(math.Ldexp(1, 1-f.bias)))
	moved := bits.Add(m.If(denormal, m.Mul(x, m.Number(lift)), x), m.Bits(m.Encode(1)-m.Encode(math.Sqrt2/2)))
	k := m.Or(m.Shift(m.Width, moved, -f.fraction), m.Number(lift))
	k = m.Sub(k, m.If(denormal, m.Number(lift+float64(f.bias+f.fraction)), m.Number(lift+float64(f.bias))))
	d := m.Sub(bits.Add(m.And(moved, m.Bits(1<<f.fraction-1)), m.Number(math.Sqrt2/2)), m.Number(1))

	s := m.Div(d, m.Add(d, m.Number(2)))
	square := m.Mul(s, s)
	rest := m.Mul(square, polynomial(m, square, m.Mul(square, square), f.log))
	small := m.Sub(m.Mul(s, m.Sub(d, rest)), m.Mul(k, m.Number(f.ln2Low)))
	y := mulAdd(m, k, m.Number(f.ln2High), m.Sub(d, small))

	y = m.If(m.Less(x, m.Number(math.Inf(1))), y, x)
	y = m.If(m.Less(x, m.Number(0)), m.NaN(), y)
	return m.If(m.Equal(x, m.Number(0)), m.Number(math.Inf(-1)), y)
}
