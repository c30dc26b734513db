package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// transposes emits a routine for each element width and vector size.
func (g *gen) transposes() {
	slots := g.Slot("transposeLeaves", "transposeFunc", "transposeKinds", "5")
	for width := 1; width <= 16; width *= 2 {
		for _, size := range []int{16, 32, 64} {
			g.leaf(fmt.Sprintf("transpose%dBy%d", width, size), tierFor(size), size, func() { g.transpose(width, size) }, slots.At("inRegisters", log2(width)))
		}
		for _, t := range asm.X86Tiers {
			g.leaf(fmt.Sprintf("transpose%dLines", width), t, 64, func() { g.transposeLines(width, t.Size, false) }, slots.At("byLines", log2(width)))
			g.leaf(fmt.Sprintf("transpose%dStream", width), t, 64, func() { g.transposeLines(width, t.Size, true) }, slots.At("pastCache", log2(width)))
		}
	}
}

// nested is spans with cursors of its own, which start at a and b.
func (g *gen) nested(a, b, extent, span Op, strides []Op, body func(a, b GPVirtual)) {
	cursors := []GPVirtual{g.Copy(a), g.Copy(b)}
	g.Spans(extent, span, cursors, strides, func() { body(cursors[0], cursors[1]) })
}

// strips goes down b a strip of columns at a time, so that it finishes with
// each cache line at once, and a few rows of a grow steadily. It runs body on
// every so many rows, with the strides between rows of a and between rows of b.
func (g *gen) strips(width, rows int, body func(a, b, across, down GPVirtual)) {
	l, unit := Mem{Base: g.Arg("l")}, asm.Imm(width)
	across, down := g.Copy(l.Offset(outerA)), g.Copy(l.Offset(innerB))
	g.nested(g.InFrame("a"), g.InFrame("b"), l.Offset(outerN), g.InFrame("strip"), []Op{across, unit}, func(a, b GPVirtual) {
		g.nested(a, b, l.Offset(innerN), asm.Imm(rows), []Op{unit, down}, func(a, b GPVirtual) { body(a, b, across, down) })
	})
}

// rowsFrom returns the addresses of rows that are stride apart, which must be asked for in order.
func (g *gen) rowsFrom(first, stride Register) func(row int) Mem {
	return func(row int) Mem {
		if row%2 == 1 {
			return indexed(first, stride, 0)
		}
		if row > 0 {
			first = g.Address(Mem{Base: first, Index: stride, Scale: 2})
		}
		return Mem{Base: first}
	}
}

// transpose works on tiles of 16 bytes from each of enough rows of b to fill one vector for each row of a.
func (g *gen) transpose(width, size int) {
	spill := g.AllocLocal(size)
	g.strips(width, size/width, func(a, b, across, down GPVirtual) {
		g.nested(a, b, g.InFrame("strip"), asm.Imm(16/width), []Op{across, asm.Imm(width)}, func(a, b GPVirtual) {
			rows := g.interleave(g.loadTile(size, width, g.rowsFrom(b, down)), size, width, spill)
			to := g.rowsFrom(a, across)
			for i, n := range rows {
				g.store(size, n, to(i))
			}
		})
	})
}

// transposeLines touches each cache line of a square only once, by way of a
// copy in room. So it does not mind if the rows of a or b share one set of the cache.
func (g *gen) transposeLines(width, size int, stream bool) {
	const line = 64
	spill, firstHalves, store := g.AllocLocal(size), g.AllocLocal(16/width*(line-size)+8), wide("VMOVDQU", size)
	if stream {
		store = "VMOVNTDQ"
	}
	g.strips(width, line/width, func(a, b, across, down GPVirtual) {
		from, to := g.Copy(b), g.Arg("room")
		g.Repeat(asm.Imm(line/width/4), func() {
			for row := range 4 {
				for offset := 0; offset < line; offset += size {
					g.move(size, 0, Mem{Base: to, Disp: row*line + offset}, Mem{Base: from, Disp: offset})
				}
				g.PREFETCHT1(Mem{Base: from, Disp: 2 * line})
				g.ADDQ(down, from)
			}
			g.ADDQ(asm.Imm(4*line), to)
		})
		g.MOVQ(g.InFrame("room"), from)
		g.MOVQ(a, to)
		g.Repeat(asm.Imm(line/16), func() {
			tile := func(first int) []int {
				return g.interleave(g.loadTile(size, width, func(row int) Mem { return Mem{Base: from, Disp: (first + row) * line} }), size, width, spill)
			}
			if size < line {
				for i, n := range tile(0) {
					g.store(size, n, firstHalves.Offset(i*size))
				}
			}
			rows := tile((line - size) / width)
			for i, n := range rows {
				g.Op(store, vector(n, size), Mem{Base: to, Disp: line - size})
				if size < line {
					g.load(size, firstHalves.Offset(i*size), n)
					g.Op(store, vector(n, size), Mem{Base: to})
				}
				if !stream {
					g.PREFETCHT1(Mem{Base: to, Disp: 2 * line})
				}
				g.ADDQ(across, to)
			}
			g.ADDQ(asm.Imm(16), from)
		})
	})
	if stream {
		g.SFENCE()
	}
}

// loadTile fills each 16-byte lane with a square of the source, a row to a register.
func (g *gen) loadTile(size, width int, source func(row int) Mem) (rows []int) {
	for part := range size / 16 {
		for n := range 16 / width {
			at := source(part*16/width + n)
			if part == 0 {
				g.VMOVDQU(at, vector(n, 16))
				rows = append(rows, n)
			} else {
				g.Op(map[int]string{32: "VINSERTI128", 64: "VINSERTI32X4"}[size], U8(part), at, vector(n, size), vector(n, size))
			}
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
