package vec

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Go is the Lanes of a single lane. It writes Go statements, which need package math.
type Go struct {
	strings.Builder
	values     []goValue
	conditions []string
}

// goValue is a variable, or if it has no name a constant.
type goValue struct {
	name string
	Type
	bits uint64
}

func (g *Go) add(v goValue) Vec {
	g.values = append(g.values, v)
	return Vec(len(g.values) - 1)
}

// Printf writes Go source.
func (g *Go) Printf(format string, args ...any) { fmt.Fprintf(&g.Builder, format, args...) }

// Let declares a variable that holds an expression of type t.
func (g *Go) Let(t Type, format string, args ...any) Vec {
	name := fmt.Sprint("v", len(g.values))
	g.Printf("%s := %s\n", name, fmt.Sprintf(format, args...))
	return g.add(goValue{name: name, Type: t})
}

// As returns the expression that reads the bits of v as a t.
func (g *Go) As(t Type, v Vec) string {
	x, size := g.values[v], 8*t.Width
	switch {
	case x.name == "":
		return literal(t, x.bits)
	case x.Type == t:
		return x.name
	case t.Class == Float && x.Class == Uint:
		return fmt.Sprintf("math.Float%dfrombits(%s)", size, x.name)
	case x.Class == Float && t.Class == Uint:
		return fmt.Sprintf("math.Float%dbits(%s)", size, x.name)
	}
	if t.Class == Float || x.Class == Float {
		panic("the bits of a float are unsigned")
	}
	return fmt.Sprintf("%s(%s)", t, x.name)
}

func literal(t Type, bits uint64) string {
	size := 8 * t.Width
	switch t.Class {
	case Uint:
		return fmt.Sprintf("%s(%#x)", t, bits)
	case Int:
		return fmt.Sprintf("%s(%d)", t, int64(bits)<<(64-size)>>(64-size))
	}
	f := math.Float64frombits(bits)
	if size == 32 {
		f = float64(math.Float32frombits(uint32(bits)))
	}
	if math.IsNaN(f) || math.IsInf(f, 0) || bits == t.SignBit() { // Go's constants have none of these
		return fmt.Sprintf("math.Float%dfrombits(%#x)", size, bits)
	}
	return fmt.Sprintf("%s(%s)", t, strconv.FormatFloat(f, 'g', -1, size))
}

// Condition returns the expression of m.
func (g *Go) Condition(m Mask) string { return g.conditions[m] }

// goForms spells each instruction, given the type and the operands. The
// conversion round a product keeps Go from fusing it with an addition.
var goForms = map[Op]string{
	Add: "%[2]s + %[3]s", Sub: "%[2]s - %[3]s", Mul: "%s(%s * %s)", Div: "%[2]s / %[3]s",
	And: "%[2]s & %[3]s", Or: "%[2]s | %[3]s", Xor: "%[2]s ^ %[3]s",
	Min: "min(%[2]s, %[3]s)", Max: "max(%[2]s, %[3]s)",
	MulAdd: "%s(float64(%s)*float64(%s) + float64(%s))",
	Sqrt:   "%s(math.Sqrt(float64(%s)))", Floor: "%s(math.Floor(float64(%s)))", Round: "%s(math.RoundToEven(float64(%s)))",
}

// Has implements Lanes.
func (g *Go) Has(op Op, _ Type) bool { return goForms[op] != "" || op == AtMost || op == AtLeast }

// Do implements Lanes.
func (g *Go) Do(op Op, t Type, operands ...Vec) Vec {
	switch op {
	case AtMost:
		return g.Select(t, g.Compare(Less, t, operands[1], operands[0]), operands[1], operands[0])
	case AtLeast:
		return g.Select(t, g.Compare(Less, t, operands[0], operands[1]), operands[1], operands[0])
	}
	args := []any{t}
	for _, v := range operands {
		args = append(args, g.As(t, v))
	}
	if op == MulAdd && t.Width == 8 {
		return g.Let(t, "math.FMA(%s, %s, %s)", args[1:]...)
	}
	if (op == Min || op == Max) && t.Width == 1 { // Go chooses between bytes with a branch
		return g.Let(t, "%s("+strings.ToLower(string(op))+"(int32(%s), int32(%s)))", args...)
	}
	return g.Let(t, goForms[op], args...)
}

// Constant implements Lanes.
func (g *Go) Constant(_ int, bits uint64) Vec { return g.add(goValue{bits: bits}) }

// Shift implements Lanes.
func (g *Go) Shift(width int, v Vec, count int) Vec {
	t := Type{Uint, width}
	if count < 0 {
		return g.Let(t, "%s >> %d", g.As(t, v), -count)
	}
	return g.Let(t, "%s << %d", g.As(t, v), count)
}

// Compare implements Lanes.
func (g *Go) Compare(r Relation, t Type, a, b Vec) Mask {
	g.conditions = append(g.conditions, fmt.Sprintf("%s %s %s", g.As(t, a), r, g.As(t, b)))
	return Mask(len(g.conditions) - 1)
}

// Select implements Lanes.
func (g *Go) Select(t Type, m Mask, yes, no Vec) Vec {
	v := g.Let(t, "%s", g.As(t, no))
	g.Printf("if %s {\n%s = %s\n}\n", g.Condition(m), g.As(t, v), g.As(t, yes))
	return v
}
