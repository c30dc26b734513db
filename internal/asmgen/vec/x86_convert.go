package vec

import (
	"bytes"

	"github.com/mmcloughlin/avo/operand"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// x86Converts knows that AVX2 goes between floats and no integer but int32.
func x86Converts(tier asm.Tier, to, from Type) bool {
	int32s := Type{Int, 4}
	return tier == asm.AVX512 || (to.Class == Float) == (from.Class == Float) || to == int32s || from == int32s
}

func (x *x86) Converts(to, from Type) bool { return x86Converts(x.g.Tier, to, from) }

// convertName is how VCVT instructions spell a type.
func convertName(t Type) string {
	if t.Class == Float {
		return map[int]string{2: "PH", 4: "PS", 8: "PD"}[t.Width]
	}
	return map[Class]string{Uint: "U"}[t.Class] + asm.Suffix(t.Width) + "Q"
}

func (x *x86) Convert(to, from Type, v Vec) Vec {
	lanes := x.Size() / max(to.Width, from.Width)
	a, size, name := x.vecs[v].Low(lanes*from.Width), lanes*to.Width, convertName(from)+"2"+convertName(to)
	switch {
	case to.Class != Float && from.Class != Float:
		return x.whole(x.narrow(a, from.Width, to.Width))
	case to.Width == 2:
		return x.whole(x.g.To(size, "VCVT"+name, operand.U8(0), a))
	case to.Class != Float:
		name = "T" + name
	}
	if to.Width < from.Width && size == 16 { // Go's assembler wants the size of the source in the name
		name += "Y"
	}
	return x.whole(x.g.To(size, "VCVT"+name, a))
}

// narrow keeps the low bytes of each lane.
func (x *x86) narrow(v asm.Vec, from, to int) asm.Vec {
	g, size := x.g, x.Size()/from*to
	if x.avx512() {
		return g.To(size, "VPMOV"+asm.Suffix(from)+asm.Suffix(to), v)
	}
	order := make([]byte, 16)
	for i := range size / 2 {
		order[i] = byte(i/to*from + i%to)
	}
	v = x.to("VPSHUFB", x.data(bytes.Repeat(order, 2)), v)
	interleave := map[int]string{2: "VPUNPCKLWD", 4: "VPUNPCKLDQ", 8: "VPUNPCKLQDQ"}[size/2]
	return g.To(size, interleave, g.To(16, "VEXTRACTI128", operand.U8(1), v), v.Low(16))
}
