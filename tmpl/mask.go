package tmpl

import (
	. "github.com/dave/jennifer/jen"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

var word = Id("word")

// setBits emits the walk over the bits of word, the next of which is at a's offset(bit) from base.
func setBits(offset func(bit Code) Code, row ...Code) Code {
	return For(Empty(), Add(word).Op("!=").Lit(0), Add(word).Op("&=").Add(word).Op("-").Lit(1)).Block(append([]Code{
		let([]string{"pa", "pb"}, at("base", offset(Qual("math/bits", "TrailingZeros64").Call(word))), at("b", Id("next"))),
		Id("next").Op("+=").Id("step"),
	}, row...)...)
}

// shortMask emits the start of the rank-2 mask kernel: where the inner loop is short, one word spans several turns of the outer.
func (k kernel) shortMask() Code {
	turns := Id("joined").Dot("Turns")
	return If(Id("joined").Op(":=").Add(field("JoinedRows")).Call(Id("l")), Add(turns).Op(">").Lit(0)).Block(
		Id("step").Op(":=").Add(field("TrueStep")),
		For(Id("i").Op(":=").Lit(0), Id("i").Op("<").Add(loop(0, "N")), Id("i").Op("+=").Add(turns)).Block(
			let([]string{"word", "next"}, field("Take").Call(
				at("x", times(Id("i"), loop(0, "X"))), loop(1, "X"), times(Min(loop(0, "N").Op("-").Id("i"), turns), loop(1, "N")))),
			Id("base").Op(":=").Add(at("a", times(Id("i"), loop(0, "A")))),
			setBits(func(bit Code) Code { return Id("joined").Dot("Offset").Call(bit) }, k.move(Id("pa"), Id("pb")))),
		Return())
}

// mask emits the body of the rank-1 mask kernel. It takes the mask a word at a
// time and walks the set bits, so it branches once a word, not once an entry.
func (k kernel) mask() []Code {
	wordSize := Qual(nestPkg, "Word")
	words := func(shortcut Code, row ...Code) Code {
		return For(Id("i").Op(":=").Lit(0), Id("i").Op("<").Id("m").Dot("N"), Id("i").Op("+=").Add(wordSize)).Block(
			let([]string{"word", "next"}, field("Take").Call(
				at("x", times(Id("i"), Id("m").Dot("X"))), Id("m").Dot("X"), Min(Id("m").Dot("N").Op("-").Id("i"), wordSize))),
			Id("base").Op(":=").Add(at("a", times(Id("i"), Id("m").Dot("A")))),
			shortcut,
			setBits(func(bit Code) Code { return times(bit, Id("m").Dot("A")) }, row...))
	}
	each := func(row ...Code) Code { return words(Null(), row...) }
	single := k.move(Id("pa"), Id("pb"))
	head := []Code{let([]string{"m", "step"}, Id("l").Index(Lit(0)), field("TrueStep")), rowOfNest}
	if k.op.IsArithmetic() {
		return append(head, If(Id("n").Op("==").Lit(1)).Block(each(single), Return()), k.rows(each))
	}
	// A word that is all true is a plain slice.
	dst, src := k.direct(Id("base"), at("b", Id("next")))
	dstStride, srcStride := k.direct(Id("m").Dot("A"), Id("step"))
	run := oneLoop(wordSize, dstStride, srcStride)
	whole := If(Op("^").Add(word).Op("==").Lit(0)).Block(kernel{k.element, nest.Slice, nest.Write}.callAt(1, run, dst, src, Nil()), Continue())
	if k.op == nest.Read && !k.generic() {
		dense := Id("step").Op("==").Add(k.width()).Op("&&").Id("m").Dot("A").Op("==").Add(k.width())
		whole = whole.Line().If(dense.Op("&&").Qual(nestPkg, "IsCrowded").Call(word)).Block(
			Qual(nestPkg, "Compress").Types(k.bits().goType()).Call(dst, src, word), Continue())
	}
	return append(head, k.rows(each, Case(Id("n").Op("==").Lit(1)).Block(words(whole, single))))
}
