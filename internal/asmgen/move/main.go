// Command move generates the leaves of package move, whose directory is the argument.
// That package declares the type of each, with the loop that it equals.
package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// The offsets of the fields of the two nest.Loop values at l.
const (
	outerN, outerA, outerB, outerX = 0, 8, 16, 24
	innerN, innerA, innerB, innerX = 32, 40, 48, 56
)

// streamAhead is how far ahead of a masked load or store to prefetch. The hardware follows plain ones better by itself.
const streamAhead = 2048

// gen emits the package.
type gen struct{ *asm.Package }

func main() {
	g := &gen{asm.NewPackage(asm.Dir())}
	g.rows()
	g.accumulators()
	g.shuffles()
	g.lookups()
	g.transposes()
	g.counts()
	g.masks()
	g.lists()
	g.positions()
	g.filters()
	g.neonMasks()
	g.neonMoves()
	g.Write()
}

// leaf emits an amd64 leaf that takes inputs from the given length.
func (g *gen) leaf(name string, t asm.Tier, least int, body func(), slots ...*asm.Slot) {
	g.X86(name, t, func(*asm.Gen) int { body(); return least }, slots...)
}

// tierFor returns the lowest amd64 tier that has vectors of the given size.
func tierFor(size int) asm.Tier { return asm.X86Tiers[size/64] }

// planes runs body for each turn of the outer loop, with the operands named at that turn's start.
func (g *gen) planes(body func(l Mem, start []GPVirtual), operands ...string) {
	l, turn, top := Mem{Base: g.Arg("l")}, g.AllocLocal(8), g.NewLabel("plane")
	g.MOVQ(asm.Imm(0), turn)
	g.Mark(top)
	var start []GPVirtual
	for _, name := range operands {
		p := g.Copy(turn)
		g.IMULQ(l.Offset(map[string]int{"a": outerA, "b": outerB, "x": outerX}[name]), p)
		g.ADDQ(g.InFrame(name), p)
		start = append(start, p)
	}
	body(l, start)
	g.INCQ(turn)
	g.CMPQ(g.Copy(turn), l.Offset(outerN))
	g.JL(top)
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

var widths = []int{1, 2, 4, 8}

func log2(n int) int { return bits.Len(uint(n)) - 1 }

// indexed addresses base + index + offset.
func indexed(base, index Register, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: 1, Disp: offset}
}
