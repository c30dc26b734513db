package vec

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// neonNames has the instruction for each operation, for signed and unsigned integers and for floats.
var neonNames = map[Op][3]string{
	Add: {"add", "add", "fadd"}, Sub: {"sub", "sub", "fsub"}, Mul: {"mul", "mul", "fmul"},
	Min: {"smin", "umin", "fmin"}, Max: {"smax", "umax", "fmax"},
	MulAdd: {2: "fmla"}, Div: {2: "fdiv"}, Sqrt: {2: "fsqrt"}, Floor: {2: "frintm"}, Round: {2: "frintn"}, AtMost: {2: "fmin"}, AtLeast: {2: "fmax"},
}

var (
	neonBitwise = map[Op]string{And: "and", Or: "orr", Xor: "eor"}
	neonOrders  = map[Relation][3]string{Less: {"cmgt", "cmhi", "fcmgt"}, LessEqual: {"cmge", "cmhs", "fcmge"}}
	neonEqual   = [3]string{"cmeq", "cmeq", "fcmeq"}
	neonColumn  = map[Class]int{Int: 0, Uint: 1, Float: 2}
)

func neonHas(op Op, t Type) bool {
	if t.Class != Float && t.Width == 8 && (op == Mul || op == Min || op == Max) {
		return false
	}
	return op == QuickMax || op == MulHigh || neonBitwise[op] != "" || neonNames[op][neonColumn[t.Class]] != ""
}

func (n *neon) Has(op Op, t Type) bool { return neonHas(op, t) }

// each calls emit for both halves of the operands, or only once if those are the same.
func each(emit func(r ...*asm.Reg) *asm.Reg, operands ...pair) pair {
	var low, high []*asm.Reg
	for _, p := range operands {
		low, high = append(low, p[0]), append(high, p[1])
	}
	if slices.Equal(low, high) {
		return pairOf(emit(low...))
	}
	return pair{emit(low...), emit(high...)}
}

func (n *neon) do(name string, width int, operands ...pair) pair {
	return each(func(r ...*asm.Reg) *asm.Reg { return n.a.Vec(name, width, r...) }, operands...)
}

func (n *neon) Do(op Op, t Type, operands ...Vec) Vec {
	var pairs []pair
	for _, v := range operands {
		pairs = append(pairs, n.vecs[v])
	}
	if name := neonBitwise[op]; name != "" {
		return n.vec(n.do(name, 1, pairs...))
	}
	if op == MulHigh {
		return n.vec(each(func(r ...*asm.Reg) *asm.Reg { return n.a.MulHigh(r[0], r[1]) }, pairs...))
	}
	if op == MulAdd {
		return n.vec(each(func(r ...*asm.Reg) *asm.Reg { return n.a.Into(n.a.Copy(r[2]), "fmla", t.Width, r[0], r[1]) }, pairs...))
	}
	return n.vec(n.do(neonNames[op][neonColumn[t.Class]], t.Width, pairs...))
}

func (n *neon) Shift(width int, v Vec, count int) Vec {
	return n.vec(each(func(r ...*asm.Reg) *asm.Reg { return n.a.Shift(width, r[0], count) }, n.vecs[v]))
}

func (n *neon) ShiftBy(width int, v, count Vec) Vec {
	up := n.Do(Sub, Type{Int, 1}, n.Constant(1, 0), n.First(1, count))
	return n.vec(n.do("ushl", width, n.vecs[v], n.vecs[up]))
}

func (n *neon) RoughMax(width int, best, v Vec) Vec { return n.Do(Max, Type{Float, width}, best, v) }

func (n *neon) Compare(r Relation, t Type, a, b Vec) Mask {
	names, ordered := neonOrders[r]
	if !ordered {
		names = neonEqual
	}
	return n.mask(pairMask{n.do(names[neonColumn[t.Class]], t.Width, n.vecs[b], n.vecs[a]), r == NotEqual})
}

func (n *neon) Exceeds(t Type, a, b Vec) Mask {
	return n.mask(pairMask{n.masks[n.Compare(LessEqual, t, a, b)].pair, true})
}

// like returns the registers of m, inverted just if those of model are.
func (n *neon) like(model, m Mask) pair {
	if n.masks[m].inverted == n.masks[model].inverted {
		return n.masks[m].pair
	}
	return n.do("mvn", 1, n.masks[m].pair)
}

