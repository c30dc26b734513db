package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The offsets of the fields of the nest.Pattern at x.
const (
	patternTable  = 0
	patternLoads  = 128
	patternMasks  = 192
	patternSecond = 240
	mostWindows   = 4
)

func (g *gen) shuffles() {
	for _, t := range tiers {
		for windows := 1; windows <= mostWindows; windows++ {
			setUp := func() (group func(a, b Register)) {
				return map[tier]func(Mem, int) func(a, b Register){avx2: g.shuffleLanes, avx512: g.shuffleVector}[t](Mem{Base: g.Arg("x")}, windows)
			}
			g.routine(fmt.Sprint("shuffle", windows), t, func() Op {
				group := setUp()
				g.planes(func(l Mem, start []GPVirtual) { g.groups(l, start, func() { group(start[0], start[1]) }) }, "a", "b")
				return nil
			}, fmt.Sprintf("shuffle[%d]", windows))
			g.routine(fmt.Sprint("split", windows), t, func() Op { g.split(setUp()); return nil }, fmt.Sprintf("split[%d]", windows))
		}
	}
}

// groups runs body on each group of the inner loop, moving the cursors in a and b.
func (g *gen) groups(l Mem, cursors []GPVirtual, body func()) {
	g.spans(l.Offset(innerN), g.Slot("size"), cursors, []Op{l.Offset(innerA), l.Offset(innerB)}, body)
}

// split runs the outer loop inside each group. It has no registers to spare, so it goes back by subtraction.
func (g *gen) split(group func(a, b Register)) {
	l, cursors := Mem{Base: g.Arg("l")}, []GPVirtual{g.Arg("a"), g.Arg("b")}
	strides, whole := []Mem{l.Offset(outerA), l.Offset(outerB)}, []Mem{g.AllocLocal(8), g.AllocLocal(8)}
	for i, stride := range strides {
		distance := g.Copy(stride)
		g.IMULQ(l.Offset(outerN), distance)
		g.MOVQ(distance, whole[i])
	}
	g.groups(l, cursors, func() {
		g.Repeat(l.Offset(outerN), func() {
			group(cursors[0], cursors[1])
			g.ADDQ(strides[0], cursors[0])
			g.ADDQ(strides[1], cursors[1])
		})
		g.SUBQ(whole[0], cursors[0])
		g.SUBQ(whole[1], cursors[1])
	})
}

// shuffleVector loads the bytes it needs of each 64-byte window, permutes them, and stores those selected.
func (g *gen) shuffleVector(pattern Mem, windows int) func(a, b Register) {
	masks := []Op{K1, K2, K3, K4, K5, K6} // the windows; the bytes that come from the second pair; the store
	for i, k := range masks {
		g.KMOVQ(pattern.Offset(patternMasks+8*i), k)
	}
	g.VMOVDQU64(pattern.Offset(patternTable), Z15)
	var offsets []Register
	for w := range windows {
		offsets = append(offsets, g.Copy(pattern.Offset(patternLoads+8*w)))
	}
	return func(a, b Register) {
		for w, offset := range offsets {
			g.VMOVDQU8_Z(indexed(b, offset, 0), masks[w], vector(w, 64))
			g.PREFETCHT0(indexed(b, offset, streamAhead))
		}
		if windows == 1 {
			g.VPERMB(Z0, Z15, Z0)
		} else {
			g.VPERMT2B(Z1, Z15, Z0)
		}
		switch windows {
		case 3:
			g.VPERMB(Z2, Z15, K5, Z0)
		case 4:
			g.VPERMT2B(Z3, Z15, Z2)
			g.VMOVDQU8(Z2, K5, Z0)
		}
		g.VMOVDQU8(Z0, K6, Mem{Base: a})
		g.PREFETCHT0(Mem{Base: a, Disp: streamAhead})
	}
}

// shuffleLanes builds the first and the last 16 bytes of a group, each from its own 16-byte windows.
func (g *gen) shuffleLanes(pattern Mem, windows int) func(a, b Register) {
	var offsets [][2]Register
	for w := range windows {
		g.VMOVDQU(pattern.Offset(patternTable+32*w), vector(8+w, 32))
		offsets = append(offsets, [2]Register{
			g.Copy(pattern.Offset(patternLoads + 8*w)), g.Copy(pattern.Offset(patternLoads + 8*(mostWindows+w)))})
	}
	second := g.Copy(pattern.Offset(patternSecond))
	return func(a, b Register) {
		for w, offset := range offsets {
			v := vector(w, 32)
			g.VMOVDQU(indexed(b, offset[0], 0), vector(w, 16))
			g.VINSERTI128(U8(1), indexed(b, offset[1], 0), v, v)
			g.VPSHUFB(vector(8+w, 32), v, v)
			if w > 0 {
				g.VPOR(v, Y0, Y0)
			}
		}
		g.VMOVDQU(X0, Mem{Base: a})
		g.VEXTRACTI128(U8(1), Y0, indexed(a, second, 0))
	}
}
