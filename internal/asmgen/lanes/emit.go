package main

import (
	"fmt"
	"log"
	"reflect"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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
	ctx    *build.Context
	labels int
}

// op emits the instruction of that name, so that names can be composed from
// widths. avo still checks the operands, which are in Go's order: result last.
func (g *gen) op(name string, operands ...operand.Op) {
	method := reflect.ValueOf(g.ctx).MethodByName(name)
	if !method.IsValid() {
		log.Fatalf("no instruction %s", name)
	}
	args := make([]reflect.Value, len(operands))
	for i, o := range operands {
		if v, ok := o.(vec); ok {
			o = v.Register
		}
		args[i] = reflect.ValueOf(o)
	}
	method.Call(args)
}

// param loads an argument.
func (g *gen) param(name string) reg.GPVirtual {
	r := g.ctx.GP64()
	g.ctx.Load(g.ctx.Param(name), r)
	return r
}

// gp returns a new register holding o, or o's address if it is memory.
func (g *gen) gp(o operand.Op) reg.GPVirtual {
	r := g.ctx.GP64()
	if operand.IsMem(o) {
		g.op("LEAQ", o, r)
	} else {
		g.op("MOVQ", o, r)
	}
	return r
}

func imm(v int) operand.Op { return operand.I32(v) }

// at addresses base[i+ahead], for elements of width w.
func at(base, i reg.Register, w, ahead int) operand.Mem {
	return operand.Mem{Base: base, Index: i, Scale: uint8(w), Disp: ahead * w}
}

func (g *gen) label(name string) operand.LabelRef {
	g.labels++
	return operand.LabelRef(fmt.Sprint(name, g.labels))
}

func (g *gen) mark(l operand.LabelRef) { g.ctx.Label(string(l)) }

// repeat runs body count times, which must be at least once.
func (g *gen) repeat(count reg.Register, body func()) {
	left, top := g.gp(count), g.label("repeat")
	g.mark(top)
	body()
	g.op("DECQ", left)
	g.op("JNZ", top)
}

// strides runs body and advances i by step for as long as i+step <= n.
func (g *gen) strides(i, n reg.Register, step int, body func()) {
	last, top, done := g.gp(operand.Mem{Base: n, Disp: -step}), g.label("stride"), g.label("strided")
	g.op("CMPQ", i, last)
	g.op("JG", done)
	g.mark(top)
	body()
	g.op("ADDQ", imm(step), i)
	g.op("CMPQ", i, last)
	g.op("JLE", top)
	g.mark(done)
}

// finish covers [i, n) in steps. The last step is moved back to end at n, so
// nothing outside the operands is touched; body must not mind the repetition.
func (g *gen) finish(i, n reg.Register, step int, body func()) {
	last, top, done := g.gp(operand.Mem{Base: n, Disp: -step}), g.label("step"), g.label("stepped")
	back := g.label("back")
	g.op("CMPQ", i, last)
	g.op("JG", back)
	g.mark(top)
	body()
	g.op("ADDQ", imm(step), i)
	g.op("CMPQ", i, last)
	g.op("JLE", top)
	g.mark(back)
	g.op("CMPQ", i, n)
	g.op("JGE", done)
	g.op("MOVQ", last, i)
	g.op("JMP", top)
	g.mark(done)
}

// sweep covers the argument n from 0, and returns step: the least n allowed.
func (g *gen) sweep(step int, body func(i reg.Register)) int {
	i := g.gp(imm(0))
	g.finish(i, g.param("n"), step, func() { body(i) })
	return step
}