func (n *neon) Select(_ Type, m Mask, yes, no Vec) Vec {
	c := n.masks[m]
	if c.inverted {
		yes, no = no, yes
	}
	switch {
	case n.zeros[no]:
		return n.vec(n.do("and", 1, n.vecs[yes], c.pair))
	case n.zeros[yes]:
		return n.vec(n.do("bic", 1, n.vecs[no], c.pair))
	}
	return n.vec(each(func(r ...*asm.Reg) *asm.Reg { return n.a.Select(r[0], r[1], r[2]) }, c.pair, n.vecs[yes], n.vecs[no]))
}

func (n *neon) IfNegative(width int, v, yes, no Vec) Vec {
	negative := each(func(r ...*asm.Reg) *asm.Reg { return n.a.Negative(width, r[0]) }, n.vecs[v])
	return n.Select(Type{}, n.mask(pairMask{pair: negative}), yes, no)
}

func (n *neon) JumpIfNone(l Label, masks ...Mask) {
	all, inverted := n.masks[masks[0]].pair, n.masks[masks[0]].inverted
	join := map[bool]string{false: "orr", true: "and"}[inverted]
	for _, m := range masks[1:] {
		all = n.do(join, 1, all, n.like(masks[0], m))
	}
	v := n.a.Vec(join, 1, all[:]...)
	if inverted {
		n.a.Op("CMN $1, R%v", n.a.Low(n.a.Vec("uminp", 4, v, v)))
		n.a.Op("BEQ %s", n.labels[l])
	} else {
		n.a.Op("CBZ R%v, %s", n.a.Low(n.a.Vec("umaxp", 4, v, v)), n.labels[l])
	}
}

func (n *neon) Bits(width int, masks ...Mask) Reg {
	var halves []*asm.Reg
	for _, m := range masks {
		p := n.like(masks[0], m)
		halves = append(halves, p[:]...)
	}
	for w := width / 2; w > 0; w /= 2 {
		var narrower []*asm.Reg
		for two := range slices.Chunk(halves, 2) {
			narrower = append(narrower, n.a.Vec("uzp1", w, two[0], two[len(two)-1]))
		}
		halves = narrower
	}
	bits := n.a.Low(n.a.Bits(n.a.BitWeights(), halves...))
	if n.masks[masks[0]].inverted {
		bits = n.a.Int("MVN R%v", bits)
	}
	return n.reg(n.a.Int("UBFX $0, R%v, $%d", bits, len(masks)*neonSize/width))
}

// neonConverts knows that a 64-bit integer could reach float32 only by being rounded twice.
func neonConverts(to, from Type) bool {
	return to.Class != Float || from.Class == Float || to.Width == from.Width
}

func (n *neon) Converts(to, from Type) bool { return neonConverts(to, from) }

func (n *neon) Convert(to, from Type, v Vec) Vec {
	p := n.vecs[v]
	switch {
	case from.Class == Float && to.Class == Float && to.Width > from.Width:
		return n.Widen(to, from, v)
	case from.Class == Float && to.Class == Float:
		return n.vec(pairOf(n.a.Narrow("fcvtn", to.Width, p[0], p[1])))
	case to.Class == Float:
		p = n.do(map[Class]string{Int: "scvtf", Uint: "ucvtf"}[from.Class], from.Width, p)
	case from.Class == Float:
		p = n.do(map[Class]string{Int: "fcvtzs", Uint: "fcvtzu"}[to.Class], from.Width, p)
	}
	for width := from.Width / 2; width >= to.Width; width /= 2 {
		p = pairOf(n.a.Vec("uzp1", width, p[:]...))
	}
	return n.vec(p)
}

func (n *neon) Widen(to, from Type, v Vec) Vec {
	return n.widen(to, from, n.vecs[v], neonSize/to.Width)
}

func (n *neon) widen(to, from Type, p pair, lanes int) Vec {
	name := map[Class]string{Int: "sxtl", Uint: "uxtl", Float: "fcvtl"}[from.Class]
	for width := from.Width; width < to.Width; width *= 2 {
		if low := n.a.Widen(name, width, p[0], 0); 2*width*lanes <= neonSize/2 {
			p = pairOf(low)
		} else {
			p = pair{low, n.a.Widen(name, width, p[0], 1)}
		}
	}
	return n.vec(p)
}
