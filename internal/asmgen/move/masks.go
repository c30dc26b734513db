package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

func (g *gen) masks() {
	slots := g.Slot("maskLeaves", "maskFunc", "maskJobs", "rowShapes")
	for slot, width := range widths {
		shape := lanes{slots: slots, slot: slot, width: width, rows: min(8, 32/width)}
		g.eachVector("compress", asm.AVX2, shape, func() vectorStep { return g.compressByTable(width, g.setBits()) })
		if width >= 4 { // AVX2 has no masked store for narrower lanes
			g.eachVector("expand", asm.AVX2, shape, func() vectorStep { return g.expandByTable(width, g.ranks(), false) })
			g.eachVector("fill", asm.AVX2, shape, func() vectorStep { return g.expandByTable(width, g.ranks(), true) })
		}
		shape.rows = 64 / width
		g.maskedLanes(shape)
	}
	for i, rows := range []int{16, 8, 4} {
		g.maskedLanes(lanes{slots: slots, slot: len(widths) + i, width: 1, rows: rows, spread: true})
	}
}

// lanes says how a vector holds rows: each in a lane of width bytes, or spread over as many lanes as it has bytes.
type lanes struct {
	slots             *asm.Slot
	slot, width, rows int
	spread            bool
}

// maskedLanes emits the AVX-512 routines. Compressing straight to memory is slow on AMD, so they work in a register.
func (g *gen) maskedLanes(shape lanes) {
	move, letter := fmt.Sprint("VMOVDQU", 8*shape.width), asm.Suffix(shape.width)
	emit := func(name string, step vectorStep) {
		g.eachVector(name, asm.AVX512, shape, func() vectorStep { return step })
	}
	emit("compress", func(a Mem, b, bits GPVirtual) {
		taken := g.selectLanes(bits)
		g.Op(move+"_Z", a, K1, Z0)
		g.PREFETCHT0(a.Offset(2 * streamAhead))
		g.Op("VPCOMPRESS"+letter, Z0, K1, Z0)
		g.Op(move, Z0, K2, Mem{Base: b})
		g.PREFETCHT0(Mem{Base: b, Disp: streamAhead})
		g.LEAQ(Mem{Base: b, Index: taken, Scale: uint8(shape.width)}, b)
	})
	emit("expand", func(a Mem, b, bits GPVirtual) {
		taken := g.selectLanes(bits)
		g.Op(move+"_Z", Mem{Base: b}, K2, Z0)
		g.PREFETCHT0(Mem{Base: b, Disp: streamAhead})
		g.PREFETCHT0(a.Offset(streamAhead))
		g.Op("VPEXPAND"+letter, Z0, K1, Z0)
		g.Op(move, Z0, K1, a)
		g.LEAQ(Mem{Base: b, Index: taken, Scale: uint8(shape.width)}, b)
	})
	emit("fill", func(a Mem, _, _ GPVirtual) { g.Op(move, Z0, K1, a) })
}

// A vectorStep emits the work on one vector of a, given a bit for each of its lanes, which it may change. Under AVX-512 they are in K1 too.
type vectorStep func(a Mem, b, bits GPVirtual)

// eachVector emits a routine that runs a step on each vector of a, with the bits from the
// n words. It passes over words that are 0. A fill has its value in register 0.
func (g *gen) eachVector(name string, t asm.Tier, shape lanes, setUp func() vectorStep) {
	g.leaf(fmt.Sprint(name, "Lanes", shape.slot), t, 0, func() {
		a, b, x, stride, ones := g.Arg("a"), g.Arg("b"), g.Arg("words"), g.Arg("bytes"), g.Copy(asm.Imm(-1))
		g.BZHIQ(stride, ones, ones)
		g.IMUL3Q(asm.Imm(shape.rows), stride, stride)
		if name == "fill" {
			g.Op(map[bool]string{true: "VMOVDQU64", false: "VPBROADCAST" + asm.Suffix(shape.width)}[shape.spread], Mem{Base: b}, vector(0, t.Size))
		}
		step := setUp()
		g.Repeat(g.InFrame("n"), func() {
			p := g.Copy(a)
			g.CMPQ(Mem{Base: x}, asm.Imm(0))
			g.Unless("JE", func() {
				for v := range 64 / shape.rows {
					bits := g.bitsAt(x, v*shape.rows, shape.rows)
					if !shape.spread {
						if t == asm.AVX512 {
							g.Op("KMOV"+asm.Suffix(shape.rows/8), Mem{Base: x, Disp: v * shape.rows / 8}, K1)
						}
						step(Mem{Base: a, Disp: v * shape.rows * shape.width}, b, bits)
						continue
					}
					g.PDEPQ(g.InFrame("starts"), bits, bits)
					g.IMULQ(ones, bits)
					g.KMOVQ(bits, K1)
					step(Mem{Base: p}, b, bits)
					g.ADDQ(stride, p)
				}
			})
			g.IMUL3Q(asm.Imm(64/shape.rows), stride, p)
			g.ADDQ(p, a)
			g.ADDQ(asm.Imm(8), x)
		})
	}, shape.slots.At(name, shape.slot))
}

