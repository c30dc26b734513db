package tmpl

import (
	. "github.com/dave/jennifer/jen"

	"github.com/ndkernel/ndkernel/internal/nest"
)

// axis declares the length and stride of the indexed axis.
var axis = let([]string{"size", "step"}, Uint64().Call(field("Size")), field("Step"))

// position sets j to the index entry at address p, counted from the end if it
// is negative. As an unsigned number, one comparison catches both ends.
func position(p Code) Code {
	outside := Id("j").Op(">=").Id("size")
	return If(Id("j").Op("=").Uint64().Call(load(Id("I"), p)), outside).Block(
		If(Id("j").Op("+=").Id("size"), outside).Block(Goto().Id("fail")))
}

// checked wraps a body that calls position.
func checked(body ...Code) []Code {
	return append(append([]Code{axis, Var().Id("j").Uint64()}, body...),
		Return(), Id("fail").Op(":"), field("Failed").Op("=").True())
}

func chosen(step Code) *Statement { return times(Int().Call(Id("j")), step) }

// gather emits the body of the rank-1 gather kernel: one row for each index entry.
func (k kernel) gather() []Code {
	each := func(row ...Code) Code {
		return For(Id("i").Op(":=").Range().Add(loop(0, "N"))).Block(append([]Code{
			position(at("x", times(Id("i"), loop(0, "X")))),
			let([]string{"pa", "pb"},
				at("a", times(Id("i"), loop(0, "A")).Op("+").Add(chosen(Id("step")))),
				at("b", times(Id("i"), loop(0, "B")))),
		}, row...)...)
	}
	return checked(rowOfNest, k.rows(each))
}

var rowOfNest = let([]string{"n", "sa", "sb"}, field("Row").Dot("N"), field("Row").Dot("A"), field("Row").Dot("B"))

// pick emits the body of a pick kernel of rank 1 or 2: one element for each index entry.
func (k kernel) pick(rank int) []Code {
	names := []string{"pa", "pb", "px"}
	each := func(row ...Code) Code {
		if rank == 1 {
			return lines(append([]Code{let(names, operands...)}, row...))
		}
		first := let(names, at("a", times(Id("i"), loop(0, "A"))), at("b", times(Id("i"), loop(0, "B"))), at("x", times(Id("i"), loop(0, "X"))))
		return For(Id("i").Op(":=").Range().Add(loop(0, "N"))).Block(append([]Code{first}, row...)...)
	}
	check, b := position(at("px", Id("ox"))), at("pb", Id("ob"))
	strided := []cursor{{"oa", Id("sa")}, {"ob", Id("sb")}, {"ox", Id("sx")}}
	stridedMove := k.move(at("pa", Id("oa").Op("+").Add(chosen(Id("step")))), b)

	var cases []Code
	if rank == 2 && k.op <= nest.Write {
		cases = shortCases(each, strided, check, stridedMove)
	}
	if k.op <= nest.Add {
		// A dense index into a dense axis needs no multiplication, and fewer registers.
		dense := []cursor{{"ob", Id("sb")}, {"ox", sizeOf(Id("I"))}}
		isDense := Id("sa").Op("==").Lit(0).Op("&&").Id("step").Op("==").Add(k.width()).Op("&&").Id("sx").Op("==").Add(dense[1].stride)
		cases = append(cases, Case(isDense).Block(each(unrolled(k.unroll(), dense, check, k.move(at("pa", chosen(k.width())), b))...)))
	}
	several := 1
	if k.op <= nest.Write {
		several = unroll
	}
	general := each(unrolled(several, strided, check, stridedMove)...)
	if len(cases) > 0 {
		general = Switch().Block(append(cases, Default().Block(general))...)
	}
	last := rank - 1
	return checked(let([]string{"n", "sa", "sb", "sx"}, loop(last, "N"), loop(last, "A"), loop(last, "B"), loop(last, "X")), general)
}
