package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// ranks compares every key with up to four vectors of keys at a time.
func (g *gen) ranks(w int) int {
	const unroll = 4
	lanes := g.Size / w
	dst, x, n, i := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Copy(asm.Imm(0))
	zero, minusOne := g.Constant(w, 0), g.Constant(w, 1<<64-1)
	count := func(vectors int) {
		keys, counts := make([]asm.Vec, vectors), make([]asm.Vec, vectors)
		for j := range keys {
			keys[j], counts[j] = g.LoadVec(g.Size, asm.At(x, i, w, j*lanes)), g.LoadVec(g.Size, zero)
		}
		next := g.Copy(x)
		g.Repeat(n, func() {
			other := g.To(g.Size, "VPBROADCAST"+asm.Suffix(w), operand.Mem{Base: next})
			for j, sum := range counts {
				if c := g.Greater(w, keys[j], other); g.Tier == asm.AVX2 {
					g.Op("VPSUB"+asm.Suffix(w), c, sum, sum)
				} else {
					g.Op("VPSUB"+asm.Suffix(w), minusOne, sum, c, sum)
				}
			}
			g.Op("ADDQ", asm.Imm(w), next)
		})
		for j, sum := range counts {
			g.StoreVec(sum, asm.At(dst, i, w, j*lanes))
		}
	}
	g.Strides(i, n, unroll*lanes, func() { count(unroll) })
	g.Finish(i, n, lanes, func() { count(1) })
	return lanes
}
