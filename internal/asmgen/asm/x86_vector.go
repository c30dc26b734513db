package asm

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file hides the differences between AVX2 and AVX-512.

// Suffix is the letter that instructions use for integers of width w.
func Suffix(w int) string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[w] }

// Packed is the suffix that instructions use for floats of width w.
func Packed(w int) string { return map[int]string{4: "PS", 8: "PD"}[w] }

// Vec is a vector register with Len bytes in use.
type Vec struct {
	reg.Register
	whole reg.VecVirtual
	Len   int
}

// Cond is a truth value per lane: an opmask, or on AVX2 a vector of 0 and -1.
type Cond = reg.Register

// NewVec returns a new register.
func (g *Gen) NewVec(size int) Vec { return Vec{whole: g.XMM()}.Low(size) }

// Low is the same register, seen at another size.
func (v Vec) Low(size int) Vec {
	v.Len = size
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

// To emits an instruction whose result is a new vector of the given size.
func (g *Gen) To(size int, name string, operands ...operand.Op) Vec {
	v := g.NewVec(size)
	g.Op(name, append(operands, v.Register)...)
	return v
}

// Binary returns a op b.
func (g *Gen) Binary(name string, a, b Vec) Vec { return g.To(a.Len, name, b, a) }

// Bitwise returns a op b for VPAND, VPOR or VPXOR.
func (g *Gen) Bitwise(name string, a, b Vec) Vec {
	if g.Tier == AVX512 {
		name += "Q"
	}
	return g.Binary(name, a, b)
}

// MoveName names the instruction that moves size bytes.
func (g *Gen) MoveName(size int) string {
	switch {
	case size < 16:
		return "VMOV" + Suffix(size)
	case g.Tier == AVX512:
		return "VMOVDQU64"
	}
	return "VMOVDQU"
}

// LoadVec returns a new vector with size bytes from a register or memory.
func (g *Gen) LoadVec(size int, from operand.Op) Vec { return g.To(size, g.MoveName(size), from) }

// StoreVec copies the bytes in use of v.
func (g *Gen) StoreVec(v Vec, to operand.Op) { g.Op(g.MoveName(v.Len), v, to) }

// Splat fills the lanes of a whole vector with the low w bytes of r.
func (g *Gen) Splat(w int, r reg.Register) Vec {
	return g.To(g.Size, "VPBROADCAST"+Suffix(w), g.To(16, "VMOVQ", r))
}

// Constant fills the lanes of a whole vector with the low w bytes of bits.
func (g *Gen) Constant(w int, bits uint64) Vec { return g.Splat(w, g.Copy(operand.U64(bits))) }

// Bytes16 returns a vector whose first bytes are b, assembled in registers.
func (g *Gen) Bytes16(b [16]byte) Vec {
	var halves [2]uint64
	for i, x := range b {
		halves[i/8] |= uint64(x) << (i % 8 * 8)
	}
	low := g.To(16, "VMOVQ", g.Copy(operand.U64(halves[0])))
	return g.To(16, "VPINSRQ", operand.U8(1), g.Copy(operand.U64(halves[1])), low)
}

// Extend widens lanes from a register or memory; how is "SX" or "ZX".
func (g *Gen) Extend(how string, lanes, from, to int, src operand.Op) Vec {
	return g.To(lanes*to, fmt.Sprint("VPMOV", how, Suffix(from), Suffix(to)), src)
}

// Compare emits a comparing instruction, whose last operand is a vector.
func (g *Gen) Compare(name string, operands ...operand.Op) Cond {
	if g.Tier == AVX2 {
		return g.To(operands[len(operands)-1].(Vec).Len, name, operands...)
	}
	k := g.K()
	g.Op(name, append(operands, k)...)
	return k
}

// Greater is a > b, for signed lanes of width w.
func (g *Gen) Greater(w int, a, b Vec) Cond { return g.Compare("VPCMPGT"+Suffix(w), b, a) }

// Equal is a == b, for lanes of width w.
func (g *Gen) Equal(w int, a, b Vec) Cond { return g.Compare("VPCMPEQ"+Suffix(w), b, a) }

// Choose returns yes where c holds and no elsewhere.
func (g *Gen) Choose(w int, c Cond, yes, no Vec) Vec {
	if g.Tier == AVX2 {
		return g.To(no.Len, "VPBLENDVB", c, yes, no)
	}
	return g.To(no.Len, "VPBLENDM"+Suffix(w), yes, no, c)
}

// Update sets v to yes where c holds.
func (g *Gen) Update(w int, c Cond, yes, v Vec) {
	if g.Tier == AVX2 {
		g.Op("VPBLENDVB", c, yes, v, v)
	} else {
		g.Op("VPBLENDM"+Suffix(w), yes, v, c, v)
	}
}

// Keep sets v to the signed "MAX" or "MIN" of itself and other.
func (g *Gen) Keep(which string, w int, other, v Vec) {
	switch {
	case g.Tier == AVX512 || w < 8:
		g.Op("VP"+which+"S"+Suffix(w), other, v, v)
	case which == "MAX":
		g.Update(w, g.Greater(w, other, v), other, v)
	default:
		g.Update(w, g.Greater(w, v, other), other, v)
	}
}

// Reduce returns v with its "MAX" or "MIN" in every lane.
func (g *Gen) Reduce(which string, w int, v Vec) Vec {
	v = g.LoadVec(v.Len, v)
	if g.Tier == AVX512 {
		g.Keep(which, w, g.To(64, "VSHUFI64X2", operand.U8(0x4e), v, v), v)
		g.Keep(which, w, g.To(64, "VSHUFI64X2", operand.U8(0xb1), v, v), v)
	} else {
		g.Keep(which, w, g.To(32, "VPERMQ", operand.U8(0x4e), v), v)
	}
	for by := 8; by >= w; by /= 2 {
		g.Keep(which, w, g.To(v.Len, "VPALIGNR", operand.U8(by), v, v), v)
	}
	return v
}

// Either returns a or b.
func (g *Gen) Either(a, b Cond) Cond {
	if g.Tier == AVX2 {
		return g.Bitwise("VPOR", a.(Vec), b.(Vec))
	}
	k := g.K()
	g.Op("KORQ", a, b, k)
	return k
}

// Join calls next for count conditions on whole vectors of width w, and packs
// them into one on lanes of width w/count.
func (g *Gen) Join(w, count int, next func() Cond) Cond {
	if count == 1 {
		return next()
	}
	low, high := g.Join(w, count/2, next), g.Join(w, count/2, next)
	if g.Tier == AVX2 {
		return g.To(32, "VPERMQ", operand.U8(0xd8), g.To(32, "VPACKSSWB", high, low))
	}
	k := g.K()
	g.Op(map[int]string{4: "KUNPCKBW", 2: "KUNPCKWD", 1: "KUNPCKDQ"}[w/count], low, high, k)
	return k
}

// Bits moves c to a general register: a bit per lane, or on AVX2 a bit per byte.
func (g *Gen) Bits(c Cond) reg.GPVirtual {
	r := g.GP64()
	if g.Tier == AVX2 {
		g.Op("VPMOVMSKB", c, r.As32())
	} else {
		g.Op("KMOVQ", c, r)
	}
	return r
}

// LaneBits moves c, on a whole vector of lanes of width w, to a general register as a bit per lane.
func (g *Gen) LaneBits(w int, c Cond) reg.GPVirtual {
	if g.Tier == AVX512 || w == 1 {
		return g.Bits(c)
	}
	r := g.GP64()
	if w == 2 {
		g.Op("VPMOVMSKB", g.To(16, "VPACKSSWB", g.To(16, "VEXTRACTI128", operand.U8(1), c), c.(Vec).Low(16)), r.As32())
	} else {
		g.Op("VMOVMSK"+Packed(w), c, r.As32())
	}
	return r
}
