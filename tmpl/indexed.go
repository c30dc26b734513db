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
	cursors := []cursor{{"oa", Id("sa")}, {"ob", Id("sb")}, {"ox", Id("sx")}}
	step := []Code{position(at("px", Id("ox"))), k.move(at("pa", Id("oa").Op("+").Add(chosen(Id("step")))), at("pb", Id("ob")))}

	var cases []Code
	row := Parens(loopsType(1)).Call(Id("l").Index(Lit(rank - 1).Op(":")))
	byRow := func(rank int) Code { return each(k.callAt(rank, row, Id("pa"), Id("pb"), Id("px"))) }
	if k.op <= nest.Add {
		cases = append(cases, Case(field("Pair").Dot("Data").Op("!=").Nil()).Block(byRow(pairRank)))
	}
	if rank == 2 && k.op <= nest.Write {
		cases = append(append(cases, shortCases(each, cursors, step...)...), k.densePick(each, true))
	}
	if rank == 1 && k.op <= nest.Add && k.unroll() > 1 {
		cases = append(cases, k.densePick(each, true), k.densePick(each, false))
	}
	body := each(unrolled(1, cursors, step...)...)
	if rank == 2 { // longer rows run faster in a function of their own, with no registers held for the outer loop
		cases, body = append(cases, Case(Id("n").Op("<").Lit(2*unroll)).Block(body)), byRow(1)
	}
	if len(cases) > 0 {
		body = Switch().Block(append(cases, Default().Block(body))...)
	}
	last := rank - 1
	return checked(let([]string{"n", "sa", "sb", "sx"}, loop(last, "N"), loop(last, "A"), loop(last, "B"), loop(last, "X")), body)
}

// densePick emits the case of a dense index. If tight, it picks from one dense axis
// into a dense b, so all strides are constants. Only the last loop wraps:
// the others leave it the row from the first negative entry on.
func (k kernel) densePick(each func(...Code) Code, tight bool) Code {
	e, several := Id("e"), unroll
	cursors := []cursor{{"e", Lit(1)}, {"oa", Id("sa")}, {"ob", Id("sb")}}
	dense, entry := Id("sx").Op("==").Add(sizeOf(Id("I"))), at("px", times(e, sizeOf(Id("I"))))
	move := k.move(at("pa", Id("oa").Op("+").Add(chosen(Id("step")))), at("pb", Id("ob")))
	if tight {
		dense = dense.Op("&&").Id("sa").Op("==").Lit(0).Op("&&").Id("step").Op("==").Add(k.width()).Op("&&").Id("sb").Op("==").Add(k.width())
		cursors, several = cursors[:1], 2*unroll
		move = k.move(at("pa", chosen(k.width())), at("pb", times(e, k.width())))
	}
	var turn []Code
	for range several {
		turn = append(turn, unwrapped("j", "size", entry), move, advance(cursors))
	}
	return Case(dense).Block(each(
		start(cursors),
		For(Add(e).Op("<=").Id("n").Op("-").Lit(several)).Block(turn...),
		For(Add(e).Op("<").Id("n")).Block(unwrapped("j", "size", entry), move, advance(cursors)),
		For(Add(e).Op("<").Id("n")).Block(position(entry), move, advance(cursors))))
}
