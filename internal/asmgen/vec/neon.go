package vec

import (
	"fmt"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// neon is the Machine of arm64. Its vector is a pair of registers, which one instruction
// loads or stores, and which keeps two pipelines busy. This file has its memory and
// control, and neon_lanes.go its arithmetic.
type neon struct {
	a      *asm.ARM
	vecs   []pair
	masks  []pairMask
	regs   []*asm.Reg
	labels []asm.Label
	zeros  map[Vec]bool     // the constants with no bit set
	sums   map[Mem]*asm.Reg // Base + Index*Scale, where that is in a register since the last label
	table  []*asm.Reg       // for Permute
}

// pair is the halves of a vector. They are one register if they are known to be equal, or if only the first matters.
type pair [2]*asm.Reg

// pairMask has lanes of all ones where it holds, or if inverted where it does not.
type pairMask struct {
	pair
	inverted bool
}

const neonSize = 32

var neonTarget = target{
	Tier: asm.Tier{Name: asm.NEON.Name, Size: neonSize}, registers: working + 12, abreast: 1, has: neonHas, converts: neonConverts,
	emit: func(p *asm.Package, name string, leaf Leaf, slots []*asm.Slot) {
		p.ARM(name, neonSize, func(a *asm.ARM) int {
			return leaf(&neon{a: a, regs: []*asm.Reg{nil}, zeros: map[Vec]bool{}, sums: map[Mem]*asm.Reg{}})
		}, slots...)
	},
}

func (n *neon) vec(p pair) Vec       { return number[Vec](&n.vecs, p) }
func (n *neon) mask(m pairMask) Mask { return number[Mask](&n.masks, m) }
func (n *neon) reg(r *asm.Reg) Reg   { return number[Reg](&n.regs, r) }
func (n *neon) Size() int            { return neonSize }

func pairOf(halves ...*asm.Reg) pair { return pair{halves[0], halves[len(halves)-1]} }

// base returns a register that holds m without its offset, since a load of a pair takes no index.
func (n *neon) base(m Mem) *asm.Reg {
	if m.Offset = 0; m.Index == 0 {
		return n.regs[m.Base]
	}
	if n.sums[m] == nil {
		n.sums[m] = n.a.Int("ADD R%v<<%d, R%v", n.regs[m.Index], log2(m.Scale), n.regs[m.Base])
	}
	return n.sums[m]
}

func (n *neon) Constant(width int, bits uint64) Vec {
	v := n.vec(pairOf(n.a.Constant(width, bits)))
	n.zeros[v] = bits == 0
	return v
}

func (n *neon) Splat(width int, r Reg) Vec    { return n.vec(pairOf(n.a.Splat(width, n.regs[r]))) }
func (n *neon) Load(to, from Type, m Mem) Vec { return n.LoadPart(to, from, m, neonSize/to.Width) }

func (n *neon) LoadPart(to, from Type, m Mem, lanes int) Vec {
	return n.widen(to, from, pairOf(n.a.Load(n.base(m), m.Offset, lanes*from.Width)...), lanes)
}

func (n *neon) Broadcast(width int, m Mem) Vec {
	return n.vec(pairOf(n.a.NewVec("VLD1R (R%v), [V%v."+asm.Arrangement(width)+"]", n.regs[n.Address(m)])))
}

func (n *neon) Store(m Mem, v Vec, bytes int) { n.a.Store(n.base(m), m.Offset, bytes, n.vecs[v][:]...) }
func (n *neon) StoreInt(m Mem, r Reg)         { n.a.Op("MOVD R%v, %d(R%v)", n.regs[r], m.Offset, n.base(m)) }
func (n *neon) Copy(v Vec) Vec                { return n.vec(pair{n.a.Copy(n.vecs[v][0]), n.a.Copy(n.vecs[v][1])}) }

func (n *neon) Assign(dst, v Vec) {
	if n.vecs[dst][0] == n.vecs[dst][1] {
		panic("vec: the halves of this vector share a register; Assign only to the result of Copy")
	}
	for half, r := range n.vecs[dst] {
		n.a.Assign(r, n.vecs[v][half])
	}
}

func (n *neon) Arg(name string) Reg   { return n.reg(n.a.Arg(name)) }
func (n *neon) Int(value int) Reg     { return n.reg(n.a.Number(value)) }
func (n *neon) Data(bytes []byte) Reg { return n.reg(n.a.Data(bytes)) }
func (n *neon) SetResult(r Reg)       { n.a.SetResult(n.regs[r]) }
func (n *neon) NewLabel() Label       { return number[Label](&n.labels, n.a.NewLabel()) }

func (n *neon) Address(m Mem) Reg {
	r := n.reg(new(asm.Reg))
	n.Point(r, m)
	return r
}

func (n *neon) Point(r Reg, m Mem) {
	from := n.regs[m.Base]
	if m.Index != 0 {
		n.a.Op("ADD R%v<<%d, R%v, R%v", n.regs[m.Index], log2(m.Scale), from, n.regs[r])
		from = n.regs[r]
	}
	if m.Offset != 0 {
		n.a.Op("ADD $%d, R%v, R%v", m.Offset, from, n.regs[r])
	} else if m.Index == 0 {
		n.a.Assign(n.regs[r], from)
	}
	clear(n.sums)
}

func (n *neon) Mark(l Label) {
	n.a.Mark(n.labels[l])
	clear(n.sums)
}

func (n *neon) Jump(l Label)       { n.a.Op("B %s", n.labels[l]) }
func (n *neon) LoadInt(m Mem) Reg  { return n.reg(n.a.Int("MOVD %d(R%v)", m.Offset, n.base(m))) }
func (n *neon) Times(a, b Reg) Reg { return n.reg(n.a.Int("MUL R%v, R%v", n.regs[a], n.regs[b])) }

func (n *neon) JumpIf(a Reg, r Relation, b Reg, l Label) {
	if b == 0 {
		n.a.Op("CMP $0, R%v", n.regs[a])
	} else {
		n.a.Op("CMP R%v, R%v", n.regs[b], n.regs[a])
	}
	n.a.Op("B%s %s", map[Relation]string{Less: "LT", LessEqual: "LE", Equal: "EQ", NotEqual: "NE"}[r], n.labels[l])
}

func (n *neon) TakeBit(r Reg) Reg {
	position := n.a.Int("CLZ R%v", n.a.Int("RBIT R%v", n.regs[r]))
	n.a.Op("AND R%v, R%v", n.a.Int("SUB $1, R%v", n.regs[r]), n.regs[r])
	clear(n.sums)
	return n.reg(position)
}

func (n *neon) ToAligned(p Reg, width int) Reg {
	return n.reg(n.a.Int("UBFX $%d, R%v, $%d", log2(width), n.a.Int("NEG R%v", n.regs[p]), log2(neonSize/width)))
}

func (n *neon) First(width int, v Vec) Vec {
	lanes := asm.Arrangement(width)
	return n.vec(pairOf(n.a.NewVec(fmt.Sprintf("VDUP V%%v.%c[0], V%%v.%s", lanes[0], lanes), n.vecs[v][0])))
}

// alternate returns the even or the odd lanes of first followed by second.
func (n *neon) alternate(name string, width int, first, second pair) pair {
	return pair{n.a.Vec(name, width, first[:]...), n.a.Vec(name, width, second[:]...)}
}

func (n *neon) Join(width int, first, second Mask) Mask {
	return n.mask(pairMask{n.alternate("uzp1", width/2, n.masks[first].pair, n.like(first, second)), n.masks[first].inverted})
}

func (n *neon) Unzip(width int, first, second Vec) (even, odd Vec) {
	return n.vec(n.alternate("uzp1", width, n.vecs[first], n.vecs[second])), n.vec(n.alternate("uzp2", width, n.vecs[first], n.vecs[second]))
}

// Permute turns each position p into the bytes 4p to 4p+3.
func (n *neon) Permute(v, positions Vec) Vec {
	if n.table == nil {
		n.table = n.a.Consecutive(2)
	}
	for half, r := range n.table {
		n.a.Assign(r, n.vecs[v][half])
	}
	scale, steps := n.a.Constant(4, 0x04040404), n.a.Constant(4, 0x03020100)
	return n.vec(each(func(r ...*asm.Reg) *asm.Reg {
		return n.a.Lookup(n.a.Vec("add", 4, n.a.Vec("mul", 4, r[0], scale), steps), n.table...)
	}, n.vecs[positions]))
}

func (n *neon) Next(v Vec, bytes int) Vec {
	if bytes == 16 {
		return n.vec(pairOf(n.vecs[v][1]))
	}
	return n.vec(pairOf(n.a.NewVec("VEXT $%d, V%v.B16, V%[2]v.B16, V%v.B16", bytes, n.vecs[v][0])))
}
