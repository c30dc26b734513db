package main

import . "github.com/ndkernel/ndkernel/internal/asmgen/vec"

// An operation is a row of the table. It has one of the fields from unary to mirror. If it has call too, the formula is only for the leaves.
type operation struct {
	name  string
	doc   string // completes "NAME is"
	types []Type

	unary    func(m Math, x Vec) Vec
	binary   func(m Math, x, y Vec) Vec
	bounded  func(m Math, x, lo, hi Vec) Vec
	test     func(m Math, x Vec) Mask // gives bools
	relation Relation                 // gives bools
	mirror   string                   // names an earlier operation that is the same with its operands swapped
	call     string                   // names a function of x and y, for the Go loops to call

	bitwise string // the formula in Go for words x and y, whose bytes are all 0 or 1
	traits  traits
	cost    int // roughly how many times as long as Add it takes, if more than once

	// These are for an operation that looks at its operands first. Each function is named in Go, with T for the element type.
	refuses string // reports whether some y is an error
	failure string // the text of that error
	suits   string // reports whether the formula is right for all the operands; if it is not, the Go loop runs
	huge    string // what the Go loop gives in place of the formula for an angle %s that the leaves do not suit
}

// traits are facts about an operation that save code, or ask for a check.
type traits uint8

const (
	commutes traits = 1 << iota // its operands may be swapped
	signless                    // signed integers may use the loops of unsigned ones
	keepsNaN                    // it passes on the bits of a NaN in the same way on every processor
	asFloats                    // the formula takes integers as floats
	widens                      // the formula takes float32s as float64s
	goOnly                      // there are no leaves, and so no formula
	chains                      // it is so short that floats gain by taking it in a chain, with the steps around it
)

// operations is the one table of elementwise steps. From a row come the constant in package
// numeric, the Go loops, and the leaves of every tier. A name may have a row for each kind of type.
var operations = []operation{
	{name: "Add", doc: "x + y", types: reals, binary: Math.Add, traits: commutes | signless | chains},
	{name: "Sub", doc: "x - y", types: reals, binary: Math.Sub, traits: signless | chains},
	{name: "Mul", doc: "x * y", types: reals, binary: Math.Mul, traits: commutes | signless | chains},
	{name: "Div", doc: "x / y", types: floats, binary: Math.Div, traits: chains, cost: 4},
	{name: "FloorDiv", doc: "x / y, rounded down", types: floats, binary: floatQuotient, call: "floatFloorDivide", suits: "smallQuotients[T]", cost: 8},
	dividing("FloorDiv", quotient, "arith.FloorDivide"),
	{name: "Mod", doc: "what FloorDiv leaves, with the sign of y", types: floats, binary: floatRemainder, call: "floatModulo", suits: "smallQuotients[T]", cost: 8},
	dividing("Mod", remainder, "modulo"),
	{name: "Pow", doc: "x**y", types: []Type{f32}, binary: power(roughPower), traits: widens, cost: 32},
	{name: "Pow", types: []Type{f64}, binary: power(precisePower), cost: 32},
	{name: "Pow", types: integers, call: "integerPower", traits: goOnly, refuses: "hasNegative[T]", failure: "an integer is raised to a negative power"},
	{name: "Minimum", doc: "min(x, y), as in Go", types: reals, binary: Math.Min, bitwise: "x & y", traits: commutes | chains},
	{name: "Maximum", doc: "max(x, y), as in Go", types: reals, binary: Math.Max, bitwise: "x | y", traits: commutes | chains},
	{name: "Clip", doc: "x raised to lo, and then lowered to hi. Its form is ScalarY, and y holds lo and then hi", types: reals, bounded: clip, traits: chains},

	{name: "Less", doc: "x < y", types: reals, relation: Less, traits: chains},
	{name: "LessEqual", doc: "x <= y", types: reals, relation: LessEqual, traits: chains},
	{name: "Greater", doc: "x > y", types: reals, mirror: "Less", traits: chains},
	{name: "GreaterEqual", doc: "x >= y", types: reals, mirror: "LessEqual", traits: chains},
	{name: "Equal", doc: "x == y", types: reals, relation: Equal, bitwise: "x ^ y ^ ones", traits: commutes | signless | chains},
	{name: "NotEqual", doc: "x != y", types: reals, relation: NotEqual, bitwise: "x ^ y", traits: commutes | signless | chains},
	{name: "IsFinite", doc: "whether x is neither infinite nor NaN", types: reals, test: isFinite, traits: signless},

	{name: "Neg", doc: "-x", types: reals, unary: Math.Neg, traits: signless | keepsNaN | chains},
	{name: "Abs", doc: "|x|", types: reals, unary: Math.Abs, traits: keepsNaN | chains},
	{name: "Sign", doc: "-1, 0 or 1, as x is less than 0, equal or greater", types: reals, unary: sign, traits: chains},
	{name: "Ceil", doc: "the least whole number that is at least x", types: reals, unary: ceiling, traits: signless | chains},
	{name: "Floor", doc: "the greatest whole number that is at most x", types: reals, unary: whole(Floor), traits: signless | chains},
	{name: "Round", doc: "the nearest whole number, with ties to even", types: reals, unary: whole(Round), traits: signless | chains},
	{name: "Sqrt", doc: "the square root", types: floats, unary: func(m Math, x Vec) Vec { return m.Do(Sqrt, m.Type, x) }, traits: chains, cost: 4},
	{name: "Exp", doc: "e**x", types: floats, unary: exp, cost: 8},
	{name: "Log", doc: "the natural logarithm", types: floats, unary: logarithm, cost: 8},
	{name: "Log1p", doc: "the natural logarithm of 1 + x", types: floats, unary: logOfOnePlus, cost: 12},
	{name: "Sigmoid", doc: "1 / (1 + e**-x)", types: floats, unary: sigmoid, cost: 8},
	{name: "Tanh", doc: "the hyperbolic tangent", types: floats, unary: tanh, cost: 8},
	{name: "Sin", doc: "the sine", types: floats, unary: sine(0), suits: "smallAngles[T]", huge: "sineOfHuge(%s, 0)", cost: 16},
	{name: "Cos", doc: "the cosine", types: floats, unary: sine(1), suits: "smallAngles[T]", huge: "sineOfHuge(%s, 1)", cost: 16},

	{name: "ExpDiff", doc: "Exp of x - y, for softmax", types: floats, binary: func(m Math, x, y Vec) Vec { return exp(m, m.Sub(x, y)) }, cost: 8},
	{name: "sumError", doc: "what rounding loses from x + y", types: []Type{f64}, binary: sumError, traits: commutes},
}

