package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// A tier is an instruction set, with the size of its vectors in bytes.
type tier struct {
	name string
	size int
}

var (
	avx2   = tier{"AVX2", 32}
	avx512 = tier{"AVX512", 64}
	tiers  = []tier{avx2, avx512}
)

// gen emits one function for one tier.
type gen struct {
	tier
	*asm.File
}

// op is Op for operands that may be a vec.
func (g *gen) op(name string, operands ...operand.Op) {
	for i, o := range operands {
		if v, ok := o.(vec); ok {
			operands[i] = v.Register
		}
	}
	g.Op(name, operands...)
}

// at addresses base[i+ahead], for elements of width w.
func at(base, i reg.Register, w, ahead int) operand.Mem {
	return operand.Mem{Base: base, Index: i, Scale: uint8(w), Disp: ahead * w}
}

// strides runs body and advances i by step for as long as i+step <= n. It returns the start of body, and n-step.
func (g *gen) strides(i, n reg.Register, step int, body func()) (top operand.LabelRef, last reg.Register) {
	last, top, done := g.Address(operand.Mem{Base: n, Disp: -step}), g.NewLabel("stride"), g.NewLabel("strided")
	g.op("CMPQ", i, last)
	g.op("JG", done)
	g.Mark(top)
	body()
	g.op("ADDQ", asm.Imm(step), i)
	g.op("CMPQ", i, last)
	g.op("JLE", top)
	g.Mark(done)
	return top, last
}

// finish covers [i, n) in steps. The last step is moved back to end at n, so
// nothing outside the operands is touched; body must not mind the repetition.
func (g *gen) finish(i, n reg.Register, step int, body func()) {
	top, last := g.strides(i, n, step, body)
	g.op("CMPQ", i, n)
	g.Unless("JGE", func() {
		g.op("MOVQ", last, i)
		g.op("JMP", top)
	})
}

// sweep covers the argument n from 0, and returns step: the least n allowed.
func (g *gen) sweep(step int, body func(i reg.Register)) int {
	i := g.Copy(asm.Imm(0))
	g.finish(i, g.Arg("n"), step, func() { body(i) })
	return step
}
