package asm

import (
	"encoding/binary"
	"fmt"
	"log"
	"math/bits"
	"strings"
)

// Go's assembler lacks most vector arithmetic, so this file encodes it. Each word has the
// instruction that it means as a comment, and TestEveryWordIsWhatItsCommentSays decodes them all.

// opcodes has the bits of each instruction, without its registers and lane width, for 8-byte vectors.
var opcodes = map[string]uint32{
	"and": 0x0e201c00, "bic": 0x0e601c00, "orr": 0x0ea01c00, "eor": 0x2e201c00, "mvn": 0x2e205800,
	"bsl": 0x2e601c00, "cnt": 0x0e205800,

	"add": 0x0e208400, "sub": 0x2e208400, "mul": 0x0e209c00, "addp": 0x0e20bc00, "umaxp": 0x2e20a400, "uminp": 0x2e20ac00,
	"smax": 0x0e206400, "smin": 0x0e206c00, "umax": 0x2e206400, "umin": 0x2e206c00,
	"cmeq": 0x2e208c00, "cmtst": 0x0e208c00, "cmgt": 0x0e203400, "cmge": 0x0e203c00, "cmhi": 0x2e203400, "cmhs": 0x2e203c00, "cmlt": 0x0e20a800,
	"uzp1": 0x0e001800, "uzp2": 0x0e005800, "zip1": 0x0e003800, "zip2": 0x0e007800,
	"shl": 0x0f005400, "ushr": 0x2f000400, "ushl": 0x2e204400, "umull": 0x2e20c000,

	"fadd": 0x0e20d400, "fsub": 0x0ea0d400, "fmul": 0x2e20dc00, "fmla": 0x0e20cc00, "fdiv": 0x2e20fc00, "fsqrt": 0x2ea1f800,
	"fmin": 0x0ea0f400, "fmax": 0x0e20f400, "frintm": 0x0e219800, "frintn": 0x0e218800,
	"fcmeq": 0x0e20e400, "fcmge": 0x2e20e400, "fcmgt": 0x2ea0e400,
	"scvtf": 0x0e21d800, "ucvtf": 0x2e21d800, "fcvtzs": 0x0ea1b800, "fcvtzu": 0x2ea1b800,

	"sxtl": 0x0f00a400, "uxtl": 0x2f00a400, "fcvtl": 0x0e217800, "fcvtn": 0x0e216800, "uadalp": 0x2e206800,
}

// whole is the bit that makes an instruction work on all 16 bytes, or on the upper half of its narrow operand.
const whole = 1 << 30

// opcode returns the bits of an instruction on lanes of the given width: the narrower, if it has two.
func opcode(name string, width int) uint32 {
	code, ok := opcodes[name]
	if !ok {
		log.Fatalf("no instruction %s", name)
	}
	switch name {
	case "sxtl", "uxtl", "shl", "ushr":
		return code | uint32(8*width)<<16
	case "fcvtl", "fcvtn":
		return code | uint32(width/4)<<22
	}
	if strings.Contains(name, "f") {
		return code | uint32(width/8)<<22
	}
	return code | uint32(bits.TrailingZeros(uint(width)))<<22
}

// lanes spells an operand of so many bytes, such as v%v.4s.
func lanes(bytes, width int) string {
	return fmt.Sprintf("v%%v.%d%c", bytes/width, "bhsd"[bits.TrailingZeros(uint(width))])
}

// encode emits a word whose registers are, in order, its result and one or two sources.
func (a *ARM) encode(code uint32, format string, regs ...*Reg) {
	operands := make([]any, len(regs))
	for i, r := range regs {
		operands[i] = r
	}
	a.code = append(a.code, instruction{format: format, operands: operands, word: func() uint32 {
		word := code
		for i, r := range operands {
			word |= uint32(r.(*Reg).number) << []int{0, 5, 16}[i]
		}
		return word
	}})
}

// Vec emits an instruction on whole vectors, named as Arm does, and returns its result. The bitwise ones take a width of 1.
func (a *ARM) Vec(name string, width int, sources ...*Reg) *Reg {
	return a.Into(NewVec(), name, width, sources...)
}

