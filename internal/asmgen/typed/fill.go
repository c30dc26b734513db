package main

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
	"github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// stringMove emits the leaf that copies n bytes from x to dst with one instruction, which avo lacks.
func stringMove(g *asm.Gen) (least int) {
	dst, x, n := g.Arg("dst"), g.Arg("x"), g.Arg("n")
	used := []operand.Op{reg.RDI, reg.RSI, reg.RCX}
	for i, from := range []operand.Op{dst, x, n} {
		g.MOVQ(from, used[i])
	}
	g.Instruction(&ir.Instruction{Opcode: "REP"})
	g.Instruction(&ir.Instruction{Opcode: "MOVSB", Inputs: used, Outputs: used})
	return 1
}

// fill describes the leaf that fills each row with an element of its own. All but the first and last stores of a row are aligned.
func fill(width int) vec.Leaf {
	return func(m vec.Machine) (least int) {
		dst, x, dstStep, xStep, lanes := m.Arg("dst"), m.Arg("x"), m.Arg("dstStep"), m.Arg("xStep"), m.Size()/width
		last := m.Address(vec.Mem{Base: m.Arg("n"), Offset: -lanes})
		vec.Repeat(m, m.Arg("rows"), func() {
			v, i := m.Broadcast(width, vec.Mem{Base: x}), m.ToAligned(dst, width)
			store := func(i vec.Reg) { m.Store(vec.Mem{Base: dst, Index: i, Scale: width}, v, m.Size()) }
			store(0)
			vec.Below(m, i, last, lanes, func() { store(i) })
			store(last)
			vec.Advance(m, dstStep, dst)
			vec.Advance(m, xStep, x)
		})
		return lanes
	}
}

// runs describes the leaf that repeats each element by its count. It stores one
// vector whatever the count, and for a longer run aligned pairs of them.
func runs(width int) vec.Leaf {
	return func(m vec.Machine) (least int) {
		dst, x, counts, n, step, room := m.Arg("dst"), m.Arg("x"), m.Arg("counts"), m.Arg("n"), m.Arg("step"), m.Arg("room")
		size, i, at, stop := m.Size(), m.Int(0), m.Int(0), m.NewLabel()
		lanes := m.Int(size / width)
		vec.Below(m, i, n, 1, func() {
			count, stored := m.LoadInt(vec.Mem{Base: counts, Index: i, Scale: 8}), m.NewLabel()
			m.JumpIf(count, vec.Less, 0, stop)
			m.JumpIf(room, vec.Less, count, stop) // so that the sum cannot overflow
			end := m.Address(vec.Mem{Base: at, Index: count, Scale: 1})
			m.JumpIf(room, vec.Less, end, stop)
			v, to := m.Broadcast(width, vec.Mem{Base: x}), m.Address(vec.Mem{Base: dst, Index: at, Scale: width})
			m.Store(vec.Mem{Base: to}, v, size)
			m.JumpIf(count, vec.LessEqual, lanes, stored)
			j := m.ToAligned(to, width)
			vec.Below(m, j, count, 2*size/width, func() {
				pair := vec.Mem{Base: to, Index: j, Scale: width}
				m.Store(pair, v, size)
				m.Store(pair.Plus(size), v, size)
			})
			m.Mark(stored)
			m.Point(at, vec.Mem{Base: end})
			vec.Advance(m, step, x)
		})
		m.Mark(stop)
		m.StoreInt(vec.Mem{Base: m.Arg("written")}, at)
		m.SetResult(i)
		return 1
	}
}

// ramp describes the leaf that continues, to n elements, the progression in the first two vectors of dst.
func ramp(e elem) vec.Leaf {
	return func(m vec.Machine) (least int) {
		t, dst, lanes := e.vecType(), m.Arg("dst"), m.Size()/e.width
		v := m.Load(t, t, vec.Mem{Base: dst, Offset: m.Size()})
		step, i := m.Do(vec.Sub, t, v, m.Load(t, t, vec.Mem{Base: dst})), m.Int(lanes)
		vec.Below(m, i, m.Arg("n"), lanes, func() {
			m.Store(vec.Mem{Base: dst, Index: i, Scale: e.width}, v, m.Size())
			m.Assign(v, m.Do(vec.Add, t, v, step))
		})
		return 2 * lanes
	}
}
