package main

import (
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// lists emits the routines that turn words of bits into positions. Each stores
// more than a word is likely to need, so that it has no branch to mispredict.
func (g *gen) lists() {
	sparse, dense := g.Slot("listSparseLeaves", "listFunc"), g.Slot("listDenseLeaves", "listFunc")
	g.leaf("listSparse", asm.AVX2, 0, func() { g.list(g.listByBit) }, sparse)
	g.leaf("listDense", asm.AVX2, 0, func() { g.list(g.listByByte) }, dense)
	g.leaf("list", asm.AVX512, 0, func() { g.list(g.listByWord) }, sparse, dense)
}

// A lister stores, from the address to, the position of each bit of the word at from, of
// which there are set. The word's first position is first plus skip.
type lister func(to, from Mem, set, first Register, skip int)

// list takes four words at a time while it can, and then one.
func (g *gen) list(setUp func() lister) {
	each, a, x := setUp(), g.Arg("positions"), g.Arg("words")
	count, first, most, left, done := g.Copy(asm.Imm(0)), g.Copy(asm.Imm(0)), g.Arg("most"), g.Arg("n"), g.NewLabel("done")
	for _, words := range []int{4, 1} {
		top := g.NewLabel("words")
		g.Mark(top)
		g.CMPQ(count, most)
		g.JG(done)
		g.CMPQ(left, asm.Imm(words))
		g.Unless("JL", func() {
			for i := range words {
				word, set := Mem{Base: x, Disp: 8 * i}, g.GP64()
				g.POPCNTQ(word, set)
				each(Mem{Base: a, Index: count, Scale: 4}, word, set, first, 64*i)
				g.ADDQ(set, count)
			}
			g.ADDQ(asm.Imm(8*words), x)
			g.ADDQ(asm.Imm(64*words), first)
			g.SUBQ(asm.Imm(words), left)
			g.JMP(top)
		})
	}
	g.Mark(done)
	g.SHRQ(U8(6), first)
	g.Store(count, g.Return("count"))
	g.Store(first, g.Return("read"))
}

func (g *gen) listByBit() lister {
	const atOnce = 3
	return func(list, from Mem, _, first Register, skip int) {
		to, word, top := g.Address(list), g.Copy(from), g.NewLabel("bits")
		g.Mark(top)
		for i := range atOnce {
			bit := g.GP64()
			g.TZCNTQ(word, bit)
			g.LEAL(indexed(bit, first, skip), bit.As32())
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

func (g *gen) listByByte() lister {
	table, advance := g.setBits(), g.counter(32, 8)
	return func(list, from Mem, _, _ Register, _ int) {
		to := g.Address(list)
		for i := range 8 {
			bits := g.GP64()
			g.MOVBLZX(from.Offset(i), bits.As32())
			g.VPMOVZXBD(Mem{Base: table, Index: bits, Scale: 8}, Y0)
			g.VPADDD(Y2, Y0, Y0)
			g.VMOVDQU(Y0, Mem{Base: to})
			g.POPCNTQ(bits, bits)
			g.LEAQ(Mem{Base: to, Index: bits, Scale: 4}, to)
			advance()
		}
	}
}

// listByWord packs the positions of a whole word at once. Benchmark: "mask sparse".
func (g *gen) listByWord() lister {
	counting := make([]byte, 64)
	for i := range counting {
		counting[i] = byte(i)
	}
	advance := g.counter(64, 64)
	g.VMOVDQU64(g.Table(counting), Z4)
	return func(to, from Mem, set, _ Register, _ int) {
		g.KMOVQ(from, K1)
		g.VMOVDQA64(Z4, Z0) // zeroing instead would wait for the last value of Z0, on AMD
		g.VPCOMPRESSB(Z4, K1, Z0)
		g.VPMOVZXBD(X0, Y1)
		g.VPADDD(Y2, Y1, Y1)
		g.VMOVDQU(Y1, to)
		g.CMPQ(set, asm.Imm(8))
		g.Unless("JLE", func() {
			for part := range 4 {
				g.VEXTRACTI32X4(U8(part), Z0, X1)
				g.VPMOVZXBD(X1, Z1)
				g.VPADDD(Z2, Z1, Z1)
				g.VMOVDQU64(Z1, to.Offset(64*part))
			}
		})
		advance()
	}
}
