package main

import (
	"math"

	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// power returns the formula of x**y with the special cases of C's pow, given one for an x that is not negative.
func power(positive func(m Math, x, y Vec) Vec) func(m Math, x, y Vec) Vec {
	return func(m Math, x, y Vec) Vec {
		isWhole := func(v Vec) Mask { return m.Equal(m.Do(Floor, m.Type, v), v) }
		size := positive(m, m.Abs(x), y)
		size = m.If(m.Equal(m.Abs(x), m.Number(1)), m.Number(1), size)
		size = m.If(m.Equal(y, m.Number(0)), m.Number(1), size)
		signed := m.Or(size, m.If(isWhole(m.Mul(y, m.Number(0.5))), m.Number(0), m.And(x, m.Bits(m.SignBit()))))
		root := m.If(m.Less(x, m.Number(0)), m.If(m.Less(m.Number(math.Inf(-1)), x), m.NaN(), size), size)
		return m.If(isWhole(y), signed, root)
	}
}

// roughPower loses up to 8 bits in the range of float32, which a float64 can spare.
func roughPower(m Math, x, y Vec) Vec { return exp(m, m.Mul(y, logarithm(m, x))) }

// precisePower carries each value as a sum of two float64s. So a power that a float64 can hold, such as 10**2, is exact.
func precisePower(m Math, x, y Vec) Vec {
	f := formats[m.Type]
	log, logLow := preciseLog(m, x)
	z, zLow := exactProduct(m, y, specialLogs(m, x, log))
	zLow = m.If(m.Less(m.Abs(z), m.Number(-f.lowest)), mulAdd(m, y, logLow, zLow), m.Number(0))

	z = m.Do(AtMost, m.Type, z, m.Number(f.highest))
	k, biased := nearestWhole(m, z, math.Log2E, 2*f.bias)
	r, rLow := exactSum(m, mulAdd(m, k, m.Number(-f.ln2High), z), mulAdd(m, k, m.Number(-f.ln2Low), zLow))
	square := m.Mul(r, r)
	rest := mulAdd(m, square, polynomial(m, r, square, f.exp), mulAdd(m, r, rLow, rLow))
	p, pLow := exactSum(m, m.Number(1), r)
	return scaleExp(m, m.Add(p, m.Add(pLow, rest)), m.Less(z, m.Number(f.lowest)), k, biased)
}

// preciseLog is logarithm to 64 bits, for a positive and finite x. 2 atanh(s) is 2s + s³ (2/3 + 2s²/5 + ...).
func preciseLog(m Math, x Vec) (log, low Vec) {
	const twoThirds, twoThirdsLow = 0x1.5555555555555p-1, 2.0/3 - 0x1.5555555555555p-1
	var series []float64
	for n := 5.0; n <= 25; n += 2 {
		series = append(series, 2/n)
	}
	f := formats[m.Type]
	d, k := splitLog(m, x)
	divisor, divisorLow := exactSum(m, m.Number(2), d)
	s := m.Div(d, divisor)
	low = m.Div(m.Sub(m.Do(MulAdd, m.Type, m.Neg(s), divisor, d), m.Mul(s, divisorLow)), divisor) // what s lacks

	square, squareLow := exactProduct(m, s, s)
	low = m.Div(m.Add(low, low), m.Sub(m.Number(1), square))
	low = mulAdd(m, k, m.Number(f.ln2Low), low)
	factor, factorLow := exactSum(m, m.Number(twoThirds), m.Mul(square, polynomial(m, square, m.Mul(square, square), series)))
	cube, cubeLow := exactProduct(m, s, square)
	low = mulAdd(m, mulAdd(m, s, squareLow, cubeLow), factor, low)
	low = mulAdd(m, m.Add(factorLow, m.Number(twoThirdsLow)), cube, low)
	rest, restLow := exactProduct(m, cube, factor)
	low, log = m.Add(low, restLow), m.Mul(k, m.Number(f.ln2High))
	for _, term := range []Vec{m.Add(s, s), rest} {
		var lost Vec
		log, lost = exactSum(m, log, term)
		low = m.Add(low, lost)
	}
	return exactSum(m, log, low)
}

// exactSum returns a + b, and what rounding has lost from it. Unless a is 0, it must not be the smaller.
func exactSum(m Math, a, b Vec) (sum, low Vec) {
	sum = m.Add(a, b)
	return sum, m.Sub(b, m.Sub(sum, a))
}

func exactProduct(m Math, a, b Vec) (product, low Vec) {
	product = m.Mul(a, b)
	return product, m.Do(MulAdd, m.Type, a, b, m.Neg(product))
}
