package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// arithmetic lists, by instruction, the operation and element types that it serves.
var arithmetic = [][]string{
	{"VPADDB", "Add", "Int8", "Uint8"}, {"VPADDW", "Add", "Int16", "Uint16"},
	{"VPADDD", "Add", "Int32", "Uint32"}, {"VPADDQ", "Add", "Int64", "Uint64"},
	{"VPMULLW", "Mul", "Int16", "Uint16"}, {"VPMULLD", "Mul", "Int32", "Uint32"},
	{"VPMINSB", "Min", "Int8"}, {"VPMINSW", "Min", "Int16"}, {"VPMINSD", "Min", "Int32"},
	{"VPMINUB", "Min", "Uint8"}, {"VPMINUW", "Min", "Uint16"}, {"VPMINUD", "Min", "Uint32"},
	{"VPMAXSB", "Max", "Int8"}, {"VPMAXSW", "Max", "Int16"}, {"VPMAXSD", "Max", "Int32"},
	{"VPMAXUB", "Max", "Uint8"}, {"VPMAXUW", "Max", "Uint16"}, {"VPMAXUD", "Max", "Uint32"},
	{"VADDPS", "Add", "Float32", "Complex64"}, {"VADDPD", "Add", "Float64", "Complex128"},
	{"VMULPS", "Mul", "Float32"}, {"VMULPD", "Mul", "Float64"},
	{"VMINPS", "Min", "Float32"}, {"VMINPD", "Min", "Float64"},
	{"VMAXPS", "Max", "Float32"}, {"VMAXPD", "Max", "Float64"},
}

// accumulators emits the walkers that write, around each kind of arithmetic.
// Memory bounds them, so one AVX2 routine serves both tiers.
func (g *gen) accumulators() {
	for _, w := range []walker{strided, listed, scatter64, scatter32} {
		for _, row := range arithmetic {
			if w.name == scatter32.name && row[1] != "Add" { // as for the Go kernels
				continue
			}
			emit := func(name, table string, lines int, m mover) {
				var slots []string
				for _, typ := range row[2:] {
					slots = append(slots, fmt.Sprintf("%s[%s][dtype.%s][nest.%s]", table, w.name, typ, row[1]))
				}
				g.routine(w.name+row[1]+name, avx2, func() Op { w.walk(g, m, lines); return nil }, slots...)
			}
			emit(row[2], "accumulate", 3, g.combineRow(row[0]))
			if w.name != strided.name {
				emit("One"+row[2], "accumulateOne", 1, g.combineOne(row[0]))
			}
		}
	}
}

// The vector registers of combine.
const (
	regDst = iota
	regSrc
	regOther
	regUnordered
	regConstant
)

// combiner emits the set-up of an instruction. It returns the width of a
// lane, and what emits the instruction on size bytes of memory.
func (g *gen) combiner(instruction string) (width int, combine func(size int, dst, src Mem)) {
	float, suffix := !strings.HasPrefix(instruction, "VP"), instruction[len(instruction)-2:]
	width = map[string]int{"B": 1, "W": 2, "D": 4, "Q": 8}[suffix[1:]]
	if float {
		width = map[string]int{"PS": 4, "PD": 8}[suffix]
		constant := map[string]uint64{"PS": 0x7fc000007fc00000, "PD": 0x7ff8000000000000} // arith.NaN32 and arith.NaN64
		if instruction[:4] == "VADD" {
			constant = map[string]uint64{"PS": 1<<63 | 1<<31, "PD": 1 << 63} // the signs
		}
		g.VMOVQ(g.Copy(U64(constant[suffix])), vector(regConstant, 16))
		g.VPBROADCASTQ(vector(regConstant, 16), vector(regConstant, 32))
	}
	return width, func(size int, dst, src Mem) {
		g.load(size, dst, regDst)
		g.load(size, src, regSrc)
		if float {
			g.floatOp(instruction, suffix, size)
		} else {
			g.Op(instruction, vector(regSrc, size), vector(regDst, size), vector(regDst, size))
		}
		g.store(size, regDst, dst)
	}
}

// combineOne applies an instruction to a row of one lane.
func (g *gen) combineOne(instruction string) mover {
	return func() func(dst, src Register) {
		width, combine := g.combiner(instruction)
		return func(dst, src Register) { combine(width, Mem{Base: dst}, Mem{Base: src}) }
	}
}

// combineRow applies an instruction to a row: whole vectors, then a piece for each bit left in its size.
func (g *gen) combineRow(instruction string) mover {
	return func() func(dst, src Register) {
		least, combine := g.combiner(instruction)
		bytes, whole := g.Slot("bytes"), g.Arg("bytes")
		g.ANDQ(asm.Imm(-32), whole)
		return func(dst, src Register) {
			i := g.Copy(asm.Imm(0))
			piece := func(size int) {
				combine(size, indexed(dst, i, 0), indexed(src, i, 0))
				g.ADDQ(asm.Imm(size), i)
			}
			top, done := g.NewLabel("vector"), g.NewLabel("row")
			g.TESTQ(whole, whole)
			g.Unless("JZ", func() {
				g.Mark(top)
				piece(32)
				g.CMPQ(i, whole)
				g.JL(top)
			})
			for size := 16; size >= least; size /= 2 {
				g.CMPQ(i, bytes)
				g.JE(done)
				g.TESTQ(asm.Imm(size), bytes)
				g.Unless("JZ", func() { piece(size) })
			}
			g.Mark(done)
		}
	}
}

// floatOp gives the bits that the Go kernels do: one NaN, and -0 below +0.
func (g *gen) floatOp(instruction, suffix string, size int) {
	const unordered = U8(3)
	dst, src, other, nan := vector(regDst, size), vector(regSrc, size), vector(regOther, size), vector(regUnordered, size)
	if instruction[:4] == "VADD" { // as arith.Sum
		g.Op("VXOR"+suffix, vector(regConstant, size), src, src)
		g.Op("VSUB"+suffix, src, dst, dst)
		return
	}
	if join, ok := map[string]string{"VMIN": "VOR", "VMAX": "VAND"}[instruction[:4]]; ok {
		g.Op("VCMP"+suffix, unordered, src, dst, nan)
		g.Op(instruction, dst, src, other)
		g.Op(instruction, src, dst, dst)
		g.Op(join+suffix, other, dst, dst)
	} else {
		g.Op(instruction, src, dst, dst)
		g.Op("VCMP"+suffix, unordered, dst, dst, nan)
	}
	g.Op("VBLENDV"+suffix, nan, vector(regConstant, size), dst, dst)
}

// load reads exactly size bytes into vector register n.
func (g *gen) load(size int, m Mem, n int) {
	g.Op(map[int]string{1: "VPBROADCASTB", 2: "VPBROADCASTW", 4: "VMOVD", 8: "VMOVQ", 16: "VMOVDQU", 32: "VMOVDQU"}[size], m, vector(n, size))
}

// store writes exactly size bytes from vector register n.
func (g *gen) store(size, n int, m Mem) {
	if size < 4 {
		g.Op("VPEXTR"+lane[size], U8(0), vector(n, size), m)
		return
	}
	g.Op(map[int]string{4: "VMOVD", 8: "VMOVQ", 16: "VMOVDQU", 32: "VMOVDQU"}[size], vector(n, size), m)
}
