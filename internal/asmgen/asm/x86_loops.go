package asm

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// At addresses base[i+ahead], for elements of width w.
func At(base, i reg.Register, w, ahead int) operand.Mem {
	return operand.Mem{Base: base, Index: i, Scale: uint8(w), Disp: ahead * w}
}

// Strides runs body and advances i by step for as long as i+step <= n. It returns the start of body, and n-step.
func (g *Gen) Strides(i, n reg.Register, step int, body func()) (top operand.LabelRef, last reg.Register) {
	last, top, done := g.Address(operand.Mem{Base: n, Disp: -step}), g.NewLabel("stride"), g.NewLabel("strided")
	g.Op("CMPQ", i, last)
	g.Op("JG", done)
	g.Mark(top)
	body()
	g.Op("ADDQ", Imm(step), i)
	g.Op("CMPQ", i, last)
	g.Op("JLE", top)
	g.Mark(done)
	return top, last
}

// Finish covers [i, n) in steps. The last step is moved back to end at n, so
// nothing outside the operands is touched; body must not mind the repetition.
func (g *Gen) Finish(i, n reg.Register, step int, body func()) {
	top, last := g.Strides(i, n, step, body)
	g.Op("CMPQ", i, n)
	g.Unless("JGE", func() {
		g.Op("MOVQ", last, i)
		g.Op("JMP", top)
	})
}

// Sweep covers the argument n from 0, and returns step: the least n allowed.
func (g *Gen) Sweep(step int, body func(i reg.Register)) int {
	i := g.Copy(Imm(0))
	g.Finish(i, g.Arg("n"), step, func() { body(i) })
	return step
}

// Spans runs body on spans of an extent that is at least one span long. The
// last is moved back to end with the extent, so body must not mind a repeat.
// Each cursor moves by its stride for every unit of the extent. If span is a
// register, so are the cursors' steps.
func (f *File) Spans(extent, span operand.Op, cursors []reg.GPVirtual, strides []operand.Op, body func()) {
	jumps := make([]operand.Op, len(cursors))
	for i, stride := range strides {
		if operand.IsIMM32(span) && operand.IsIMM32(stride) {
			jumps[i] = span.(operand.I32) * stride.(operand.I32)
			continue
		}
		jump := f.Copy(stride)
		if operand.IsIMM32(span) {
			f.IMUL3Q(span, jump, jump)
		} else {
			f.IMULQ(span, jump)
		}
		if jumps[i] = jump; !operand.IsRegister(span) {
			jumps[i] = f.AllocLocal(8)
			f.MOVQ(jump, jumps[i])
		}
	}
	left, top := f.Copy(extent), f.NewLabel("span") // what is left after this span
	f.SUBQ(span, left)
	f.Mark(top)
	body()
	for i, cursor := range cursors {
		f.ADDQ(jumps[i], cursor)
	}
	f.SUBQ(span, left)
	f.JGE(top)
	excess := f.Copy(left)
	f.ADDQ(span, excess)
	f.Unless("JZ", func() {
		for i, cursor := range cursors {
			back := f.Copy(strides[i])
			f.IMULQ(left, back)
			f.ADDQ(back, cursor)
		}
		f.XORQ(left, left)
		f.JMP(top)
	})
}
