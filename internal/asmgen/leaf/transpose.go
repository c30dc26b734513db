package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// transposes emits a routine for each element width and vector size. A tile is
// 16 bytes from each of enough rows of b to fill one vector for each row of a.
func (g *gen) transposes() {
	for _, size := range []int{16, 32, 64} {
		for width := 1; width <= 16; width *= 2 {
			g.routine(fmt.Sprintf("transpose%dBy%d", width, size), max(avx2, tier(size)), func() Op {
				l, a, b := Mem{Base: g.Arg("l")}, g.Arg("a"), g.Arg("b")
				across, down := g.Copy(l.Offset(outerA)), g.Copy(l.Offset(innerB))
				spill, unit := g.AllocLocal(size), g.Copy(asm.Imm(width))
				g.spans(l.Offset(innerN), asm.Imm(size/width), []GPVirtual{a, b}, []Op{unit, down}, func() {
					dst, src := g.Copy(a), g.Copy(b)
					g.spans(l.Offset(outerN), asm.Imm(16/width), []GPVirtual{dst, src}, []Op{across, unit}, func() {
						rows := g.interleave(g.loadTile(size, width, src, down), size, width, spill)
						p := g.Copy(dst)
						for _, n := range rows {
							g.Op(wide("VMOVDQU", size), vector(n, size), Mem{Base: p})
							g.ADDQ(across, p)
						}
					})
				})
				return nil
			}, fmt.Sprintf("transpose[%d][%d]", log2(size/16), log2(width)))
		}
	}
}

// loadTile fills each 16-byte lane with a square of the source, a row to a register.
func (g *gen) loadTile(size, width int, src, stride Register) (rows []int) {
	p := g.Copy(src)
	for part := range size / 16 {
		for n := range 16 / width {
			if part == 0 {
				g.VMOVDQU(Mem{Base: p}, vector(n, 16))
				rows = append(rows, n)
			} else {
				g.Op(map[int]string{32: "VINSERTI128", 64: "VINSERTI32X4"}[size], U8(part), Mem{Base: p}, vector(n, size), vector(n, size))
			}
			g.ADDQ(stride, p)
		}
	}
	return rows
}

// interleave transposes the squares in the registers numbered rows, and returns
// where the new rows are. Each round zips the first half with the second.
func (g *gen) interleave(rows []int, size, width int, spill Mem) []int {
	zip := map[int]string{1: "BW", 2: "WD", 4: "DQ", 8: "QDQ"}[width]
	count, free := len(rows), len(rows)
	cramped := count == 16 && size < 64 // AVX2 has no seventeenth register
	for range log2(count) {
		if cramped {
			free = rows[count-1]
			g.VMOVDQU(vector(free, size), spill)
		}
		var next []int
		for i, first := range rows[:count/2] {
			second := rows[count/2+i]
			var from Op = vector(second, size)
			if cramped && i == count/2-1 {
				from = spill
			}
			g.Op("VPUNPCKL"+zip, from, vector(first, size), vector(free, size))
			g.Op("VPUNPCKH"+zip, from, vector(first, size), vector(first, size))
			next, free = append(next, free, first), second
		}
		rows = next
	}
	return rows
}
