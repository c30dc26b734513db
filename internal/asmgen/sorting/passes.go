package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// This file has the leaves that make one pass over keys, before or after they are sorted.

func (g *gen) run() int {
	w := g.width
	x, n, i, found := g.Arg("x"), g.Arg("n"), g.Copy(asm.Imm(0)), g.NewLabel("found")
	flip, ignored := g.argument("flip"), g.argument("ignored")
	kept := g.Bitwise("VPXOR", ignored, g.Constant(w, 1<<64-1))
	flipped := func(ahead int) asm.Vec { return g.Bitwise("VPXOR", g.load(asm.At(x, i, w, ahead)), flip) }
	g.Op("DECQ", n)
	var falls reg.Register
	g.Finish(i, n, g.lanes, func() {
		falls = g.LaneBits(w, g.Greater(w, g.Bitwise("VPOR", flipped(0), ignored), g.Bitwise("VPAND", flipped(1), kept)))
		g.Op("TESTQ", falls, falls)
		g.Op("JNZ", found)
	})
	g.Op("INCQ", n)
	g.SetResult(n)
	g.Leave()
	g.Mark(found)
	g.Op("TZCNTQ", falls, falls)
	g.SetResult(g.Address(asm.At(i, falls, 1, 1)))
	return g.lanes + 1
}

func (g *gen) bounds() int {
	const unroll = 2
	x, w := g.Arg("x"), g.width
	var least, most [unroll]asm.Vec
	for j := range unroll {
		least[j], most[j] = g.load(operand.Mem{Base: x}), g.load(operand.Mem{Base: x})
	}
	shortest := g.Sweep(unroll*g.lanes, func(i reg.Register) {
		for j := range unroll {
			v := g.load(asm.At(x, i, w, j*g.lanes))
			g.Keep("MIN", w, v, least[j])
			g.Keep("MAX", w, v, most[j])
		}
	})
	for result, found := range [][unroll]asm.Vec{least, most} {
		which, r := []string{"MIN", "MAX"}[result], g.GP64()
		g.Keep(which, w, found[1], found[0])
		g.Op("VMOVQ", g.Reduce(which, w, found[0]).Low(16), r)
		if w == 4 {
			g.Op("MOVLQSX", r.As32(), r)
		}
		g.Store(r, g.ReturnIndex(result))
	}
	return shortest
}

// among takes as many vectors of keys as give one vector of booleans.
func (g *gen) among() int {
	w := g.width
	dst, x, one := g.Arg("dst"), g.Arg("x"), g.Constant(1, 1)
	return g.Sweep(g.Size, func(i reg.Register) {
		// A minimum of differences needs no mask registers, and on AVX2 comparing is as cheap.
		found := make([]asm.Vec, w)
		for j := range found {
			found[j] = g.Constant(w, map[bool]uint64{true: 1}[g.Tier == asm.AVX512])
		}
		member := g.Arg("set")
		g.Repeat(g.InFrame("members"), func() {
			m := g.To(g.Size, "VPBROADCAST"+asm.Suffix(w), operand.Mem{Base: member})
			for j, v := range found {
				if key := g.load(asm.At(x, i, w, j*g.lanes)); g.Tier == asm.AVX512 {
					g.Op("VPMINU"+asm.Suffix(w), g.Bitwise("VPXOR", key, m), v, v)
				} else {
					g.Op("VPOR", g.Equal(w, key, m), v, v)
				}
			}
			g.Op("ADDQ", asm.Imm(w), member)
		})
		zero := g.Constant(1, 0)
		all := g.Join(w, w, func() asm.Cond {
			v := found[0]
			found = found[1:]
			if g.Tier == asm.AVX512 {
				return g.Equal(w, v, zero)
			}
			return v
		})
		g.StoreVec(g.Choose(1, all, one, zero), asm.At(dst, i, 1, 0))
	})
}

