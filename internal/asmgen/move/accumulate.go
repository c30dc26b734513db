package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/operand"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
	"github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// arithmetic lists each instruction with its operation, the width of its lanes, and their classes.
var arithmetic = []struct {
	instruction, op string
	width           int
	classes         string
}{
	{"VPADDB", "Add", 1, integers}, {"VPADDW", "Add", 2, integers}, {"VPADDD", "Add", 4, integers}, {"VPADDQ", "Add", 8, integers},
	{"VPSUBB", "Sub", 1, integers}, {"VPSUBW", "Sub", 2, integers}, {"VPSUBD", "Sub", 4, integers}, {"VPSUBQ", "Sub", 8, integers},
	{"VPMULLW", "Mul", 2, integers}, {"VPMULLD", "Mul", 4, integers},
	{"VPMINSB", "Min", 1, "signed"}, {"VPMINSW", "Min", 2, "signed"}, {"VPMINSD", "Min", 4, "signed"},
	{"VPMINUB", "Min", 1, "unsigned"}, {"VPMINUW", "Min", 2, "unsigned"}, {"VPMINUD", "Min", 4, "unsigned"},
	{"VPMAXSB", "Max", 1, "signed"}, {"VPMAXSW", "Max", 2, "signed"}, {"VPMAXSD", "Max", 4, "signed"},
	{"VPMAXUB", "Max", 1, "unsigned"}, {"VPMAXUW", "Max", 2, "unsigned"}, {"VPMAXUD", "Max", 4, "unsigned"},
	{"VADDPS", "Add", 4, "float"}, {"VADDPD", "Add", 8, "float"}, {"VMULPS", "Mul", 4, "float"}, {"VMULPD", "Mul", 8, "float"},
	{"VSUBPS", "Sub", 4, "float"}, {"VSUBPD", "Sub", 8, "float"}, {"VDIVPS", "Div", 4, "float"}, {"VDIVPD", "Div", 8, "float"},
	{"VMINPS", "Min", 4, "float"}, {"VMINPD", "Min", 8, "float"}, {"VMAXPS", "Max", 4, "float"}, {"VMAXPD", "Max", 8, "float"},
}

const integers = "signed unsigned"

