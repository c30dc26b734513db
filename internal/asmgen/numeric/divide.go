package main

import . "github.com/ndkernel/ndkernel/internal/asmgen/vec"

// byConstant describes the leaf of FloorDiv or Mod whose y is a numeric.divisor.
func (s step) byConstant(m Machine) (least int) {
	dst, x, y, dstStride, xStride := m.Arg("dst"), m.Arg("x"), m.Arg("y"), m.Arg("dstStride"), m.Arg("xStride")
	ints, halves, lanes := Math{Lanes: m, Type: s.Type}, Math{Lanes: m, Type: Type{Class: Uint, Width: 2}}, m.Size()/s.Width
	value, factor, shift := m.Broadcast(s.Width, Mem{Base: y}), m.Broadcast(2, Mem{Base: y, Offset: 8}), m.Broadcast(8, Mem{Base: y, Offset: 16})
	high := func(v Vec) Vec { return m.Do(MulHigh, halves.Type, v, factor) }
	unsigned := func(v Vec) Vec {
		switch s.Width {
		case 1:
			return halves.Or(high(halves.And(v, halves.Bits(0xff))), m.Shift(2, high(m.Shift(2, v, -8)), 8))
		case 2: // the factor has a 17th bit
			t := high(v)
			v = halves.Add(m.Shift(2, halves.Sub(v, t), -1), t)
		}
		return m.ShiftBy(s.Width, v, shift)
	}
	quotient := func(v Vec) Vec {
		if s.Class == Uint {
			return unsigned(v)
		}
		flip := ints.If(ints.Less(v, ints.Bits(0)), ints.Number(-1), ints.Bits(0)) // the complement of a negative number rounds the right way
		return ints.Xor(unsigned(ints.Xor(v, flip)), flip)
	}
	last := m.Address(Mem{Base: m.Arg("n"), Offset: -lanes})
	Repeat(m, m.Arg("rows"), func() {
		Sweep(m, last, lanes, func(i Reg) Vec {
			switch v := m.Load(s.Type, s.Type, Mem{Base: x, Index: i, Scale: s.Width}); {
			case s.name == "FloorDiv":
				return quotient(v)
			case s.Width > 2:
				return ints.And(v, ints.Sub(value, ints.Bits(1)))
			default:
				return ints.Sub(v, ints.Mul(quotient(v), value))
			}
		}, func(i Reg, v Vec) { m.Store(Mem{Base: dst, Index: i, Scale: s.Width}, v, m.Size()) })
		Advance(m, dstStride, dst)
		Advance(m, xStride, x)
	})
	return lanes
}
