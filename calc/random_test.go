package calc_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

func TestRandomFormulas(t *testing.T) {
	proptest.ForReals(t, 1200,
		randomFormula[int8], randomFormula[int16], randomFormula[int32], randomFormula[int64],
		randomFormula[uint8], randomFormula[uint16], randomFormula[uint32], randomFormula[uint64],
		randomFormula[nd.Float16], randomFormula[nd.BFloat16], randomFormula[nd.Float8E4M3], randomFormula[nd.Float8E5M2],
		randomFormula[float32], randomFormula[float64], randomFormula[float32], randomFormula[float64])
}

// randomFormula takes random steps, each on earlier ones, and checks the last.
func randomFormula[T nd.Real](c *proptest.Case) {
	shrink := proptest.OneOf(c, 1, 4, 16, 64, 64, 256, 256)
	defer sizes.Shrink(shrink)()
	c.Note("thresholds divided by", shrink)
	g := generator{Case: c, world: worldOf[T]()}
	shape := c.Shape(proptest.OneOf(c, 0, 1, 2, 2, 3))
	// The first operand may also be the destination.
	first, values := proptest.Target[T](c, shape...)
	if !c.OneIn(4) {
		values = proptest.FromBits[T](g.tame(g.main, shape).bits...)
		c.Succeed(first.Set(nd.Must(nd.Vector(values).Reshape(shape...))))
	}
	g.add(term{calc.Of(first), tensor{format: g.main, shape: shape, bits: proptest.Bits(values...)}}, "the target")
	for range proptest.OneOf(c, 0, 1, 2, 3, 5, 8, 12, 20) {
		if !g.fails {
			g.extend()
		}
	}
	root := g.terms[len(g.terms)-1]
	if v, ok := root.formula.(calc.Value[T]); ok && slices.Equal(root.shape, shape) && !c.OneIn(3) {
		c.Everywhere(func() { checkWritten(c, v.Store(first), first, root.tensor, g.terms[0].tensor, g.fails) })
		return
	}
	g.types[root.format].check(c, root, g.fails)
}

// generator draws the steps of one formula.
type generator struct {
	*proptest.Case
	*world
	terms   []term
	softmax []int // the axis of the last term, if that is a softmax
	fails   bool  // the last term is an error
}

func (g *generator) add(t term, how any) int {
	g.Note(fmt.Sprintf("%d: %s %v = %+v", len(g.terms), t.format.Name, t.shape, how))
	g.terms, g.softmax = append(g.terms, t), nil
	return len(g.terms) - 1
}

// tame draws values that survive many steps without all becoming NaN or overflowing.
func (g *generator) tame(f ref.Format, shape []int) tensor {
	t := tensor{format: f32, shape: shape, bits: make([]uint64, ref.Size(shape))}
	reach, odds := proptest.OneOf(g, 1.5, 4, 40), proptest.OneOf(g, 2, 2, 3, 100, 5000)
	flip := g.OneIn(2)
	for i := range t.bits {
		if t.bits[i] = rounded(f32, reach*(2*g.Float64()-1)); f == boolean {
			t.bits[i] = ref.Bit(g.OneIn(odds) != flip) * proptest.OneOf[uint64](g, 1, 1, 2, 0x80)
		}
	}
	if f == boolean {
		t.format = f
		return t
	}
	return g.cast(term{tensor: t}, f).tensor
}

// recent returns the last term, or now and then another.
func (g *generator) recent() int {
	if g.OneIn(5) {
		return g.IntN(len(g.terms))
	}
	return len(g.terms) - 1
}

// partner returns a term that broadcasts with a shape: an earlier one, or a new operand.
func (g *generator) partner(f ref.Format, shapes ...[]int) int {
	shape, _ := joined(shapes...)
	for _, i := range g.Perm(len(g.terms)) {
		if both, ok := joined(shape, g.terms[i].shape); ok && g.terms[i].format == f && ref.Size(both) <= 2*g.Size && !g.OneIn(3) {
			return i
		}
	}
	within := slices.Clone(g.Within(shape))
	if i := slices.Index(within, 1); i >= 0 && shape[len(shape)-len(within)+i] == 1 && 3*ref.Size(shape) <= g.Size && g.OneIn(4) {
		within[i] = 3
	}
	t := g.tame(f, within)
	return g.add(term{g.types[f].operand(g.Case, t), t}, "an operand")
}

