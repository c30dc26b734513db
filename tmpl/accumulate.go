package tmpl

import (
	"fmt"

	. "github.com/dave/jennifer/jen"

	"github.com/ndkernel/ndkernel/gen/table"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// accumulators emits the kernels that do arithmetic. To keep the code small,
// all families and operations share the outer loops, and start at rank 2.
func accumulators(e element) Code {
	var cases, functions []Code
	for op := nest.Add; op < nest.Ops; op++ {
		for family := nest.Slice; family <= nest.Mask; family++ {
			k := kernel{e, family, op}
			run := k.call(2, Id("l"))
			if with := func(position string) Code { return k.callWith(position, 2, Id("l"), operands...) }; k.indexed() {
				run = with("int64")
				if op == nest.Add { // for the rarer operations, the walker widens a narrow index
					run = byPosition(with)
				}
			}
			cases = append(cases, Case(k.selected()).Block(run))
			if family != nest.Slice {
				functions = append(functions, k.function(1))
			}
			if family == nest.Pick && op == nest.Add {
				functions = append(functions, k.function(pairRank))
			}
			functions = append(functions, k.function(2))
		}
	}
	functions = append(functions, declare(accumulator(e, 2), "runs the accumulating kernel that k asks for", nil, 2, Switch().Block(cases...)))
	for rank := 3; rank <= nest.MaxRank; rank++ {
		body := around(rank, 2, func(inner int, loops Code, addresses ...Code) Code {
			return Id(accumulator(e, inner)).Call(append([]Code{Id("k"), loops}, addresses...)...)
		})
		functions = append(functions, declare(accumulator(e, rank), fmt.Sprintf("is the rank-%d accumulating kernel", rank), nil, rank, body))
	}
	return lines(functions)
}

func accumulator(e element, rank int) string { return fmt.Sprint("accumulate", rank, e.Name) }

// unroll is the number of elements in one turn of k's innermost loop. Costly arithmetic gains nothing from more than one.
func (k kernel) unroll() int {
	if !k.op.IsArithmetic() || k.op != nest.Div && (k.integer() || k.Class == table.Float) {
		return unroll
	}
	return 1
}

// accumulate emits k's arithmetic on the elements at addresses a and b.
func (k kernel) accumulate(a, b Code) Code {
	if k.tabulated() {
		return load(Uint8(), a).Op("=").Id(k.table()).Dot("Results").Index(load(Uint8(), b)).Index(load(Uint8(), a))
	}
	return k.compute(a, b)
}

// tabulated reports whether the kernels look up the results of e's arithmetic.
func (e element) tabulated() bool { return e.Class == table.SmallFloat && e.Width == 1 }

func (k kernel) table() string { return "results" + title(k.op) + k.Name }

// tables emits the tables of e's arithmetic, and a statement that fills the one that a kernel is about to use.
func tables(e element) (variables, fill Code) {
	if !e.tabulated() {
		return Null(), Null()
	}
	var names, cases []Code
	for op := nest.Add; op < nest.Ops; op++ {
		k := kernel{element: e, op: op}
		combine := Func().Params(List(Id("a"), Id("b")).Qual("unsafe", "Pointer")).Block(k.compute(Id("a"), Id("b")))
		names, cases = append(names, Id(k.table())), append(cases, Case(Qual(nestPkg, title(op))).Block(Id(k.table()).Dot("Fill").Call(combine)))
	}
	return Var().List(names...).Qual(arithPkg, "ByteTable").Line(), If(field("Leaf").Op("==").Qual(nestPkg, "NoLeaf")).Block(Switch(field("Op")).Block(cases...))
}

// compute is accumulate without a table.
func (k kernel) compute(a, b Code) Code {
	u, v := k.deref(a), Parens(k.deref(b))
	var result Code
	switch k.Class {
	case table.Complex:
		return k.combineComplex(u, v)
	case table.Signed, table.Unsigned:
		result = k.apply(u, v)
	case table.SmallFloat:
		result = Qual(halfPkg, "New"+k.Name).Call(k.canonicalNaN(k.apply(Parens(u).Dot("Float32").Call(), Add(v).Dot("Float32").Call())))
	case table.Float:
		result = k.canonicalNaN(k.apply(u, v))
	default:
		panic(k.Name + " has no arithmetic")
	}
	return k.deref(a).Op("=").Add(result)
}

// apply is k's operation on two real numbers.
func (k kernel) apply(u, v Code) Code {
	switch k.op {
	case nest.Add:
		if !k.integer() {
			return Qual(arithPkg, "Sum").Call(u, v)
		}
		return Add(u).Op("+").Add(v)
	case nest.Sub:
		return Add(u).Op("-").Add(v)
	case nest.Mul:
		return times(u, v)
	case nest.Div:
		if k.integer() {
			return Qual(arithPkg, "FloorDivide").Call(u, v)
		}
		return Add(u).Op("/").Add(v)
	case nest.Min:
		return Min(u, v)
	case nest.Max:
		return Max(u, v)
	}
	panic("no arithmetic for " + k.op.String())
}

// canonicalNaN makes the bits of a NaN result independent of how the kernel was compiled.
func (k kernel) canonicalNaN(x Code) Code {
	if k.op == nest.Add {
		return x
	}
	return Qual(arithPkg, fmt.Sprint("Settle", k.floatBits())).Call(x)
}

func (k kernel) combineComplex(u, v Code) Code {
	parts := []Code{Real(u), Imag(u), Real(v), Imag(v)}
	set := func(re, im Code) Code {
		return Add(u).Op("=").Id("complex").Call(k.canonicalNaN(re), k.canonicalNaN(im))
	}
	switch k.op {
	case nest.Add, nest.Sub:
		return set(k.apply(Real(u), Real(v)), k.apply(Imag(u), Imag(v)))
	case nest.Mul, nest.Div:
		name := map[nest.Op]string{nest.Mul: "Product", nest.Div: "Quotient"}[k.op]
		return lines([]Code{let([]string{"re", "im"}, Qual(arithPkg, name).Call(parts...)), set(Id("re"), Id("im"))})
	}
	return If(Qual(arithPkg, "Displaces").Call(append(parts, Lit(k.op == nest.Max))...)).Block(Add(u).Op("=").Add(v))
}
