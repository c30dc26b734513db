// Command typed generates the leaves of package typed, whose directory is the argument.
package main

import (
	"fmt"
	"strings"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
	"github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// gen emits one leaf for one amd64 tier.
type gen struct{ *asm.Gen }

// output is the package being generated.
type output struct{ *asm.Package }

func main() {
	o := output{asm.NewPackage(asm.Dir())}
	for _, e := range ordered {
		o.each("test"+e.name(), test(e))
		o.searches(e)
		if e.integer() || e.width >= 4 {
			o.each("ramp"+e.name(), ramp(e))
		}
		if e.width >= 4 {
			o.each("placeLeft"+e.name(), place(e, vec.Less))
			o.each("placeRight"+e.name(), place(e, vec.LessEqual))
		}
	}
	for _, w := range widths {
		o.each(fmt.Sprint("blend", w), blend(w))
		vec.Emit(o.Package, fmt.Sprint("fill", w), fill(w), o.Slot(fmt.Sprint("fill", w, "Leaves"), "Fill"))
		vec.Emit(o.Package, fmt.Sprint("runs", w), runs(w), o.Slot(fmt.Sprint("runs", w, "Leaves"), "Runs"))
	}
	for _, op := range []vec.Op{vec.And, vec.Or, vec.Xor} {
		o.each(strings.ToLower(string(op)), logic(op))
	}
	// Processors with this tier all have a fast string move.
	o.X86("copy", asm.AVX512, stringMove, o.Slot("copyLeaves", "Each"))
	o.slot("compress", "Pack", (*gen).compress)
	o.slot("spread", "Each", (*gen).spread)
	for _, from := range widths {
		for _, to := range widths {
			o.casts(from, to)
		}
	}
	o.Write()
}

// each declares a slot of elementwise leaves, and fills it for every tier.
func (o output) each(name string, leaf vec.Leaf) {
	vec.Emit(o.Package, name, leaf, o.Slot(name+"Leaves", "Each"))
}

// slot declares a slot, and fills it for each amd64 tier.
func (o output) slot(name, funcType string, body func(g *gen) (least int)) {
	s := o.Slot(name+"Leaves", funcType)
	for _, t := range asm.X86Tiers {
		o.X86(name, t, func(g *asm.Gen) int { return body(&gen{g}) }, s)
	}
}

// casts emits the conversions between two widths, by the class of the source and of
// the result. Both signs of an integer result share a leaf if the source is an integer too.
func (o output) casts(fromWidth, toWidth int) {
	classes := o.Slot(fmt.Sprintf("cast%dTo%dLeaves", fromWidth, toWidth), "Each", "Classes", "Classes")
	for _, from := range realsOf(fromWidth) {
		for _, to := range realsOf(toWidth) {
			slots := []*asm.Slot{classes.At(from.class, to.class)}
			if from.integer() && to.integer() {
				if to.class == unsigned {
					continue
				}
				slots = append(slots, classes.At(from.class, unsigned))
			}
			if hasCast(from, to) {
				vec.Emit(o.Package, "cast"+from.name()+"To"+to.name(), cast(from, to), slots...)
			}
		}
	}
}
