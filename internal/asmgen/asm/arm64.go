package asm

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"fmt"
	"go/ast"
	"hash/fnv"
	"log"
	"slices"
	"strings"
)

// ARM emits one leaf for arm64, for which avo has no support. Scalar instructions, loads and
// stores are written as Go's assembler spells them, and vector arithmetic as encoded words.
type ARM struct {
	file   *armFile
	frame  map[string]int // the offset of each argument and result
	code   []instruction
	labels int
	fixed  int // how many vector registers Consecutive has taken
}

// armFile is the assembly of a package for arm64.
type armFile struct{ data, text bytes.Buffer }

func (f *armFile) assembly() []byte {
	return slices.Concat([]byte("#include \"textflag.h\"\n"), f.data.Bytes(), f.text.Bytes())
}

// omitted lists the leaves that are not emitted, since they are estimated to gain too little.
//
//go:embed arm64_omitted.txt
var omitted string

// ARM emits a leaf for NEON, and enters it in the slots. It works on vectors of the given
// size, in one register or two. The body returns the shortest input that it takes.
func (p *Package) ARM(name string, size int, body func(a *ARM) (least int), slots ...*Slot) {
	t := NEON
	if t.Size = size; slices.Contains(strings.Split(omitted, "\n"), symbolOf(name, t)) {
		return
	}
	p.add(name, t, slots, func(symbol string, f *ast.FuncType) int {
		a := &ARM{file: &p.arm, frame: map[string]int{}}
		for _, list := range []*ast.FieldList{f.Params, f.Results} {
			for i := range list.NumFields() { // every argument and result has 8 bytes
				a.frame[fieldName(list, i)] = 8 * len(a.frame)
			}
		}
		least := body(a)
		a.Op("RET")
		fmt.Fprintf(&p.arm.text, "\nTEXT ·%s(SB), NOSPLIT|NOFRAME, $0-%d\n", symbol, 8*len(a.frame))
		a.allocate(symbol)
		for _, in := range a.code {
			p.arm.text.WriteString(in.String())
		}
		return least
	})
}

func fieldName(list *ast.FieldList, i int) string {
	for _, field := range list.List {
		if i < len(field.Names) {
			return field.Names[i].Name
		}
		i -= len(field.Names)
	}
	return "ret"
}

// instruction is a line of assembly, whose registers are numbered when the leaf is complete.
type instruction struct {
	format   string
	operands []any
	word     func() uint32 // if not nil, the encoding, and the format is only a comment
	label    Label         // if not empty, the line is that label
	copies   bool          // it copies its first operand to its second
}

func (in instruction) String() string {
	switch text := fmt.Sprintf(in.format, in.operands...); {
	case in.label != "":
		return fmt.Sprintf("%s:\n", in.label)
	case in.word != nil:
		return fmt.Sprintf("\tWORD $0x%08x // %s\n", in.word(), text)
	case in.copies && in.operands[0].(*Reg).number == in.operands[1].(*Reg).number:
		return ""
	default:
		return "\t" + text + "\n"
	}
}

// Op emits an instruction in Go's syntax. A *Reg prints as its bare number, as in "ADD $8, R%v".
// A register must be written before it is read, and a new one may share the number of a source that is never used again.
func (a *ARM) Op(format string, operands ...any) {
	a.code = append(a.code, instruction{format: format, operands: operands})
}

// Int emits an instruction whose last operand, which is left out, is a new general register.
func (a *ARM) Int(format string, operands ...any) *Reg {
	r := new(Reg)
	a.Op(format+", R%v", append(operands, r)...)
	return r
}

// Number returns a new register that holds n.
func (a *ARM) Number(n int) *Reg { return a.Int("MOVD $%d", n) }

// Arg returns a new register that holds an argument.
func (a *ARM) Arg(name string) *Reg { return a.Int("MOVD %s", a.inFrame(name)) }

