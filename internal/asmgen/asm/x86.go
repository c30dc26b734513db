package asm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"go/ast"
	"go/types"
	"log"
	"reflect"
	"regexp"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// File is an assembly file for amd64: a thin layer over avo that names
// instructions by string, so that one template serves every width.
type File struct {
	*build.Context
	labels int
	tables map[string]operand.Mem // by their contents
}

func newFile() *File { return &File{Context: build.NewContext(), tables: map[string]operand.Mem{}} }

// Gen emits one leaf for one tier.
type Gen struct {
	*File
	Tier
}

// text starts a function. avo knows only the predeclared types, so it sees each pointer as a uintptr.
func (f *File) text(symbol string, signature *ast.FuncType) {
	f.Function(symbol)
	f.Attributes(attr.NOSPLIT)
	f.SignatureExpr(regexp.MustCompile(`unsafe\.Pointer|\*[\w.\[\]]+`).ReplaceAllString(types.ExprString(signature), "uintptr"))
	f.labels = 0
}

// SetResult stores the function's result, which has 8 bytes.
func (f *File) SetResult(r reg.Register) { f.Store(r, f.ReturnIndex(0)) }

// Leave returns from the function.
func (f *File) Leave() {
	f.VZEROUPPER()
	f.RET()
}

// Op emits the instruction of that name. avo still checks the operands, which are in Go's order: result last.
func (f *File) Op(name string, operands ...operand.Op) {
	method := reflect.ValueOf(f.Context).MethodByName(name)
	if !method.IsValid() {
		log.Fatalf("no instruction %s", name)
	}
	args := make([]reflect.Value, len(operands))
	for i, o := range operands {
		if v, ok := o.(Vec); ok {
			o = v.Register
		}
		args[i] = reflect.ValueOf(o)
	}
	method.Call(args)
}

// InFrame returns an argument where it lies in the frame.
func (f *File) InFrame(name string) operand.Mem {
	slot, err := f.Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return slot.Addr
}

// Arg returns a new register holding an argument.
func (f *File) Arg(name string) reg.GPVirtual { return f.Copy(f.InFrame(name)) }

// Copy returns a new register holding the value of o.
func (f *File) Copy(o operand.Op) reg.GPVirtual {
	r := f.GP64()
	f.MOVQ(o, r)
	return r
}

// Address returns a new register holding the address m.
func (f *File) Address(m operand.Mem) reg.GPVirtual {
	r := f.GP64()
	f.LEAQ(m, r)
	return r
}

// Table returns the address of read-only bytes, a multiple of 8 of them. Equal bytes are stored once.
func (f *File) Table(data []byte) operand.Mem {
	if _, ok := f.tables[string(data)]; !ok {
		f.tables[string(data)] = f.StaticGlobal(fmt.Sprint("constant", len(f.tables)))
		f.DataAttributes(attr.RODATA | attr.NOPTR)
		for i := 0; i < len(data); i += 8 {
			f.AppendDatum(operand.U64(binary.LittleEndian.Uint64(data[i:])))
		}
	}
	return f.tables[string(data)]
}

// NewLabel returns a label that is unique in the function, for Mark to place.
func (f *File) NewLabel(name string) operand.LabelRef {
	f.labels++
	return operand.LabelRef(fmt.Sprint(name, f.labels))
}

// Mark places a label.
func (f *File) Mark(l operand.LabelRef) { f.Label(string(l)) }

// Repeat runs body count times, which must be at least once.
func (f *File) Repeat(count operand.Op, body func()) {
	left, top := f.Copy(count), f.NewLabel("repeat")
	f.Mark(top)
	body()
	f.DECQ(left)
	f.JNZ(top)
}

// Unless runs body unless the conditional jump of that name is taken.
func (f *File) Unless(jump string, body func()) {
	skip := f.NewLabel("skip")
	f.Op(jump, skip)
	body()
	f.Mark(skip)
}

// Imm returns a signed immediate.
func Imm(v int) operand.Op { return operand.I32(v) }

// assembly allocates the registers, and returns the text from its first #include.
func (f *File) assembly() []byte {
	file, err := f.Result()
	check(err)
	check(pass.InstructionPass(overwriteBlends).Execute(file))
	check(pass.Compile.Execute(file))
	check(pass.FunctionPass(checkRegisters).Execute(file))
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	check(err)
	_, text, _ = bytes.Cut(text, []byte("#include"))
	return append([]byte("#include"), text...)
}

// overwriteBlends corrects avo's belief that VPBLENDM reads its result, which ties up a register from the function's start.
func overwriteBlends(i *ir.Instruction) error {
	if strings.HasPrefix(i.Opcode, "VPBLENDM") {
		i.Inputs = i.Inputs[:len(i.Operands)-1]
	}
	return nil
}

// checkRegisters refuses an AVX2 leaf that avo has given a vector register which only AVX-512 has.
func checkRegisters(f *ir.Function) error {
	for _, id := range f.Allocation {
		if id.Kind() == reg.KindVector && id.Index() >= 16 && strings.HasSuffix(f.Name, AVX2.Name) {
			return fmt.Errorf("%s needs more than 16 vector registers", f.Name)
		}
	}
	return nil
}
