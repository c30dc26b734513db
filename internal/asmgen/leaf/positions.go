package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// positions emits, for each index type, the routines that check entries and turn them into offsets.
func (g *gen) positions() {
	for _, t := range tiers {
		for _, width := range widths {
			for _, kind := range []string{"Int", "Uint"} {
				for _, mode := range []string{"check", "replace", "add"} {
					typ := fmt.Sprint(kind, 8*width)
					g.routine(mode+typ, t, func() Op { return g.convert(int(t), width, kind == "Int", mode) },
						fmt.Sprintf("positions[%s][dtype.%s]", mode, typ))
				}
			}
		}
	}
}

// convert widens the entries to 64 bits. One is in range if neither it nor
// size-1 minus it is negative, so all that is kept is the OR of their signs.
func (g *gen) convert(size, width int, signed bool, mode string) Op {
	v := func(n int) VecPhysical { return vector(n, size) }
	j, temp, signs, zero, length, highest, scale, base := v(0), v(1), v(2), v(3), v(4), v(5), v(6), v(7)
	g.VPXOR(X2, X2, X2)
	g.VPXOR(X3, X3, X3)
	g.VPBROADCASTQ(g.Slot("size"), length)
	g.VMOVQ(g.Address(Mem{Base: g.Arg("size"), Disp: -1}), X5)
	g.VPBROADCASTQ(X5, highest)
	g.VPBROADCASTQ(g.Slot("step"), scale)
	g.VPBROADCASTQ(g.Slot("extra"), base)
	a, x, rounds := g.Arg("a"), g.Arg("x"), g.Arg("bytes")
	g.SHRQ(U8(log2(size)), rounds)
	g.Repeat(rounds, func() {
		if width == 8 {
			g.Op(wide("VMOVDQU", size), Mem{Base: x}, j)
		} else {
			g.Op("VPMOV"+map[bool]string{true: "SX", false: "ZX"}[signed]+lane[width]+"Q", Mem{Base: x}, j)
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
		if mode != "check" {
			g.VPMULDQ(scale, j, j)
			g.VPADDQ(map[string]Op{"replace": base, "add": Mem{Base: a}}[mode], j, j)
			g.Op(wide("VMOVDQU", size), j, Mem{Base: a})
			g.ADDQ(asm.Imm(size), a)
		}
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
