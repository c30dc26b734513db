package vec

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// x86 is the Machine of AVX2 and AVX-512. This file has its memory and control, and x86_lanes.go its arithmetic.
type x86 struct {
	g      *asm.Gen
	vecs   []asm.Vec
	masks  []asm.Cond
	regs   []reg.Register
	labels []operand.LabelRef
	zeros  map[Vec]bool // the constants with no bit set
}

func newX86(g *asm.Gen) *x86 { return &x86{g: g, regs: []reg.Register{nil}, zeros: map[Vec]bool{}} }

// OnX86 applies a description to v, from within a leaf that is written for amd64 alone.
func OnX86(g *asm.Gen, v asm.Vec, describe func(m Machine, v Vec) Vec) asm.Vec {
	x := newX86(g)
	return x.vecs[describe(x, x.vec(v.Low(g.Size)))]
}

func x86Target(tier asm.Tier, registers int) target {
	return target{
		Tier: tier, registers: registers, abreast: 4,
		has:      func(op Op, t Type) bool { return x86Has(tier, op, t) },
		converts: func(to, from Type) bool { return x86Converts(tier, to, from) },
		emit: func(p *asm.Package, name string, leaf Leaf, slots []*asm.Slot) {
			p.X86(name, tier, func(g *asm.Gen) int {
				defer g.Shorten()
				return leaf(newX86(g))
			}, slots...)
		},
	}
}

// number appends a register to one of a backend's lists, and returns its position.
func number[N ~int, R any](list *[]R, r R) N {
	*list = append(*list, r)
	return N(len(*list) - 1)
}

func (x *x86) vec(v asm.Vec) Vec      { return number[Vec](&x.vecs, v) }
func (x *x86) mask(c asm.Cond) Mask   { return number[Mask](&x.masks, c) }
func (x *x86) reg(r reg.Register) Reg { return number[Reg](&x.regs, r) }
func (x *x86) avx512() bool           { return x.g.Tier == asm.AVX512 }
func (x *x86) Size() int              { return x.g.Size }

// to emits an instruction whose result is a whole vector.
func (x *x86) to(name string, operands ...operand.Op) asm.Vec {
	return x.g.To(x.Size(), name, operands...)
}

func (x *x86) mem(m Mem) operand.Mem {
	return operand.Mem{Base: x.regs[m.Base], Index: x.regs[m.Index], Scale: uint8(m.Scale), Disp: m.Offset}
}

// symbol is read-only data that a file already holds.
type symbol struct {
	file *asm.File
	name string
}

var symbols = map[symbol]bool{}

// data returns the address of read-only bytes. Equal bytes are stored once.
func (x *x86) data(bytes []byte) operand.Mem {
	h := fnv.New128a()
	h.Write(bytes)
	s := symbol{x.g.File, fmt.Sprintf("table%x", h.Sum(nil))}
	if len(bytes) == 8 {
		s.name = fmt.Sprintf("bits%016x", binary.LittleEndian.Uint64(bytes))
	}
	if !symbols[s] {
		symbols[s] = true
		x.g.StaticGlobal(s.name)
		x.g.DataAttributes(attr.RODATA | attr.NOPTR)
		for ; len(bytes) > 0; bytes = bytes[8:] {
			x.g.AppendDatum(operand.U64(binary.LittleEndian.Uint64(bytes)))
		}
	}
	return operand.NewDataAddr(operand.NewStaticSymbol(s.name), 0)
}

// repeated returns the address of 8 bytes that hold the given bits in every lane.
func (x *x86) repeated(width int, bits uint64) operand.Mem {
	return x.data(binary.LittleEndian.AppendUint64(nil, bits*(math.MaxUint64/(1<<(8*width)-1))))
}

func (x *x86) constant(width int, bits uint64) asm.Vec {
	return x.to("VPBROADCASTQ", x.repeated(width, bits))
}

func (x *x86) Constant(width int, bits uint64) Vec {
	v := x.vec(x.constant(width, bits))
	x.zeros[v] = bits == 0
	return v
}

func (x *x86) Load(to, from Type, m Mem) Vec { return x.LoadPart(to, from, m, x.Size()/to.Width) }

func (x *x86) LoadPart(to, from Type, m Mem, lanes int) Vec {
	if to.Width == from.Width {
		return x.whole(x.g.LoadVec(lanes*to.Width, x.mem(m)))
	}
	how, source := map[Class]string{Int: "SX", Uint: "ZX"}[from.Class], operand.Op(x.mem(m))
	if lanes*to.Width < 16 { // the shortest extension would read too much
		source = x.g.LoadVec(lanes*from.Width, source).Low(16)
	}
	return x.whole(x.g.Extend(how, lanes, from.Width, to.Width, source))
}

