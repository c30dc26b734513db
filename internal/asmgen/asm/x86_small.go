package asm

import (
	"log"
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// This file has the vector forms of the conversions in package half.

// SmallFloat is a small float, named as in gen/table.
type SmallFloat struct {
	Name  string
	Width int
}

// SmallFloats lists those that have leaves. Any other is served by the loops in Go.
var SmallFloats = []SmallFloat{{"Float8E4M3", 1}, {"Float8E5M2", 1}, {"Float16", 2}, {"BFloat16", 2}}

// A Stage is one step of a conversion. Making it emits its constants, and calling it emits its part of the loop.
type Stage = func(Vec) Vec

// IsOrdered is the predicate of VCMPPS and VCMPPD that holds unless an operand is NaN.
const IsOrdered = operand.U8(0x07)

func (g *Gen) shift(name string, v Vec, by int) Vec { return g.To(v.Len, name, operand.U8(by), v) }

func (g *Gen) float32Constant(f float32) Vec { return g.Constant(4, uint64(math.Float32bits(f))) }

// WidenSmall turns at least four of the named small floats, side by side, into float32s.
func (g *Gen) WidenSmall(name string) Stage {
	fromHalves := func(v Vec) Vec { return g.To(2*v.Len, "VCVTPH2PS", v) }
	switch name {
	case "Float16":
		return fromHalves
	case "BFloat16":
		return func(v Vec) Vec { return g.shift("VPSLLD", g.Extend("ZX", v.Len/2, 2, 4, v), 16) }
	case "Float8E5M2":
		return func(v Vec) Vec { return fromHalves(g.shift("VPSLLW", g.Extend("ZX", v.Len, 1, 2, v), 8)) }
	case "Float8E4M3":
		// As a Float16 it leaves the top bit of the exponent clear, but for NaN, where adding 1 carries into that bit.
		top, one, rebias := g.Constant(2, 0x4000), g.Constant(2, 0x80), g.float32Constant(0x1p8)
		return func(v Vec) Vec {
			h := g.shift("VPSLLW", g.Extend("SX", v.Len, 1, 2, v), 7)
			h = g.Bitwise("VPANDN", top.Low(h.Len), h)
			h = g.Bitwise("VPOR", h, g.Bitwise("VPAND", g.Binary("VPADDW", h, one.Low(h.Len)), top.Low(h.Len)))
			return g.Binary("VMULPS", fromHalves(h), rebias.Low(2*h.Len))
		}
	}
	log.Fatalf("no instructions widen a %s", name)
	return nil
}

// RoundSmall turns at least four float32s into the named small floats, side by side.
func (g *Gen) RoundSmall(name string) Stage {
	var round, narrow Stage
	switch name {
	case "Float16":
		return func(v Vec) Vec { return g.To(v.Len/2, "VCVTPS2PH", operand.U8(0), v) }
	case "BFloat16":
		round, narrow = g.roundToBFloat(), g.Narrow(4, 2)
	case "Float8E5M2":
		round, narrow = g.roundToFloat8(2, 0x1p-14, 0x1p16), g.Narrow(4, 1)
	case "Float8E4M3":
		round, narrow = g.roundToFloat8(3, 0x1p-6, 448), g.Narrow(4, 1)
	default:
		log.Fatalf("no instructions round to a %s", name)
	}
	return func(v Vec) Vec { return narrow(round(v)) }
}

// roundToBFloat rounds to nearest even into the low half of each lane, and quietens NaN.
func (g *Gen) roundToBFloat() Stage {
	one, bias, quiet := g.Constant(4, 1), g.Constant(4, 0x7fff), g.Constant(4, 1<<22)
	return func(v Vec) Vec {
		odd := g.Bitwise("VPAND", g.shift("VPSRLD", v, 16), one.Low(v.Len))
		rounded := g.Binary("VPADDD", g.Binary("VPADDD", v, bias.Low(v.Len)), odd)
		v = g.Choose(4, g.Compare("VCMPPS", IsOrdered, v, v), rounded, g.Bitwise("VPOR", v, quiet.Low(v.Len)))
		return g.shift("VPSRLD", v, 16)
	}
}

// roundToFloat8 follows half.roundMagnitude. It leaves each result in the low byte of its lane.
func (g *Gen) roundToFloat8(fraction int, smallest, largest float32) Stage {
	dropped, low, high := 23-fraction, g.float32Constant(smallest), g.float32Constant(largest)
	magnitudes, places := g.Constant(4, 0x7fffffff), g.Constant(4, uint64(dropped)<<23)
	return func(v Vec) Vec {
		n := v.Len
		magnitude := g.Binary("VPMINSD", g.Bitwise("VPAND", v, magnitudes.Low(n)), high.Low(n))
		exponent := g.Binary("VPMAXSD", g.shift("VPSLLD", g.shift("VPSRLD", magnitude, 23), 23), low.Low(n))
		power := g.Binary("VPADDD", exponent, places.Low(n))
		steps := g.Binary("VPSUBD", g.Binary("VADDPS", magnitude, power), power)
		bits := g.Binary("VPADDD", steps, g.shift("VPSRLD", g.Binary("VPSUBD", exponent, low.Low(n)), dropped))
		bits = g.Choose(4, g.Compare("VCMPPS", IsOrdered, v, v), bits, g.shift("VPSRLD", magnitudes.Low(n), 24))
		return g.Bitwise("VPOR", bits, g.shift("VPSLLD", g.shift("VPSRLD", v, 31), 7))
	}
}

// Narrow keeps the low w bytes of each lane of width from.
func (g *Gen) Narrow(from, w int) Stage {
	if g.Tier == AVX512 {
		return func(v Vec) Vec { return g.To(v.Len/from*w, "VPMOV"+Suffix(from)+Suffix(w), v) }
	}
	var order [16]byte
	for i := range 16 / from * w {
		order[i] = byte(i/w*from + i%w)
	}
	half := g.Bytes16(order)
	shuffle := g.To(32, "VINSERTI128", operand.U8(1), half, half.Low(32))
	return func(v Vec) Vec {
		size := v.Len / from * w
		if v = g.Binary("VPSHUFB", v, shuffle.Low(v.Len)); v.Len == 16 {
			return v.Low(size)
		}
		interleave := map[int]string{2: "VPUNPCKLWD", 4: "VPUNPCKLDQ", 8: "VPUNPCKLQDQ"}[size/2]
		return g.To(size, interleave, g.To(16, "VEXTRACTI128", operand.U8(1), v), v.Low(16))
	}
}
