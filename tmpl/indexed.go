package tmpl

import (
	"fmt"
	"slices"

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
	return If(Id(j).Op("=").Qual(nestPkg, "Unsigned").Types(Id("I")).Call(p), Id(j).Op(">=").Id(size)).Block(Break())
}

// checked wraps a body that calls position.
func checked(body ...Code) []Code {
	axis := let([]string{"size", "step"}, Uint64().Call(field("Size")), field("Step"))
	return append(append([]Code{axis, Var().Id("j").Uint64()}, body...),
		Return(), Id("fail").Op(":"), field("Failed").Op("=").True())
}

// chosen is the offset of position j on an axis with the given stride.
func chosen(step Code) *Statement { return times(Int().Call(Id("j")), step) }

// gather emits the body of the rank-1 gather kernel: one row for each index entry. It reads the strides
// again for each. There are too few registers for a cursor on every operand, and spilling them
// would put more stores in the queue behind those that miss the cache.
func (k kernel) gather() []Code {
	each := func(row ...Code) Code {
		i := Id("i")
		first := []Code{
			position(at("x", times(i, loop(0, "X")))),
			let([]string{"pa", "pb"}, at("a", times(i, loop(0, "A")).Op("+").Add(chosen(Id("step")))), at("b", times(i, loop(0, "B")))),
		}
		if k.op.IsArithmetic() {
			first = slices.Insert(first, 1, Code(If(field("DestRange").Dot("Excludes").Call(Int().Call(Id("j")))).Block(Continue())))
		}
		return For(Add(i).Op(":=").Range().Add(loop(0, "N"))).Block(append(first, row...)...)
	}
	return checked(rowOfNest, k.rows(each))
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
	if k.op.IsCommon() {
		cases = append(cases, Case(field("Pair").Dot("Data").Op("!=").Nil()).Block(byRow(pairRank)))
	}
	switch {
	case rank == 1:
		return checked(head, Switch().Block(append(cases, Default().Block(k.longPick()))...))
	case !k.op.IsArithmetic():
		cases = append(append(cases, shortCases(each, pickCursors, step...)...), k.tightPick(each), k.shortPick(each))
	case k.op == nest.Add && k.unroll() > 1:
		head, cases = let([]string{"n", "sb", "sx"}, loop(1, "N"), loop(1, "B"), loop(1, "X")), append(cases, k.shortPick(each))
	default:
		head = Id("n").Op(":=").Add(loop(1, "N"))
	}
	// Longer rows run faster in a function of their own, with no registers held for the outer loop.
	short := Case(Id("n").Op("<").Lit(2 * unroll)).Block(each(Id("e").Op(":=").Lit(0), k.restOfPick("pa", "pb", "px", 1)))
	return checked(head, Switch().Block(append(cases, short, Default().Block(byRow(1)))...))
}

// tight is the condition that a dense index picks from one dense axis into a dense b, so that all strides are constants.
func (k kernel) tight() Code {
	return Id("sx").Op("==").Add(sizeOf(Id("I"))).Op("&&").Id("sa").Op("==").Lit(0).Op("&&").Id("step").Op("==").Add(k.width()).Op("&&").Id("sb").Op("==").Add(k.width())
}

// A turnStep emits the work on entry e. First it finds the offset of the
// element in a, and leaves the loop if a position is negative or out of range.
type turnStep func(e Code) (find, offset Code, move func(offset Code) Code)

// turns emits a loop that takes several steps at a time, while e is that far from n. If it is left, e is
// at the start of the turn. A copy can be done again from there, but arithmetic first finds all its elements.
func (k kernel) turns(several int, step turnStep) Code {
	var turn, later []Code
	for i := range several {
		find, offset, move := step(Parens(Id("e").Op("+").Lit(i)))
		if found := Id(fmt.Sprint("o", i)); k.op.IsArithmetic() {
			turn, later = append(turn, find, Add(found).Op(":=").Add(offset)), append(later, move(found))
		} else {
			turn = append(turn, find, move(offset))
		}
	}
	more := Id("e").Op("<=").Id("n").Op("-").Lit(several)
	if several == 1 {
		more = Id("e").Op("<").Id("n")
	}
	return For(Empty(), more, Id("e").Op("+=").Lit(several)).Block(append(turn, later...)...)
}

// densePick is the step of a pick by a dense index, in the operands of the given names.
// Both inA and inB give an offset for entry e.
func (k kernel) densePick(a, b, x string, inA, inB func(e Code) Code) turnStep {
	return func(e Code) (Code, Code, func(Code) Code) {
		return unwrapped("j", "size", at(x, times(e, sizeOf(Id("I"))))), inA(e), func(offset Code) Code { return k.move(at(a, offset), at(b, inB(e))) }
	}
}

