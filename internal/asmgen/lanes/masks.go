package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// test emits a range test. Adding MIN-lo turns "x-lo <= hi-lo, unsigned" into
// a signed comparison, the only kind that AVX2 has.
func (g *gen) test(e elem) int {
	w := e.width
	dst, x, fold := g.Arg("dst"), g.Arg("x"), g.folder(e)
	shift := g.binary("VPSUB"+suffix(w), g.constant(w, signBit(w)), g.splat(w, g.Arg("p")))
	limit := g.binary("VPADD"+suffix(w), shift, g.splat(w, g.Arg("q")))
	outside := g.splat(1, g.Arg("r"))
	inside := g.bitwise("VPXOR", outside, g.constant(1, 1))
	return g.sweep(g.size, func(i reg.Register) {
		ahead := 0
		beyond := g.join(w, w, func() cond {
			v := fold(g.load(g.size, at(x, i, w, ahead)))
			ahead += g.size / w
			return g.greater(w, g.binary("VPADD"+suffix(w), v, shift), limit)
		})
		g.store(g.choose(1, beyond, outside, inside), at(dst, i, 1, 0))
	})
}

// logic emits op on bytes, each first lowered to 0 or 1.
func (g *gen) logic(op string) int {
	dst, x, y, one := g.Arg("dst"), g.Arg("x"), g.Arg("y"), g.constant(1, 1)
	return g.sweep(g.size, func(i reg.Register) {
		a := g.to(g.size, "VPMINUB", at(x, i, 1, 0), one)
		b := g.to(g.size, "VPMINUB", at(y, i, 1, 0), one)
		g.store(g.bitwise(op, a, b), at(dst, i, 1, 0))
	})
}

func (g *gen) blend(w int) int {
	dst, x, y, z, zero := g.Arg("dst"), g.Arg("x"), g.Arg("y"), g.Arg("z"), g.constant(1, 0)
	lanes := g.size / w
	return g.sweep(lanes, func(i reg.Register) {
		var mask vec
		if w == 1 {
			mask = g.load(lanes, at(x, i, 1, 0))
		} else {
			mask = g.extend("ZX", lanes, 1, w, at(x, i, 1, 0))
		}
		yes, no := g.load(g.size, at(y, i, w, 0)), g.load(g.size, at(z, i, w, 0))
		g.store(g.choose(w, g.equal(w, mask, zero), no, yes), at(dst, i, w, 0))
	})
}

const compressSymbol = "compressWords"

// compressTable emits, for each 8-bit mask, the shuffle that packs its words.
func compressTable(f *asm.File) {
	f.StaticGlobal(compressSymbol)
	f.DataAttributes(attr.RODATA | attr.NOPTR)
	for mask := range 256 {
		var shuffle [2]uint64
		n := 0
		for word := range uint64(8) {
			if mask>>word&1 != 0 {
				shuffle[n/4] |= (word*0x0202 + 0x0100) << (n % 4 * 16)
				n++
			}
		}
		f.AppendDatum(operand.U64(shuffle[0]))
		f.AppendDatum(operand.U64(shuffle[1]))
	}
}