// extend adds a step.
func (g *generator) extend() {
	i := g.recent()
	x := g.terms[i]
	s := step{Args: []int{i}}
	axes := g.Perm(len(x.shape))
	some := slices.Clone(axes[:proptest.OneOf(g, g.Between(0, len(axes)), min(1, len(axes)))])
	if len(some) == 1 && g.OneIn(2) {
		some[0] = -1
	}
	switch kind := g.IntN(16); {
	case kind == 0:
		s.Op, s.Index = "Get", g.index(x.shape)
	case kind == 1:
		s.Op, s.Ints = "Transpose", proptest.OneOf(g, axes, axes, nil)
	case kind == 2:
		s.Op, s.Ints = "Reshape", g.reshaped(x.shape)
	case x.format == boolean && kind < 7:
		s.Op, s.Ints, s.Keep = proptest.OneOf(g, "Any", "All", "Count"), some, !g.OneIn(3)
	case x.format == boolean && kind < 11:
		if s.Op = proptest.OneOf(g, "And", "Or", "Xor", "Not"); s.Op != "Not" {
			s.Args = append(s.Args, g.partner(boolean, x.shape))
		}
	case x.format == boolean:
		yes := g.partner(g.main, x.shape)
		s.Op, s.Args = "Where", append(s.Args, yes, g.partner(g.main, x.shape, g.terms[yes].shape))
	case g.softmax != nil && i == len(g.terms)-1 && g.OneIn(2):
		s.Op, s.Ints, s.Keep = "Max", g.softmax, g.OneIn(2)
	case kind < 7:
		if g.OneIn(3) { // a product is folded straight into a sum
			s.Op, s.Args = "Mul", append(s.Args, g.partner(x.format, x.shape))
			g.Shuffle(2, reflect.Swapper(s.Args))
			g.try(s)
			s.Args = []int{len(g.terms) - 1}
		}
		s.Op, s.Ints, s.Keep = proptest.OneOf(g, "Sum", "Sum", "Mean", "Mean", "Min", "Max", "Prod"), some, !g.OneIn(3)
		if s.Op == "Mean" && !isFloat(x.format) {
			s.Op = "Sum"
		}
		if s.Keep && g.OneIn(2) && g.try(s) && !g.fails { // the rows are then gone over again
			s = step{Op: proptest.OneOf(g, "Sub", "Minimum"), Args: []int{i, len(g.terms) - 1}}
		} else if g.fails {
			return
		}
	case kind == 7 && len(some) > 0:
		if s.Op, s.Ints = "CumSum", some[:1]; isFloat(x.format) {
			s.Op = proptest.OneOf(g, "CumSum", "CumSum", "Softmax", "Softmax", "LogSoftmax")
		}
	case kind == 8:
		s.Op, s.To = "Cast", proptest.OneOf(g, g.main, g.main, f32, counts).Name
	case kind == 9:
		if s.Op = proptest.OneOf(g, "Neg", "Abs", "Floor", "Round", "IsNaN", "Clip"); isFloat(x.format) && g.OneIn(2) {
			s.Op = proptest.OneOf(g, "Sqrt", "Exp", "Log", "Sigmoid", "Tanh")
		} else if s.Op == "Clip" {
			s.Scalars = g.tame(x.format, []int{2}).bits
		}
	default:
		if s.Op = proptest.OneOf(g, "Add", "Add", "Sub", "Sub", "Mul", "FloorDiv", "Mod", "Minimum", "Maximum"); kind == 10 {
			s.Op = proptest.OneOf(g, "Less", "LessEqual", "Greater", "GreaterEqual", "Equal", "NotEqual")
		} else if s.Op == "FloorDiv" && isFloat(x.format) && !g.OneIn(3) {
			s.Op = "Div"
		}
		if g.OneIn(5) {
			s.Scalars = g.tame(x.format, nil).bits
		} else if s.Args = append(s.Args, g.partner(x.format, x.shape)); g.OneIn(2) {
			slices.Reverse(s.Args)
		}
	}
	if !g.try(s) {
		g.add(x, "the same")
	}
}

// try takes a step, unless it fails, which is allowed only now and then.
func (g *generator) try(s step) bool {
	var args []term
	for _, i := range s.Args {
		args = append(args, g.terms[i])
	}
	t, err := g.take(s, args...)
	// Whether a constant divisor of 0 is an error when there is nothing to divide is left open.
	if err != nil && !g.OneIn(12) || len(t.bits) == 0 && (s.Op == "FloorDiv" || s.Op == "Mod") {
		return false
	}
	g.fails = err != nil
	if t.slack != nil && !g.fails {
		// The step may round as it likes, within the slack. But it must round the
		// same way in the formula as it does alone, on an array of the same shape.
		element := g.types[t.format]
		alone, err := element.eval(element.step(s, []any{element.dense(args[0].tensor)}))
		if err = errors.Join(err, differ(alone, t.tensor)); err != nil {
			g.Fatalf("%+v, alone: %w", s, err)
		}
		t.tensor = alone
	}
	if g.add(t, s); s.Op == "Softmax" {
		g.softmax = s.Ints
	}
	return true
}

// index draws an index for a shape. It has a list only now and then.
func (g *generator) index(shape []int) string {
	items := []string{"..."}
	for _, n := range shape[g.Between(0, len(shape)):] {
		item := proptest.OneOf(g, ":", ":", "::-1", "1:", ":-1", "::2", "-2::-3", ":1", "None, :")
		if n > 0 && g.OneIn(5) {
			item = fmt.Sprint(g.Between(-n, n-1))
		} else if n > 0 && g.OneIn(4) {
			item = fmt.Sprintf("[%d, -1, %d]", g.IntN(n), g.IntN(n))
		}
		items = append(items, item)
	}
	return strings.Join(items, ", ")
}

