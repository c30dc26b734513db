package vec

import (
	"math/bits"

	"github.com/mmcloughlin/avo/operand"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// Searcher is the part of a Machine that finds elements and lists their positions.
type Searcher interface {
	// Widen extends the first lanes of v to fill a vector. Both types are integers.
	Widen(to, from Type, v Vec) Vec
	// First has the first lane of v in every lane.
	First(width int, v Vec) Vec
	// IfNegative is yes in the lanes of v whose top bit is set, and no in the others.
	IfNegative(width int, v, yes, no Vec) Vec
	// RoughMax is the greater of two floats. It may give either zero, and may pass over a NaN in v.
	RoughMax(width int, best, v Vec) Vec
	// Exceeds is the mask of !(a <= b), which holds for NaN.
	Exceeds(t Type, a, b Vec) Mask
	// JumpIfNone goes to l unless some lane of some mask holds.
	JumpIfNone(l Label, masks ...Mask)
	// Bits returns a bit for each lane of the masks, which have at most 64 lanes in all.
	Bits(width int, masks ...Mask) Reg
	// TakeBit clears the lowest set bit of r, and returns its position.
	TakeBit(r Reg) Reg
	// ToAligned returns how many elements of that width lie between p and the next multiple of Size.
	ToAligned(p Reg, width int) Reg
	// StoreInt writes the 8 bytes of r, and SetResult makes them the leaf's result.
	StoreInt(m Mem, r Reg)
	SetResult(r Reg)
}

func (*survey) Widen(_, _ Type, _ Vec) Vec        { return 0 }
func (*survey) First(int, Vec) Vec                { return 0 }
func (*survey) IfNegative(_ int, _, _, _ Vec) Vec { return 0 }
func (*survey) RoughMax(_ int, _, _ Vec) Vec      { return 0 }
func (*survey) Exceeds(_ Type, _, _ Vec) Mask     { return 0 }
func (*survey) JumpIfNone(Label, ...Mask)         {}
func (*survey) Bits(int, ...Mask) Reg             { return 0 }
func (*survey) TakeBit(Reg) Reg                   { return 0 }
func (*survey) ToAligned(Reg, int) Reg            { return 0 }
func (*survey) StoreInt(Mem, Reg)                 {}
func (*survey) SetResult(Reg)                     {}

func (x *x86) Widen(to, from Type, v Vec) Vec {
	lanes := x.Size() / to.Width
	return x.vec(x.g.Extend(map[Class]string{Int: "SX", Uint: "ZX"}[from.Class], lanes, from.Width, to.Width, x.vecs[v].Low(lanes*from.Width)))
}

func (x *x86) First(width int, v Vec) Vec {
	return x.vec(x.to("VPBROADCAST"+asm.Suffix(width), x.vecs[v].Low(16)))
}

func (x *x86) IfNegative(width int, v, yes, no Vec) Vec {
	if !x.avx512() && width != 2 {
		return x.vec(x.to(map[int]string{1: "VPBLENDVB", 4: "VBLENDVPS", 8: "VBLENDVPD"}[width], x.vecs[v], x.vecs[yes], x.vecs[no]))
	}
	if !x.avx512() {
		return x.vec(x.to("VPBLENDVB", x.to("VPSRAW", operand.U8(15), x.vecs[v]), x.vecs[yes], x.vecs[no]))
	}
	return x.vec(x.g.Choose(width, x.g.Compare("VPMOV"+asm.Suffix(width)+"2M", x.vecs[v]), x.vecs[yes], x.vecs[no]))
}

func (x *x86) RoughMax(width int, best, v Vec) Vec {
	return x.vec(x.g.Binary("VMAX"+asm.Packed(width), x.vecs[v], x.vecs[best]))
}

func (x *x86) Exceeds(t Type, a, b Vec) Mask {
	const notLessOrEqual = operand.U8(0x16)
	if t.Class != Float {
		return x.Compare(Less, t, b, a)
	}
	return x.mask(x.g.Compare("VCMP"+asm.Packed(t.Width), notLessOrEqual, x.vecs[b], x.vecs[a]))
}

func (x *x86) JumpIfNone(l Label, masks ...Mask) {
	some := x.masks[masks[0]]
	for _, m := range masks[1:] {
		some = x.g.Either(some, x.masks[m])
	}
	x.JumpIf(x.reg(x.g.Bits(some)), Equal, 0, l)
}

func (x *x86) Bits(width int, masks ...Mask) Reg {
	all := x.g.LaneBits(width, x.masks[masks[0]])
	for i, m := range masks[1:] {
		more := x.g.LaneBits(width, x.masks[m])
		x.g.SHLQ(operand.U8((i+1)*x.Size()/width), more)
		x.g.ORQ(more, all)
	}
	return x.reg(all)
}

func (x *x86) TakeBit(r Reg) Reg {
	position := x.g.GP64()
	x.g.TZCNTQ(x.regs[r], position)
	x.g.BLSRQ(x.regs[r], x.regs[r])
	return x.reg(position)
}

func (x *x86) ToAligned(p Reg, width int) Reg {
	n := x.g.Copy(x.regs[p])
	x.g.NEGQ(n)
	x.g.ANDQ(asm.Imm(x.Size()-1), n)
	x.g.SHRQ(operand.U8(log2(width)), n)
	return x.reg(n)
}

func (x *x86) StoreInt(m Mem, r Reg) { x.g.MOVQ(x.regs[r], x.mem(m)) }
func (x *x86) SetResult(r Reg)       { x.g.SetResult(x.regs[r]) }

func log2(n int) int { return bits.Len(uint(n)) - 1 }
