package vec

import (
	"math"
	"strings"

	"github.com/mmcloughlin/avo/operand"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// The predicates of VCMPPS, which VPCMPD shares.
var predicates = map[Relation]operand.U8{Equal: 0, Less: 1, LessEqual: 2, NotEqual: 4}

const unordered = operand.U8(3)

// fixupTable has VFIXUPIMM keep its result's old value for the two classes of NaN, and take its operand for the six other classes.
const fixupTable = 0x11111100

func x86Has(tier asm.Tier, op Op, t Type) bool {
	needsAVX512 := op == Scale || op == Fixup || op == QuickMax || (op == Min || op == Max) && t.Class != Float && t.Width == 8
	return tier == asm.AVX512 || !needsAVX512
}

func (x *x86) Has(op Op, t Type) bool { return x86Has(x.g.Tier, op, t) }

func (x *x86) Do(op Op, t Type, operands ...Vec) Vec {
	a, b := x.vecs[operands[0]], x.vecs[operands[len(operands)-1]]
	switch {
	case op == And || op == Or || op == Xor:
		return x.vec(x.g.Bitwise("VP"+strings.ToUpper(string(op)), a, b))
	case op == MulAdd:
		sum := x.g.LoadVec(x.Size(), b)
		x.g.Op("VFMADD231"+asm.Packed(t.Width), x.vecs[operands[1]], a, sum)
		return x.vec(sum)
	case op == Fixup:
		v := x.g.LoadVec(x.Size(), a)
		x.g.Op("VFIXUPIMM"+asm.Packed(t.Width), operand.U8(0), b, x.vecs[operands[1]], v)
		return x.vec(v)
	case t.Class == Float:
		return x.vec(x.float(op, t.Width, a, b))
	case op == MulHigh:
		return x.vec(x.g.Binary("VPMULHUW", a, b))
	case op == Mul:
		return x.vec(x.multiply(t.Width, a, b))
	case op == Min || op == Max:
		op += map[Class]Op{Int: "S", Uint: "U"}[t.Class]
	}
	return x.vec(x.g.Binary("VP"+strings.ToUpper(string(op))+asm.Suffix(t.Width), a, b))
}

func (x *x86) float(op Op, width int, a, b asm.Vec) asm.Vec {
	g, packed := x.g, asm.Packed(width)
	switch op {
	case Sqrt:
		return x.to("VSQRT"+packed, a)
	case Floor, Round:
		mode := map[Op]operand.U8{Round: 8, Floor: 9}[op]
		return x.to(map[bool]string{false: "VROUND", true: "VRNDSCALE"}[x.avx512()]+packed, mode, a)
	case AtMost, LowerTo: // VMIN and VMAX give their second operand if either is NaN, or both are zeros
		return g.Binary("VMIN"+packed, b, a)
	case AtLeast, RaiseTo:
		return g.Binary("VMAX"+packed, b, a)
	case Scale:
		return g.Binary("VSCALEF"+packed, a, b)
	case Min, Max:
		if op == Min {
			return g.Bitwise("VPOR", g.Binary("VMIN"+packed, a, b), g.Binary("VMIN"+packed, b, a))
		}
		first, second := g.Binary("VMAX"+packed, a, b), g.Binary("VMAX"+packed, b, a)
		if x.avx512() { // the sign that both have, and the other bits that either has
			const signBothElseEither = operand.U8(0xd4)
			g.Op("VPTERNLOGQ_BCST", signBothElseEither, x.repeated(width, Type{Float, width}.SignBit()), second, first)
			return first
		}
		both := g.Bitwise("VPAND", first, second)
		return g.Bitwise("VPOR", both, x.to("VCMP"+packed, unordered, b, a))
	}
	return g.Binary("V"+strings.ToUpper(string(op))+packed, a, b)
}

// multiply builds the products that have no instruction out of those of other widths.
func (x *x86) multiply(width int, a, b asm.Vec) asm.Vec {
	g := x.g
	switch {
	case width == 1:
		even := g.Bitwise("VPAND", g.Binary("VPMULLW", a, b), x.constant(2, 0x00ff))
		return g.Bitwise("VPOR", even, g.Binary("VPMULLW", x.shift(2, a, -8), g.Bitwise("VPAND", b, x.constant(2, 0xff00))))
	case width == 8 && !x.avx512():
		cross := g.Binary("VPADDQ", g.Binary("VPMULUDQ", x.shift(8, a, -32), b), g.Binary("VPMULUDQ", a, x.shift(8, b, -32)))
		return g.Binary("VPADDQ", g.Binary("VPMULUDQ", a, b), x.shift(8, cross, 32))
	}
	return g.Binary("VPMULL"+asm.Suffix(width), a, b)
}

func (x *x86) shift(width int, v asm.Vec, count int) asm.Vec {
	if count < 0 {
		return x.to("VPSRL"+asm.Suffix(width), operand.U8(-count), v)
	}
	return x.to("VPSLL"+asm.Suffix(width), operand.U8(count), v)
}

func (x *x86) Shift(width int, v Vec, count int) Vec { return x.vec(x.shift(width, x.vecs[v], count)) }

func (x *x86) ShiftBy(width int, v, count Vec) Vec {
	return x.vec(x.to("VPSRL"+asm.Suffix(width), x.vecs[count].Low(16), x.vecs[v]))
}

func (x *x86) Compare(r Relation, t Type, left, right Vec) Mask {
	g, a, b := x.g, x.vecs[left], x.vecs[right]
	switch {
	case t.Class == Float:
		return x.mask(g.Compare("VCMP"+asm.Packed(t.Width), predicates[r], b, a))
	case x.avx512():
		return x.mask(g.Compare("VPCMP"+map[Class]string{Uint: "U"}[t.Class]+asm.Suffix(t.Width), predicates[r], b, a))
	case t.Class == Uint && (r == Less || r == LessEqual): // AVX2 orders only signed integers
		sign := x.constant(t.Width, t.SignBit())
		a, b = g.Bitwise("VPXOR", a, sign), g.Bitwise("VPXOR", b, sign)
	}
	not := func(c asm.Cond) Mask { return x.mask(x.to("VPXOR", x.constant(8, math.MaxUint64), c)) }
	switch r {
	case Less:
		return x.mask(g.Greater(t.Width, b, a))
	case LessEqual:
		return not(g.Greater(t.Width, a, b))
	case Equal:
		return x.mask(g.Equal(t.Width, a, b))
	}
	return not(g.Equal(t.Width, a, b))
}

func (x *x86) Select(t Type, m Mask, yes, no Vec) Vec {
	switch c := x.masks[m]; {
	case !x.avx512() && x.zeros[no]:
		return x.vec(x.to("VPAND", x.vecs[yes], c))
	case !x.avx512() && x.zeros[yes]:
		return x.vec(x.to("VPANDN", x.vecs[no], c))
	default:
		return x.vec(x.g.Choose(t.Width, c, x.vecs[yes], x.vecs[no]))
	}
}
