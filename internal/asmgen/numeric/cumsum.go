package main

import . "github.com/ndkernel/ndkernel/internal/asmgen/vec"

// checkedSums describes the leaf of running sums of integers down columns, which notes any overflow.
func checkedSums(t Type) Leaf {
	return func(m Machine) (least int) {
		ints, lanes := Math{Lanes: m, Type: t}, m.Size()/t.Width
		dst, x, before, dstStride, xStride := m.Arg("dst"), m.Arg("x"), m.Arg("carry"), m.Arg("dstStride"), m.Arg("xStride")
		last, over := m.Address(Mem{Base: m.Arg("n"), Offset: -lanes}), m.Copy(ints.Bits(0))
		at := func(row, i Reg) Mem { return Mem{Base: row, Index: i, Scale: t.Width} }
		Repeat(m, m.Arg("rows"), func() {
			Sweep(m, last, lanes, func(i Reg) Vec {
				a, b := m.Load(t, t, at(before, i)), m.Load(t, t, at(x, i))
				sum := ints.Add(a, b)
				if t.Class == Int {
					m.Assign(over, ints.Or(over, ints.And(ints.Xor(sum, a), ints.Xor(sum, b))))
				} else {
					m.Assign(over, ints.If(ints.Less(sum, a), ints.Bits(t.SignBit()), over))
				}
				return sum
			}, func(i Reg, v Vec) { m.Store(at(dst, i), v, m.Size()) })
			m.Point(before, Mem{Base: dst})
			Advance(m, dstStride, dst)
			Advance(m, xStride, x)
		})
		signed := Math{Lanes: m, Type: Type{Class: Int, Width: t.Width}}
		m.SetResult(m.Bits(t.Width, signed.Less(over, signed.Bits(0))))
		return lanes
	}
}
