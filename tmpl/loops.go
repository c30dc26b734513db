package tmpl

import (
	"fmt"

	. "github.com/dave/jennifer/jen"
)

const (
	// unroll is the number of elements in one turn of an innermost loop.
	unroll = 4
	// straight is the longest inner extent that gets straight-line code.
	straight = 4
)

var (
	operands      = []Code{Id("a"), Id("b"), Id("x")}
	operandParams = List(operands...).Qual("unsafe", "Pointer")
	nestParam     = Id("k").Op("*").Qual(nestPkg, "Nest")
)

func field(name string) *Statement { return Id("k").Dot(name) }

func loopsType(rank int) Code { return Op("*").Index(Lit(rank)).Qual(nestPkg, "Loop") }

// oneLoop is the loops of a rank-1 slice kernel.
func oneLoop(n, a, b Code) Code {
	return Op("&").Index(Lit(1)).Qual(nestPkg, "Loop").Values(Values(Dict{Id("N"): n, Id("A"): a, Id("B"): b}))
}

// loop is the field called name of the kernel's d'th loop.
func loop(d int, name string) *Statement { return Id("l").Index(Lit(d)).Dot(name) }

func sizeOf(t Code) Code { return Int().Call(Qual("unsafe", "Sizeof").Call(Op("*").New(t))) }

// at is the address offset bytes from base.
func at(base string, offset Code) *Statement { return Qual("unsafe", "Add").Call(Id(base), offset) }

// load is the value of type t at address p.
func load(t, p Code) *Statement { return Op("*").Parens(Op("*").Add(t)).Call(p) }

func times(a, b Code) *Statement { return Add(a).Op("*").Add(b) }

// let declares the names with the values.
func let(names []string, values ...Code) Code {
	return ListFunc(func(g *Group) {
		for _, name := range names {
			g.Id(name)
		}
	}).Op(":=").List(values...)
}

// around emits the outer loops of a kernel of the given rank, around a call of the inner rank.
func around(rank, inner int, call func(rank int, loops Code, addresses ...Code) Code) Code {
	outer := rank - inner
	address := func(base, stride string) Code {
		sum := times(Id("i0"), loop(0, stride))
		for d := 1; d < outer; d++ {
			sum = sum.Op("+").Add(times(Id(fmt.Sprint("i", d)), loop(d, stride)))
		}
		return at(base, sum)
	}
	rest := Parens(loopsType(inner)).Call(Id("l").Index(Lit(outer).Op(":")))
	body := call(inner, rest, address("a", "A"), address("b", "B"), address("x", "X"))
	for d := outer - 1; d >= 0; d-- {
		body = For(Id(fmt.Sprint("i", d)).Op(":=").Range().Add(loop(d, "N"))).Block(body)
	}
	return body
}

// cursor is an offset variable and what each step adds to it.
type cursor struct {
	name   string
	stride Code
}

// start declares the cursors at offset 0.
func start(cursors []cursor) Code {
	names, zeros := make([]string, len(cursors)), make([]Code, len(cursors))
	for i, c := range cursors {
		names[i], zeros[i] = c.name, Lit(0)
	}
	return let(names, zeros...)
}

// advance moves the cursors one step.
func advance(cursors []cursor) Code {
	names, sums := make([]Code, len(cursors)), make([]Code, len(cursors))
	for i, c := range cursors {
		names[i], sums[i] = Id(c.name), Id(c.name).Op("+").Add(c.stride)
	}
	return List(names...).Op("=").List(sums...)
}

// repeated emits count steps with no loop. A step reads the cursors.
func repeated(count int, cursors []cursor, step ...Code) []Code {
	code := append([]Code{start(cursors)}, step...)
	for range count - 1 {
		code = append(append(code, advance(cursors)), step...)
	}
	return code
}

// unrolled emits a loop of n steps that takes several at a time, then the rest singly.
func unrolled(several int, cursors []cursor, step ...Code) []Code {
	step = append(step[:len(step):len(step)], advance(cursors))
	left := Id("left")
	code := []Code{start(cursors), Add(left).Op(":=").Id("n")}
	if several > 1 {
		var turn []Code
		for range several {
			turn = append(turn, step...)
		}
		code = append(code, For(Empty(), Add(left).Op(">=").Lit(several), Add(left).Op("-=").Lit(several)).Block(turn...))
	}
	return append(code, For(Empty(), Add(left).Op(">").Lit(0), Add(left).Op("--")).Block(step...))
}

// shortCases emits a switch case for each extent n that gets straight-line code, inside each.
func shortCases(each func(...Code) Code, cursors []cursor, step ...Code) (cases []Code) {
	for n := 2; n <= straight; n++ {
		cases = append(cases, Case(Id("n").Op("==").Lit(n)).Block(each(repeated(n, cursors, step...)...)))
	}
	return cases
}
