package main

import (
	"encoding/binary"

	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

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
				m.Assign(over, ints.Or(over, overflow(ints, sum, a, b)))
				return sum
			}, func(i Reg, v Vec) { m.Store(at(dst, i), v, m.Size()) })
			m.Point(before, Mem{Base: dst})
			Advance(m, dstStride, dst)
			Advance(m, xStride, x)
		})
		reportOverflow(m, t, over)
		return lanes
	}
}

// checkedRowSums describes the same along rows, for integers of 4 or 8 bytes. It takes whole vectors only.
// Each lane adds the one before it, then the one 2 before, and so on.
func checkedRowSums(t Type) Leaf {
	return func(m Machine) (least int) {
		ints, lanes := Math{Lanes: m, Type: t}, m.Size()/t.Width
		dst, x, carry, dstStride, xStride := m.Arg("dst"), m.Arg("x"), m.Arg("carry"), m.Arg("dstStride"), m.Arg("xStride")
		// table returns a vector that has a number in each 4 bytes, given the lane that they are in and their place in it.
		table := func(number func(lane, word int) int) Vec {
			var data []byte
			for i := range m.Size() / 4 {
				data = binary.LittleEndian.AppendUint32(data, uint32(number(4*i/t.Width, i%(t.Width/4))))
			}
			return m.Load(t, t, Mem{Base: m.Data(data)})
		}
		var earlier, exists []Vec
		for back := 1; back < lanes; back *= 2 {
			earlier = append(earlier, table(func(lane, word int) int { return max(lane-back, 0)*t.Width/4 + word }))
			exists = append(exists, table(func(lane, _ int) int { return -min(lane/back, 1) }))
		}
		final, over := table(func(_, word int) int { return (lanes-1)*t.Width/4 + word }), m.Copy(ints.Bits(0))
		Repeat(m, m.Arg("rows"), func() {
			total, i := m.Copy(m.Broadcast(t.Width, Mem{Base: carry})), m.Int(0)
			Below(m, i, m.Arg("n"), lanes, func() {
				terms := m.Load(t, t, Mem{Base: x, Index: i, Scale: t.Width})
				own := terms
				for k := range earlier {
					own = ints.Add(own, ints.And(m.Permute(own, earlier[k]), exists[k]))
				}
				sum := ints.Add(total, own)
				m.Store(Mem{Base: dst, Index: i, Scale: t.Width}, sum, m.Size())
				m.Assign(total, ints.Add(total, m.Permute(own, final)))
				m.Assign(over, ints.Or(over, overflow(ints, sum, ints.Sub(sum, terms), terms)))
			})
			m.Point(carry, Mem{Base: carry, Offset: t.Width})
			Advance(m, dstStride, dst)
			Advance(m, xStride, x)
		})
		reportOverflow(m, t, over)
		return lanes
	}
}

// widenedSums describes the leaf of running sums of float32s down columns, whose totals in carry are float64s.
func widenedSums(m Machine) (least int) {
	dst, x, carry, dstStride, xStride := m.Arg("dst"), m.Arg("x"), m.Arg("carry"), m.Arg("dstStride"), m.Arg("xStride")
	wide, lanes := Math{Lanes: m, Type: f64}, m.Size()/8
	last := m.Address(Mem{Base: m.Arg("n"), Offset: -lanes})
	Repeat(m, m.Arg("rows"), func() {
		Sweep(m, last, lanes, func(i Reg) Vec {
			term := m.Convert(f64, f32, m.LoadPart(f32, f32, Mem{Base: x, Index: i, Scale: 4}, lanes))
			return wide.Canonical(wide.Add(m.Load(f64, f64, Mem{Base: carry, Index: i, Scale: 8}), term))
		}, func(i Reg, sum Vec) {
			m.Store(Mem{Base: carry, Index: i, Scale: 8}, sum, m.Size())
			m.Store(Mem{Base: dst, Index: i, Scale: 4}, m.Convert(f32, f64, sum), 4*lanes)
		})
		Advance(m, dstStride, dst)
		Advance(m, xStride, x)
	})
	m.SetResult(m.Int(0))
	return lanes
}

// overflow has the top bit set in the lanes where sum = a + b has overflowed.
func overflow(m Math, sum, a, b Vec) Vec {
	if m.Class == Int {
		return m.And(m.Xor(sum, a), m.Xor(sum, b))
	}
	return m.If(m.Less(sum, a), m.Bits(m.SignBit()), m.Bits(0))
}

// reportOverflow has the leaf return 0 unless a lane of over has its top bit set.
func reportOverflow(m Machine, t Type, over Vec) {
	signed := Math{Lanes: m, Type: Type{Class: Int, Width: t.Width}}
	m.SetResult(m.Bits(t.Width, signed.Less(over, signed.Bits(0))))
}
