package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// compressOrders returns, for each 8-bit mask, the shuffle that packs its words.
func compressOrders() []byte {
	orders := make([]byte, 256*16)
	for mask := range 256 {
		order := orders[16*mask:][:0]
		for word := range byte(8) {
			if mask>>word&1 != 0 {
				order = append(order, 2*word, 2*word+1)
			}
		}
	}
	return orders
}

// compress packs words in a register, since packing to memory is slow on Zen 4.
func (g *gen) compress() int {
	const step = 32
	dst, x, y, zero := g.Arg("dst"), g.Arg("x"), g.Arg("y"), g.Constant(1, 0).Low(step)
	count, i := g.Copy(asm.Imm(0)), g.Copy(asm.Imm(0))
	advance := func(mask reg.GPVirtual) {
		g.Op("POPCNTL", mask.As32(), mask.As32())
		g.Op("ADDQ", mask, count)
	}
	if g.Tier == asm.AVX512 {
		g.Strides(i, g.Arg("n"), step, func() {
			mask := g.LoadVec(step, asm.At(x, i, 1, 0))
			k := g.Compare("VPTESTMB", mask, mask)
			words := g.LoadVec(64, asm.At(y, i, 2, 0))
			g.Op("VPCOMPRESSW", words, k, words)
			g.StoreVec(words, asm.At(dst, count, 2, 0))
			advance(g.Bits(k))
		})
	} else {
		shuffles := g.Address(g.Table(compressOrders()))
		g.Strides(i, g.Arg("n"), step, func() {
			mask, none := g.Bits(g.Equal(1, g.LoadVec(step, asm.At(x, i, 1, 0)), zero)), g.NewLabel("none")
			g.Op("XORL", operand.U32(1<<step-1), mask.As32())
			g.Op("JZ", none)
			for j := 0; j < step; j += 8 {
				eight := g.GP64()
				g.Op("MOVBLZX", mask.As8(), eight.As32())
				g.Op("SHRL", operand.U8(8), mask.As32())
				g.Op("ADDL", eight.As32(), eight.As32())
				g.StoreVec(g.To(16, "VPSHUFB", asm.At(shuffles, eight, 8, 0), g.LoadVec(16, asm.At(y, i, 2, j))), asm.At(dst, count, 2, 0))
				advance(eight)
			}
			g.Mark(none)
		})
	}
	g.SetResult(count)
	return step
}

// spread unpacks eight words at a time, following one typed.Fields per axis.
// Low ranks have straight-line code, with the fields in registers if they fit. Benchmark: "nonzero".
func (g *gen) spread() int {
	const (
		group, lowRank             = 8, 3
		shuffle, shift, mask, base = 0, 64, 128, 192 // offsets in a Fields
		fieldsSize                 = 256
	)
	dst, x, y, rank, done := g.Arg("dst"), g.Arg("x"), g.Arg("y"), g.Arg("p"), g.NewLabel("done")
	unpack := func(words asm.Vec, field func(offset int) operand.Op, to operand.Mem) {
		for part := 0; part < 8*group; part += g.Size {
			v := g.To(g.Size, "VPSRLVQ", field(shift+part), g.To(g.Size, "VPSHUFB", field(shuffle+part), words))
			v = g.To(g.Size, map[asm.Tier]string{asm.AVX2: "VPAND", asm.AVX512: "VPANDQ"}[g.Tier], field(mask+part), v)
			g.StoreVec(g.To(g.Size, "VPADDQ", field(base+part), v), to.Offset(part))
		}
	}
	groups := func(body func(words asm.Vec, out reg.GPVirtual)) {
		g.Sweep(group, func(i reg.Register) {
			out := g.Copy(i)
			g.Op("IMULQ", rank, out)
			body(g.To(g.Size, map[asm.Tier]string{asm.AVX2: "VBROADCASTI128", asm.AVX512: "VBROADCASTI32X4"}[g.Tier], asm.At(x, i, 2, 0)), out)
		})
	}
	for axes := 1; axes <= lowRank; axes++ {
		g.Op("CMPQ", rank, asm.Imm(axes))
		g.Unless("JNE", func() {
			fields, periodic := map[int]operand.Op{}, g.Size/8%axes == 0 // then only the shuffle differs between vectors
			for offset := 0; offset < axes*fieldsSize; offset += g.Size {
				switch field, from := offset%fieldsSize&^63, (operand.Mem{Base: y, Disp: offset}); {
				case periodic && field != shuffle && offset != field:
					fields[offset] = fields[field]
				case periodic || g.Tier == asm.AVX512:
					fields[offset] = g.LoadVec(g.Size, from)
				default:
					fields[offset] = from
				}
			}
			groups(func(words asm.Vec, out reg.GPVirtual) {
				for axis := range axes {
					unpack(words, func(offset int) operand.Op { return fields[axis*fieldsSize+offset] }, asm.At(dst, out, 8, axis*group))
				}
			})
			g.Op("JMP", done)
		})
	}
	groups(func(words asm.Vec, out reg.GPVirtual) {
		fields := g.Copy(y)
		g.Repeat(rank, func() {
			unpack(words, func(offset int) operand.Op { return operand.Mem{Base: fields, Disp: offset} }, asm.At(dst, out, 8, 0))
			g.Op("ADDQ", asm.Imm(group), out)
			g.Op("ADDQ", asm.Imm(fieldsSize), fields)
		})
	})
	g.Mark(done)
	return group
}
