package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file hides the differences between the tiers.

// A vec is a vector register with size bytes in use.
type vec struct {
	reg.Register
	whole reg.VecVirtual
	size  int
}

// A cond is a truth value per lane: an opmask, or on AVX2 a vector of 0 and -1.
type cond = reg.Register

func (g *gen) vec(size int) vec { return vec{whole: g.XMM()}.low(size) }

// low is the same register, seen at another size.
func (v vec) low(size int) vec {
	v.size = size
	switch size {
	case 64:
		v.Register = v.whole.AsZ()
	case 32:
		v.Register = v.whole.AsY()
	default:
		v.Register = v.whole.AsX()
	}
	return v
}

// to emits an instruction whose result is a new vector of the given size.
func (g *gen) to(size int, name string, operands ...operand.Op) vec {
	v := g.vec(size)
	g.op(name, append(operands, v.Register)...)
	return v
}

// binary returns a op b.
func (g *gen) binary(name string, a, b vec) vec { return g.to(a.size, name, b, a) }

// bitwise returns a op b for VPAND, VPOR or VPXOR.
func (g *gen) bitwise(name string, a, b vec) vec {
	if g.tier == avx512 {
		name += "Q"
	}
	return g.binary(name, a, b)
}

// move names the instruction that moves size bytes.
func (g *gen) move(size int) string {
	switch {
	case size < 16:
		return "VMOV" + suffix(size)
	case g.tier == avx512:
		return "VMOVDQU64"
	}
	return "VMOVDQU"
}

func (g *gen) load(size int, from operand.Op) vec { return g.to(size, g.move(size), from) }
func (g *gen) store(v vec, to operand.Op)         { g.op(g.move(v.size), v, to) }

// splat fills the lanes of a whole vector with the low w bytes of r.
func (g *gen) splat(w int, r reg.Register) vec {
	return g.to(g.size, "VPBROADCAST"+suffix(w), g.to(16, "VMOVQ", r))
}

func (g *gen) constant(w int, bits uint64) vec { return g.splat(w, g.Copy(operand.U64(bits))) }

// table returns a vector whose first bytes are b, assembled in registers.
func (g *gen) table(b [16]byte) vec {
	var halves [2]uint64
	for i, x := range b {
		halves[i/8] |= uint64(x) << (i % 8 * 8)
	}
	low := g.to(16, "VMOVQ", g.Copy(operand.U64(halves[0])))
	return g.to(16, "VPINSRQ", operand.U8(1), g.Copy(operand.U64(halves[1])), low)
}

// extend widens lanes from a register or memory; how is "SX" or "ZX".
func (g *gen) extend(how string, lanes, from, to int, src operand.Op) vec {
	return g.to(lanes*to, fmt.Sprint("VPMOV", how, suffix(from), suffix(to)), src)
}

// compare emits a comparing instruction, whose last operand is a vector.
func (g *gen) compare(name string, operands ...operand.Op) cond {
	if g.tier == avx2 {
		return g.to(operands[len(operands)-1].(vec).size, name, operands...)
	}
	k := g.K()
	g.op(name, append(operands, k)...)
	return k
}

func (g *gen) greater(w int, a, b vec) cond { return g.compare("VPCMPGT"+suffix(w), b, a) }
func (g *gen) equal(w int, a, b vec) cond   { return g.compare("VPCMPEQ"+suffix(w), b, a) }

// choose returns yes where c holds and no elsewhere.
func (g *gen) choose(w int, c cond, yes, no vec) vec {
	if g.tier == avx2 {
		return g.to(no.size, "VPBLENDVB", c, yes, no)
	}
	return g.to(no.size, "VPBLENDM"+suffix(w), yes, no, c)
}

// update sets v to yes where c holds.
func (g *gen) update(w int, c cond, yes, v vec) {
	if g.tier == avx2 {
		g.op("VPBLENDVB", c, yes, v, v)
	} else {
		g.op("VPBLENDM"+suffix(w), yes, v, c, v)
	}
}

// keep sets v to the signed "MAX" or "MIN" of itself and other.
func (g *gen) keep(which string, w int, other, v vec) {
	switch {
	case g.tier == avx512 || w < 8:
		g.op("VP"+which+"S"+suffix(w), other, v, v)
	case which == "MAX":
		g.update(w, g.greater(w, other, v), other, v)
	default:
		g.update(w, g.greater(w, v, other), other, v)
	}
}

// reduce returns v with its "MAX" or "MIN" in every lane.
func (g *gen) reduce(which string, w int, v vec) vec {
	v = g.load(v.size, v)
	if g.tier == avx512 {
		g.keep(which, w, g.to(64, "VSHUFI64X2", operand.U8(0x4e), v, v), v)
		g.keep(which, w, g.to(64, "VSHUFI64X2", operand.U8(0xb1), v, v), v)
	} else {
		g.keep(which, w, g.to(32, "VPERMQ", operand.U8(0x4e), v), v)
	}
	for by := 8; by >= w; by /= 2 {
		g.keep(which, w, g.to(v.size, "VPALIGNR", operand.U8(by), v, v), v)
	}
	return v
}

// either returns a or b.
func (g *gen) either(a, b cond) cond {
	if g.tier == avx2 {
		return g.bitwise("VPOR", a.(vec), b.(vec))
	}
	k := g.K()
	g.op("KORQ", a, b, k)
	return k
}

// join calls next for count conditions on whole vectors of width w, and packs
// them into one on lanes of width w/count.
func (g *gen) join(w, count int, next func() cond) cond {
	if count == 1 {
		return next()
	}
	low, high := g.join(w, count/2, next), g.join(w, count/2, next)
	if g.tier == avx2 {
		return g.to(32, "VPERMQ", operand.U8(0xd8), g.to(32, "VPACKSSWB", high, low))
	}
	k := g.K()
	g.op(map[int]string{4: "KUNPCKBW", 2: "KUNPCKWD", 1: "KUNPCKDQ"}[w/count], low, high, k)
	return k
}

// bits moves c to a general register: a bit per lane, or on AVX2 a bit per byte.
func (g *gen) bits(c cond) reg.GPVirtual {
	r := g.GP64()
	if g.tier == avx2 {
		g.op("VPMOVMSKB", c, r.As32())
	} else {
		g.op("KMOVQ", c, r)
	}
	return r
}

// laneBits moves c, on a whole vector of lanes of width w, to a general register as a bit per lane.
func (g *gen) laneBits(w int, c cond) reg.GPVirtual {
	if g.tier == avx512 || w == 1 {
		return g.bits(c)
	}
	r := g.GP64()
	if w == 2 {
		g.op("VPMOVMSKB", g.to(16, "VPACKSSWB", g.to(16, "VEXTRACTI128", operand.U8(1), c), c.(vec).low(16)), r.As32())
	} else {
		g.op("VMOVMSK"+packed(w), c, r.As32())
	}
	return r
}
