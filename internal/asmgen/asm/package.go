// Package asm is the layer that every assembly generator is written on. A Package
// collects the leaves of one kernel package and the slots that list them, a
// Gen emits one leaf for amd64, and an ARM one for arm64.
package asm

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Tier is an instruction set, named as in package isa.
type Tier struct {
	Name   string
	Arch   string
	Size   int  // of a vector, in bytes
	Masked bool // whether loads and stores take a mask of bytes
}

// The tiers.
var (
	AVX2     = Tier{"AVX2", "amd64", 32, false}
	AVX512   = Tier{"AVX512", "amd64", 64, true}
	NEON     = Tier{"NEON", "arm64", 16, false}
	X86Tiers = []Tier{AVX2, AVX512}
)

// Package is the generated part of one kernel package.
type Package struct {
	*File // its assembly for amd64

	arm    armFile
	dir    string
	types  map[string]*ast.FuncType
	slots  []*Slot
	leaves []leaf
}

// leaf is a routine that has been emitted.
type leaf struct {
	symbol, signature string
	tier              Tier
	least             int
}

// Dir returns the generator's one argument, which is the directory of its package.
func Dir() string {
	if len(os.Args) != 2 {
		log.Fatalf("usage: %s DIR", filepath.Base(os.Args[0]))
	}
	return os.Args[1]
}

// NewPackage starts on the package in dir, and reads the function types that it declares.
func NewPackage(dir string) *Package {
	dir, err := filepath.Abs(dir)
	check(err)
	p := &Package{File: newFile(), dir: dir, types: map[string]*ast.FuncType{}}
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	check(err)
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		check(err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				if f, ok := spec.Type.(*ast.FuncType); ok {
					p.types[spec.Name.Name] = f
				}
			}
		}
	}
	return p
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Slot is a table.Slot, or an array of them.
type Slot struct {
	name     string // of its variable, or its index in an array
	funcType string
	lengths  []string
	elements []*Slot
	leaves   []leaf
}

// Slot declares a variable: a table.Slot of the named function type, or with lengths an array of them.
func (p *Package) Slot(name, funcType string, lengths ...string) *Slot {
	if p.types[funcType] == nil {
		log.Fatalf("%s declares no function type %s", p.dir, funcType)
	}
	s := &Slot{name: name, funcType: funcType, lengths: lengths}
	p.slots = append(p.slots, s)
	return s
}

// Declared returns the variable that Slot declared under a name.
func (p *Package) Declared(name string) *Slot {
	return p.slots[slices.IndexFunc(p.slots, func(s *Slot) bool { return s.name == name })]
}

// At returns an element of an array. Each index is printed as a Go constant.
func (s *Slot) At(indices ...any) *Slot {
	for _, index := range indices {
		name := fmt.Sprint(index)
		i := slices.IndexFunc(s.elements, func(e *Slot) bool { return e.name == name })
		if i < 0 {
			i, s.elements = len(s.elements), append(s.elements, &Slot{name: name, funcType: s.funcType})
		}
		s = s.elements[i]
	}
	return s
}

// X86 emits a leaf for an amd64 tier, and enters it in the slots. The body returns the shortest input that it takes.
func (p *Package) X86(name string, t Tier, body func(g *Gen) (least int), slots ...*Slot) {
	p.add(name, t, slots, func(symbol string, f *ast.FuncType) int {
		g := &Gen{File: p.File, Tier: t}
		g.text(symbol, f)
		least := body(g)
		g.Leave()
		return least
	})
}

func (p *Package) add(name string, t Tier, slots []*Slot, emit func(symbol string, f *ast.FuncType) (least int)) {
	f := p.types[slots[0].funcType]
	l := leaf{symbol: symbolOf(name, t), signature: strings.TrimPrefix(types.ExprString(f), "func"), tier: t}
	l.least = emit(l.symbol, f)
	p.leaves = append(p.leaves, l)
	for _, s := range slots {
		s.leaves = append(s.leaves, l)
	}
}

func symbolOf(name string, t Tier) string { return strings.ToLower(name[:1]) + name[1:] + t.Name }

// literal returns the contents of s on an architecture, without the outer braces.
func (s *Slot) literal(arch string) string {
	var text strings.Builder
	for _, e := range s.elements {
		if inner := e.literal(arch); inner != "" {
			fmt.Fprintf(&text, "%s: {\n%s},\n", e.name, inner)
		}
	}
	slices.SortStableFunc(s.leaves, func(a, b leaf) int { return cmp.Or(b.tier.Size-a.tier.Size, b.least-a.least) })
	for _, l := range s.leaves {
		if l.tier.Arch == arch {
			fmt.Fprintf(&text, "{Run: %s, Name: %[1]q, Least: %d, Vector: %d, Masked: %t, Tier: isa.%s},\n",
				l.symbol, l.least, l.tier.Size, l.tier.Masked, l.tier.Name)
		}
	}
	return text.String()
}

// Write saves the assembly and the slots of each architecture that has leaves, and empty slots for the rest.
func (p *Package) Write() {
	var others []string
	for _, arch := range []struct {
		name     string
		assembly func() []byte
	}{{"amd64", p.assembly}, {"arm64", p.arm.assembly}} {
		if slices.ContainsFunc(p.leaves, func(l leaf) bool { return l.tier.Arch == arch.name }) {
			p.save("leaves_"+arch.name+".s", "!purego", arch.assembly())
			p.save("leaves_"+arch.name+".go", "!purego", p.source(arch.name))
			others = append(others, "!"+arch.name)
		}
	}
	p.save("leaves_other.go", "("+strings.Join(others, " && ")+") || purego", p.source(""))
}

// source returns the Go side of an architecture: the slots, and a declaration of each leaf.
func (p *Package) source(arch string) []byte {
	var body, head bytes.Buffer
	for _, s := range p.slots {
		typ := "table.Slot[" + s.funcType + "]"
		for _, length := range slices.Backward(s.lengths) {
			typ = "[" + length + "]" + typ
		}
		if contents := s.literal(arch); contents != "" {
			fmt.Fprintf(&body, "\nvar %s = %s{\n%s}\n", s.name, typ, contents)
		} else {
			fmt.Fprintf(&body, "\nvar %s %s\n", s.name, typ)
		}
	}
	for _, l := range p.leaves {
		if l.tier.Arch == arch {
			fmt.Fprintf(&body, "\n//go:noescape\nfunc %s%s\n", l.symbol, l.signature)
		}
	}
	const internal = "github.com/ndkernel/ndkernel/internal/"
	fmt.Fprintf(&head, "package %s\n\nimport (\n", filepath.Base(p.dir))
	for _, imported := range []string{"unsafe", internal + "array/dtype", internal + "kernel/isa", internal + "kernel/nest", internal + "kernel/table"} {
		if bytes.Contains(body.Bytes(), []byte(path.Base(imported)+".")) {
			fmt.Fprintf(&head, "%q\n", imported)
		}
	}
	return fmt.Appendf(head.Bytes(), ")\n%s", &body)
}

func (p *Package) save(name, constraint string, text []byte) {
	text = fmt.Appendf(nil, "// Code generated by internal/asmgen. DO NOT EDIT.\n\n//go:build %s\n\n%s", constraint, text)
	if filepath.Ext(name) == ".go" {
		var err error
		text, err = format.Source(text)
		check(err)
	}
	check(os.WriteFile(filepath.Join(p.dir, name), text, 0o644))
}