// accumulators emits the addressings that write, around each kind of arithmetic.
// To keep programs small, only sums have leaves for AVX-512 and for rows of two to four lanes.
func (g *gen) accumulators() {
	tables := map[int]*asm.Slot{}
	for _, width := range widths {
		tables[width] = g.Slot(fmt.Sprintf("accumulate%dLeaves", width), "rowsFunc", "numberClasses", "nest.Ops", "writers", "mostLanes + 1")
	}
	smalls := map[int]*asm.Slot{}
	for _, width := range widths[:2] {
		smalls[width] = g.Slot(fmt.Sprintf("small%dLeaves", width), "rowsFunc", "dtype.Count", "nest.Ops", "writers", "mostLanes + 1")
	}
	g.fours()
	for _, w := range []addressing{strided, listed, scatter64, scatter32} {
		for _, a := range arithmetic {
			if w.name == scatter32.name && a.op != "Add" { // as for the Go kernels
				continue
			}
			emit := func(t asm.Tier, size rowSize, m mover, lanes int) {
				var slots []*asm.Slot
				for class := range strings.FieldsSeq(a.classes) {
					slots = append(slots, tables[a.width].At(class, "nest."+a.op, w.name, lanes))
				}
				g.leaf(fmt.Sprint(w.name, a.instruction, "Of", lanes), t, 0, func() { g.walk(w, m, size) }, slots...)
			}
			on := func(size int) func() combiner { return func() combiner { return g.instruction(a.instruction, size) } }
			emit(asm.AVX2, rowSize{lines: 3}, g.combineRow(on(32)), 0)
			mostLanes := 1
			if a.op == "Add" {
				mostLanes = 4
				emit(asm.AVX512, rowSize{lines: 3}, g.combineRow(on(64)), 0)
			}
			for lanes := 1; lanes <= mostLanes && w.name != strided.name; lanes++ {
				emit(asm.AVX2, rowSize{lines: min(lanes, 2), unroll: min(mostLanes, 2)}, g.combineLanes(on(32), lanes), lanes)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(vec.Smalls)) {
			for _, op := range []string{"Add", "Sub", "Mul", "Div", "Min", "Max"} {
				if w.name != scatter32.name || op == "Add" {
					g.smallAccumulators(smalls[vec.Smalls[name].Width].At("dtype."+name, "nest."+op, w.name), w, name, op)
				}
			}
		}
	}
}

// smallAccumulators emits the leaves of one addressing that apply op to the small float of the given name.
func (g *gen) smallAccumulators(slots *asm.Slot, w addressing, name, op string) {
	emit := func(t asm.Tier, size rowSize, m mover, lanes int) {
		g.leaf(fmt.Sprint(w.name, op, name, "Of", lanes), t, 0, func() { g.walk(w, m, size) }, slots.At(lanes))
	}
	instruction, single := "V"+strings.ToUpper(op)+"PS", rowSize{lines: 1, unroll: 1}
	for _, t := range asm.X86Tiers {
		if t == asm.AVX2 || op == "Add" {
			emit(t, rowSize{lines: 3}, g.combineRow(func() combiner { return g.onSmalls(instruction, name, t) }), 0)
		}
	}
	if op == "Add" {
		single.unroll = 2
	}
	if w.name != strided.name && vec.Smalls[name].Width > 1 { // the Go kernels have tables for bytes
		emit(asm.AVX2, single, g.combineLanes(func() combiner { return g.onSingle(instruction, name) }, 1), 1)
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

// A combiner is arithmetic on regDst and regSrc, with the result in regDst.
type combiner struct {
	width, most int // the bytes in an element, and in all that apply can take at once
	line        int // the bytes for each turn of a row's loop
	apply       func(size int)
}

// onSmalls applies an instruction for float32s to small floats, a whole vector of them however few are loaded.
func (g *gen) onSmalls(instruction, name string, t asm.Tier) combiner {
	x86, small, op := &asm.Gen{File: g.File, Tier: t}, vec.Smalls[name], g.instruction(instruction, t.Size)
	most := t.Size / 4 * small.Width
	return combiner{small.Width, most, most, func(int) {
		for _, n := range []int{regDst, regSrc} {
			v := x86.NewVec(t.Size)
			if w := small.Loaded.Width; w > small.Width {
				v = x86.Extend("SX", t.Size/w, small.Width, w, vector(n, t.Size/w*small.Width))
			} else {
				g.Op(x86.MoveName(t.Size), vector(n, t.Size), v)
			}
			x86.StoreVec(vec.OnX86(x86, v, small.Widen).Low(t.Size), vector(n, t.Size))
		}
		op.apply(t.Size)
		results := x86.LoadVec(t.Size, vector(regDst, t.Size))
		x86.StoreVec(vec.OnX86(x86, results, small.Round).Low(t.Size), vector(regDst, t.Size))
	}}
}

// onSingle is onSmalls for one element, where a half needs far fewer instructions.
func (g *gen) onSingle(instruction, name string) combiner {
	dst, src, odd := vector(regDst, 16), vector(regSrc, 16), vector(regOther, 16)
	switch x86 := (&asm.Gen{File: g.File, Tier: asm.AVX2}); name {
	case "Float16":
		op := g.instruction(instruction, 16)
		return combiner{width: 2, most: 8, apply: func(int) {
			g.VCVTPH2PS(dst, dst)
			g.VCVTPH2PS(src, src)
			op.apply(16)
			g.VCVTPS2PH(U8(0), dst, dst)
		}}
	case "BFloat16": // A NaN that is their result is quiet and has no low bits, so rounding leaves it alone.
		op, one, bias := g.instruction(instruction, 16), x86.Constant(4, 1).Low(16), x86.Constant(4, 0x7fff).Low(16)
		return combiner{width: 2, apply: func(int) {
			g.VPSLLD(U8(16), dst, dst)
			g.VPSLLD(U8(16), src, src)
			op.apply(16)
			g.VPSRLD(U8(16), dst, odd)
			g.Op("VPAND", one, odd, odd)
			g.Op("VPADDD", bias, dst, dst)
			g.VPADDD(odd, dst, dst)
			g.VPSRLD(U8(16), dst, dst)
		}}
	}
	return g.onSmalls(instruction, name, asm.AVX2)
}

// instruction emits the set-up of an instruction on vectors of up to size bytes.
func (g *gen) instruction(instruction string, size int) combiner {
	suffix := instruction[len(instruction)-2:]
	if strings.HasPrefix(instruction, "VP") {
		return combiner{map[string]int{"B": 1, "W": 2, "D": 4, "Q": 8}[suffix[1:]], size, 64, func(size int) {
			g.Op(instruction, vector(regSrc, size), vector(regDst, size), vector(regDst, size))
		}}
	}
	constant := map[string]uint64{"PS": 0x7fc000007fc00000, "PD": 0x7ff8000000000000} // arith.NaN32 and arith.NaN64
	if instruction[:4] == "VADD" {
		constant = map[string]uint64{"PS": 1<<63 | 1<<31, "PD": 1 << 63} // the signs
	}
	g.VMOVQ(g.Copy(U64(constant[suffix])), vector(regConstant, 16))
	g.VPBROADCASTQ(vector(regConstant, 16), vector(regConstant, size))
	return combiner{map[string]int{"PS": 4, "PD": 8}[suffix], size, 64, func(size int) { g.floatOp(instruction, suffix, size) }}
}

// combine applies an instruction to exactly size bytes of memory.
func (g *gen) combine(apply func(size int), size int, dst, src Mem) {
	g.load(size, dst, regDst)
	g.load(size, src, regSrc)
	apply(size)
	g.store(size, regDst, dst)
}

// combineLanes applies an instruction to a row of a few lanes. Masks would
// make a row wait for the store to its neighbour, so it takes exact pieces.
func (g *gen) combineLanes(setUp func() combiner, lanes int) mover {
	return func() func(dst, src Mem) {
		c := setUp()
		width, apply := c.width, c.apply
		return func(dst, src Mem) {
			g.combine(apply, width<<log2(lanes), dst, src)
			if lanes == 3 {
				g.combine(apply, width, dst.Offset(2*width), src.Offset(2*width))
			}
		}
	}
}

// combineRow applies an instruction to a row: whole lines, then a piece for each bit left in its size.
func (g *gen) combineRow(setUp func() combiner) mover {
	return func() func(dst, src Mem) {
		c := setUp()
		bytes, whole := g.InFrame("bytes"), g.Arg("bytes")
		g.ANDQ(asm.Imm(-c.line), whole)
		return func(to, from Mem) {
			dst, src, i, top, done := g.base(to), g.base(from), g.GP64(), g.NewLabel("line"), g.NewLabel("row")
			g.XORL(i.As32(), i.As32())
			g.TESTQ(whole, whole)
			g.Unless("JZ", func() {
				g.Mark(top)
				for offset := 0; offset < c.line; offset += c.most {
					g.combine(c.apply, c.most, indexed(dst, i, offset), indexed(src, i, offset))
				}
				g.ADDQ(asm.Imm(c.line), i)
				g.CMPQ(i, whole)
				g.JL(top)
			})
			for size := c.line / 2; size >= c.width; size /= 2 {
				g.CMPQ(i, bytes)
				g.JE(done)
				g.TESTQ(asm.Imm(size), bytes)
				g.Unless("JZ", func() {
					g.combine(c.apply, size, indexed(dst, i, 0), indexed(src, i, 0))
					g.ADDQ(asm.Imm(size), i)
				})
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
	g.Op(map[int]string{1: "VPBROADCASTB", 2: "VPBROADCASTW", 4: "VMOVD", 8: "VMOVQ", 16: "VMOVDQU", 32: "VMOVDQU", 64: "VMOVDQU64"}[size], m, vector(n, size))
}

// store writes exactly size bytes from vector register n.
func (g *gen) store(size, n int, m Mem) {
	if size < 4 {
		g.Op("VPEXTR"+asm.Suffix(size), U8(0), vector(n, size), m)
		return
	}
	g.Op(map[int]string{4: "VMOVD", 8: "VMOVQ", 16: "VMOVDQU", 32: "VMOVDQU", 64: "VMOVDQU64"}[size], vector(n, size), m)
}
