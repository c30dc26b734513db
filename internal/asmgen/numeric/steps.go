package main

import (
	"strings"

	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// A form says which operand, if any, is one value for each row. It is spelled as in package numeric.
type form string

const (
	arrays  form = "Arrays"
	scalarY form = "ScalarY"
	scalarX form = "ScalarX"
)

func (f form) swapped() form {
	return map[form]form{arrays: arrays, scalarY: scalarX, scalarX: scalarY}[f]
}

func (o *operation) forms() []form {
	switch {
	case o.takesOne():
		return []form{arrays}
	case o.bounded != nil:
		return []form{scalarY}
	}
	return []form{arrays, scalarY, scalarX}
}

// A step is one loop: an operation on one type, in one form.
type step struct {
	*operation
	Type
	form form
}

func (s step) symbol() string {
	return strings.ToLower(s.name[:1]) + s.name[1:] + title(s.Type) + strings.TrimPrefix(string(s.form), string(arrays))
}

// An input is an operand of a formula.
type input struct {
	name   string // of the argument that points to it
	scalar bool
	index  int // of a scalar, among those of its row
}

func (s step) inputs() []input {
	all := []input{{"x", s.form == scalarX, 0}}
	if !s.takesOne() {
		all = append(all, input{"y", s.form == scalarY, 0})
	}
	if s.bounded != nil {
		all = append(all, input{"y", true, 1})
	}
	return all
}

// pointers names the arguments that move from row to row.
func (s step) pointers() []string {
	if s.takesOne() {
		return []string{"dst", "x"}
	}
	return []string{"dst", "x", "y"}
}

// value emits the formula of a step that gives numbers.
func (s step) value(l Lanes, in []Vec) Vec {
	m := Math{Lanes: l, Type: s.operand()}
	switch {
	case s.unary != nil:
		return s.unary(m, in[0])
	case s.binary != nil:
		return s.binary(m, in[0], in[1])
	}
	return s.bounded(m, in[0], in[1], in[2])
}

// holds emits the formula of a step that gives bools.
func (s step) holds(l Lanes, load func(o input) Vec) Mask {
	x := load(s.inputs()[0])
	if s.test != nil {
		return s.test(Math{Lanes: l, Type: s.Type}, x)
	}
	return l.Compare(s.relation, s.Type, x, load(s.inputs()[1]))
}

// operand returns the type that the formula takes.
func (s step) operand() Type {
	if s.traits&widens != 0 {
		return f64
	}
	return s.Type
}

// lane returns the type that a leaf loads the elements as.
func (s step) lane() Type {
	if s.traits&asFloats != 0 {
		return Type{Class: Int, Width: min(max(2*s.Width, 4), 8)}
	}
	return s.operand()
}

// vector emits the formula of a step that gives numbers, with all that a leaf does to whole lanes round it.
func (s step) vector(l Lanes, in []Vec) Vec {
	switch {
	case s.traits&asFloats != 0:
		f := Math{Lanes: l, Type: Type{Class: Float, Width: s.lane().Width}}
		return f.ToSmallInt(s.binary(f, f.FromSmallInt(in[0]), f.FromSmallInt(in[1])))
	case s.givesAnyNaN():
		return Math{Lanes: l, Type: s.operand()}.Canonical(s.value(l, in))
	}
	return s.value(l, in)
}

// abreast returns how many vectors the main loop of a leaf takes at a time.
func (s step) abreast(m Machine) int {
	if s.compares() || s.traits&asFloats != 0 || s.Width == 2 {
		return 1
	}
	return HowManyAbreast(m, len(s.inputs()), s.vector)
}

// together puts count vectors abreast through a formula.
func (s step) together(l Lanes, count int, load func(o input, k int) Vec, formula func(Lanes, []Vec) Vec) []Vec {
	a, in := NewAbreast(l, count), []Vec(nil)
	for _, o := range s.inputs() {
		in = append(in, a.Gather(func(k int) Vec { return load(o, k) }))
	}
	return a.Parts(formula(a, in))
}

// broadcast returns the lanes that all hold one element.
func (s step) broadcast(m Machine, from Mem) Vec {
	v, wide := m.Broadcast(s.Width, from), Math{Lanes: m, Type: s.lane()}
	if wide.Width == s.Width {
		return v
	} else if s.Class == Float {
		return m.Convert(wide.Type, s.Type, v)
	}
	if v = m.Shift(wide.Width, v, 8*(s.Width-wide.Width)); s.Class == Int { // extend the sign
		v = wide.Sub(wide.Xor(v, wide.Bits(s.SignBit())), wide.Bits(s.SignBit()))
	}
	return v
}

// givesAnyNaN reports whether processors may differ in which NaN the formula gives.
func (s step) givesAnyNaN() bool {
	return s.Class == Float && !s.compares() && s.traits&keepsNaN == 0
}

// leaf describes the vector form of a step. Like Sweep, it computes the last vector of a row first.
func (s step) leaf(m Machine) (least int) {
	result, count := s.Width, m.Size()/s.lane().Width
	if s.compares() {
		result, count = 1, m.Size()
	}
	at, stride := map[string]Reg{}, map[string]Reg{}
	for _, p := range s.pointers() {
		at[p], stride[p] = m.Arg(p), m.Arg(p+"Stride")
	}
	last, abreast := m.Address(Mem{Base: m.Arg("n"), Offset: -count}), s.abreast(m)
	Repeat(m, m.Arg("rows"), func() {
		scalars := map[input]Vec{}
		for _, o := range s.inputs() {
			if o.scalar {
				scalars[o] = s.broadcast(m, Mem{Base: at[o.name], Offset: o.index * s.Width})
			}
		}
		load := func(o input, i Reg, k int) Vec {
			if o.scalar {
				return scalars[o]
			}
			lanes := m.Size() / s.lane().Width
			from := Mem{Base: at[o.name], Index: i, Scale: s.Width, Offset: k * lanes * s.Width}
			if s.operand() != s.Type {
				return m.Convert(s.operand(), s.Type, m.LoadPart(s.Type, s.Type, from, lanes))
			}
			return m.Load(s.lane(), s.Type, from)
		}
		compute := func(i Reg, vectors int) []Vec {
			if k := -1; s.compares() {
				return []Vec{Bools(m, s.Width, func() Mask {
					k++
					return s.holds(m, func(o input) Vec { return load(o, i, k) })
				})}
			}
			return s.together(m, vectors, func(o input, k int) Vec { return load(o, i, k) }, s.vector)
		}
		store := func(i Reg, results []Vec) {
			for k, v := range results {
				if s.Width < s.lane().Width {
					v = m.Convert(s.Type, s.lane(), v)
				}
				m.Store(Mem{Base: at["dst"], Index: i, Scale: result, Offset: k * count * result}, v, count*result)
			}
		}
		final, i := compute(last, 1), m.Int(0)
		if abreast > 1 {
			Below(m, i, m.Address(Mem{Base: last, Offset: (1 - abreast) * count}), abreast*count, func() { store(i, compute(i, abreast)) })
		}
		Below(m, i, last, count, func() { store(i, compute(i, 1)) })
		store(last, final)
		for _, p := range s.pointers() {
			Advance(m, stride[p], at[p])
		}
	})
	return count
}
