package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// greaterOrEqual is a predicate of VCMPPS and VCMPPD.
const greaterOrEqual = operand.U8(0x1d)

// castTiers lists the tiers that have instructions for a conversion.
func castTiers(from, to elem) []asm.Tier {
	wide := func(e elem) bool { return e.integer() && (e.width == 8 || e == elem{unsigned, 4}) }
	switch {
	case from == to, from.integer() && to.integer() && from.width == to.width:
		return nil // a copy
	case from.integer() && from.width == 8 && to == bf16:
		return nil // no float holds it exactly on the way
	case from.integer() != to.integer() && (wide(from) || wide(to)):
		return []asm.Tier{asm.AVX512}
	}
	return asm.X86Tiers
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
	var stages []asm.Stage
	switch {
	case from.integer() && to.integer():
		held.width = widest
	case from.integer():
		if from.width < 4 {
			held.class = signed
		}
		widest = max(widest, via.width)
		stages = append([]asm.Stage{g.intToFloat(held, via)}, g.floatToFloat(via, to)...)
	case to.integer():
		stages = []asm.Stage{g.floatToInt(held.width, to)}
	default:
		stages = g.floatToFloat(elem{float, held.width}, to)
	}
	if from.small() {
		held.width, stages = from.width, append([]asm.Stage{g.WidenSmall(string(from.class))}, stages...)
	}
	lanes := g.Size / widest
	result := to.lane() // the width of the lanes after converting
	if from.integer() && to.integer() {
		result = widest
	}
	if result > to.width && !to.small() {
		stages = append(stages, g.Narrow(result, to.width))
	}
	dst, x := g.Arg("dst"), g.Arg("x")
	return g.Sweep(lanes, func(i reg.Register) {
		v := g.loadAs(lanes, from, held.width, asm.At(x, i, from.width, 0))
		for _, s := range stages {
			v = s(v)
		}
		g.StoreVec(v, asm.At(dst, i, to.width, 0))
	})
}

// loadAs loads elements into lanes of width w, exactly.
func (g *gen) loadAs(lanes int, e elem, w int, from operand.Mem) asm.Vec {
	switch {
	case e.width == w:
		return g.LoadVec(lanes*w, from)
	case e.class == signed:
		return g.Extend("SX", lanes, e.width, w, from)
	}
	return g.Extend("ZX", lanes, e.width, w, from)
}

// convert emits a VCVT instruction between lane widths. Go's assembler wants
// the source's size in the name when the result is narrowed to an X register.
func (g *gen) convert(name string, from, to int, v asm.Vec) asm.Vec {
	size := v.Len / from * to
	if to < from && size == 16 {
		name += "Y"
	}
	return g.To(size, name, v)
}

// intName is how VCVT instructions spell an integer type.
func intName(e elem) string {
	return map[class]string{unsigned: "U"}[e.class] + asm.Suffix(e.width) + "Q"
}

func (g *gen) intToFloat(from, to elem) asm.Stage {
	return func(v asm.Vec) asm.Vec {
		return g.convert("VCVT"+intName(from)+"2"+asm.Packed(to.width), from.width, to.width, v)
	}
}

func (g *gen) floatToFloat(from, to elem) []asm.Stage {
	var stages []asm.Stage
	if from == f64 && to.width <= 2 {
		stages = append(stages, g.roundToOdd())
	}
	if from.width != to.lane() {
		stages = append(stages, func(v asm.Vec) asm.Vec {
			return g.convert("VCVT"+asm.Packed(from.width)+"2"+asm.Packed(to.lane()), from.width, to.lane(), v)
		})
	}
	if to.small() {
		stages = append(stages, g.RoundSmall(string(to.class)))
	}
	return stages
}

// roundToOdd is the vector form of half.RoundToOdd, with 40 bits dropped.
func (g *gen) roundToOdd() asm.Stage {
	const dropped = 1<<40 - 1
	low, high := g.Constant(8, dropped), g.Constant(8, math.MaxUint64^dropped)
	return func(v asm.Vec) asm.Vec {
		sticky := g.Binary("VPADDQ", g.Bitwise("VPAND", v, low), low)
		return g.Bitwise("VPAND", g.Bitwise("VPOR", v, sticky), high)
	}
}

// floatToInt truncates floats of width w, saturating, with NaN as 0.
func (g *gen) floatToInt(w int, to elem) asm.Stage {
	constant := func(x float64) asm.Vec {
		if w == 4 {
			return g.Constant(w, uint64(math.Float32bits(float32(x))))
		}
		return g.Constant(w, math.Float64bits(x))
	}
	lowest, beyond := 0.0, math.Ldexp(1, 8*to.width)
	if to.class == signed {
		lowest, beyond = -beyond/2, beyond/2
	}
	truncate := func(as elem, v asm.Vec) asm.Vec {
		return g.convert("VCVTT"+asm.Packed(w)+"2"+intName(as), w, as.width, v)
	}
	zero := constant(0)
	// The maximum of NaN and 0 is 0, and unsigned truncation saturates upwards.
	number := func(v asm.Vec) asm.Vec { return g.Binary("VMAX"+asm.Packed(w), v, zero.Low(v.Len)) }
	if to.class == signed {
		number = func(v asm.Vec) asm.Vec {
			return g.Choose(w, g.Compare("VCMP"+asm.Packed(w), asm.IsOrdered, v, v), v, zero.Low(v.Len))
		}
	}
	switch {
	case to.class == unsigned && to.width >= 4:
		return func(v asm.Vec) asm.Vec { return truncate(to, number(v)) }
	case to.width < w: // both bounds are exact floats
		low, high := constant(lowest), constant(beyond-1)
		return func(v asm.Vec) asm.Vec {
			if v = number(v); to.class == signed {
				v = g.Binary("VMAX"+asm.Packed(w), v, low.Low(v.Len))
			}
			return truncate(elem{signed, 4}, g.Binary("VMIN"+asm.Packed(w), v, high.Low(v.Len)))
		}
	}
	// Signed truncation saturates downwards.
	limit, highest := constant(beyond), g.Constant(to.width, signBit(to.width)-1)
	return func(v asm.Vec) asm.Vec {
		over := g.Compare("VCMP"+asm.Packed(w), greaterOrEqual, limit.Low(v.Len), v)
		return g.Choose(to.width, over, highest, truncate(to, number(v)))
	}
}
