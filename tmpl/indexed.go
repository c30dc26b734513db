package tmpl

import (
	. "github.com/dave/jennifer/jen"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// position sets j to the index entry at address p, and leaves if it is out of range.
func position(p Code) Code { return wrapped("j", "size", p) }

func wrapped(j, size string, p Code) Code {
	entry := Qual(nestPkg, "Wrap").Call(Int64().Call(load(Id("I"), p)), Id(size))
	return If(Id(j).Op("=").Add(entry), Id(j).Op(">=").Id(size)).Block(Goto().Id("fail"))
}

// unwrapped sets j to the entry at p, and leaves the loop if it is negative or out of range.
func unwrapped(j, size string, p Code) Code {
	return If(Id(j).Op("=").Uint64().Call(load(Id("I"), p)), Id(j).Op(">=").Id(size)).Block(Break())
}

// checked wraps a body that calls position.
func checked(body ...Code) []Code {
	axis := let([]string{"size", "step"}, Uint64().Call(field("Size")), field("Step"))
	return append(append([]Code{axis, Var().Id("j").Uint64()}, body...),
		Return(), Id("fail").Op(":"), field("Failed").Op("=").True())
}

// chosen is the offset of position j on an axis with the given stride.
func chosen(step Code) *Statement { return times(Int().Call(Id("j")), step) }

// gather emits the body of the rank-1 gather kernel: one row for each index entry.
func (k kernel) gather() []Code {
	each := func(row ...Code) Code {
		cursors := []cursor{{"ia", Id("m").Dot("A")}, {"ib", Id("m").Dot("B")}, {"ix", Id("m").Dot("X")}}
		first := []Code{
			position(at("x", Id("ix"))),
			let([]string{"pa", "pb"}, at("a", Id("ia").Op("+").Add(chosen(Id("step")))), at("b", Id("ib"))),
			advance(cursors),
		}
		return lines([]Code{start(cursors), For(Range().Id("m").Dot("N")).Block(append(first, row...)...)})
	}
	return checked(Id("m").Op(":=").Id("l").Index(Lit(0)), rowOfNest, k.rows(each))
}

var rowOfNest = let([]string{"n", "sa", "sb"}, field("Row").Dot("N"), field("Row").Dot("A"), field("Row").Dot("B"))

var pickCursors = []cursor{{"oa", Id("sa")}, {"ob", Id("sb")}, {"ox", Id("sx")}}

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
	step := []Code{position(at("px", Id("ox"))), k.move(at("pa", Id("oa").Op("+").Add(chosen(Id("step")))), at("pb", Id("ob")))}

	last := rank - 1
	head := let([]string{"n", "sa", "sb", "sx"}, loop(last, "N"), loop(last, "A"), loop(last, "B"), loop(last, "X"))
	var cases []Code
	row := Parens(loopsType(1)).Call(Id("l").Index(Lit(rank - 1).Op(":")))
	byRow := func(rank int) Code { return each(k.shared().callAt(rank, row, Id("pa"), Id("pb"), Id("px"))) }
	if k.op <= nest.Add {
		cases = append(cases, Case(field("Pair").Dot("Data").Op("!=").Nil()).Block(byRow(pairRank)))
	}
	if rank == 2 && k.op <= nest.Write {
		cases = append(append(cases, shortCases(each, pickCursors, step...)...), k.tightPick(each))
	}
	body := each(unrolled(1, pickCursors, step...)...)
	if rank == 1 && k.op <= nest.Add && k.unroll() > 1 {
		body = k.longPick()
	}
	if rank == 2 { // longer rows run faster in a function of their own, with no registers held for the outer loop
		cases, body = append(cases, Case(Id("n").Op("<").Lit(2*unroll)).Block(body)), byRow(1)
	}
	if len(cases) > 0 {
		body = Switch().Block(append(cases, Default().Block(body))...)
	}
	return checked(head, body)
}

// tight is the condition that a dense index picks from one dense axis into a dense b, so that all strides are constants.
func (k kernel) tight() Code {
	return Id("sx").Op("==").Add(sizeOf(Id("I"))).Op("&&").Id("sa").Op("==").Lit(0).Op("&&").Id("step").Op("==").Add(k.width()).Op("&&").Id("sb").Op("==").Add(k.width())
}

// turns emits a loop that takes several steps at a time, while e is that far from n. A step may leave it.
func turns(several int, step ...Code) Code {
	var turn []Code
	for range several {
		turn = append(append(turn, step...), Id("e").Op("++"))
	}
	return For(Id("e").Op("<=").Id("n").Op("-").Lit(several)).Block(turn...)
}

// tightPick emits the case of tight rows in the rank-2 kernel. Only the last
// loop wraps: the others leave it the row from the first negative entry on.
func (k kernel) tightPick(each func(...Code) Code) Code {
	e := Id("e")
	entry := at("px", times(e, sizeOf(Id("I"))))
	move := k.move(at("pa", chosen(k.width())), at("pb", times(e, k.width())))
	return Case(k.tight()).Block(each(
		Add(e).Op(":=").Lit(0),
		turns(2*unroll, unwrapped("j", "size", entry), move),
		For(Empty(), Add(e).Op("<").Id("n"), Add(e).Op("++")).Block(unwrapped("j", "size", entry), move),
		For(Empty(), Add(e).Op("<").Id("n"), Add(e).Op("++")).Block(position(entry), move)))
}

// longPick emits the body of the rank-1 kernel. Each stride that is a constant spares a dense index an
// instruction for every element. As in tightPick, only the last loop wraps.
func (k kernel) longPick() Code {
	e, still := Id("e"), Id("sa").Op("==").Lit(0)
	fast := func(when Code, several int, a, b Code) Code {
		return Case(when).Block(turns(several, unwrapped("j", "size", at("x", times(e, sizeOf(Id("I"))))), k.move(at("a", a), b)))
	}
	anyA, denseB := times(e, Id("sa")).Op("+").Add(chosen(Id("step"))), at("b", times(e, k.width()))
	cases := []Code{
		Case(Id("sx").Op("!=").Add(sizeOf(Id("I")))),
		fast(k.tight(), 2*unroll, chosen(k.width()), denseB),
		fast(Add(still).Op("&&").Id("sb").Op("==").Add(k.width()), unroll, chosen(Id("step")), denseB),
	}
	if k.op != nest.Read { // one value
		cases = append(cases, fast(Add(still).Op("&&").Id("sb").Op("==").Lit(0), unroll, chosen(Id("step")), Id("b")))
	}
	cases = append(cases, fast(Id("sb").Op("==").Add(k.width()), unroll, anyA, denseB))
	return lines([]Code{
		Add(e).Op(":=").Lit(0),
		Switch().Block(cases...),
		let([]string{"oa", "ob", "ox"}, times(e, Id("sa")), times(e, Id("sb")), times(e, Id("sx"))),
		For(Empty(), Add(e).Op("<").Id("n"), Add(e).Op("++")).Block(
			position(at("x", Id("ox"))), k.move(at("a", Id("oa").Op("+").Add(chosen(Id("step")))), at("b", Id("ob"))), advance(pickCursors)),
	})
}
