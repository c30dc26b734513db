package main

import (
	"fmt"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// neonMoves emits the NEON leaves that shuffle, transpose and check positions.
func (g *gen) neonMoves() {
	for windows := 1; windows <= mostWindows; windows++ {
		for vectors := 1; vectors <= windows; vectors++ {
			g.ARM(fmt.Sprintf("shuffle%dTo%d", windows, vectors), 32, func(a *asm.ARM) int { return shuffleHalves(a, windows, vectors) },
				g.Declared("shuffleLeaves").At(windows, vectors))
		}
	}
	for log, width := range widths {
		g.ARM(fmt.Sprint("transpose", width), 16, func(a *asm.ARM) int { return transposeTiles(a, width) }, g.Declared("transposeLeaves").At("inRegisters", log))
		g.ARM(fmt.Sprint("check", 8*width), 16, func(a *asm.ARM) int { return checkEntries(a, width) }, g.Declared("checkLeaves").At(log))
	}
}

// loopField returns what loads a field of the loops at l.
func loopField(a *asm.ARM, offset int) func() *asm.Reg {
	return func() *asm.Reg { return a.Int("MOVD %d(R%v)", offset, a.Arg("l")) }
}

// shuffleHalves reads the same pattern as AVX2. That has a order for each window, which
// here become one order for all of them, since a lookup can span four registers.
func shuffleHalves(a *asm.ARM, windows, vectors int) int {
	pattern, source := a.Arg("pattern"), a.Consecutive(windows)
	field := func(offset int) *asm.Reg { return a.Int("MOVD %d(R%v)", offset, pattern) }
	var tables, loads [2][]*asm.Reg
	for half := range 2 {
		for v := range vectors {
			order := a.Load(pattern, patternOrders+orderSize*v+16*half, 16)[0]
			for w := 1; w < windows; w++ { // a byte from another window is marked by its top bit
				next := a.Load(pattern, patternOrders+orderSize*v+32*w+16*half, 16)[0]
				order = a.Vec("umin", 1, order, a.Vec("add", 1, next, a.Constant(1, uint64(16*w))))
			}
			tables[half] = append(tables[half], order)
		}
		for w := range windows {
			loads[half] = append(loads[half], field(patternLoads+8*(half*mostWindows+w)))
		}
	}
	stores := []*asm.Reg{nil}
	for v := 1; v < vectors; v++ {
		stores = append(stores, field(patternStores+8*v))
	}
	second, turn, top := field(patternSecond), a.Number(0), a.NewLabel()
	a.Mark(top)
	start := func(name string, stride int) *asm.Reg {
		return a.Int("MADD R%v, R%v, R%v", turn, a.Arg(name), loopField(a, stride)())
	}
	to, from := start("a", outerA), start("b", outerB)
	a.Spans(loopField(a, innerN)(), a.Arg("group"), []asm.Cursor{{At: to, Stride: loopField(a, innerA)}, {At: from, Stride: loopField(a, innerB)}}, func() {
		for half := range 2 {
			for w, offset := range loads[half] {
				a.LoadAt(source[w], from, offset)
			}
			base := to
			if half == 1 {
				base = a.Int("ADD R%v, R%v", second, to)
			}
			a.Store(base, 0, 16, a.Lookup(tables[half][0], source...))
			for v := 1; v < vectors; v++ {
				a.StoreAt(a.Lookup(tables[half][v], source...), base, stores[v])
			}
		}
	})
	a.Op("ADD $1, R%v", turn)
	a.Op("CMP R%v, R%v", loopField(a, outerN)(), turn)
	a.Op("BLT %s", top)
	return 32
}

// transposeTiles works on squares of 16 bytes a side, or of 32 if the loops are that long and the registers enough.
func transposeTiles(a *asm.ARM, width int) int {
	across, down, done := loopField(a, outerA)(), loopField(a, innerB)(), a.NewLabel()
	unit := func() *asm.Reg { return a.Number(width) }
	tiles := func(side int) {
		n, to, from := a.Number(side/width), a.Arg("a"), a.Arg("b")
		a.Spans(loopField(a, outerN)(), n, []asm.Cursor{{At: to, Stride: loopField(a, outerA)}, {At: from, Stride: unit}}, func() {
			to, from := a.Copy(to), a.Copy(from)
			a.Spans(loopField(a, innerN)(), n, []asm.Cursor{{At: to, Stride: unit}, {At: from, Stride: loopField(a, innerB)}}, func() {
				transposeTile(a, width, side, rowsApart(a, to, across), rowsApart(a, from, down))
			})
		})
	}
	if width >= 4 {
		small := a.NewLabel()
		for _, extent := range []int{outerN, innerN} {
			a.Op("CMP $%d, R%v", 32/width, loopField(a, extent)())
			a.Op("BLT %s", small)
		}
		tiles(32)
		a.Op("B %s", done)
		a.Mark(small)
	}
	tiles(16)
	a.Mark(done)
	return 16
}

// rowsApart returns what gives the address of each row in turn.
func rowsApart(a *asm.ARM, first, stride *asm.Reg) (next func() *asm.Reg) {
	var row *asm.Reg
	return func() *asm.Reg {
		if row == nil {
			row = first
		} else {
			row = a.Int("ADD R%v, R%v", stride, row)
		}
		return row
	}
}

// transposeTile transposes each square of 16 bytes a side by zipping the first half of its rows with the second, over and over.
func transposeTile(a *asm.ARM, width, side int, to, from func() *asm.Reg) {
	n := 16 / width
	var squares [2][2][]*asm.Reg // by their column and row in the source
	for row := range side / width {
		for column, v := range a.Load(from(), 0, side) {
			squares[column][row/n] = append(squares[column][row/n], v)
		}
	}
	for _, column := range squares[:side/16] {
		for i, rows := range column[:side/16] {
			for range log2(n) {
				var next []*asm.Reg
				for j, first := range rows[:n/2] {
					next = append(next, a.Vec("zip1", width, first, rows[n/2+j]), a.Vec("zip2", width, first, rows[n/2+j]))
				}
				rows = next
			}
			column[i] = rows
		}
		for row := range n {
			a.Store(to(), 0, side, column[0][row], column[side/16-1][row])
		}
	}
}

// checkEntries keeps the greatest of each lane, or for 8-byte lanes, which have no maximum, whether any was too great.
func checkEntries(a *asm.ARM, width int) int {
	x, shift, limit := a.Arg("x"), a.Splat(width, a.Arg("shift")), a.Splat(width, a.Arg("limit"))
	worst := make([]*asm.Reg, 2)
	for half := range worst {
		worst[half] = a.Copy(limit)
		if width == 8 {
			worst[half] = a.Constant(8, 0)
		}
	}
	a.Repeat(a.Arg("lines"), func() {
		line := a.Load(x, 0, 64)
		for half, kept := range worst {
			first, second := a.Vec("add", width, line[half], shift), a.Vec("add", width, line[2+half], shift)
			if width == 8 {
				a.Into(kept, "orr", 1, kept, a.Vec("orr", 1, a.Vec("cmgt", 8, first, limit), a.Vec("cmgt", 8, second, limit)))
			} else {
				a.Into(kept, "smax", width, kept, a.Vec("smax", width, first, second))
			}
		}
		a.Op("ADD $64, R%v", x)
	})
	for _, kept := range worst {
		if width < 8 {
			a.Into(kept, "cmgt", width, kept, limit)
		}
	}
	a.SetResult(a.Int("MOVWU R%v", a.Low(a.Bits(a.BitWeights(), worst...))))
	return 1
}