// reshaped draws a shape of the same size, by merging two axes, splitting one, or flattening.
func (g *generator) reshaped(shape []int) []int {
	if len(shape) == 0 || ref.Size(shape) == 0 {
		return append([]int{1}, shape...)
	}
	i := g.IntN(len(shape))
	switch parts := g.Between(1, 8); {
	case g.OneIn(5):
		return []int{-1}
	case i > 0 && g.OneIn(2):
		return slices.Concat(shape[:i-1], []int{-1}, shape[i+1:])
	default:
		for shape[i]%parts != 0 {
			parts--
		}
		return slices.Concat(shape[:i], proptest.OneOf(g, []int{parts, -1}, []int{-1, parts}), shape[i+1:])
	}
}

func (values[T]) operand(c *proptest.Case, t tensor) any {
	if len(t.shape) == 0 && c.OneIn(2) {
		return calc.Const(proptest.FromBits[T](t.bits...)[0])
	}
	if len(t.shape) > 1 && len(t.bits) > 0 && c.OneIn(4) {
		return fromTable(c, proptest.FromBits[T](t.bits...), t.shape)
	}
	return calc.Of(proptest.Place(c, proptest.FromBits[T](t.bits...), t.shape...))
}

// fromTable returns the values as a gather of rows from a shuffled table.
func fromTable[T nd.Real](c *proptest.Case, values []T, shape []int) calc.Value[T] {
	leading := c.Between(1, len(shape)-1)
	rows, length := ref.Size(shape[:leading]), ref.Size(shape[leading:])
	places, shuffled, narrow := c.Perm(rows), make([]T, len(values)), make([]int32, rows)
	for i, place := range places {
		copy(shuffled[place*length:], values[i*length:][:length])
		narrow[i] = int32(place - rows*c.IntN(2))
	}
	table, ids := proptest.Place(c, shuffled, append([]int{rows}, shape[leading:]...)...), nd.Must(nd.Vector(narrow).Reshape(shape[:leading]...))
	if leading == 1 && c.OneIn(2) {
		return calc.Of(table, nd.Ints(places...))
	}
	return calc.Of(table, proptest.OneOf(c, nd.Indices(ids), nd.Gather(0, ids)))
}

func (conds) operand(c *proptest.Case, t tensor) any {
	return calc.Mask(proptest.Place(c, proptest.FromBits[bool](t.bits...), t.shape...))
}

func (values[T]) check(c *proptest.Case, root term, fails bool) { checkRoot[T](c, root, fails) }
func (conds) check(c *proptest.Case, root term, fails bool)     { checkRoot[bool](c, root, fails) }

// checkRoot computes a formula in one of the three ways, in every setting.
func checkRoot[T nd.Element](c *proptest.Case, root term, fails bool) {
	v := root.formula.(interface {
		Eval() (nd.Array[T], error)
		EvalInto([]T) (nd.Array[T], error)
		Store(nd.Array[T], ...nd.Index) error
	})
	size := ref.Size(root.shape)
	switch way := c.IntN(4); {
	case way == 0 || size > math.MaxInt16*4:
		c.Note("Eval")
		c.Everywhere(func() {
			got, err := v.Eval()
			checkWritten(c, err, got, root.tensor, tensorOf(nd.Array[T]{}), fails)
		})
	case way == 1:
		c.Note("EvalInto")
		buf := proptest.Buffer[T](c, size)
		front := nd.Must(nd.Must(nd.FromSlice(buf[:size], size)).Reshape(root.shape...))
		before := tensorOf(front)
		c.Everywhere(func() {
			got, err := v.EvalInto(buf)
			if err == nil {
				c.Succeed(differ(tensorOf(got), root.tensor))
			}
			checkWritten(c, err, front, root.tensor, before, fails)
		})
	default:
		shape, index := root.shape, "..."
		if way == 3 {
			shape, index = append([]int{3}, shape...), proptest.OneOf(c, "1", "1:2", "::2", "[2]", "[0, 2]")
		}
		c.Note("Store", index)
		dst, _ := proptest.Target[T](c, shape...)
		before, want := tensorOf(dst), dst.Clone()
		if !fails {
			c.Succeed(want.Set(arrayOf[T](root.tensor), nd.S(index)))
		}
		c.Everywhere(func() { checkWritten(c, v.Store(dst, nd.S(index)), dst, tensorOf(want), before, fails) })
	}
}

// checkWritten checks an array after a formula was computed into it. An error must leave it as it was before.
func checkWritten[T nd.Element](c *proptest.Case, err error, got nd.Array[T], want, before tensor, fails bool) {
	if fails {
		if want = before; !errors.Is(err, nd.ErrValue) {
			c.Fatalf("the error is %v, want ErrValue", err)
		}
	} else {
		c.Succeed(err)
	}
	c.Succeed(differ(tensorOf(got), want))
	proptest.Stable(c, got)
}
