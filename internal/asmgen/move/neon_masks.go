package main

import (
	"fmt"
	"math/bits"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// neonMasks emits the NEON leaves that count a mask and move rows by it.
func (g *gen) neonMasks() {
	g.ARM("count", 16, countBytes, g.Declared("countLeaves"))
	g.ARM("bits", 16, toBits, g.Declared("bitsLeaves"))
	slots := g.Declared("maskLeaves")
	for shape, width := range widths[:3] { // a vector holds too few rows of 8 bytes
		g.ARM(fmt.Sprint("compressLanes", shape), 16, func(a *asm.ARM) int { return compress(a, width) }, slots.At("compress", shape))
		g.ARM(fmt.Sprint("expandLanes", shape), 16, func(a *asm.ARM) int { return scatter(a, width, false) }, slots.At("expand", shape))
		g.ARM(fmt.Sprint("fillLanes", shape), 16, func(a *asm.ARM) int { return scatter(a, width, true) }, slots.At("fill", shape))
	}
}

// sumLines adds up the bytes that counts makes of each of n runs of 64 bytes, and has the leaf return that sum, shifted right.
func sumLines(a *asm.ARM, counts func(line []*asm.Reg) *asm.Reg, shift int) int {
	const batch = 512 // lines whose sums fit 16 bits
	x, left, total, top := a.Arg("mask"), a.Arg("n"), a.Constant(8, 0), a.NewLabel()
	a.Mark(top)
	sums, turns := a.Constant(2, 0), a.Number(batch)
	a.Op("CMP R%v, R%v", turns, left)
	a.Op("CSEL LT, R%v, R%v, R%[2]v", left, turns)
	a.Op("SUB R%v, R%v", turns, left)
	a.Repeat(turns, func() {
		a.AddPairs(sums, 1, counts(a.Load(x, 0, 64)))
		a.Op("ADD $64, R%v", x)
	})
	a.AddPairs(total, 4, a.AddPairs(a.Constant(4, 0), 2, sums))
	a.Op("CBNZ R%v, %s", left, top)
	a.SetResult(a.Int("LSR $%d, R%v", shift, a.Low(a.Vec("addp", 8, total, total))))
	return 1
}

func countBytes(a *asm.ARM) int {
	one := a.Constant(1, 1)
	return sumLines(a, func(line []*asm.Reg) *asm.Reg {
		for i, v := range line {
			line[i] = a.Vec("umin", 1, v, one)
		}
		return a.Vec("add", 1, a.Vec("add", 1, line[0], line[1]), a.Vec("add", 1, line[2], line[3]))
	}, 0)
}

// toBits halves its count, since a vector holds each word twice.
func toBits(a *asm.ARM) int {
	words, weights := a.Arg("words"), a.BitWeights()
	return sumLines(a, func(line []*asm.Reg) *asm.Reg {
		for i, v := range line {
			line[i] = a.Vec("cmtst", 1, v, v)
		}
		word := a.Bits(weights, line...)
		a.Op("FMOVD.P F%v, 8(R%v)", word, words)
		return a.Vec("cnt", 1, word)
	}, 1)
}

// eachWord runs mixed on each word that has both kinds of bit, and full on those that have only ones.
func eachWord(a *asm.ARM, width int, full func(rows *asm.Reg), mixed func(rows, word *asm.Reg)) {
	rows, words := a.Arg("a"), a.Arg("words")
	a.Repeat(a.Arg("n"), func() {
		word, next := a.Int("MOVD.P 8(R%v)", words), a.NewLabel()
		a.Op("CBZ R%v, %s", word, next)
		a.Op("CMN $1, R%v", word)
		a.Unless(func() {
			full(rows)
			a.Op("B %s", next)
		}, "BNE")
		mixed(rows, word)
		a.Mark(next)
		a.Op("ADD $%d, R%v", 64*width, rows)
	})
}

// copyWord copies the 64 rows of one word, and advances b past them.
func copyWord(a *asm.ARM, width int, to, from, b *asm.Reg) {
	for offset := 0; offset < 64*width; offset += 64 {
		a.Store(to, offset, 64, a.Load(from, offset, 64)...)
	}
	a.Op("ADD $%d, R%v", 64*width, b)
}

// byteCounts returns a word whose bytes say how many bits are set in those of word, times the width.
func byteCounts(a *asm.ARM, word *asm.Reg, width int) *asm.Reg {
	return a.Low(a.Shift(1, a.Vec("cnt", 1, a.NewVec("FMOVD R%v, F%v", word)), log2(width)))
}

// bitsOf lists the positions of the bits of value, lowest first.
func bitsOf(value int) (positions []int) {
	for ; value != 0; value &= value - 1 {
		positions = append(positions, bits.TrailingZeros(uint(value)))
	}
	return positions
}

// compress takes 8 rows at a time. A table has, for each byte of the mask, where the bytes of the chosen rows are.
func compress(a *asm.ARM, width int) int {
	size, b := 8*width, a.Arg("b")
	orders := make([]byte, 256*size)
	for value := range 256 {
		for rank, row := range bitsOf(value) {
			for i := range width {
				orders[value*size+rank*width+i] = byte(row*width + i)
			}
		}
	}
	table, source := a.Data(orders), a.Consecutive(max(size/16, 1))
	eachWord(a, width, func(rows *asm.Reg) { copyWord(a, width, b, rows, b) }, func(rows, word *asm.Reg) {
		taken := byteCounts(a, word, width)
		for i := range 8 {
			for j, v := range a.Load(rows, i*size, size) {
				a.Assign(source[j], v)
			}
			packed := a.Load(a.Int("ADD R%v<<%d, R%v", a.Int("UBFX $%d, R%v, $8", 8*i, word), log2(size), table), 0, size)
			for j, order := range packed {
				packed[j] = a.Lookup(order, source...)
			}
			a.Store(b, 0, size, packed...)
			a.Op("ADD R%v, R%v", a.Int("UBFX $%d, R%v, $8", 8*i, taken), b)
		}
	})
	return 0
}

// scatter expands or fills. NEON has no masked store, and a row that was not chosen must not be
// rewritten. So each byte of the mask gets eight stores of one row, at the positions in a table.
// Those that are not needed go first, and to the first chosen row, which gets its own value last.
func scatter(a *asm.ARM, width int, fill bool) (leastChosen int) {
	positions := make([]byte, 256*8)
	for value := 1; value < 256; value++ {
		for rank := range 8 {
			positions[8*value+rank] = byte(bits.TrailingZeros(uint(value)))
		}
		for rank, row := range bitsOf(value) {
			positions[8*value+rank] = byte(row)
		}
	}
	table, b := a.Data(positions), a.Arg("b")
	value := func(rank int) *asm.Reg { return a.Int(asm.IntLoads[width]+" %d(R%v)", rank*width, b) }
	full := func(rows *asm.Reg) { copyWord(a, width, rows, b, b) }
	if fill {
		one := value(0)
		v := a.Splat(width, one)
		value = func(int) *asm.Reg { return one }
		full = func(rows *asm.Reg) {
			for offset := 0; offset < 64*width; offset += 32 {
				a.Store(rows, offset, 32, v, v)
			}
		}
	}
	store := asm.IntStores[width] + " R%v, (R%v)(R%v" + []string{"", "<<1", "<<2", "<<3"}[log2(width)] + ")"
	eachWord(a, width, full, func(rows, word *asm.Reg) {
		var taken *asm.Reg
		if !fill {
			taken = byteCounts(a, word, width)
		}
		for i := range 8 {
			eight := a.Int("UBFX $%d, R%v, $8", 8*i, word)
			a.Unless(func() {
				list, first := a.Int("MOVD (R%v)(R%v<<3)", table, eight), a.Int("ADD $%d, R%v", 8*i*width, rows)
				for rank := 7; rank >= 0; rank-- {
					a.Op(store, value(rank), first, a.Int("UBFX $%d, R%v, $8", 8*rank, list))
				}
				if !fill {
					a.Op("ADD R%v, R%v", a.Int("UBFX $%d, R%v, $8", 8*i, taken), b)
				}
			}, "CBZ R%v,", eight)
		}
	})
	if fill { // the estimates put the point where these break even a little lower
		return 24
	}
	return 40
}
