// Command leaf generates the assembly of package leaf, its stubs, and the table
// that lists it. The argument is the directory to write to. Each routine's
// contract is stated beside its slot in that package's table.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// signature is that of every routine, and of call, which jumps to the one numbered which.
const signature = "(a, b, x, l unsafe.Pointer, bytes, size, step, extra int, which routine) (r int)"

// The offsets of the fields of the two nest.Loop values at l.
const (
	outerN, outerA, outerB, outerX = 0, 8, 16, 24
	innerN, innerA, innerB, innerX = 32, 40, 48, 56
)

// streamAhead is how far ahead of a masked load or store to prefetch. The hardware follows plain ones better by itself.
const streamAhead = 2048

// A tier is a vector size in bytes.
type tier int

const (
	avx2   tier = 32
	avx512 tier = 64
)

var tiers = []tier{avx2, avx512}

func (t tier) String() string { return map[tier]string{avx2: "AVX2", avx512: "AVX512"}[t] }

// gen emits the file.
type gen struct {
	*asm.File
	names []string          // by number, from 1
	slots map[tier][]string // the statements that fill each table
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: leaf DIR")
	}
	g := &gen{File: asm.NewFile(), slots: map[tier][]string{}}
	g.rows()
	g.accumulators()
	g.shuffles()
	g.lookups()
	g.transposes()
	setBits := g.byteTable("setBits", func(entry *[8]byte, bit, rank int) { entry[rank] = byte(bit) })
	g.counts()
	g.masks(setBits)
	g.lists(setBits)
	g.positions()
	g.sieves(setBits)
	g.dispatcher()
	if err := g.Write("internal/asmgen/leaf", os.Args[1], "leaf_amd64.s", map[string][]byte{"leaf_stubs_amd64.go": g.stubs()}); err != nil {
		log.Fatal(err)
	}
}

// routine emits a function that needs tier t, and enters it in slots of that
// tier's table. One for AVX2 serves AVX-512 too, unless another takes its slot.
// The body returns the function's result, or nil for 0.
func (g *gen) routine(name string, t tier, body func() Op, slots ...string) {
	g.names = append(g.names, name+t.String())
	g.text(name + t.String())
	result := body()
	if result == nil {
		result = asm.Imm(0)
	}
	g.leave(result)
	for _, slot := range slots {
		g.slots[t] = append(g.slots[t], fmt.Sprintf("tiers[isa.%v].%s = %d // %s\n", t, slot, len(g.names), name))
	}
}

func (g *gen) text(name string) { g.Text(name, strings.Replace(signature, "routine", "uint16", 1)) }

// leave returns from the function.
func (g *gen) leave(result Op) {
	g.Store(g.Copy(result), g.Return("r"))
	g.VZEROUPPER()
	g.RET()
}

// planes runs body for each turn of the outer loop, with the operands named at that turn's start.
func (g *gen) planes(body func(l Mem, start []GPVirtual), operands ...string) {
	l, turn, top := Mem{Base: g.Arg("l")}, g.AllocLocal(8), g.NewLabel("plane")
	g.MOVQ(asm.Imm(0), turn)
	g.Mark(top)
	var start []GPVirtual
	for _, name := range operands {
		p := g.Copy(turn)
		g.IMULQ(l.Offset(map[string]int{"a": outerA, "b": outerB, "x": outerX}[name]), p)
		g.ADDQ(g.Slot(name), p)
		start = append(start, p)
	}
	body(l, start)
	g.INCQ(turn)
	g.CMPQ(g.Copy(turn), l.Offset(outerN))
	g.JL(top)
}

// spans runs body on spans of an extent that is at least one span long. The
// last is moved back to end with the extent, so body must not mind a repeat.
// Each cursor moves by its stride for every unit of the extent. If span is a
// register, so are the cursors' steps.
func (g *gen) spans(extent, span Op, cursors []GPVirtual, strides []Op, body func()) {
	jumps := make([]Op, len(cursors))
	for i, stride := range strides {
		if IsIMM32(span) && IsIMM32(stride) {
			jumps[i] = span.(I32) * stride.(I32)
			continue
		}
		jump := g.Copy(stride)
		if IsIMM32(span) {
			g.IMUL3Q(span, jump, jump)
		} else {
			g.IMULQ(span, jump)
		}
		if jumps[i] = jump; !IsRegister(span) {
			jumps[i] = g.AllocLocal(8)
			g.MOVQ(jump, jumps[i])
		}
	}
	left, top := g.Copy(extent), g.NewLabel("span") // what is left after this span
	g.SUBQ(span, left)
	g.Mark(top)
	body()
	for i, cursor := range cursors {
		g.ADDQ(jumps[i], cursor)
	}
	g.SUBQ(span, left)
	g.JGE(top)
	excess := g.Copy(left)
	g.ADDQ(span, excess)
	g.Unless("JZ", func() {
		for i, cursor := range cursors {
			back := g.Copy(strides[i])
			g.IMULQ(left, back)
			g.ADDQ(back, cursor)
		}
		g.XORQ(left, left)
		g.JMP(top)
	})
}

// vector returns register n at the given size in bytes, or at 16 for less.
func vector(n, size int) VecPhysical {
	spec := map[int]Spec{32: S256, 64: S512}[size]
	if size <= 16 {
		spec = S128
	}
	return Vector.Lookup(Index(n), spec).(VecPhysical)
}

// wide adds the suffix that AVX-512 needs on an instruction that has no lane width.
func wide(name string, size int) string {
	if size < 64 {
		return name
	}
	return name + map[bool]string{true: "64", false: "Q"}[name == "VMOVDQU"]
}

// lane is the letter for integer lanes of each width.
var lane = map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}

var widths = []int{1, 2, 4, 8}

func log2(n int) (log int) {
	for ; n > 1; n /= 2 {
		log++
	}
	return log
}

// indexed addresses base + index + offset.
func indexed(base, index Register, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: 1, Disp: offset}
}
