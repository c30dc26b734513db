// Package asm is what the assembly generators share: a thin layer over avo that
// names instructions by string, so that one template serves every width.
package asm

import (
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// File is an assembly file being built. It is absent under the purego tag.
type File struct {
	*build.Context
	Verbatim string // assembly to put after the functions
	labels   int
}

// NewFile returns an empty file.
func NewFile() *File {
	f := &File{Context: build.NewContext()}
	f.ConstraintExpr("!purego")
	return f
}

// Text starts a function with the given Go parameters and results.
func (f *File) Text(name, signature string) {
	f.Function(name)
	f.Attributes(attr.NOSPLIT)
	f.SignatureExpr("func" + strings.ReplaceAll(signature, "unsafe.Pointer", "uintptr")) // avo cannot import unsafe
	f.labels = 0
}

// Op emits the instruction of that name. avo still checks the operands, which are in Go's order: result last.
func (f *File) Op(name string, operands ...operand.Op) {
	method := reflect.ValueOf(f.Context).MethodByName(name)
	if !method.IsValid() {
		log.Fatalf("no instruction %s", name)
	}
	args := make([]reflect.Value, len(operands))
	for i, o := range operands {
		args[i] = reflect.ValueOf(o)
	}
	method.Call(args)
}

// Slot returns an argument where it lies in the frame.
func (f *File) Slot(name string) operand.Mem {
	slot, err := f.Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return slot.Addr
}

// Arg returns a new register holding an argument.
func (f *File) Arg(name string) reg.GPVirtual { return f.Copy(f.Slot(name)) }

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

// Write saves the assembly under name in dir, along with Go sources by file name, each marked as the generator's.
func (f *File) Write(generator, dir, name string, sources map[string][]byte) error {
	config := printer.Config{Name: generator}
	file, err := f.Result()
	if err != nil {
		return err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	text, err := printer.NewGoAsm(config).Print(file)
	if err != nil {
		return err
	}
	for name, source := range sources {
		source, err := format.Source(fmt.Appendf(nil, "// %s\n\n%s", config.GeneratedWarning(), source))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), source, 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, name), append(text, f.Verbatim...), 0o644)
}
