package tmpl

import (
	. "github.com/dave/jennifer/jen"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// fillFrom is the length from which a dense row is filled by doubling copies.
const fillFrom = 48

// rowCursors walk a row that starts at addresses pa and pb.
var rowCursors = []cursor{{"oa", Id("sa")}, {"ob", Id("sb")}}

// slice emits the body of a slice kernel of rank 1 or 2.
func (k kernel) slice(rank int) []Code {
	last := rank - 1
	each := func(row ...Code) Code {
		if rank == 1 {
			return lines(append([]Code{let([]string{"pa", "pb"}, Id("a"), Id("b"))}, row...))
		}
		first := let([]string{"pa", "pb"}, at("a", times(Id("i"), loop(0, "A"))), at("b", times(Id("i"), loop(0, "B"))))
		return For(Id("i").Op(":=").Range().Add(loop(0, "N"))).Block(append([]Code{first}, row...)...)
	}
	return []Code{let([]string{"n", "sa", "sb"}, loop(last, "N"), loop(last, "A"), loop(last, "B")), k.rows(each)}
}

// rows emits the ways to handle rows of n elements with strides sa and sb. The
// choice is made once, outside each, the loop that sets pa and pb for every row.
func (k kernel) rows(each func(row ...Code) Code, first ...Code) Code {
	step := k.move(at("pa", Id("oa")), at("pb", Id("ob")))
	dense := func(stride string) *Statement { return Id(stride).Op("==").Add(k.width()) }
	if k.op.IsArithmetic() { // with constant strides, one offset serves both operands
		both := k.move(at("pa", Id("o")), at("pb", Id("o")))
		strided := 1
		if k.op == nest.Add {
			strided = k.unroll()
		}
		var short []Code
		if strided > 1 && k.family == nest.Gather {
			short = shortCases(each, rowCursors, step)
		}
		return Switch().Block(append(short,
			Case(dense("sa").Op("&&").Add(dense("sb"))).Block(each(unrolled(k.unroll(), []cursor{{"o", k.width()}}, both)...)),
			Default().Block(each(unrolled(strided, rowCursors, step)...)))...)
	}
	dst, src := k.direct(k.elements(Id("pa"), Id("n")), k.elements(Id("pb"), Id("n")))
	cases := append(first, shortCases(each, rowCursors, step)...) //nolint:gocritic // first is not used again
	if !k.generic() && k.family != nest.Mask {                    // Benchmark: "tile, small".
		to, from := k.direct(Id("pa"), Id("pb"))
		bytes := times(Id("n"), k.width())
		cases = append(cases, Case(dense("sa").Op("&&").Add(dense("sb")).Op("&&").Qual(nestPkg, "IsShort").Call(bytes)).
			Block(each(Qual(nestPkg, "CopyShort").Call(to, from, bytes))))
	}
	cases = append(cases, Case(dense("sa").Op("&&").Add(dense("sb"))).Block(each(Copy(dst, src))))
	if k.family != nest.Slice { // a longer row runs faster in a function of its own, with no registers held for finding it
		to, from := k.direct(Id("pa"), Id("pb"))
		toStride, fromStride := k.direct(Id("sa"), Id("sb"))
		return Switch().Block(append(cases, Default().Block(
			Id("row").Op(":=").Add(oneLoop(Id("n"), toStride, fromStride)),
			each(kernel{k.element, nest.Slice, nest.Write}.callAt(1, Id("row"), to, from, Nil()))))...)
	}
	cases = append(cases, Case(dense("sa").Op("&&").Id("sb").Op("==").Lit(0).Op("&&").Id("n").Op(">=").Lit(fillFrom)).
		Block(each(Qual(nestPkg, "Fill").Call(dst, k.deref(Id("pb"))))))
	return Switch().Block(append(cases, Default().Block(each(unrolled(unroll, rowCursors, step)...)))...)
}

// lines emits statements one after another, without a block.
func lines(statements []Code) Code { return Custom(Options{Separator: "\n"}, statements...) }