// bitsAt loads n bits, a power of two from 4, from the given one on of the word at x.
func (g *gen) bitsAt(x Register, first, n int) GPVirtual {
	bits, at := g.GP64(), Mem{Base: x, Disp: first / 8}
	if n == 64 {
		g.MOVQ(at, bits)
		return bits
	}
	g.Op(map[int]string{4: "MOVBLZX", 8: "MOVBLZX", 16: "MOVWLZX", 32: "MOVL"}[n], at, bits.As32())
	if first%8 != 0 {
		g.SHRL(U8(4), bits.As32())
	} else if n == 4 {
		g.ANDL(U8(15), bits.As32())
	}
	return bits
}

// selectLanes sets as many low bits in K2 as are set in bits, and returns how many that is.
func (g *gen) selectLanes(bits GPVirtual) Register {
	taken, low := g.GP64(), g.Copy(asm.Imm(-1))
	g.POPCNTQ(bits, taken)
	g.BZHIQ(taken, low, low)
	g.KMOVQ(low, K2)
	return taken
}

// byteTable returns the address of 8 bytes for each value of a byte, which set makes from each set bit and the number below it.
func (g *gen) byteTable(set func(entry []byte, bit, rank int)) Register {
	table := make([]byte, 256*8)
	for value := range 256 {
		for rank, bit := range bitsOf(value) {
			set(table[8*value:], bit, rank)
		}
	}
	return g.Address(g.Table(table))
}

func (g *gen) setBits() Register {
	return g.byteTable(func(entry []byte, bit, rank int) { entry[rank] = byte(bit) })
}

func (g *gen) ranks() Register {
	return g.byteTable(func(entry []byte, bit, rank int) { entry[bit] = byte(0x80 | rank) })
}

// lookUp returns the entry of a byteTable for up to 8 elements, and how many of them are chosen.
func (g *gen) lookUp(table Register, width int, bits GPVirtual) (entry Mem, taken Register) {
	taken = g.GP64()
	g.POPCNTQ(bits, taken)
	if width == 8 { // as pairs of 4-byte lanes
		g.PDEPQ(g.Copy(asm.Imm(0x55)), bits, bits)
		g.LEAQ(Mem{Base: bits, Index: bits, Scale: 2}, bits)
	}
	return Mem{Base: table, Index: bits, Scale: 8}, taken
}

// expandByTable stores the next elements of b, or a fill, in the chosen lanes of a.
// An entry's sign says whether to store a lane, and its low bits where that comes from.
func (g *gen) expandByTable(width int, table Register, fill bool) vectorStep {
	return func(a Mem, b, bits GPVirtual) {
		entry, taken := g.lookUp(table, width, bits)
		g.VPMOVSXBD(entry, Y1)
		if !fill {
			g.VPERMD(Mem{Base: b}, Y1, Y0)
			g.LEAQ(Mem{Base: b, Index: taken, Scale: uint8(width)}, b)
		}
		g.VPMASKMOVD(Y0, Y1, a)
	}
}

// compressByTable moves the chosen of up to 8 elements to the front of a vector, and stores all of that.
func (g *gen) compressByTable(width int, table Register) vectorStep {
	size := min(8*width, 32)
	g.VPCMPEQB(X3, X3, X3)
	return func(a Mem, b, bits GPVirtual) {
		order, taken := g.lookUp(table, width, bits)
		if width >= 4 {
			g.VPMOVZXBD(order, Y1)
			g.VPERMD(a, Y1, Y0)
		} else {
			g.load(size, a, 0)
			g.VMOVQ(order, X1)
			if width == 2 { // lane i is bytes 2i and 2i+1
				g.VPADDB(X1, X1, X1)
				g.VPSUBB(X3, X1, X2)
				g.VPUNPCKLBW(X2, X1, X1)
			}
			g.VPSHUFB(X1, X0, X0)
		}
		g.store(size, 0, Mem{Base: b})
		g.LEAQ(Mem{Base: b, Index: taken, Scale: uint8(width)}, b)
	}
}
