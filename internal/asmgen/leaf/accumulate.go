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
// To keep programs small, only sums have routines of their own for AVX-512.
func (g *gen) accumulators() {
	for _, w := range []walker{strided, listed, scatter64, scatter32} {
		for _, row := range arithmetic {
			instruction, op, types := row[0], row[1], row[2:]
			if w.name == scatter32.name && op != "Add" { // as for the Go kernels
				continue
			}
			emit := func(t tier, size rowSize, m mover, classes ...string) {
				var slots []string
				for _, typ := range types {
					for _, class := range classes {
						slots = append(slots, fmt.Sprintf("accumulate[%s][%s][dtype.%s][nest.%s]", class, w.name, typ, op))
					}
				}
				g.routine(w.name+op+types[0]+strings.ToUpper(classes[0][:1])+classes[0][1:], t, func() Op { w.walk(g, m, size); return nil }, slots...)
			}
			emit(avx2, rowSize{lines: 3}, g.combineRow(instruction), "anyRow", "shortRow")
			if w.name != strided.name {
				emit(avx2, rowSize{lines: 1}, g.combineOne(instruction), "oneLane")
			}
			if op == "Add" {
				emit(avx512, rowSize{lines: 3}, g.addMasked(instruction, 64), "anyRow")
				emit(avx512, rowSize{lines: 2, unroll: 2}, g.addMasked(instruction, 32), "shortRow")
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

// combiner emits the set-up of an instruction on vectors of up to size bytes. It
// returns the width of a lane, and what emits the instruction on regDst and regSrc.
func (g *gen) combiner(instruction string, size int) (width int, apply func(size int)) {
	suffix := instruction[len(instruction)-2:]
	if strings.HasPrefix(instruction, "VP") {
		return map[string]int{"B": 1, "W": 2, "D": 4, "Q": 8}[suffix[1:]], func(size int) {
			g.Op(instruction, vector(regSrc, size), vector(regDst, size), vector(regDst, size))
		}
	}
	constant := map[string]uint64{"PS": 0x7fc000007fc00000, "PD": 0x7ff8000000000000} // arith.NaN32 and arith.NaN64
	if instruction[:4] == "VADD" {
		constant = map[string]uint64{"PS": 1<<63 | 1<<31, "PD": 1 << 63} // the signs
	}
	g.VMOVQ(g.Copy(U64(constant[suffix])), vector(regConstant, 16))
	g.VPBROADCASTQ(vector(regConstant, 16), vector(regConstant, size))
	return map[string]int{"PS": 4, "PD": 8}[suffix], func(size int) { g.floatOp(instruction, suffix, size) }
}

// combine applies an instruction to exactly size bytes of memory.
func (g *gen) combine(apply func(size int), size int, dst, src Mem) {
	g.load(size, dst, regDst)
	g.load(size, src, regSrc)
	apply(size)
	g.store(size, regDst, dst)
}

// combineOne applies an instruction to a row of one lane.
func (g *gen) combineOne(instruction string) mover {
	return func() func(dst, src Mem) {
		width, apply := g.combiner(instruction, 16)
		return func(dst, src Mem) { g.combine(apply, width, dst, src) }
	}
}

// wholeLines applies an instruction to the first whole bytes of a row, a multiple of 64, and returns a register that holds whole.
func (g *gen) wholeLines(apply func(size int), size int, dst, src, whole Register) GPVirtual {
	i, top := g.GP64(), g.NewLabel("line")
	g.XORL(i.As32(), i.As32())
	g.TESTQ(whole, whole)
	g.Unless("JZ", func() {
		g.Mark(top)
		for offset := 0; offset < 64; offset += size {
			g.combine(apply, size, indexed(dst, i, offset), indexed(src, i, offset))
		}
		g.ADDQ(asm.Imm(64), i)
		g.CMPQ(i, whole)
		g.JL(top)
	})
	return i
}

// combineRow applies an instruction to a row: whole lines, then a piece for each bit left in its size.
func (g *gen) combineRow(instruction string) mover {
	return func() func(dst, src Mem) {
		least, apply := g.combiner(instruction, 32)
		bytes, whole := g.Slot("bytes"), g.Arg("bytes")
		g.ANDQ(asm.Imm(-64), whole)
		return func(to, from Mem) {
			dst, src, done := g.base(to), g.base(from), g.NewLabel("row")
			i := g.wholeLines(apply, 32, dst, src, whole)
			for size := 32; size >= least; size /= 2 {
				g.CMPQ(i, bytes)
				g.JE(done)
				g.TESTQ(asm.Imm(size), bytes)
				g.Unless("JZ", func() {
					g.combine(apply, size, indexed(dst, i, 0), indexed(src, i, 0))
					g.ADDQ(asm.Imm(size), i)
				})
			}
			g.Mark(done)
		}
	}
}

// addMasked adds a row whose end goes under a mask. With vectors of 32 bytes, one must hold the whole row.
func (g *gen) addMasked(instruction string, size int) mover {
	return func() func(dst, src Mem) {
		_, apply := g.combiner(instruction, size)
		rest, whole := g.Arg("bytes"), g.Arg("bytes")
		g.ANDQ(asm.Imm(63), rest)
		g.ANDQ(asm.Imm(-64), whole)
		g.maskBytes(rest)
		end := func(dst, src Mem) {
			g.VMOVDQU8_Z(dst, K1, vector(regDst, size))
			g.VMOVDQU8_Z(src, K1, vector(regSrc, size))
			apply(size)
			g.VMOVDQU8(vector(regDst, size), K1, dst)
		}
		if size == 32 {
			return end
		}
		return func(to, from Mem) {
			dst, src := g.base(to), g.base(from)
			i := g.wholeLines(apply, size, dst, src, whole)
			g.CMPQ(i, g.Slot("bytes"))
			g.Unless("JE", func() { end(indexed(dst, i, 0), indexed(src, i, 0)) })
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
	g.Op(map[int]string{1: "VPBROADCASTB", 2: "VPBROADCASTW", 4: "VMOVD", 8: "VMOVQ", 16: "VMOVDQU", 32: "VMOVDQU", 64: "VMOVDQU64"}[size], m, vector(n, size))
}

// store writes exactly size bytes from vector register n.
func (g *gen) store(size, n int, m Mem) {
	if size < 4 {
		g.Op("VPEXTR"+lane[size], U8(0), vector(n, size), m)
		return
	}
	g.Op(map[int]string{4: "VMOVD", 8: "VMOVQ", 16: "VMOVDQU", 32: "VMOVDQU", 64: "VMOVDQU64"}[size], vector(n, size), m)
}
