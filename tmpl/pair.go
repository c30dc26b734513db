package tmpl

import (
	. "github.com/dave/jennifer/jen"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// pair emits the body of the kernel for two indices. It is a function of its own
// because it needs every register. As in longPick, the first loop does not wrap.
func (k kernel) pair() []Code {
	pair := func(name string) *Statement { return field("Pair").Dot(name) }
	e, n := Id("e"), Id("n")
	both := chosen(Id("step")).Op("+").Int().Call(Id("j2")).Op("*").Id("step2")
	entries := func(read func(j, size string, p Code) Code, offset Code) Code {
		return lines([]Code{read("j", "size", at("x", offset)), read("j2", "size2", at("y", offset))})
	}
	fast := func(when, sx, offset Code, inB func(Code) Code) Code {
		several := k.unroll()
		if k.op == nest.Add { // each element that is found takes a register
			several = min(several, 2)
		}
		return Case(when).Block(k.turns(several, func(e Code) (Code, Code, func(Code) Code) {
			return entries(unwrapped, times(e, sx)), offset, func(offset Code) Code { return k.move(at("a", offset), at("b", inB(e))) }
		}))
	}
	steps := func(sx, sb Code) *Statement {
		return loop(0, "X").Op("==").Add(sx).Op("&&").Add(loop(0, "B")).Op("==").Add(sb)
	}
	cases := []Code{Case(loop(0, "A").Op("!=").Lit(0))}
	for _, sx := range []Code{sizeOf(Id("I")), times(Lit(2), sizeOf(Id("I")))} { // two arrays, or coordinates
		cases = append(cases, fast(steps(sx, k.width()), sx, both, strided(k.width())))
		if k.op != nest.Read { // one value. Benchmark: "fill by pairs".
			cases = append(cases, fast(steps(sx, Lit(0)), sx, both, always(Lit(0))))
		}
	}
	return checked(
		let([]string{"y", "j2", "size2", "step2", "e", "n"},
			pair("Beside").Call(Id("x")), Uint64().Call(Lit(0)), Uint64().Call(pair("Size")), pair("Step"), Lit(0), loop(0, "N")),
		Switch().Block(cases...),
		For(Empty(), Add(e).Op("<").Add(n), Add(e).Op("++")).Block(
			entries(wrapped, times(e, loop(0, "X"))),
			k.move(at("a", times(e, loop(0, "A")).Op("+").Add(both)), at("b", times(e, loop(0, "B"))))))
}
