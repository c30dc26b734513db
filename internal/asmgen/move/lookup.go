package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// lookups emits, for rows of one to four bytes, the routine that holds a whole small array in registers.
func (g *gen) lookups() {
	slots := g.Slot("lookupLeaves", "lookupFunc", "nest.MostWindows + 1")
	for planes := 1; planes <= mostWindows; planes++ {
		g.leaf(fmt.Sprint("lookup", planes), asm.AVX512, 64, func() { g.lookup(planes) }, slots.At(planes))
	}
	g.leaf("lookup1", asm.AVX2, 32, g.lookupByParts, slots.At(1))
}

// lookupByParts looks up single bytes with shuffles that reach only 16. It takes each half of the array
// in eight parts, with the position lowered by 16 each time, so that it gives 0 once past its own part.
// Each part is stored xor the one before, so the xor of all that a position gives is its byte.
func (g *gen) lookupByParts() {
	const parts = 8
	array, changes := Mem{Base: g.Arg("planes")}, g.AllocLocal(2*parts*32)
	positions, left, part, sixteen, low7, halves := Y0, Y1, Y2, Y3, Y4, []VecPhysical{Y5, Y6}
	for i := range 2 * parts {
		g.VBROADCASTI128(array.Offset(16*i), part)
		if i%parts > 0 {
			g.VBROADCASTI128(array.Offset(16*(i-1)), left)
			g.VPXOR(left, part, part)
		}
		g.VMOVDQU(part, changes.Offset(32*i))
	}
	for i, value := range []int{16, 0x7f} {
		g.VMOVQ(g.Copy(asm.Imm(value)), X0)
		g.VPBROADCASTB(X0, []VecPhysical{sixteen, low7}[i])
	}
	b, x := g.Arg("dst"), g.Arg("positions")
	g.Spans(g.InFrame("n"), asm.Imm(32), []GPVirtual{b, x}, []Op{asm.Imm(1), asm.Imm(1)}, func() {
		g.VMOVDQU(Mem{Base: x}, positions)
		g.VPAND(low7, positions, left)
		for i := range parts {
			for half, found := range halves {
				g.VMOVDQU(changes.Offset(32*(half*parts+i)), part)
				if i == 0 {
					g.VPSHUFB(left, part, found)
					continue
				}
				g.VPSHUFB(left, part, part)
				g.VPXOR(part, found, found)
			}
			g.VPSUBB(sixteen, left, left)
		}
		g.VPBLENDVB(positions, halves[1], halves[0], part)
		g.VMOVDQU(part, Mem{Base: b})
	})
}

// mergeOrders returns the permutations that turn a vector of each plane into rows.
func mergeOrders(planes int) (from []byte) {
	for i := range 64 * planes {
		from = append(from, byte(i%planes*64+i/planes))
	}
	return from
}

func (g *gen) lookup(planes int) {
	table, merges, positions := Mem{Base: g.Arg("planes")}, g.Table(mergeOrders(planes)), Z6
	quarter := func(plane, i int) VecPhysical { return vector(16+4*plane+i, 64) }
	for plane := range planes {
		g.VMOVDQU64(merges.Offset(64*plane), vector(8+plane, 64))
		for i := range 4 {
			g.VMOVDQU64(table.Offset(256*plane+64*i), quarter(plane, i))
		}
	}
	b, x := g.Arg("dst"), g.Arg("positions")
	g.Spans(g.InFrame("n"), asm.Imm(64), []GPVirtual{b, x}, []Op{asm.Imm(planes), asm.Imm(1)}, func() {
		g.VMOVDQU64(Mem{Base: x}, positions)
		g.VPMOVB2M(positions, K1)
		for plane := range planes {
			for half, v := range []VecPhysical{vector(plane, 64), Z7} {
				g.VMOVDQA64(positions, v)
				g.VPERMI2B(quarter(plane, 2*half+1), quarter(plane, 2*half), v)
			}
			g.VMOVDQU8(Z7, K1, vector(plane, 64))
		}
		for v := range planes {
			g.permute(vector(8+v, 64), planes)
			g.VMOVDQU64(Z4, Mem{Base: b, Disp: 64 * v})
		}
	})
}
