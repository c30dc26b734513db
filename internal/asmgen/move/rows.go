package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// rows emits each addressing around a mover for each class of row size.
func (g *gen) rows() {
	slots := g.Slot("rowLeaves", "rowsFunc", "addressings", "classes")
	for _, w := range addressings {
		emit := func(name string, t asm.Tier, size rowSize, m mover, classes ...any) {
			var filled []*asm.Slot
			for _, class := range classes {
				filled = append(filled, slots.At(w.name, class))
			}
			g.leaf(w.name+name, t, 0, func() { g.walk(w, m, size) }, filled...)
		}
		for size := 1; size <= 64; size *= 2 {
			t, short, exact := tierFor(size), rowSize{lines: 1 + min(size/16, 1), unroll: 4}, 2*log2(size)
			emit(fmt.Sprint("Of", size), t, short, g.moveExact(size), exact)
			if size > 1 {
				classes := []any{exact + 1}
				if size == t.Size { // two whole vectors have no leaf of their own
					classes = append(classes, exact+2)
				}
				emit(fmt.Sprint("Over", size), t, rowSize{short.lines + size/64, short.unroll}, g.moveEnds(size), classes...)
			}
			if 1 < size && size < 32 {
				emit(fmt.Sprint("Under", 2*size), asm.AVX512, short, g.moveMasked(2*size), exact+1)
			}
		}
		for _, t := range asm.X86Tiers {
			classes := []any{"long"}
			for class := 2*log2(2*t.Size) + 1; class <= 2*log2(128); class++ {
				classes = append(classes, class)
			}
			emit("Long", t, rowSize{lines: 5}, g.moveLong(t.Size, false), classes...)
			if !strings.HasPrefix(w.name, "gather") {
				emit("Fill", t, rowSize{lines: 3}, g.moveLong(t.Size, true), "longFill")
			}
		}
	}
}

// move copies size bytes, a power of two, through vector register n or a general one.
func (g *gen) move(size, n int, dst, src Mem) {
	if size >= 16 {
		g.Op(wide("VMOVDQU", size), src, vector(n, size))
		g.Op(wide("VMOVDQU", size), vector(n, size), dst)
		return
	}
	r := g.GP64()
	switch size {
	case 1:
		g.MOVBLZX(src, r.As32())
		g.MOVB(r.As8(), dst)
	case 2:
		g.MOVWLZX(src, r.As32())
		g.MOVW(r.As16(), dst)
	case 4:
		g.MOVL(src, r.As32())
		g.MOVL(r.As32(), dst)
	default:
		g.MOVQ(src, r)
		g.MOVQ(r, dst)
	}
}

// moveExact copies a row of size bytes.
func (g *gen) moveExact(size int) mover {
	return func() func(dst, src Mem) {
		return func(dst, src Mem) { g.move(size, 0, dst, src) }
	}
}

// moveEnds copies a row of up to twice size bytes as its two ends, which may overlap.
func (g *gen) moveEnds(size int) mover {
	return func() func(dst, src Mem) {
		bytes := g.Arg("bytes")
		return func(dst, src Mem) {
			g.move(size, 0, dst, src)
			g.move(size, 1, indexed(g.base(dst), bytes, -size), indexed(g.base(src), bytes, -size))
		}
	}
}

// moveMasked copies a row of under size bytes with one load and one store. Benchmark: "point cloud".
func (g *gen) moveMasked(size int) mover {
	return func() func(dst, src Mem) {
		low := g.Copy(asm.Imm(-1))
		g.BZHIQ(g.Arg("bytes"), low, low)
		g.KMOVQ(low, K1)
		return func(dst, src Mem) {
			g.VMOVDQU8_Z(src, K1, vector(0, size))
			g.VMOVDQU8(vector(0, size), K1, dst)
		}
	}
}

// alignFrom is the row size from which aligned stores repay a trip count that varies by row.
const alignFrom = 512

// moveLong copies a row of more than two vectors, or fills it with the one
// vector at b.
func (g *gen) moveLong(size int, fill bool) mover {
	return func() func(dst, src Mem) {
		unaligned := wide("VMOVDQU", size)
		last := g.Address(Mem{Base: g.Arg("bytes"), Disp: -size})
		if fill {
			g.Op(unaligned, Mem{Base: g.Arg("b")}, vector(0, size))
		}
		return func(to, from Mem) {
			dst, src := g.base(to), g.base(from)
			copyAt := func(i Register, count int) {
				for n := range count {
					if !fill {
						g.Op(unaligned, indexed(src, i, n*size), vector(n, size))
					}
				}
				for n := range count {
					g.Op(unaligned, vector(map[bool]int{false: n}[fill], size), indexed(dst, i, n*size))
				}
			}
			i := g.Copy(asm.Imm(0))
			copyAt(i, 1)
			g.CMPQ(last, asm.Imm(alignFrom-size))
			g.Unless("JL", func() {
				g.MOVQ(dst, i)
				g.ANDQ(asm.Imm(size-1), i)
				if fill { // the pattern repeats every 16 bytes
					g.ANDQ(asm.Imm(-16), i)
				}
				g.NEGQ(i)
			})
			g.ADDQ(asm.Imm(size), i)
			for _, count := range []int{4, 1} {
				top, test := g.NewLabel("copy"), g.NewLabel("more")
				g.JMP(test)
				g.Mark(top)
				copyAt(i, count)
				g.ADDQ(asm.Imm(count*size), i)
				g.Mark(test)
				g.CMPQ(g.Address(Mem{Base: i, Disp: (count - 1) * size}), last)
				g.JL(top)
			}
			copyAt(last, 1)
		}
	}
}
