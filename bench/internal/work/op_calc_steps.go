package work

import (
	"math"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// This file has the steps of package calc that no row races against Python.

// Step is an elementwise step. Its operands are such that no type overflows.
func (k reals[T, N]) Step() {
	type V = calc.Value[T]
	type step struct {
		formula func(x, y V) V
		loop    func(out, x, y []N)
	}
	three, float := k.scalar(3), k.Type.IsFloat()
	mod := func(x, y N) N {
		if float {
			return N(math.Mod(float64(x), float64(y)))
		}
		return x - x/y*y
	}
	s := variant(k.call, map[spec.Via]step{
		"Sub":           {V.Sub, func(out, x, y []N) { combine(out, x, y, func(x, y N) N { return x - y }) }},
		"Mod":           {V.Mod, func(out, x, y []N) { combine(out, x, y, mod) }},
		"Minimum":       {V.Minimum, func(out, x, y []N) { combine(out, x, y, func(x, y N) N { return min(x, y) }) }},
		"AddScalar":     {func(x, _ V) V { return x.AddScalar(three) }, func(out, x, _ []N) { convert(out, x, func(v N) N { return v + 3 }) }},
		"SubScalar":     {func(x, _ V) V { return x.SubScalar(three) }, func(out, x, _ []N) { convert(out, x, func(v N) N { return v - 3 }) }},
		"MulScalar":     {func(x, _ V) V { return x.MulScalar(three) }, func(out, x, _ []N) { convert(out, x, func(v N) N { return v * 3 }) }},
		"ModScalar":     {func(x, _ V) V { return x.ModScalar(three) }, func(out, x, _ []N) { convert(out, x, func(v N) N { return mod(v, 3) }) }},
		"MinimumScalar": {func(x, _ V) V { return x.MinimumScalar(three) }, func(out, x, _ []N) { convert(out, x, func(v N) N { return min(v, 3) }) }},
		"MaximumScalar": {func(x, _ V) V { return x.MaximumScalar(three) }, func(out, x, _ []N) { convert(out, x, func(v N) N { return max(v, 3) }) }},
		"Abs":           {func(x, _ V) V { return x.Abs() }, func(out, x, _ []N) { convert(out, x, func(v N) N { return max(v, 0) - min(v, 0) }) }},
		"Floor": {func(x, _ V) V { return x.Floor() }, func(out, x, _ []N) {
			convert(out, x, func(v N) N { return N(math.Floor(float64(v))) })
		}},
		"Round": {func(x, _ V) V { return x.Round() }, func(out, x, _ []N) {
			convert(out, x, func(v N) N { return N(math.RoundToEven(float64(v))) })
		}},
		"Cast": {func(x, _ V) V { return calc.Cast[T](calc.Cast[int32](x)) }, func(out, x, _ []N) {
			convert(out, x, func(v N) N { return N(int32(v)) })
		}},
	})
	a, x := k.inputIn("a", 0, 32)
	b, y := k.inputIn("b", 1, 8, k.shape...)
	computes[T](k.call, func() V { return s.formula(calc.Of(a), calc.Of(b)) })
	loop(k.call, func(out []N) { s.loop(out, x(), y()) })
}

// Condition is a step that gives booleans.
func (k reals[T, N]) Condition() {
	type V = calc.Value[T]
	type step struct {
		arrays func(x, y V) calc.Cond
		scalar func(x V, y T) calc.Cond
		loop   func(out []bool, x, y []N)
	}
	s := variant(k.call, map[spec.Via]step{
		"Less":         {V.Less, V.LessScalar, func(m []bool, x, y []N) { combine(m, x, y, func(x, y N) bool { return x < y }) }},
		"LessEqual":    {V.LessEqual, V.LessEqualScalar, func(m []bool, x, y []N) { combine(m, x, y, func(x, y N) bool { return x <= y }) }},
		"Greater":      {V.Greater, V.GreaterScalar, func(m []bool, x, y []N) { combine(m, x, y, func(x, y N) bool { return x > y }) }},
		"GreaterEqual": {V.GreaterEqual, V.GreaterEqualScalar, func(m []bool, x, y []N) { combine(m, x, y, func(x, y N) bool { return x >= y }) }},
		"Equal":        {V.Equal, V.EqualScalar, func(m []bool, x, y []N) { combine(m, x, y, func(x, y N) bool { return x == y }) }},
		"NotEqual":     {V.NotEqual, V.NotEqualScalar, func(m []bool, x, y []N) { combine(m, x, y, func(x, y N) bool { return x != y }) }},
		"IsNaN": {
			func(x, _ V) calc.Cond { return x.IsNaN() }, func(x V, _ T) calc.Cond { return x.IsNaN() },
			func(m []bool, x, _ []N) { convert(m, x, isNaN[N]) },
		},
	})
	a, x := k.inputIn("a", 0, 8)
	b, y := k.inputIn("b", 4, 4, k.shape...)
	if four := k.scalar(4); k.Count%2 == 1 {
		computes[bool](k.call, func() calc.Cond { return s.scalar(calc.Of(a), four) })
	} else {
		computes[bool](k.call, func() calc.Cond { return s.arrays(calc.Of(a), calc.Of(b)) })
	}
	loop(k.call, func(out []bool) { s.loop(out, x(), y()) })
}

// Product is Prod, of ones. Its formula is built once, outside the timing.
func (k reals[T, N]) Product() {
	_, n, inner := k.around()
	a, x := k.inputIn("a", 1, 1)
	product := calc.Of(a).Prod(k.Axis).Keep()
	ours(k.call, product.Eval)
	into(k.call, product.EvalInto)
	loop(k.call, func(out []N) { fold(out, x(), n, inner, func(v N) N { return v }, func(a, b N) N { return a * b }) })
}

// Store adds a constant to an array in place, through views that undo each other.
func (k reals[T, N]) Store() {
	a, _ := k.inputIn("a", 0, 8, k.shape...)
	one := k.scalar(1)
	k.writes(func() error {
		return calc.Of(a).Add(calc.Const(one)).Transpose().Get(nd.Ellipsis()).Transpose().Reshape(k.shape...).Store(a)
	})
	loop(k.call, func(out []N) { convert(out, out, func(v N) N { return v + 1 }) })
}

// Conditions combines masks in one formula, and stores it in the first.
func (k masks) Conditions() {
	a, _ := k.mask("a", k.shape...)
	b, y := k.mask("b")
	c, z := k.mask("c", k.shape...)
	k.writes(func() error {
		x, y, z := calc.Mask(a), calc.Mask(b), calc.Mask(c)
		return x.Xor(y.And(z.Not()).Or(x)).Transpose().Get(nd.Ellipsis()).Transpose().Reshape(k.shape...).Store(a)
	})
	loop(k.call, func(out []bool) {
		z := z()
		for i, y := range y() {
			out[i] = out[i] != (y && !z[i] || out[i])
		}
	})
}

// AllTrue is All, built once.
func (k masks) AllTrue() {
	_, n, inner := k.around()
	a, x := k.mask("a")
	all := calc.Mask(a).All(k.Axis).Keep()
	ours(k.call, all.Eval)
	into(k.call, all.EvalInto)
	loop(k.call, func(out []bool) {
		fold(out, x(), n, inner, func(v bool) bool { return v }, func(a, b bool) bool { return a && b })
	})
}
