package main

import "github.com/ndkernel/ndkernel/internal/asmgen/vec"

var bytesType = vec.Type{Class: vec.Uint, Width: 1}

// sweep fills the argument n elements of dst, which have the given width, count at a time. dst may be exactly a source.
func sweep(m vec.Machine, count int, compute func(i vec.Reg) vec.Vec, dst vec.Reg, width int) {
	vec.Sweep(m, m.Address(vec.Mem{Base: m.Arg("n"), Offset: -count}), count, compute, func(i vec.Reg, v vec.Vec) {
		m.Store(vec.Mem{Base: dst, Index: i, Scale: width}, v, count*width)
	})
}

// test describes a range test. Adding MIN-lo turns "x-lo <= hi-lo, unsigned" into
// a signed comparison, the only kind that AVX2 has.
func test(e elem) vec.Leaf {
	if e == f32 || e == f64 {
		return testFloats(e.vecType())
	}
	return func(m vec.Machine) (least int) {
		w, ints := e.width, vec.Math{Lanes: m, Type: vec.Type{Class: vec.Int, Width: e.width}}
		dst, x, sign := m.Arg("dst"), m.Arg("x"), ints.Bits(ints.SignBit())
		shift := ints.Sub(sign, m.Splat(w, m.Arg("p")))
		limit := ints.Add(shift, m.Splat(w, m.Arg("q")))
		inside := ints.Xor(m.Splat(1, m.Arg("r")), m.Constant(1, 1))
		sweep(m, m.Size(), func(i vec.Reg) vec.Vec {
			from := vec.Mem{Base: x, Index: i, Scale: w}
			return ints.Xor(inside, vec.Bools(m, w, func() vec.Mask {
				v := m.Load(ints.Type, ints.Type, from)
				from = from.Plus(m.Size())
				if !e.integer() { // the vector form of Order.twosComplement
					v = ints.If(ints.Less(v, ints.Bits(0)), ints.Sub(sign, v), v)
				}
				return ints.Less(limit, ints.Add(v, shift))
			}))
		}, dst, 1)
		return m.Size()
	}
}

// testFloats describes the range test of floats that the processor can compare. One is in range if clamping leaves it equal.
// Benchmark: "equal floats".
func testFloats(t vec.Type) vec.Leaf {
	return func(m vec.Machine) (least int) {
		ints := vec.Math{Lanes: m, Type: vec.Type{Class: vec.Int, Width: t.Width}}
		bound := func(name string) vec.Vec {
			v := m.Splat(t.Width, m.Arg(name))
			return m.IfNegative(t.Width, v, ints.Sub(ints.Bits(t.SignBit()), v), v)
		}
		dst, x, lo, hi, invert := m.Arg("dst"), m.Arg("x"), bound("p"), bound("q"), m.Splat(1, m.Arg("r"))
		sweep(m, m.Size(), func(i vec.Reg) vec.Vec {
			from := vec.Mem{Base: x, Index: i, Scale: t.Width}
			return ints.Xor(invert, vec.Bools(m, t.Width, func() vec.Mask {
				v := m.Load(t, t, from)
				from = from.Plus(m.Size())
				return m.Compare(vec.Equal, t, v, m.Do(vec.AtMost, t, m.Do(vec.AtLeast, t, v, lo), hi)) // either zero will do
			}))
		}, dst, 1)
		return m.Size()
	}
}

// logic describes op on bytes, each first lowered to 0 or 1.
func logic(op vec.Op) vec.Leaf {
	return func(m vec.Machine) (least int) {
		dst, x, y := m.Arg("dst"), m.Arg("x"), m.Arg("y")
		sweep(m, m.Size(), func(i vec.Reg) vec.Vec {
			truth := func(p vec.Reg) vec.Vec {
				return m.Do(vec.Min, bytesType, m.Load(bytesType, bytesType, vec.Mem{Base: p, Index: i, Scale: 1}), m.Constant(1, 1))
			}
			return m.Do(op, bytesType, truth(x), truth(y))
		}, dst, 1)
		return m.Size()
	}
}

// blend describes the leaf that takes y where the mask x is true, and z elsewhere.
func blend(width int) vec.Leaf {
	return func(m vec.Machine) (least int) {
		dst, x, y, z := m.Arg("dst"), m.Arg("x"), m.Arg("y"), m.Arg("z")
		ints := vec.Math{Lanes: m, Type: vec.Type{Class: vec.Uint, Width: width}}
		sweep(m, m.Size()/width, func(i vec.Reg) vec.Vec {
			load := func(t vec.Type, p vec.Reg) vec.Vec {
				return m.Load(ints.Type, t, vec.Mem{Base: p, Index: i, Scale: t.Width})
			}
			return ints.If(ints.Equal(load(bytesType, x), ints.Bits(0)), load(ints.Type, z), load(ints.Type, y))
		}, dst, width)
		return m.Size() / width
	}
}