// SetResult stores the function's one result.
func (a *ARM) SetResult(r *Reg) { a.Op("MOVD R%v, %s", r, a.inFrame("ret")) }

func (a *ARM) inFrame(name string) string {
	offset, ok := a.frame[name]
	if !ok {
		log.Fatalf("no argument %s", name)
	}
	return fmt.Sprintf("%s+%d(FP)", name, offset)
}

// Copy returns a new register with the value of r.
func (a *ARM) Copy(r *Reg) *Reg {
	to := &Reg{vector: r.vector}
	a.Assign(to, r)
	return to
}

// Assign copies a register, unless the two come to share a number.
func (a *ARM) Assign(to, from *Reg) {
	format := map[bool]string{false: "MOVD R%v, R%v", true: "VMOV V%v.B16, V%v.B16"}[to.vector]
	a.code = append(a.code, instruction{format: format, operands: []any{from, to}, copies: true})
}

// Data returns a new register with the address of read-only bytes, a multiple of 8 of them. Equal bytes are stored once.
func (a *ARM) Data(data []byte) *Reg {
	h := fnv.New64a()
	h.Write(data)
	name := fmt.Sprintf("data%016x<>", h.Sum64())
	if !bytes.Contains(a.file.data.Bytes(), []byte(name)) {
		a.file.data.WriteString("\n")
		for i := 0; i < len(data); i += 8 {
			fmt.Fprintf(&a.file.data, "DATA %s+%d(SB)/8, $0x%016x\n", name, i, binary.LittleEndian.Uint64(data[i:]))
		}
		fmt.Fprintf(&a.file.data, "GLOBL %s(SB), RODATA|NOPTR, $%d\n", name, len(data))
	}
	return a.Int("MOVD $%s(SB)", name)
}

// Label is a place in a leaf. An instruction that has one as its last operand is a jump.
type Label string

// NewLabel returns a label for Mark to place.
func (a *ARM) NewLabel() Label {
	a.labels++
	return Label(fmt.Sprint("l", a.labels))
}

// Mark places a label.
func (a *ARM) Mark(l Label) { a.code = append(a.code, instruction{label: l}) }

// Unless runs body unless a jump is taken. The format leaves out the label.
func (a *ARM) Unless(body func(), jump string, operands ...any) {
	skip := a.NewLabel()
	a.Op(jump+" %s", append(operands, skip)...)
	body()
	a.Mark(skip)
}

// Repeat runs body count times, which must be at least once. It leaves count at 0.
func (a *ARM) Repeat(count *Reg, body func()) {
	top := a.NewLabel()
	a.Mark(top)
	body()
	a.Op("SUBS $1, R%v", count)
	a.Op("BNE %s", top)
}

// Cursor is an address that moves by Stride for each unit of an extent. Stride emits a load, so that it need not keep a register.
type Cursor struct {
	At     *Reg
	Stride func() *Reg
}

// Spans runs body on spans of an extent that is at least one span long. The last
// is moved back to end with the extent, so body must not mind a repeat.
func (a *ARM) Spans(extent, span *Reg, cursors []Cursor, body func()) {
	var jumps []*Reg
	for _, c := range cursors {
		jumps = append(jumps, a.Int("MUL R%v, R%v", span, c.Stride()))
	}
	left, top := a.Int("SUB R%v, R%v", span, extent), a.NewLabel() // what is left after this span
	a.Mark(top)
	body()
	for i, c := range cursors {
		a.Op("ADD R%v, R%v", jumps[i], c.At)
	}
	a.Op("SUBS R%v, R%v", span, left)
	a.Op("BGE %s", top)
	a.Op("CMN R%v, R%v", span, left)
	a.Unless(func() {
		for _, c := range cursors {
			a.Op("MADD R%v, R%v, R%v, R%[2]v", left, c.At, c.Stride())
		}
		a.Op("MOVD ZR, R%v", left)
		a.Op("B %s", top)
	}, "BEQ")
}