func always(offset Code) func(Code) Code { return func(Code) Code { return offset } }

func strided(stride Code) func(e Code) Code { return func(e Code) Code { return times(e, stride) } }

// tightPick emits the case of tight rows in the rank-2 kernel. Only the last
// loop wraps: the others leave it the row from the first negative entry on. Benchmark: "columns".
func (k kernel) tightPick(each func(...Code) Code) Code {
	e := Id("e")
	step := k.densePick("pa", "pb", "px", always(chosen(k.width())), strided(k.width()))
	_, offset, move := step(e)
	return Case(k.tight()).Block(each(
		Add(e).Op(":=").Lit(0), k.turns(2*unroll, step), k.turns(1, step),
		For(Empty(), Add(e).Op("<").Id("n"), Add(e).Op("++")).Block(position(at("px", times(e, sizeOf(Id("I"))))), move(offset))))
}

// along is the offset in a of entry e, which moves by the given stride besides its position.
func along(stride Code) func(e Code) Code {
	return func(e Code) Code { return times(e, stride).Op("+").Add(chosen(Id("step"))) }
}

// restOfPick emits the loop that takes any entries, from e to the end of the row that loop d walks.
// As in gather, it holds no strides in registers.
func (k kernel) restOfPick(a, b, x string, d int) Code {
	e := Id("e")
	return For(Empty(), Add(e).Op("<").Id("n"), Add(e).Op("++")).Block(
		position(at(x, times(e, loop(d, "X")))), k.move(at(a, along(loop(d, "A"))(e)), at(b, times(e, loop(d, "B")))))
}

// shortPick emits the case of the rank-2 kernel for rows that are too short to repay a call, with a dense
// index and a dense b. It is straight-line code with a way out after each element, since a loop would spill its counter.
func (k kernel) shortPick(each func(...Code) Code) Code {
	steps := []Code{Id("oa").Op(":=").Lit(0)}
	for e := range 2*unroll - 1 {
		if e > 0 {
			steps = append(steps, If(Id("n").Op("==").Lit(e)).Block(Continue()), Id("oa").Op("+=").Add(loop(1, "A")))
		}
		steps = append(steps, position(at("px", times(Lit(e), sizeOf(Id("I"))))),
			k.move(at("pa", Id("oa").Op("+").Add(chosen(Id("step")))), at("pb", times(Lit(e), k.width()))))
	}
	return Case(Id("n").Op("<").Lit(2 * unroll).Op("&&").Id("sx").Op("==").Add(sizeOf(Id("I"))).Op("&&").Id("sb").Op("==").Add(k.width())).Block(each(steps...))
}

// longPick emits the body of the rank-1 kernel. Each stride that is a constant spares a dense index an
// instruction for every element. As in tightPick, only the last loop wraps.
func (k kernel) longPick() Code {
	fast := func(when Code, several int, inA, inB func(Code) Code) Code {
		return Case(when).Block(k.turns(several, k.densePick("a", "b", "x", inA, inB)))
	}
	still, denseB, oneB := Id("sa").Op("==").Lit(0), Id("sb").Op("==").Add(k.width()), Id("sb").Op("==").Lit(0)
	cases := []Code{Case(Id("sx").Op("!=").Add(sizeOf(Id("I"))))}
	several := k.unroll()
	longest := several
	if !k.op.IsArithmetic() {
		longest *= 2
	}
	cases = append(cases, fast(k.tight(), longest, always(chosen(k.width())), strided(k.width())))
	for _, a := range []struct {
		when   Code
		offset func(Code) Code
	}{{still, always(chosen(Id("step")))}, {Id("sa").Op("!=").Lit(0), along(Id("sa"))}} {
		if k.op.IsCommon() { // the rarer operations make do with the last loop
			cases = append(cases, fast(Add(a.when).Op("&&").Add(denseB), several, a.offset, strided(k.width())))
		}
		if k.op == nest.Write || k.op == nest.Add { // Benchmark: "fill by positions".
			cases = append(cases, fast(Add(a.when).Op("&&").Add(oneB), several, a.offset, always(Lit(0))))
		}
	}
	cases = append(cases, Default().Block(k.turns(1, k.densePick("a", "b", "x", along(Id("sa")), strided(Id("sb"))))))
	return lines([]Code{Id("e").Op(":=").Lit(0), Switch().Block(cases...), k.restOfPick("a", "b", "x", 0)})
}
