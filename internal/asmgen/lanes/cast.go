package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A stage is one step of a conversion. Making it emits its constants, and
// calling it emits its part of the loop.
type stage func(vec) vec

// The predicates of VCMPPS and VCMPPD that conversions use.
const (
	isOrdered      = operand.U8(0x07)
	greaterOrEqual = operand.U8(0x1d)
)

// castTiers lists the tiers that have instructions for a conversion.
func castTiers(from, to elem) []tier {
	wide := func(e elem) bool { return e.integer() && (e.width == 8 || e == elem{unsigned, 4}) }
	switch {
	case from == to, from.integer() && to.integer() && from.width == to.width:
		return nil // a copy
	case from.integer() && from.width == 8 && to == bf16:
		return nil // no float holds it exactly on the way
	case from.integer() != to.integer() && (wide(from) || wide(to)):
		return []tier{avx512}
	}
	return tiers
}

// cast loads into lanes of 4 or 8 bytes, converts there, and narrows the result.
func (g *gen) cast(from, to elem) int {
	// An integer is converted by way of this float, which loses nothing that
	// the result could show.
	via := f32
	if to == f64 || to == bf16 && from.width == 4 {
		via = f64
	}
	held := elem{from.class, from.lane()} // the type in the lanes after loading
	widest := max(from.lane(), to.lane())
	var stages []stage
	switch {
	case from.integer() && to.integer():
		held.width = widest
	case from.integer():
		if from.width < 4 {
			held.class = signed
		}
		widest = max(widest, via.width)
		stages = append([]stage{g.intToFloat(held, via)}, g.floatToFloat(via, to)...)
	case to.integer():
		stages = []stage{g.floatToInt(held.width, to)}
	default:
		stages = g.floatToFloat(elem{float, held.width}, to)
	}
	lanes := g.size / widest
	result := to.lane() // the width of the lanes after converting
	if from.integer() && to.integer() {
		result = widest
	}
	if result > to.width && to != f16 {
		stages = append(stages, g.narrow(lanes, result, to.width))
	}
	dst, x := g.Arg("dst"), g.Arg("x")
	return g.sweep(lanes, func(i reg.Register) {
		v := g.loadAs(lanes, from, held.width, at(x, i, from.width, 0))
		for _, s := range stages {
			v = s(v)
		}
		g.store(v, at(dst, i, to.width, 0))
	})
}

// loadAs loads elements into lanes of width w, exactly.
func (g *gen) loadAs(lanes int, e elem, w int, from operand.Mem) vec {
	switch {
	case e.width == w:
		return g.load(lanes*w, from)
	case e == f16:
		return g.to(lanes*w, "VCVTPH2PS", from)
	case e == bf16:
		return g.to(lanes*w, "VPSLLD", operand.U8(16), g.extend("ZX", lanes, 2, w, from))
	case e.class == signed:
		return g.extend("SX", lanes, e.width, w, from)
	}
	return g.extend("ZX", lanes, e.width, w, from)
}

// convert emits a VCVT instruction between lane widths. Go's assembler wants
// the source's size in the name when the result is narrowed to an X register.
func (g *gen) convert(name string, from, to int, v vec) vec {
	size := v.size / from * to
	if to < from && size == 16 {
		name += "Y"
	}
	return g.to(size, name, v)
}

// intName is how VCVT instructions spell an integer type.
func intName(e elem) string {
	return map[class]string{unsigned: "U"}[e.class] + suffix(e.width) + "Q"
}

func (g *gen) intToFloat(from, to elem) stage {
	return func(v vec) vec {
		return g.convert("VCVT"+intName(from)+"2"+packed(to.width), from.width, to.width, v)
	}
}

func (g *gen) floatToFloat(from, to elem) []stage {
	var stages []stage
	if from == f64 && to.width == 2 {
		stages = append(stages, g.roundToOdd())
	}
	if from.width != to.lane() {
		stages = append(stages, func(v vec) vec {
			return g.convert("VCVT"+packed(from.width)+"2"+packed(to.lane()), from.width, to.lane(), v)
		})
	}
	switch to {
	case f16:
		stages = append(stages, func(v vec) vec { return g.to(v.size/2, "VCVTPS2PH", operand.U8(0), v) })
	case bf16:
		stages = append(stages, g.roundToBFloat())
	}
	return stages
}

