package main

import (
	"encoding/binary"
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// lookups emits, for rows of one to four bytes, the routine that holds a whole table in registers.
func (g *gen) lookups() {
	table := g.Slot("lookupLeaves", "lookupFunc", "nest.MostWindows + 1")
	for planes := 1; planes <= mostWindows; planes++ {
		merges := g.mergeTables(planes)
		g.leaf(fmt.Sprint("lookup", planes), asm.AVX512, 64, func() { g.lookup(planes, merges) }, table.At(planes))
	}
}

// mergeTables emits the permutations that turn a vector of each plane into rows.
func (g *gen) mergeTables(planes int) Mem {
	tables := g.StaticGlobal(fmt.Sprint("merge", planes))
	g.DataAttributes(attr.RODATA | attr.NOPTR)
	var from []byte
	for i := range 64 * planes {
		from = append(from, byte(i%planes*64+i/planes))
	}
	for i := 0; i < len(from); i += 8 {
		g.AddDatum(i, U64(binary.LittleEndian.Uint64(from[i:])))
	}
	return tables
}

func (g *gen) lookup(planes int, merges Mem) {
	table, positions := Mem{Base: g.Arg("planes")}, Z6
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
