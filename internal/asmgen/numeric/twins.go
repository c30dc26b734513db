package main

import (
	"fmt"
	"strings"

	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

const longFormula = 16 // as a cost

// twin returns the Go form of a step. It takes four elements abreast, unless one keeps the processor busy.
func (s step) twin() string {
	g, result := &Go{}, s.String()
	if s.compares() {
		result = "bool"
	}
	g.Printf("\nfunc %s(dst, x, y unsafe.Pointer, n, rows, dstStride, xStride, yStride int) {\nfor r := range rows {\n", s.symbol())
	for _, p := range s.pointers() {
		g.Printf("%s := unsafe.Add(%[1]s, r*%[1]sStride)\n", p)
	}
	scalars := map[input]Vec{}
	for _, o := range s.inputs() {
		if o.scalar {
			scalars[o] = g.Let(s.operand(), "%s(*at[%s](%s, %d))", s.operand(), s.Type, o.name, o.index)
		}
	}
	if s.givesAnyNaN() { // one addition is cheaper than a test of each result
		g.Printf("var sum %s // NaN if any result is\n", s.Type)
	}
	loop := func(header string, count int) {
		g.Printf("for ; %s {\n", header)
		position := func(k int) string { return strings.TrimSuffix(fmt.Sprint("i+", k), "+0") }
		results := s.expressions(g, count, func(o input, k int) Vec {
			if o.scalar {
				return scalars[o]
			}
			return g.Let(s.operand(), "%s(*at[%s](%s, %s))", s.operand(), s.Type, o.name, position(k))
		})
		for k, r := range results {
			g.Printf("*at[%s](dst, %s) = %s\n", result, position(k), r)
		}
		if s.givesAnyNaN() {
			g.Printf("sum += %s\n", strings.Join(results, " + "))
		}
		g.WriteString("}\n")
	}
	g.WriteString("i := 0\n")
	if s.bitwise != "" && s.Type == u8 { // these are the loops of bools too
		y := map[form]string{arrays: "word(y, i)", scalarY: "ones*uint64(*at[uint8](y, 0))"}[s.form]
		g.Printf("for ; i <= n-8; i += 8 {\nx, y := word(x, i), %s\nif (x|y)&^ones != 0 {\nbreak\n}\nsetWord(dst, i, %s)\n}\n", y, s.bitwise)
	}
	if s.call == "" && s.cost < longFormula {
		loop("i < n-3; i += 4", 4)
	}
	loop("i < n; i++", 1)
	if s.givesAnyNaN() {
		g.Printf("if sum != sum {\ncanonicalize(slice[%s](dst, n))\n}\n", s.Type)
	}
	return g.String() + "}\n}\n"
}

// expressions writes the statements for count elements, and returns the expression of each result.
func (s step) expressions(g *Go, count int, load func(o input, k int) Vec) (results []string) {
	if s.call == "" && !s.compares() && s.cost < longFormula {
		for _, v := range s.together(g, count, load, s.value) {
			results = append(results, g.As(s.Type, v))
		}
		return results
	}
	for k := range count {
		results = append(results, s.expression(g, func(o input) Vec { return load(o, k) }))
	}
	return results
}

func (s step) expression(g *Go, load func(o input) Vec) string {
	if s.compares() {
		return g.Condition(s.holds(g, load))
	}
	var in []Vec
	for _, o := range s.inputs() {
		in = append(in, load(o))
	}
	if s.call != "" {
		return g.As(s.Type, g.Let(s.Type, "%s(%s, %s)", s.call, g.As(s.Type, in[0]), g.As(s.Type, in[1])))
	}
	result := g.As(s.Type, g.Let(s.Type, "%s(%s)", s.Type, g.As(s.operand(), s.value(g, in))))
	if x := fmt.Sprintf("float64(%s)", g.As(s.operand(), in[0])); s.huge != "" {
		g.Printf("if math.Abs(%s) >= hugeAngle {\n%s = %s(%s)\n}\n", x, result, s.Type, fmt.Sprintf(s.huge, x))
	}
	return result
}