// roundToOdd is the vector form of loops.roundToOdd, with 40 bits dropped.
func (g *gen) roundToOdd() stage {
	const dropped = 1<<40 - 1
	low, high := g.constant(8, dropped), g.constant(8, math.MaxUint64^dropped)
	return func(v vec) vec {
		sticky := g.binary("VPADDQ", g.bitwise("VPAND", v, low), low)
		return g.bitwise("VPAND", g.bitwise("VPOR", v, sticky), high)
	}
}

// roundToBFloat rounds to nearest even into the low half of each lane, and quietens NaN.
func (g *gen) roundToBFloat() stage {
	one, bias, quiet := g.constant(4, 1), g.constant(4, 0x7fff), g.constant(4, 1<<22)
	return func(v vec) vec {
		odd := g.bitwise("VPAND", g.to(v.size, "VPSRLD", operand.U8(16), v), one.low(v.size))
		rounded := g.binary("VPADDD", g.binary("VPADDD", v, bias.low(v.size)), odd)
		v = g.choose(4, g.compare("VCMPPS", isOrdered, v, v), rounded, g.bitwise("VPOR", v, quiet.low(v.size)))
		return g.to(v.size, "VPSRLD", operand.U8(16), v)
	}
}

// floatToInt truncates floats of width w, saturating, with NaN as 0.
func (g *gen) floatToInt(w int, to elem) stage {
	constant := func(x float64) vec {
		if w == 4 {
			return g.constant(w, uint64(math.Float32bits(float32(x))))
		}
		return g.constant(w, math.Float64bits(x))
	}
	lowest, beyond := 0.0, math.Ldexp(1, 8*to.width)
	if to.class == signed {
		lowest, beyond = -beyond/2, beyond/2
	}
	truncate := func(as elem, v vec) vec { return g.convert("VCVTT"+packed(w)+"2"+intName(as), w, as.width, v) }
	zero := constant(0)
	// The maximum of NaN and 0 is 0, and unsigned truncation saturates upwards.
	number := func(v vec) vec { return g.binary("VMAX"+packed(w), v, zero.low(v.size)) }
	if to.class == signed {
		number = func(v vec) vec { return g.choose(w, g.compare("VCMP"+packed(w), isOrdered, v, v), v, zero.low(v.size)) }
	}
	switch {
	case to.class == unsigned && to.width >= 4:
		return func(v vec) vec { return truncate(to, number(v)) }
	case to.width < w: // both bounds are exact floats
		low, high := constant(lowest), constant(beyond-1)
		return func(v vec) vec {
			if v = number(v); to.class == signed {
				v = g.binary("VMAX"+packed(w), v, low.low(v.size))
			}
			return truncate(elem{signed, 4}, g.binary("VMIN"+packed(w), v, high.low(v.size)))
		}
	}
	// Signed truncation saturates downwards.
	limit, highest := constant(beyond), g.constant(to.width, signBit(to.width)-1)
	return func(v vec) vec {
		over := g.compare("VCMP"+packed(w), greaterOrEqual, limit.low(v.size), v)
		return g.choose(to.width, over, highest, truncate(to, number(v)))
	}
}

// narrow keeps the low w bytes of each lane of width from.
func (g *gen) narrow(lanes, from, w int) stage {
	if g.tier == avx512 {
		return func(v vec) vec { return g.to(lanes*w, "VPMOV"+suffix(from)+suffix(w), v) }
	}
	var order [16]byte
	for i := range 16 / from * w {
		order[i] = byte(i/w*from + i%w)
	}
	half := g.table(order)
	shuffle := g.to(32, "VINSERTI128", operand.U8(1), half, half.low(32))
	return func(v vec) vec {
		v = g.binary("VPSHUFB", v, shuffle.low(v.size))
		if v.size == 16 {
			return v.low(lanes * w)
		}
		interleave := map[int]string{2: "VPUNPCKLWD", 4: "VPUNPCKLDQ", 8: "VPUNPCKLQDQ"}[lanes*w/2]
		return g.to(lanes*w, interleave, g.to(16, "VEXTRACTI128", operand.U8(1), v), v.low(16))
	}
}
