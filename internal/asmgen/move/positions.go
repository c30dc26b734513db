package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// positions emits, for each index type, the routines that check entries and turn them into offsets.
func (g *gen) positions() {
	check, sum := g.Slot("checkLeaves", "checkFunc", "4"), g.Slot("sumLeaves", "sumFunc", "sumModes", "unsigned + 1", "4")
	narrow := g.Slot("narrowLeaves", "narrowFunc", "unsigned + 1", "4")
	for _, width := range widths {
		g.leaf(fmt.Sprint("check", 8*width), asm.AVX2, 1, func() { g.check(width) }, check.At(log2(width)))
		for class, kind := range []string{"Int", "Uint"} {
			typ, signed := fmt.Sprint(kind, 8*width), kind == "Int"
			for _, t := range asm.X86Tiers {
				for _, mode := range []string{"replace", "add"} {
					g.leaf(mode+typ, t, 8, func() { g.sum(t.Size, width, signed, mode) }, sum.At(mode, class, log2(width)))
				}
			}
			if typ != "Uint8" { // on AVX2, narrowing and then looking up is slower than gathering
				g.leaf("narrow"+typ, asm.AVX512, 8, func() { g.narrow(width, signed) }, narrow.At(class, log2(width)))
			}
		}
	}
}

// check compares entries at their own width. Loads bound it, so one routine serves both tiers.
func (g *gen) check(width int) {
	x, bad := g.Arg("x"), g.GP64()
	for i, name := range []string{"shift", "limit"} {
		g.VMOVQ(g.InFrame(name), X0)
		g.Op("VPBROADCAST"+asm.Suffix(width), X0, vector(2+i, 32))
	}
	g.VPXOR(X4, X4, X4)
	g.Repeat(g.InFrame("lines"), func() {
		for half, v := range []VecPhysical{Y0, Y1} {
			g.Op("VPADD"+asm.Suffix(width), Mem{Base: x, Disp: 32 * half}, Y2, v)
			g.Op("VPCMPGT"+asm.Suffix(width), Y3, v, v)
		}
		g.VPOR(Y0, Y1, Y0)
		g.VPOR(Y0, Y4, Y4)
		g.ADDQ(asm.Imm(64), x)
	})
	g.VPMOVMSKB(Y4, bad.As32())
	g.SetResult(bad)
}

// entries loads each vector of the n entries at x into register 0, widened to
// 64 bits and counted from the end if negative, and runs body. It returns a register
// that is 0 if all were in range: one is if neither it nor size-1 minus it is
// negative, so all that is kept is the OR of their signs. It uses registers 0 to 5.
func (g *gen) entries(size, width int, signed bool, body func(j VecPhysical)) Register {
	v := func(n int) VecPhysical { return vector(n, size) }
	j, temp, signs, zero, length, highest := v(0), v(1), v(2), v(3), v(4), v(5)
	g.VPXOR(X2, X2, X2)
	g.VPXOR(X3, X3, X3)
	g.VPBROADCASTQ(g.InFrame("size"), length)
	g.VMOVQ(g.Address(Mem{Base: g.Arg("size"), Disp: -1}), X5)
	g.VPBROADCASTQ(X5, highest)
	x, rounds := g.Arg("x"), g.Arg("n")
	oneVector := func() {
		if width == 8 {
			g.Op(wide("VMOVDQU", size), Mem{Base: x}, j)
		} else {
			g.Op("VPMOV"+map[bool]string{true: "SX", false: "ZX"}[signed]+asm.Suffix(width)+"Q", Mem{Base: x}, j)
		}
		if signed {
			if size == 64 {
				g.VPSRAQ(U8(63), j, temp)
			} else {
				g.VPCMPGTQ(j, zero, temp)
			}
			g.Op(wide("VPAND", size), length, temp, temp)
			g.VPADDQ(temp, j, j)
		}
		g.VPSUBQ(j, highest, temp)
		g.Op(wide("VPOR", size), j, temp, temp)
		g.Op(wide("VPOR", size), temp, signs, signs)
		body(j)
		g.ADDQ(asm.Imm(size/8*width), x)
	}
	g.SHRQ(U8(3), rounds) // eight entries in each
	g.Repeat(rounds, func() {
		for range 64 / size {
			oneVector()
		}
	})
	bad := g.GP64()
	if size == 64 {
		g.VPMOVQ2M(signs, K1)
		g.KMOVQ(K1, bad)
	} else {
		g.VMOVMSKPD(signs, bad.As32())
	}
	return bad
}