// dividing returns the row of a division of integers.
func dividing(name string, formula func(m Math, x, y Vec) Vec, call string) operation {
	return operation{
		name: name, types: integers, binary: formula, call: call, traits: asFloats,
		refuses: "hasZero[T]", failure: "an integer is divided by 0", suits: "smallIntegers[T]",
	}
}

func (o *operation) compares() bool { return o.relation != "" || o.mirror != "" || o.test != nil }

func (o *operation) takesOne() bool { return o.unary != nil || o.test != nil }

func isFinite(m Math, x Vec) Mask { return m.Equal(m.Sub(x, x), m.Number(0)) }

// sign gives 0 for -0, as NumPy does.
func sign(m Math, x Vec) Vec {
	zero := m.Number(0)
	switch m.Class {
	case Uint:
		return m.Min(x, m.Number(1))
	case Int:
		return m.Max(m.Min(x, m.Number(1)), m.Number(-1))
	}
	return m.If(m.Less(zero, x), m.Number(1), m.If(m.Less(x, zero), m.Number(-1), m.Abs(x)))
}

func ceiling(m Math, x Vec) Vec { return m.Neg(whole(Floor)(m, m.Neg(x))) }

// clip leaves an x that equals a bound as it is, as NumPy does, so -0 stays -0.
func clip(m Math, x, lo, hi Vec) Vec {
	if m.Class != Float {
		return m.Min(m.Max(x, lo), hi)
	}
	if !m.Has(LowerTo, m.Type) {
		x = m.If(m.Equal(x, lo), x, m.Max(x, lo))
		return m.If(m.Equal(x, hi), x, m.Min(x, hi))
	}
	x = m.Do(LowerTo, m.Type, m.Do(RaiseTo, m.Type, x, lo), hi)
	return m.If(m.Equal(lo, lo), m.If(m.Equal(hi, hi), x, hi), lo)
}

// quotient is exact for whole numbers that have a few bits to spare: rounding moves x/y by less than 1/y.
func quotient(m Math, x, y Vec) Vec { return m.Do(Floor, m.Type, m.Div(x, y)) }

func remainder(m Math, x, y Vec) Vec { return m.Sub(x, m.Mul(quotient(m, x, y), y)) }

// floatQuotient takes one off where rounding has made the quotient one too many.
func floatQuotient(m Math, x, y Vec) Vec {
	q := quotient(m, x, y)
	return m.If(m.Less(m.Do(MulAdd, m.Type, q, m.Neg(y), x), m.Number(0)), m.Sub(q, m.Number(1)), q)
}

// floatRemainder is exact, because it rounds once. Rounding may have made the quotient one too many.
func floatRemainder(m Math, x, y Vec) Vec {
	r := m.Do(MulAdd, m.Type, quotient(m, x, y), m.Neg(y), x)
	return m.If(m.Less(r, m.Number(0)), m.Add(r, y), r)
}

// whole returns the formula that rounds floats with op, and leaves integers alone.
func whole(op Op) func(Math, Vec) Vec {
	return func(m Math, x Vec) Vec {
		if m.Class != Float {
			return x
		}
		return m.Do(op, m.Type, x)
	}
}

// sumError is Knuth's two-sum.
func sumError(m Math, x, y Vec) Vec {
	sum := m.Add(x, y)
	fromY := m.Sub(sum, x)
	return m.Add(m.Sub(x, m.Sub(sum, fromY)), m.Sub(y, fromY))
}
