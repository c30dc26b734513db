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
	if _, apart := m.Lanes.(unfused); m.Type == f32 && !apart {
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

// nearestWhole returns the whole number k that is nearest to x times a factor. The low bits of biased are the integer k + bias.
func nearestWhole(m Math, x Vec, factor float64, bias int) (k, biased Vec) {
	rounder := m.Number(math.Ldexp(1.5, formats[m.Type].fraction) + float64(bias)) // so great that a sum with it has no fraction
	biased = mulAdd(m, x, m.Number(factor), rounder)
	return m.Sub(biased, rounder), biased
}

// splitExp returns r, a and b, and k and biased as nearestWhole does, for which e**x is (1 + r + a*b) * 2**k.
func splitExp(m Math, x Vec, bias int) (r, a, b, k, biased Vec) {
	f := formats[m.Type]
	k, biased = nearestWhole(m, x, math.Log2E, bias)
	r = mulAdd(m, k, m.Number(-f.ln2Low), mulAdd(m, k, m.Number(-f.ln2High), x))
	square := m.Mul(r, r)
	return r, square, polynomial(m, r, square, f.exp), k, biased
}

func exp(m Math, x Vec) Vec {
	f := formats[m.Type]
	x = m.Do(AtMost, m.Type, x, m.Number(f.highest))
	r, a, b, k, biased := splitExp(m, x, 2*f.bias)
	return scaleExp(m, m.Add(mulAdd(m, a, b, r), m.Number(1)), m.Less(x, m.Number(f.lowest)), k, biased)
}

// scaleExp returns p * 2**k, or 0 where that vanishes. The bias is twice that of the type.
func scaleExp(m Math, p Vec, vanishes Mask, k, biased Vec) Vec {
	if m.Has(Scale, m.Type) {
		return m.Do(Scale, m.Type, m.If(vanishes, m.Number(0), p), k)
	}
	// 2**k may be out of range, but its two halves are not. Only the second product is rounded.
	fraction := formats[m.Type].fraction
	half := m.Shift(m.Width, m.Shift(m.Width, biased, -1), fraction)
	p = m.Mul(m.Mul(p, half), m.Unsigned().Sub(m.Shift(m.Width, biased, fraction), half))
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

// splitLog writes a positive x as (1+d) * 2**k with 1+d between √½ and √2.
func splitLog(m Math, x Vec) (d, k Vec) {
	f, bits := formats[m.Type], m.Unsigned()
	lift := math.Ldexp(1, f.fraction) // makes a denormal normal, and has an integer in its low bits added to it
	denormal := m.Less(x, m.Number(math.Ldexp(1, 1-f.bias)))
	moved := bits.Add(m.If(denormal, m.Mul(x, m.Number(lift)), x), m.Bits(m.Encode(1)-m.Encode(math.Sqrt2/2)))
	k = m.Or(m.Shift(m.Width, moved, -f.fraction), m.Number(lift))
	k = m.Sub(k, m.If(denormal, m.Number(lift+float64(f.bias+f.fraction)), m.Number(lift+float64(f.bias))))
	return m.Sub(bits.Add(m.And(moved, m.Bits(1<<f.fraction-1)), m.Number(math.Sqrt2/2)), m.Number(1)), k
}

// logarithm rests on ln(1+d) being 2 atanh(s), for s = d / (d+2).
func logarithm(m Math, x Vec) Vec {
	f := formats[m.Type]
	d, k := splitLog(m, x)
	s := m.Div(d, m.Add(d, m.Number(2)))
	square := m.Mul(s, s)
	rest := m.Mul(square, polynomial(m, square, m.Mul(square, square), f.log))
	small := m.Sub(m.Mul(s, m.Sub(d, rest)), m.Mul(k, m.Number(f.ln2Low)))
	return specialLogs(m, x, mulAdd(m, k, m.Number(f.ln2High), m.Sub(d, small)))
}

// specialLogs returns y where x is positive and finite, and elsewhere the logarithm of x.
func specialLogs(m Math, x, y Vec) Vec {
	y = m.If(m.Less(x, m.Number(math.Inf(1))), y, x)
	y = m.If(m.Less(x, m.Number(0)), m.NaN(), y)
	return m.If(m.Equal(x, m.Number(0)), m.Number(math.Inf(-1)), y)
}

// logOfOnePlus makes up for what rounding has taken from 1 + x.
func logOfOnePlus(m Math, x Vec) Vec {
	u := m.Add(x, m.Number(1))
	lost := m.Div(m.Sub(x, m.Sub(u, m.Number(1))), u) // NaN if u is 0 or infinite
	y := m.Add(logarithm(m, u), m.If(m.Equal(lost, lost), lost, m.Number(0)))
	return m.If(m.Equal(x, m.Number(0)), x, y)
}

// lessQuarterTurns returns x - k*π/2, for a whole k of up to 20 bits. It takes π/2 in parts. All the products but the last are
// exact: for a float64 because the parts have 33 bits, and for a float32 because they are fused, and fit the float64 that Go uses for that.
func lessQuarterTurns(m Math, x, k Vec) Vec {
	times := func(part float64) Vec { return m.Mul(k, m.Number(part)) }
	if m.Type == f32 {
		x = mulAdd(m, k, m.Number(0x1.777a5cp-25), mulAdd(m, k, m.Number(-0x1.921fb6p+0), x))
		return m.Sub(x, times(-0x1.ee59dap-50))
	}
	x = m.Sub(m.Sub(x, times(0x1.921fb544p+0)), times(0x1.0b4611a6p-34))
	return m.Sub(x, m.Add(times(0x1.3198a2ep-69), times(0x1.b839a252049c1p-104)))
}

// unfused is the Lanes on which mulAdd rounds twice, so that the Go loop is sure to agree with the leaves.
type unfused struct{ Lanes }

// sine returns the formula of the sine of x plus some quarter turns, for |x| under 2**20.
// It takes whole quarter turns from x, and sums the Taylor series of what is left.
func sine(quarters int) func(Math, Vec) Vec {
	return func(fused Math, x Vec) Vec {
		m := Math{Lanes: unfused{fused.Lanes}, Type: fused.Type}
		var series [2][]float64 // in r², of (cos r - 1) / r² and (sin r - r) / r³
		for n, term := 2, -0.5; n < 2+2*m.Width; n++ {
			series[n%2] = append(series[n%2], term)
			term /= float64((n + 1) * (1 - n%2*2))
		}
		k, biased := nearestWhole(m, x, 2/math.Pi, quarters)
		r := lessQuarterTurns(fused, x, k)
		square := m.Mul(r, r)
		fourth := m.Mul(square, square)
		cos := mulAdd(m, square, polynomial(m, square, fourth, series[0]), m.Number(1))
		sin := mulAdd(m, m.Mul(r, square), polynomial(m, square, fourth, series[1]), r)
		y := m.If(m.Unsigned().Equal(m.And(biased, m.Bits(1)), m.Bits(0)), sin, cos)
		y = m.Xor(y, m.And(m.Shift(m.Width, biased, 8*m.Width-2), m.Bits(m.SignBit())))
		if quarters == 0 { // keep the sign of -0
			return m.If(m.Equal(x, m.Number(0)), x, y)
		}
		return y
	}
}