// Into is Vec with a given register for the result.
func (a *ARM) Into(result *Reg, name string, width int, sources ...*Reg) *Reg {
	v := lanes(16, width)
	a.encode(opcode(name, width)|whole, name+" "+v+strings.Repeat(", "+v, len(sources)), append([]*Reg{result}, sources...)...)
	return result
}

// Select returns the bits of yes where mask has a 1, and of no elsewhere.
func (a *ARM) Select(mask, yes, no *Reg) *Reg { return a.Into(a.Copy(mask), "bsl", 1, yes, no) }

// Negative returns the mask of the lanes whose top bit is set.
func (a *ARM) Negative(width int, v *Reg) *Reg {
	result := NewVec()
	a.encode(opcode("cmlt", width)|whole, "cmlt "+lanes(16, width)+", "+lanes(16, width)+", #0", result, v)
	return result
}

// Shift moves the bits of each lane left, or right if count is negative. It fills with zeros.
func (a *ARM) Shift(width int, v *Reg, count int) *Reg {
	name, field, result := "shl", count, NewVec()
	if count < 0 {
		name, field, count = "ushr", 8*width+count, -count
	}
	a.encode(opcode(name, width)|whole|uint32(field)<<16, fmt.Sprintf("%s %s, %[2]s, #%d", name, lanes(16, width), count), result, v)
	return result
}

// Widen doubles the width of the lanes in half 0 or 1 of v, with "sxtl", "uxtl" or "fcvtl".
func (a *ARM) Widen(name string, width int, v *Reg, half int) *Reg {
	result := NewVec()
	a.encode(opcode(name, width)|uint32(half)*whole, name+[]string{" ", "2 "}[half]+lanes(16, 2*width)+", "+lanes(8<<half, width), result, v)
	return result
}

// Narrow packs two vectors into one with lanes of the given width, by an instruction such as "fcvtn".
func (a *ARM) Narrow(name string, width int, first, second *Reg) *Reg {
	result := NewVec()
	for half, v := range []*Reg{first, second} {
		a.encode(opcode(name, width)|uint32(half)*whole, name+[]string{" ", "2 "}[half]+lanes(8<<half, width)+", "+lanes(16, 2*width), result, v)
	}
	return result
}

// MulHigh returns the upper halves of the products of uint16s.
func (a *ARM) MulHigh(x, y *Reg) *Reg {
	products := []*Reg{NewVec(), NewVec()}
	for half, p := range products {
		a.encode(opcode("umull", 2)|uint32(half)*whole, "umull"+[]string{" ", "2 "}[half]+lanes(16, 4)+strings.Repeat(", "+lanes(8<<half, 2), 2), p, x, y)
	}
	return a.Vec("uzp2", 2, products...)
}

// AddPairs adds each pair of unsigned lanes of v to a lane of sums, which is twice as wide.
func (a *ARM) AddPairs(sums *Reg, width int, v *Reg) *Reg {
	a.encode(opcode("uadalp", width)|whole, "uadalp "+lanes(16, 2*width)+", "+lanes(16, width), sums, v)
	return sums
}

// Lookup returns the bytes of a table that index names, or 0 beyond it. A table of several registers is from Consecutive.
func (a *ARM) Lookup(index *Reg, table ...*Reg) *Reg {
	operands := []any{index}
	for _, r := range table {
		operands = append(operands, r)
	}
	return a.NewVec("VTBL V%v.B16, [V%v.B16"+strings.Repeat(", V%v.B16", len(table)-1)+"], V%v.B16", operands...)
}

// NewVec emits an instruction in Go's syntax whose last operand, which is in the format, is a new vector.
func (a *ARM) NewVec(format string, operands ...any) *Reg {
	result := NewVec()
	a.Op(format, append(operands, result)...)
	return result
}

// Arrangement is Go's name for a whole vector of lanes of the given width.
func Arrangement(width int) string { return map[int]string{1: "B16", 2: "H8", 4: "S4", 8: "D2"}[width] }

