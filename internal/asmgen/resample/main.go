// Command resample generates the leaves of package resample, whose directory is the argument.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

var (
	bytes, shorts, ints = Type{Class: Uint, Width: 1}, Type{Class: Int, Width: 2}, Type{Class: Int, Width: 4}
	singles, doubles    = Type{Class: Float, Width: 4}, Type{Class: Float, Width: 8}
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: resample DIR")
	}
	p := asm.NewPackage(os.Args[1])
	slot := func(name, funcType string) *asm.Slot { return p.Slot(name+"Leaves", funcType, "kinds") }
	acrosses, downs, pairs := slot("across", "acrossFunc"), slot("down", "downFunc"), slot("pair", "downFunc")

	Emit(p, "acrossCopy", func(m Machine) int { return across(m, Type{}) }, acrosses.At("Copy"))
	Emit(p, "acrossBytes", func(m Machine) int { return across(m, bytes) }, acrosses.At("Bytes"))
	Emit(p, "downBytes", downBytes, downs.At("Bytes"))
	Emit(p, "pairBytes", pairBytes, pairs.At("Bytes"))
	for _, t := range []Type{singles, doubles} {
		kind := fmt.Sprint("Float", 8*t.Width)
		Emit(p, "across"+kind, func(m Machine) int { return across(m, t) }, acrosses.At(kind))
		Emit(p, "down"+kind, func(m Machine) int { return downFloats(m, t) }, downs.At(kind))
		Emit(p, "pair"+kind, func(m Machine) int { return pairFloats(m, t) }, pairs.At(kind))
	}
	for _, filter := range []string{"nearest", "linear"} {
		slots := p.Slot(filter+"Leaves", "sampleFunc", "3", "pixels")
		for axes := 1; axes <= 3; axes++ {
			for _, px := range []pixel{{"Word", 1, 4}, {"OneByte", 1, 1}, {"ThreeBytes", 3, 1}, {"FourBytes", 4, 1}, {"Short", 1, 2}} {
				if axes == 3 && px.channels > 1 { // too many values for the registers
					continue
				}
				leaf := func(m Machine) int { return sample(m, filter == "linear", axes, px) }
				Emit(p, fmt.Sprint(filter, px.name, axes), leaf, slots.At(axes-1, px.name))
			}
		}
	}
	p.Write()
}

// cover runs body at every step of the argument n, and returns step. The last is moved back to end at n.
func cover(m Machine, step int, body func(i Reg)) (least int) {
	i, last := m.Int(0), m.Address(Mem{Base: m.Arg("n"), Offset: -step})
	Below(m, i, last, step, func() { body(i) })
	body(last)
	return step
}

// split cuts the first size bytes of v into pieces, and hands each to use at the start of a vector.
func split(m Machine, v Vec, size, piece int, use func(i int, v Vec)) {
	if size == piece {
		use(0, v)
		return
	}
	split(m, v, size/2, piece, use)
	split(m, m.Next(v, size/2), size/2, piece, func(i int, v Vec) { use(size/2/piece+i, v) })
}