func (g *gen) narrow(width int, signed bool) {
	dst := g.Arg("dst")
	g.SetResult(g.entries(64, width, signed, func(j VecPhysical) {
		g.VPMOVQB(j, X6)
		g.VMOVQ(X6, Mem{Base: dst})
		g.ADDQ(asm.Imm(8), dst)
	}))
}

func (g *gen) sum(size, width int, signed bool, mode string) {
	a, scale, base := g.Arg("sums"), vector(6, size), vector(7, size)
	g.VPBROADCASTQ(g.InFrame("scale"), scale)
	g.VPBROADCASTQ(g.InFrame("base"), base)
	g.SetResult(g.entries(size, width, signed, func(j VecPhysical) {
		g.VPMULDQ(scale, j, j)
		g.VPADDQ(map[string]Op{"replace": base, "add": Mem{Base: a}}[mode], j, j)
		g.Op(wide("VMOVDQU", size), j, Mem{Base: a})
		g.ADDQ(asm.Imm(size), a)
	}))
}

// filters emits the routines that list the entries in a range, each as its position above its place.
func (g *gen) filters() {
	slots := g.Slot("filterLeaves", "filterFunc", "2")
	for _, t := range asm.X86Tiers {
		for slot, width := range []int{8, 4} {
			g.leaf(fmt.Sprint("filter", 8*width), t, 8, func() { g.filter(t.Size, width) }, slots.At(slot))
		}
	}
}

func (g *gen) filter(size, width int) {
	a, count, table := g.Arg("list"), g.Copy(asm.Imm(0)), g.setBits()
	v := func(n int) VecPhysical { return vector(n, size) }
	temp, first, share, places, lanes, below := v(1), v(6), v(7), v(8), v(9), v(10)
	g.VPBROADCASTQ(g.InFrame("first"), first)
	g.VPBROADCASTQ(g.InFrame("length"), share)
	g.VMOVQ(g.Copy(U64(0x0706050403020100)), X8)
	g.VPMOVZXBQ(X8, places)
	g.VMOVQ(g.Copy(asm.Imm(size/8)), X9)
	g.VPBROADCASTQ(X9, lanes)
	bad := g.entries(size, width, true, func(j VecPhysical) {
		bits := g.GP64()
		g.VPSUBQ(first, j, temp)
		g.VPSLLQ(U8(32), j, j)
		g.Op(wide("VPOR", size), places, j, j)
		g.VPADDQ(lanes, places, places)
		var kept Register = bits
		if size == 64 {
			const less = U8(1)
			g.VPCMPUQ(less, share, temp, K1)
			g.VPCOMPRESSQ(j, K1, j)
			g.KMOVQ(K1, bits)
			g.POPCNTQ(bits, bits)
		} else { // in the range if it is not below it, but is once the range's length is taken off
			g.VPSUBQ(share, temp, below)
			g.VPANDN(below, temp, temp)
			g.VMOVMSKPD(temp, bits.As32())
			var order Mem
			order, kept = g.lookUp(table, 8, bits)
			g.VPMOVZXBD(order, temp)
			g.VPERMD(j, temp, j)
		}
		g.store(size, 0, Mem{Base: a, Index: count, Scale: 8})
		g.ADDQ(kept, count)
	})
	g.TESTQ(bad, bad)
	g.Unless("JZ", func() { g.MOVQ(asm.Imm(-1), count) })
	g.SetResult(count)
}