// Splat fills the lanes of a vector with the low bytes of a general register.
func (a *ARM) Splat(width int, r *Reg) *Reg { return a.NewVec("VDUP R%v, V%v."+Arrangement(width), r) }

// Constant fills the lanes of a vector with the low bytes of value.
func (a *ARM) Constant(width int, value uint64) *Reg { return a.Splat(width, a.Number(int(value))) }

// Low returns the first 8 bytes of v in a general register.
func (a *ARM) Low(v *Reg) *Reg { return a.Int("FMOVD F%v", v) }

// Load reads bytes from base plus offset: 1, 2, 4, 8, or a multiple of 16, which takes several registers.
func (a *ARM) Load(base *Reg, offset, bytes int) (vectors []*Reg) {
	for ; bytes >= 32 && offset%16 == 0 && -1024 <= offset && offset < 1024; offset, bytes = offset+32, bytes-32 {
		pair := []*Reg{NewVec(), NewVec()}
		a.Op("FLDPQ %d(R%v), (F%v, F%v)", offset, base, pair[0], pair[1])
		vectors = append(vectors, pair...)
	}
	for ; bytes >= 4; offset, bytes = offset+16, bytes-16 {
		vectors = append(vectors, a.NewVec(floatMoves[min(bytes, 16)]+" %d(R%v), F%v", offset, base))
	}
	if bytes > 0 {
		vectors = append(vectors, a.NewVec("FMOVD R%v, F%v", a.Int(IntLoads[bytes]+" %d(R%v)", offset, base)))
	}
	return vectors
}

// Store is the inverse of Load.
func (a *ARM) Store(base *Reg, offset, bytes int, vectors ...*Reg) {
	for ; bytes >= 32 && offset%16 == 0 && -1024 <= offset && offset < 1024; offset, bytes, vectors = offset+32, bytes-32, vectors[2:] {
		a.Op("FSTPQ (F%v, F%v), %d(R%v)", vectors[0], vectors[1], offset, base)
	}
	for ; bytes >= 4; offset, bytes, vectors = offset+16, bytes-16, vectors[1:] {
		a.Op(floatMoves[min(bytes, 16)]+" F%v, %d(R%v)", vectors[0], offset, base)
	}
	if bytes > 0 {
		a.Op(IntStores[bytes]+" R%v, %d(R%v)", a.Low(vectors[0]), offset, base)
	}
}

// The instructions that move so many bytes.
var (
	IntLoads   = map[int]string{1: "MOVBU", 2: "MOVHU", 4: "MOVWU", 8: "MOVD"}
	IntStores  = map[int]string{1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVD"}
	floatMoves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}
)

// LoadAt sets v to the 16 bytes at base plus index.
func (a *ARM) LoadAt(v, base, index *Reg) *Reg {
	a.encode(0x3ce06800, "ldr q%v, [x%v,x%v]", v, base, index)
	return v
}

// StoreAt is the inverse of LoadAt.
func (a *ARM) StoreAt(v, base, index *Reg) {
	a.encode(0x3ca06800, "str q%v, [x%v,x%v]", v, base, index)
}

// BitWeights returns the constant that Bits needs.
func (a *ARM) BitWeights() *Reg {
	return a.Constant(8, binary.LittleEndian.Uint64([]byte{1, 2, 4, 8, 16, 32, 64, 128}))
}

// Bits returns a vector that starts with a bit for each byte of one, two or four masks, whose bytes are 0 or 255.
// Those bits then repeat. NEON has no instruction for it, so each byte keeps one bit, and pairs are added three times over.
func (a *ARM) Bits(weights *Reg, masks ...*Reg) *Reg {
	var sums []*Reg
	for _, m := range masks {
		sums = append(sums, a.Vec("and", 1, m, weights))
	}
	for range 3 {
		var next []*Reg
		for i := 0; i < len(sums); i += 2 {
			next = append(next, a.Vec("addp", 1, sums[i], sums[min(i+1, len(sums)-1)]))
		}
		sums = next
	}
	return sums[0]
}
