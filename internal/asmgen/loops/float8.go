package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// widenFloat8 turns bytes into float32s, by way of the Float16s that have the same bits.
func (g *gen) widenFloat8(e elem) stage {
	shifted := func(v asm.Vec, by int) asm.Vec {
		return g.To(2*v.Len, "VPSLLW", operand.U8(by), g.Extend("SX", v.Len, 1, 2, v))
	}
	if e == e5m2 {
		return func(v asm.Vec) asm.Vec { return g.To(4*v.Len, "VCVTPH2PS", shifted(v, 8)) }
	}
	// An E4M3 leaves the top bit of the exponent clear, but for NaN, from which adding 1 carries into it.
	top, one, rebias := g.Constant(2, 0x4000), g.Constant(2, 0x80), g.Constant(4, uint64(math.Float32bits(0x1p8)))
	others := g.Constant(2, 0xbfff)
	return func(v asm.Vec) asm.Vec {
		h := shifted(v, 7)
		h = g.Bitwise("VPAND", h, others.Low(h.Len))
		h = g.Bitwise("VPOR", h, g.Bitwise("VPAND", g.Binary("VPADDW", h, one.Low(h.Len)), top.Low(h.Len)))
		return g.Binary("VMULPS", g.To(2*h.Len, "VCVTPH2PS", h), rebias.Low(2*h.Len))
	}
}

// roundToFloat8 is the vector form of half.round8. It leaves each result in the low byte of its lane.
func (g *gen) roundToFloat8(e elem) stage {
	dropped, smallest, largest := 21, float32(0x1p-14), float32(0x1p16)
	if e == e4m3 {
		dropped, smallest, largest = 20, 0x1p-6, 448
	}
	low, high := g.Constant(4, uint64(math.Float32bits(smallest))), g.Constant(4, uint64(math.Float32bits(largest)))
	magnitudes, exponents := g.Constant(4, 0x7fffffff), g.Constant(4, 0x7f800000)
	places, nan := g.Constant(4, uint64(dropped)<<23), g.Constant(4, 0x7f)
	return func(v asm.Vec) asm.Vec {
		n := v.Len
		magnitude := g.Binary("VPMINSD", g.Bitwise("VPAND", v, magnitudes.Low(n)), high.Low(n))
		exponent := g.Binary("VPMAXSD", g.Bitwise("VPAND", magnitude, exponents.Low(n)), low.Low(n))
		power := g.Binary("VPADDD", exponent, places.Low(n))
		steps := g.Binary("VPSUBD", g.Binary("VADDPS", magnitude, power), power)
		bits := g.Binary("VPADDD", steps, g.To(n, "VPSRLD", operand.U8(dropped), g.Binary("VPSUBD", exponent, low.Low(n))))
		bits = g.Choose(4, g.Compare("VCMPPS", isOrdered, v, v), bits, nan.Low(n))
		return g.Bitwise("VPOR", bits, g.To(n, "VPSLLD", operand.U8(7), g.To(n, "VPSRLD", operand.U8(31), v)))
	}
}
