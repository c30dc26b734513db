package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// prefetchBytes is how far ahead partition asks for keys: one block of the quicksort.
const prefetchBytes = 4096

// partition arranges each vector with its low keys first and its high keys last,
// and stores the whole of it at both ends of the free space. The lanes that belong
// at the other end are overwritten later. The keys that do not fill a vector go
// first, so that the two stores of the last vector coincide.
func (g *gen) partition() int {
	w := g.width
	dst, src, n, pivot := g.Arg("dst"), g.Arg("src"), g.Arg("n"), g.argument("pivot")
	// With count high keys so far, the stores go to low-count and high-count.
	low, high := g.Address(asm.At(dst, g.Arg("lo"), w, 0)), g.Address(asm.At(dst, g.Arg("hi"), w, -g.lanes))
	minusCount, arrange := g.Copy(asm.Imm(0)), g.arranger()
	step := func(only reg.Register) {
		v := g.load(operand.Mem{Base: src})
		above := g.Greater(w, v, pivot)
		mask := g.LaneBits(w, above)
		if only != nil {
			g.Op("BZHIQ", only, mask, mask)
			if g.Tier == asm.AVX512 {
				g.Op("KMOVQ", mask, above)
			}
		}
		v = arrange(v, above, mask)
		g.StoreVec(v, asm.At(low, minusCount, w, 0))
		g.StoreVec(v, asm.At(high, minusCount, w, 0))
		g.Op("POPCNTQ", mask, mask)
		g.Op("SUBQ", mask, minusCount)
	}
	odd, stride := g.Copy(n), g.Copy(asm.Imm(g.Size))
	g.Op("ANDQ", asm.Imm(g.lanes-1), odd)
	g.Unless("JZ", func() {
		step(odd)
		g.Op("LEAQ", asm.At(src, odd, w, 0), src)
		g.Op("LEAQ", asm.At(low, odd, w, 0), low)
	})
	g.Op("CMPQ", g.InFrame("direction"), asm.Imm(0))
	g.Unless("JG", func() {
		g.Op("LEAQ", asm.At(src, n, w, -g.lanes), src)
		g.Op("NEGQ", stride)
	})
	excess := g.Arg("lo")
	g.Op("SUBQ", g.InFrame("hi"), excess)
	ahead := g.Copy(stride) // the processor's own prefetching loses track when the direction changes
	g.Op("SHLQ", operand.U8(log2(prefetchBytes/g.Size)), ahead)
	g.Op("ADDQ", n, excess)
	g.Op("CMOVQEQ", excess, ahead) // no block follows if these keys fill the room
	g.Op("SHRQ", operand.U8(log2(g.lanes)), n)
	g.Repeat(n, func() {
		g.Op("PREFETCHT0", asm.At(ahead, src, 1, 0))
		step(nil)
		g.Op("ADDQ", stride, src)
		g.Op("ADDQ", asm.Imm(g.Size), low)
	})
	g.Op("NEGQ", minusCount)
	g.SetResult(minusCount)
	return 2 * g.lanes
}

// arranger returns a function that moves the lanes in a mask to the end of a vector. The rest keep their order.
func (g *gen) arranger() func(v asm.Vec, c asm.Cond, mask reg.Register) asm.Vec {
	if g.lanes > 8 { // too many for a table
		reverse := g.permuter(func(lane int) int { return g.lanes - 1 - lane })
		return func(v asm.Vec, c asm.Cond, _ reg.Register) asm.Vec {
			highs, others := g.load(v), g.K()
			g.Op("VPCOMPRESSD", v, c, highs)
			both := reverse(highs)
			g.Op("KNOTW", c, others)
			g.Op("VPCOMPRESSD", v, others, both)
			return both
		}
	}
	const entries = 8 // for each mask; with four lanes they move half a key each
	each := entries / g.lanes
	table := g.Address(g.constant(entries<<g.lanes, 1, func(i int) int {
		var sides [2][]int
		for lane := range g.lanes {
			side := i / entries >> lane & 1
			sides[side] = append(sides[side], sequence(lane*each, each)...)
		}
		return append(sides[0], sides[1]...)[i%entries]
	}))
	return func(v asm.Vec, _ asm.Cond, mask reg.Register) asm.Vec {
		unit := g.Size / entries
		return g.To(g.Size, "VPERM"+asm.Suffix(unit), v, g.Extend("ZX", entries, 1, unit, asm.At(table, mask, entries, 0)))
	}
}