// first tests 64 bytes at a time.
func (g *gen) first() int {
	const step = 64
	dst, x, n, zero := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Constant(1, 0)
	unwanted := g.Arg("flip")
	g.Op("NOTQ", unwanted)
	g.Repeat(g.InFrame("rows"), func() {
		i, hits, found := g.Copy(asm.Imm(0)), g.GP64(), g.NewLabel("found")
		g.Finish(i, n, step, func() {
			g.Op("MOVQ", unwanted, hits)
			for at := 0; at < step; at += g.Size {
				zeros := g.Bits(g.Equal(1, g.load(asm.At(x, i, 1, at)), zero))
				if at > 0 {
					g.Op("SHLQ", operand.U8(at), zeros)
				}
				g.Op("XORQ", zeros, hits)
			}
			g.Op("JNZ", found)
		})
		g.Op("MOVQ", asm.Imm(-step), i) // the count of no bits makes up for it
		g.Mark(found)
		g.Op("TZCNTQ", hits, hits)
		g.Op("ADDQ", hits, i)
		g.Op("MOVQ", i, operand.Mem{Base: dst})
		g.Op("ADDQ", asm.Imm(8), dst)
		g.Op("ADDQ", g.InFrame("stride"), x)
	})
	return step
}

func (g *gen) pack(keyWidth int) int {
	dst, x, least, mask := g.Arg("dst"), g.Arg("x"), g.argument("least"), g.argument("mask")
	lead, shift := g.Bitwise("VPXOR", mask, g.Constant(8, 1<<64-1)), g.argument("shift")
	first := g.each("VPADD", g.each("VPADD", g.argument("first"), g.Constant(8, 1<<63)), g.load(g.counting(0)))
	return g.Sweep(g.lanes, func(i reg.Register) {
		var key asm.Vec
		if from := asm.At(x, i, keyWidth, 0); keyWidth == 8 {
			key = g.load(from)
		} else {
			key = g.Extend("SX", g.lanes, keyWidth, 8, from)
		}
		top := g.Bitwise("VPAND", g.each("VPSLLV", g.each("VPSUB", key, least), shift), lead)
		g.StoreVec(g.Bitwise("VPXOR", top, g.each("VPADD", first, g.Splat(8, i))), asm.At(dst, i, 8, 0))
	})
}

// elements reads its last vector first, since dst may be x.
func (g *gen) elements(to int) int {
	w := g.width
	dst, x, n, i := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Copy(asm.Imm(0))
	offset, sign, limit, narrow := g.argument("offset"), g.argument("sign"), g.argument("limit"), g.narrower(to)
	element := func(from operand.Mem) asm.Vec {
		v := g.each("VPSUB", g.load(from), offset)
		return narrow(g.Choose(w, g.Greater(w, limit, v), g.each("VPSUB", sign, v), v))
	}
	last := element(asm.At(x, n, w, -g.lanes))
	g.Strides(i, n, g.lanes, func() { g.StoreVec(element(asm.At(x, i, w, 0)), asm.At(dst, i, to, 0)) })
	g.StoreVec(last, asm.At(dst, n, to, -g.lanes))
	return g.lanes
}

// narrower returns a function that keeps the low bytes of each lane.
func (g *gen) narrower(to int) func(asm.Vec) asm.Vec {
	switch {
	case to == g.width:
		return func(v asm.Vec) asm.Vec { return v }
	case g.Tier == asm.AVX512:
		return func(v asm.Vec) asm.Vec { return g.To(g.lanes*to, "VPMOVD"+asm.Suffix(to), v) }
	}
	inHalves := g.load(g.constant(g.Size, 1, func(i int) int { return (i/to*4 + i%to) % 16 }))
	join := g.permuter(func(lane int) int { return (lane/to*4 + lane%to) % g.lanes })
	return func(v asm.Vec) asm.Vec { return join(g.Binary("VPSHUFB", v, inHalves)).Low(g.lanes * to) }
}
