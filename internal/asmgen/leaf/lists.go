package main

import (
	"github.com/mmcloughlin/avo/attr"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// lists emits the routines that turn words of bits into positions. Each stores
// more than a word is likely to need, so that it has no branch to mispredict.
func (g *gen) lists(setBits Mem) {
	g.routine("listSparse", avx2, func() Op { return g.list(g.listByBit) }, "listSparse")
	g.routine("listDense", avx2, func() Op { return g.list(func() lister { return g.listByByte(setBits) }) }, "listDense")
	counting := g.StaticGlobal("counting")
	g.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := range 8 {
		g.AddDatum(8*i, U64(0x0706050403020100+uint64(i)*0x0808080808080808))
	}
	g.routine("list", avx512, func() Op { return g.list(func() lister { return g.listByWord(counting) }) }, "listSparse", "listDense")
}

// A lister stores at to the position of each bit of a word, plus first. It may change to and word.
type lister func(to, word, first GPVirtual)

func (g *gen) list(setUp func() lister) Op {
	each, a, x := setUp(), g.Arg("a"), g.Arg("x")
	count, first, most, end := g.Copy(asm.Imm(0)), g.Copy(asm.Imm(0)), g.Arg("bytes"), g.Arg("size")
	g.SHLQ(U8(6), end)
	top := g.NewLabel("word")
	g.Mark(top)
	word, to, set := g.Copy(Mem{Base: x}), g.Address(Mem{Base: a, Index: count, Scale: 4}), g.GP64()
	g.POPCNTQ(word, set)
	g.ADDQ(set, count)
	each(to, word, first)
	g.ADDQ(asm.Imm(8), x)
	g.ADDQ(asm.Imm(64), first)
	g.CMPQ(first, end)
	g.Unless("JE", func() {
		g.CMPQ(count, most)
		g.JLE(top)
	})
	g.SHLQ(U8(16), first)
	g.ORQ(first, count)
	return count
}

func (g *gen) listByBit() lister {
	const atOnce = 3
	return func(to, word, first GPVirtual) {
		top := g.NewLabel("bits")
		g.Mark(top)
		for i := range atOnce {
			bit := g.GP64()
			g.TZCNTQ(word, bit)
			g.ADDQ(first, bit)
			g.MOVL(bit.As32(), Mem{Base: to, Disp: 4 * i})
			g.BLSRQ(word, word)
		}
		g.LEAQ(Mem{Base: to, Disp: 4 * atOnce}, to)
		g.JNZ(top)
	}
}

// counter zeroes vector register 2, and returns what adds step to each of its 4-byte lanes.
func (g *gen) counter(size, step int) (advance func()) {
	g.VPXOR(X2, X2, X2)
	g.VMOVQ(g.Copy(asm.Imm(step)), X3)
	g.VPBROADCASTD(X3, vector(3, size))
	return func() { g.VPADDD(vector(3, size), vector(2, size), vector(2, size)) }
}

func (g *gen) listByByte(setBits Mem) lister {
	table, advance := g.Address(setBits), g.counter(32, 8)
	return func(to, word, _ GPVirtual) {
		for range 8 {
			bits := g.GP64()
			g.MOVBLZX(word.As8(), bits.As32())
			g.SHRQ(U8(8), word)
			g.VPMOVZXBD(Mem{Base: table, Index: bits, Scale: 8}, Y0)
			g.VPADDD(Y2, Y0, Y0)
			g.VMOVDQU(Y0, Mem{Base: to})
			g.POPCNTQ(bits, bits)
			g.LEAQ(Mem{Base: to, Index: bits, Scale: 4}, to)
			advance()
		}
	}
}

func (g *gen) listByWord(counting Mem) lister {
	advance := g.counter(64, 64)
	g.VMOVDQU64(counting, Z4)
	return func(to, word, _ GPVirtual) {
		g.KMOVQ(word, K1)
		g.POPCNTQ(word, word)
		g.VMOVDQA64(Z4, Z0) // zeroing instead would wait for the last value of Z0, on AMD
		g.VPCOMPRESSB(Z4, K1, Z0)
		g.VPMOVZXBD(X0, Y1)
		g.VPADDD(Y2, Y1, Y1)
		g.VMOVDQU(Y1, Mem{Base: to})
		g.CMPQ(word, asm.Imm(8))
		g.Unless("JLE", func() {
			for part := range 4 {
				g.VEXTRACTI32X4(U8(part), Z0, X1)
				g.VPMOVZXBD(X1, Z1)
				g.VPADDD(Z2, Z1, Z1)
				g.VMOVDQU64(Z1, Mem{Base: to, Disp: 64 * part})
			}
		})
		advance()
	}
}
