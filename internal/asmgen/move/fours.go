package main

import (
	"fmt"
	"maps"
	"slices"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
	"github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// fours emits the routines that add single floats of two bytes four at a time, which share their conversions.
func (g *gen) fours() {
	table := g.Slot("foursLeaves", "foursFunc", "dtype.Count", "2")
	for _, name := range slices.Sorted(maps.Keys(vec.Smalls)) {
		if vec.Smalls[name].Width == 1 { // the Go kernels have tables for these
			continue
		}
		for slot, entry := range []int{8, 4} {
			g.leaf(fmt.Sprint("fours", 8*entry, name), asm.AVX2, 4, func() { g.addFours(name, entry) }, table.At("dtype."+name, slot))
		}
	}
}

func (g *gen) addFours(name string, entry int) {
	one := g.onSingle("VADDPS", name)
	four, width := one, one.width
	if one.most < 4*width {
		four = g.onSmalls("VADDPS", name, asm.AVX2)
	}
	a, b, x, size, last, i := g.Arg("a"), g.Arg("b"), g.Arg("x"), g.Arg("size"), g.Arg("n"), g.Copy(asm.Imm(0))
	top, next, repeats, done := g.NewLabel("four"), g.NewLabel("next"), g.NewLabel("repeats"), g.NewLabel("done")
	g.SUBQ(asm.Imm(4), last)
	g.Mark(top)
	var positions []Register
	for lane := range 4 {
		j := g.GP64()
		g.Op(map[int]string{8: "MOVQ", 4: "MOVLQSX"}[entry], asm.At(x, i, entry, lane), j)
		g.CMPQ(j, size)
		g.JCC(done)
		positions = append(positions, j)
	}
	for lane, j := range positions {
		for _, earlier := range positions[:lane] {
			g.CMPQ(j, earlier)
			g.JE(repeats)
		}
	}
	dst := vector(regDst, 16)
	g.load(width, asm.At(a, positions[0], width, 0), regDst)
	for lane, j := range positions[1:] {
		g.Op("VPINSR"+asm.Suffix(width), U8(lane+1), asm.At(a, j, width, 0), dst, dst)
	}
	g.load(4*width, asm.At(b, i, width, 0), regSrc)
	four.apply(4 * width)
	for lane, j := range positions {
		g.VPEXTRW(U8(lane), dst, asm.At(a, j, width, 0))
	}
	g.Mark(next)
	g.ADDQ(asm.Imm(4), i)
	g.CMPQ(i, last)
	g.JLE(top)
	g.JMP(done)
	g.Mark(repeats)
	for lane, j := range positions {
		g.combine(one.apply, width, asm.At(a, j, width, 0), asm.At(b, i, width, lane))
	}
	g.JMP(next)
	g.Mark(done)
	g.SetResult(i)
}
