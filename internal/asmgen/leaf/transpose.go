package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// transposes emits a routine for each element width and vector size.
func (g *gen) transposes() {
	for width := 1; width <= 16; width *= 2 {
		for kind, size := range []int{16, 32, 64} {
			g.routine(fmt.Sprintf("transpose%dBy%d", width, size), max(avx2, tier(size)),
				func() Op { g.transpose(width, size, wide("VMOVDQU", size)); return nil }, fmt.Sprintf("transpose[%d][%d]", kind, log2(width)))
		}
		g.routine(fmt.Sprintf("transpose%dStream", width), avx512,
			func() Op { g.transpose(width, 64, "VMOVNTDQ"); g.SFENCE(); return nil }, fmt.Sprintf("transposeStream[%d]", log2(width)))
	}
}

// transpose goes down b a strip of size columns at a time, so that it finishes
// with each cache line at once, and a few rows of a grow steadily. A tile is 16
// bytes from each of enough rows of b to fill one vector for each row of a.
func (g *gen) transpose(width, size int, store string) {
	l, spill, unit := Mem{Base: g.Arg("l")}, g.AllocLocal(size), asm.Imm(width)
	across, down := g.Copy(l.Offset(outerA)), g.Copy(l.Offset(innerB))
	nested := func(a, b Op, extent, span Op, strides []Op, body func(a, b GPVirtual)) {
		cursors := []GPVirtual{g.Copy(a), g.Copy(b)}
		g.spans(extent, span, cursors, strides, func() { body(cursors[0], cursors[1]) })
	}
	nested(g.Slot("a"), g.Slot("b"), l.Offset(outerN), g.Slot("size"), []Op{across, unit}, func(a, b GPVirtual) {
		nested(a, b, l.Offset(innerN), asm.Imm(size/width), []Op{unit, down}, func(a, b GPVirtual) {
			nested(a, b, g.Slot("size"), asm.Imm(16/width), []Op{across, unit}, func(a, b GPVirtual) {
				rows := g.interleave(g.loadTile(size, width, b, down), size, width, spill)
				p := g.Copy(a)
				for _, n := range rows {
					g.Op(store, vector(n, size), Mem{Base: p})
					g.ADDQ(across, p)
				}
			})
		})
	})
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