// whole numbers a vector that an instruction has just written the first bytes of. That clears
// the rest, but avo must be told, or it keeps a register for them from the function's start.
func (x *x86) whole(v asm.Vec) Vec {
	v = v.Low(x.Size())
	if file, err := x.g.Result(); err == nil {
		nodes := file.Functions()[len(file.Functions())-1].Nodes
		nodes[len(nodes)-1].(*ir.Instruction).Outputs[0] = v.Register
	}
	return x.vec(v)
}

func (x *x86) Splat(width int, r Reg) Vec { return x.vec(x.g.Splat(width, x.regs[r])) }

func (x *x86) Broadcast(width int, m Mem) Vec {
	return x.vec(x.to("VPBROADCAST"+asm.Suffix(width), x.mem(m)))
}

func (x *x86) Store(m Mem, v Vec, bytes int) {
	if bytes < 4 {
		x.g.Op("VPEXTR"+asm.Suffix(bytes), operand.U8(0), x.vecs[v].Low(16), x.mem(m))
	} else {
		x.g.StoreVec(x.vecs[v].Low(bytes), x.mem(m))
	}
}

func (x *x86) Copy(v Vec) Vec    { return x.vec(x.g.LoadVec(x.Size(), x.vecs[v])) }
func (x *x86) Assign(dst, v Vec) { x.g.StoreVec(x.vecs[v], x.vecs[dst]) }

// inOrder undoes the way that AVX2 packs two vectors, which is a half at a time.
func (x *x86) inOrder(v asm.Vec) asm.Vec { return x.to("VPERMQ", operand.U8(0xd8), v) }

func (x *x86) Join(width int, first, second Mask) Mask {
	if !x.avx512() {
		return x.mask(x.inOrder(x.to("VPACKSSWB", x.masks[second], x.masks[first])))
	}
	k := x.g.K()
	x.g.Op(map[int]string{8: "KUNPCKBW", 4: "KUNPCKWD", 2: "KUNPCKDQ"}[width], x.masks[first], x.masks[second], k)
	return x.mask(k)
}

func (x *x86) Unzip(width int, first, second Vec) (even, odd Vec) {
	a, b := x.vecs[first], x.vecs[second]
	take := func(parity int) Vec {
		if !x.avx512() {
			order := map[int][2]uint8{4: {0x88, 0xdd}, 8: {0x44, 0xee}}[width][parity]
			return x.vec(x.inOrder(x.to("VSHUFPS", operand.U8(order), b, a)))
		}
		positions := make([]byte, x.Size())
		for i := 0; i < len(positions); i += width {
			positions[i] = byte(2*i/width + parity)
		}
		v := x.g.LoadVec(x.Size(), x.data(positions))
		x.g.Op("VPERMI2"+asm.Suffix(width), b, a, v)
		return x.vec(v)
	}
	return take(0), take(1)
}

func (x *x86) Permute(v, positions Vec) Vec {
	return x.vec(x.to("VPERMD", x.vecs[v], x.vecs[positions]))
}

func (x *x86) Next(v Vec, n int) Vec {
	switch a := x.vecs[v]; {
	case n >= 16 && x.avx512():
		return x.vec(x.to("VALIGNQ", operand.U8(n/8), a, a))
	case n == 16:
		return x.vec(x.to("VPERM2I128", operand.U8(1), a, a))
	default:
		return x.vec(x.to("VPSRLDQ", operand.U8(n), a))
	}
}

func (x *x86) Arg(name string) Reg   { return x.reg(x.g.Arg(name)) }
func (x *x86) Int(n int) Reg         { return x.reg(x.g.Copy(asm.Imm(n))) }
func (x *x86) Data(bytes []byte) Reg { return x.reg(x.g.Address(x.data(bytes))) }
func (x *x86) Address(m Mem) Reg     { return x.reg(x.g.Address(x.mem(m))) }
func (x *x86) Point(r Reg, m Mem)    { x.g.Op("LEAQ", x.mem(m), x.regs[r]) }
func (x *x86) NewLabel() Label       { return number[Label](&x.labels, x.g.NewLabel("l")) }
func (x *x86) Mark(l Label)          { x.g.Mark(x.labels[l]) }

func (x *x86) Jump(l Label)      { x.g.JMP(x.labels[l]) }
func (x *x86) LoadInt(m Mem) Reg { return x.reg(x.g.Copy(x.mem(m))) }

func (x *x86) Times(a, b Reg) Reg {
	product := x.g.Copy(x.regs[a])
	x.g.IMULQ(x.regs[b], product)
	return x.reg(product)
}

func (x *x86) JumpIf(a Reg, r Relation, b Reg, l Label) {
	if b == 0 {
		x.g.Op("TESTQ", x.regs[a], x.regs[a])
	} else {
		x.g.Op("CMPQ", x.regs[a], x.regs[b])
	}
	x.g.Op(map[Relation]string{Less: "JL", LessEqual: "JLE", Equal: "JE", NotEqual: "JNE"}[r], x.labels[l])
}
