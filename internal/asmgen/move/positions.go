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
	narrowSums := g.Slot("narrowSumLeaves", "narrowSumFunc", "sumModes", "3")
	for _, width := range widths[:3] {
		for _, mode := range []string{"replace", "add"} {
			g.leaf(fmt.Sprint(mode, "Narrow", 8*width), asm.AVX2, 8, func() { g.sumNarrow(width, mode) }, narrowSums.At(mode, log2(width)))
		}
	}
	for _, width := range widths {
		g.leaf(fmt.Sprint("check", 8*width), asm.AVX2, 1, func() { g.check(width) }, check.At(log2(width)))
		for class, kind := range []string{"Int", "Uint"} {
			typ, signed := fmt.Sprint(kind, 8*width), kind == "Int"
			for _, t := range asm.X86Tiers {
				for _, mode := range []string{"replace", "add"} {
					g.leaf(mode+typ, t, 8, func() { g.sum(t.Size, width, signed, mode) }, sum.At(mode, class, log2(width)))
				}
			}
			// Only the lookups need these, and they need AVX-512.
			g.leaf("narrow"+typ, asm.AVX512, 8, func() { g.narrow(width, signed) }, narrow.At(class, log2(width)))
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
	g.SHRQ(U8(log2(size/8)), rounds)
	g.Repeat(rounds, func() {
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

// sumNarrow keeps the greatest entry in each lane, and compares only those with the size.
func (g *gen) sumNarrow(width int, mode string) {
	j, greatest, scale, base, size := Y0, Y1, Y2, Y3, Y4
	for i, name := range []string{"scale", "base", "size"} {
		g.VMOVQ(g.InFrame(name), X0)
		g.VPBROADCASTD(X0, vector(2+i, 32))
	}
	g.VPXOR(X1, X1, X1)
	sums, x, n, i, top := g.Arg("sums"), g.Arg("x"), g.Arg("n"), g.Copy(asm.Imm(0)), g.NewLabel("eight")
	g.Mark(top)
	g.Op(map[int]string{1: "VPMOVZXBD", 2: "VPMOVZXWD", 4: "VMOVDQU"}[width], asm.At(x, i, width, 0), j)
	g.VPMAXUD(j, greatest, greatest)
	g.VPMULLD(scale, j, j)
	g.VPADDD(map[string]Op{"replace": base, "add": asm.At(sums, i, 4, 0)}[mode], j, j)
	g.VMOVDQU(j, asm.At(sums, i, 4, 0))
	g.ADDQ(asm.Imm(8), i)
	g.CMPQ(i, n)
	g.JL(top)
	bad := g.GP64()
	g.VPMAXUD(greatest, size, size)
	g.VPCMPEQD(greatest, size, size)
	g.VPMOVMSKB(size, bad.As32())
	g.SetResult(bad)
}

// sieves emits the routines that list the entries in a share, each as its position above its place.
func (g *gen) sieves(setBits Mem) {
	table := g.Slot("sieveLeaves", "sieveFunc", "2")
	for _, t := range asm.X86Tiers {
		for slot, width := range []int{8, 4} {
			g.leaf(fmt.Sprint("sieve", 8*width), t, 8, func() { g.sieve(t.Size, width, setBits) }, table.At(slot))
		}
	}
}

func (g *gen) sieve(size, width int, setBits Mem) {
	a, count, table := g.Arg("list"), g.Copy(asm.Imm(0)), g.Address(setBits)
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
		} else { // in the share if it is not below it, but is once the share's length is taken off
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