// compress packs words in a register, since packing to memory is slow on Zen 4.
func (g *gen) compress() int {
	const step = 32
	dst, x, y, zero := g.Arg("dst"), g.Arg("x"), g.Arg("y"), g.constant(1, 0).low(step)
	count, i := g.Copy(asm.Imm(0)), g.Copy(asm.Imm(0))
	advance := func(mask reg.GPVirtual) {
		g.op("POPCNTL", mask.As32(), mask.As32())
		g.op("ADDQ", mask, count)
	}
	if g.tier == avx512 {
		g.strides(i, g.Arg("n"), step, func() {
			mask := g.load(step, at(x, i, 1, 0))
			k := g.compare("VPTESTMB", mask, mask)
			words := g.load(64, at(y, i, 2, 0))
			g.op("VPCOMPRESSW", words, k, words)
			g.store(words, at(dst, count, 2, 0))
			advance(g.bits(k))
		})
	} else {
		shuffles := g.Address(operand.NewDataAddr(operand.NewStaticSymbol(compressSymbol), 0))
		g.strides(i, g.Arg("n"), step, func() {
			mask, none := g.bits(g.equal(1, g.load(step, at(x, i, 1, 0)), zero)), g.NewLabel("none")
			g.op("XORL", operand.U32(1<<step-1), mask.As32())
			g.op("JZ", none)
			for j := 0; j < step; j += 8 {
				eight := g.GP64()
				g.op("MOVBLZX", mask.As8(), eight.As32())
				g.op("SHRL", operand.U8(8), mask.As32())
				g.op("ADDL", eight.As32(), eight.As32())
				g.store(g.to(16, "VPSHUFB", at(shuffles, eight, 8, 0), g.load(16, at(y, i, 2, j))), at(dst, count, 2, 0))
				advance(eight)
			}
			g.Mark(none)
		})
	}
	g.Store(count, g.Return("count"))
	return step
}

// spread unpacks eight words at a time, following one lanes.Fields per axis.
// Low ranks have straight-line code, with the fields in registers if they fit.
func (g *gen) spread() int {
	const (
		group, lowRank             = 8, 3
		shuffle, shift, mask, base = 0, 64, 128, 192 // offsets in a Fields
		fieldsSize                 = 256
	)
	dst, x, y, rank, done := g.Arg("dst"), g.Arg("x"), g.Arg("y"), g.Arg("p"), g.NewLabel("done")
	unpack := func(words vec, field func(offset int) operand.Op, to operand.Mem) {
		for part := 0; part < 8*group; part += g.size {
			v := g.to(g.size, "VPSRLVQ", field(shift+part), g.to(g.size, "VPSHUFB", field(shuffle+part), words))
			v = g.to(g.size, map[tier]string{avx2: "VPAND", avx512: "VPANDQ"}[g.tier], field(mask+part), v)
			g.store(g.to(g.size, "VPADDQ", field(base+part), v), to.Offset(part))
		}
	}
	groups := func(body func(words vec, out reg.GPVirtual)) {
		g.sweep(group, func(i reg.Register) {
			out := g.Copy(i)
			g.op("IMULQ", rank, out)
			body(g.to(g.size, map[tier]string{avx2: "VBROADCASTI128", avx512: "VBROADCASTI32X4"}[g.tier], at(x, i, 2, 0)), out)
		})
	}
	for axes := 1; axes <= lowRank; axes++ {
		g.op("CMPQ", rank, asm.Imm(axes))
		g.Unless("JNE", func() {
			fields, periodic := map[int]operand.Op{}, g.size/8%axes == 0 // then only the shuffle differs between vectors
			for offset := 0; offset < axes*fieldsSize; offset += g.size {
				switch field, from := offset%fieldsSize&^63, (operand.Mem{Base: y, Disp: offset}); {
				case periodic && field != shuffle && offset != field:
					fields[offset] = fields[field]
				case periodic || g.tier == avx512:
					fields[offset] = g.load(g.size, from)
				default:
					fields[offset] = from
				}
			}
			groups(func(words vec, out reg.GPVirtual) {
				for axis := range axes {
					unpack(words, func(offset int) operand.Op { return fields[axis*fieldsSize+offset] }, at(dst, out, 8, axis*group))
				}
			})
			g.op("JMP", done)
		})
	}
	groups(func(words vec, out reg.GPVirtual) {
		fields := g.Copy(y)
		g.Repeat(rank, func() {
			unpack(words, func(offset int) operand.Op { return operand.Mem{Base: fields, Disp: offset} }, at(dst, out, 8, 0))
			g.op("ADDQ", asm.Imm(group), out)
			g.op("ADDQ", asm.Imm(fieldsSize), fields)
		})
	})
	g.Mark(done)
	return group
}
