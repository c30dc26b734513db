package main

import (
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// counts emits the routines that count a mask and turn it into words of bits.
func (g *gen) counts() {
	count, toBits := g.Slot("countLeaves", "countFunc"), g.Slot("bitsLeaves", "bitsFunc")
	for _, t := range asm.X86Tiers {
		g.leaf("count", t, 1, func() { g.words(t, false) }, count)
		g.leaf("bits", t, 1, func() { g.words(t, true) }, toBits)
	}
}

// words counts the bytes that are not 0 in n runs of 64, and if asked stores each run as a word of bits.
func (g *gen) words(t asm.Tier, store bool) {
	var a GPVirtual
	if store {
		a = g.Arg("words")
	}
	x, count := g.Arg("mask"), g.Copy(asm.Imm(0))
	g.VPXOR(X1, X1, X1)
	g.Repeat(g.InFrame("n"), func() {
		word := g.GP64()
		if t == asm.AVX512 {
			g.VPCMPB(U8(4), Mem{Base: x}, Z1, K1) // not equal
			g.KMOVQ(K1, word)
		} else {
			upper := g.GP64()
			for i, half := range []GPVirtual{word, upper} {
				g.VPCMPEQB(Mem{Base: x, Disp: 32 * i}, Y1, Y0)
				g.VPMOVMSKB(Y0, half.As32())
			}
			g.SHLQ(U8(32), upper)
			g.ORQ(upper, word)
			g.NOTQ(word)
		}
		if store {
			g.MOVQ(word, Mem{Base: a})
			g.ADDQ(asm.Imm(8), a)
		}
		g.POPCNTQ(word, word)
		g.ADDQ(word, count)
		g.ADDQ(asm.Imm(64), x)
	})
	g.SetResult(count)
}
