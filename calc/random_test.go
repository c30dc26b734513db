package calc_test

import (
	"errors"
	"fmt"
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

// A random formula is some steps, each on earlier ones. This file keeps them, and draws their
// operands. mix_test.go draws the steps, and results_test.go computes the formula and checks it.

func TestRandomFormulas(t *testing.T) {
	proptest.ForReals(t, 4000,
		randomFormula[int8], randomFormula[int16], randomFormula[int32], randomFormula[int64],
		randomFormula[uint8], randomFormula[uint16], randomFormula[uint32], randomFormula[uint64],
		randomFormula[nd.Float16], randomFormula[nd.BFloat16], randomFormula[nd.Float8E4M3], randomFormula[nd.Float8E5M2],
		randomFormula[float32], randomFormula[float64], randomFormula[float32], randomFormula[float64])
}

// randomFormula mostly has the thresholds divided, so that small arrays take the paths of large ones.
func randomFormula[T nd.Real](c *proptest.Case) {
	shrink, turns := proptest.OneOf(c, 1, 4, 16, 64, 64, 256, 256), proptest.OneOf(c, 0, 1, 2, 2, 3, 3, 5, 8, 14)
	switch {
	case c.Size <= 300 && c.OneIn(3):
		shrink = 1
	case c.Size > 10_000:
		shrink, turns = proptest.OneOf(c, 1, 1, 4), min(turns, 3)
	}
	defer sizes.Shrink(shrink)()
	c.Note("thresholds divided by", shrink)
	checkFormula(c, worldOf[T](), turns)
}

// These are larger than any threshold.
func TestRandomFormulasAtFullSize(t *testing.T) {
	proptest.ForAll(t, 8, func(c *proptest.Case) {
		c.Size = sizes.Sums.Cache * 5 / 4
		checkFormula(c, worldOf[float32](), 2)
	})
}

// checkFormula draws a formula, in which each of some turns adds a few steps, and checks it.
func checkFormula(c *proptest.Case, w *world, turns int) {
	g := generator{Case: c, world: w}
	defer func() { c.Note(strings.Join(g.log, "\n\t")) }()
	mix := proptest.OneOf(c, mixes...)
	g.start()
	for turn := range turns {
		if turn < 2 && g.OneIn(12) {
			g.attempt(func() { drawFailure(&g, g.last()) })
		}
		g.attempt(func() { proptest.OneOf(g, mix...)(&g, g.recent()) })
	}
	g.finish()
}

// generator draws one formula. Its methods know a term by its number.
type generator struct {
	*proptest.Case
	*world
	first   destination // the array that the first term reads
	terms   []term
	log     []string // a line for each term
	mayFail bool     // a step that fails is not to be refused for that
	ended   bool     // the last term is an error that has no shape
}

// start adds the first operand, which may also be the destination.
func (g *generator) start() {
	shape := g.Shape(proptest.OneOf(g, 0, 1, 2, 2, 3))
	if g.OneIn(3) { // a matrix of the full size
		n := min(proptest.OneOf(g, g.Between(2, 40), g.longRow()), g.Size)
		shape = proptest.OneOf(g, []int{g.Size / n, n}, []int{n, g.Size / n})
	}
	if len(shape) > 0 && g.OneIn(30) {
		shape[g.IntN(len(shape))] = 0
	}
	f := g.main
	if g.OneIn(10) {
		f = proptest.OneOf(g, boolean, counts)
	}
	var content *tensor
	if !g.OneIn(5) {
		content = new(g.tame(f, shape))
	}
	g.first = g.types[f].target(g.Case, shape, content)
	g.add(term{formula: g.first.formula, tensor: g.first.read()}, "the first operand")
}

func (g *generator) add(t term, how string) int {
	if fails(t) {
		how += " fails: " + t.err.Error()
	}
	g.log = append(g.log, fmt.Sprintf("%d: %s %v = %s", len(g.terms), t.format.Name, t.shape, how))
	g.terms = append(g.terms, t)
	return g.last()
}

func (g *generator) last() int { return len(g.terms) - 1 }

func (g *generator) termsAt(numbers []int) (terms []term) {
	for _, i := range numbers {
		terms = append(terms, g.terms[i])
	}
	return terms
}

// refusal is the panic that ends an attempt.
type refusal struct{}

// require ends the attempt unless a condition holds.
func require(condition bool) {
	if !condition {
		panic(refusal{})
	}
}

// attempt calls f, which adds terms. If that is refused it drops them, and reports false.
func (g *generator) attempt(f func()) (ok bool) {
	before := len(g.terms)
	defer func() {
		switch r := recover(); {
		case r != nil && r != refusal{}:
			panic(r)
		case !ok && !g.ended:
			g.terms, g.log = g.terms[:before], g.log[:before]
		}
	}()
	require(!g.ended)
	f()
	return true
}

// bulk is the size of a shape, with its empty axes left out.
func bulk(shape []int) (size int64) {
	size = 1
	for _, n := range shape {
		size *= int64(max(n, 1))
	}
	return size
}

// room returns how many copies of a shape a term may hold.
func (g *generator) room(shape []int) int { return int(int64(2*g.Size+2000) / bulk(shape)) }

// fails reports whether a term is an error.
func fails(t term) bool { return t.err != nil }

// take adds a step. One that fails is mostly refused, and always if an earlier one has.
func (g *generator) take(s step) int {
	args := g.termsAt(s.Args)
	t, err := g.world.take(s, args...)
	how := fmt.Sprintf("%s%v %s", s.Op, s.Args, s.details())
	// An error in the elements may go unnoticed if the result needs none of them.
	isEmpty := func(t term) bool { return len(t.bits) == 0 }
	mayBeUnnoticed := slices.ContainsFunc(args, isEmpty)
	if err != nil {
		require((g.mayFail || errors.Is(err, nd.ErrIndex) || g.OneIn(6)) && !slices.ContainsFunc(g.terms, fails))
		require(!mayBeUnnoticed || !s.is("FloorDiv", "Mod", "Pow"))
		shape, shapeErr := t.formula.(described).Shape()
		if t.err = err; shapeErr != nil {
			t.tensor, g.ended = g.tame(t.format, nil), true
			g.add(t, how)
			panic(refusal{})
		}
		require(ref.Size(shape) > 0 && g.room(shape) > 0)
		t.tensor = g.tame(t.format, shape)
		return g.add(t, how)
	}
	require(g.room(t.shape) > 0 && len(t.shape) <= 9)
	require(!isEmpty(t) || !s.is("FloorDiv", "Mod", "Pow")) // whether a bad constant is then an error is left open
	if i := slices.IndexFunc(args, fails); i >= 0 {
		require(!mayBeUnnoticed && !isEmpty(t) && !s.Eager && s.Op != "Of")
		t.err = args[i].err
	}
	if t.slack != nil {
		// The step may round as it likes, within the slack. But it must round the
		// same way in the formula as it does alone, on arrays of the same shapes.
		alone, err := g.alone(s, t.format, args)
		if err = errors.Join(err, differ(alone, t.tensor)); err != nil {
			g.Fatalf("%s, alone: %w", how, err)
		}
		t.tensor = alone
	}
	return g.add(t, how)
}

// details returns those other fields of a step that say something.
func (s step) details() string {
	var all []string
	for field, v := range reflect.ValueOf(s).Fields() {
		if !v.IsZero() && field.Name != "Op" && field.Name != "Args" {
			all = append(all, fmt.Sprint(field.Name, " ", v))
		}
	}
	return strings.Join(all, "; ")
}

// apply is take for an elementwise step that has nothing but arguments.
func (g *generator) apply(op string, args ...int) int {
	shape, _ := joined(g.terms[args[0]].shape, g.terms[args[len(args)-1]].shape)
	require(g.room(shape) > 0)
	return g.take(step{Op: op, Args: args})
}

// recent returns the last term, or now and then another.
func (g *generator) recent() int {
	if g.OneIn(5) {
		return g.IntN(len(g.terms))
	}
	return g.last()
}

// earlier mostly returns a term that suits, if there is one.
func (g *generator) earlier(suits func(t term) bool) (i int, ok bool) {
	for _, i := range g.Perm(len(g.terms)) {
		if suits(g.terms[i]) && !g.OneIn(3) {
			return i, true
		}
	}
	return 0, false
}

// partner returns a term that broadcasts with some shapes: an earlier one, or a new one.
func (g *generator) partner(f ref.Format, shapes ...[]int) int {
	shape, _ := joined(shapes...)
	if i, ok := g.earlier(func(t term) bool {
		both, ok := joined(shape, t.shape)
		return ok && t.format == f && g.room(both) > 0
	}); ok {
		return i
	}
	within := slices.Clone(g.Within(shape))
	if i := slices.Index(within, 1); i >= 0 && shape[len(shape)-len(within)+i] == 1 && g.room(shape) >= 3 && g.OneIn(4) {
		within[i] = 3
	}
	if f != boolean && len(within) == 1 && (!isSmallFloat(f) || within[0] < 100) && g.OneIn(4) {
		start, by := g.Between(-1, 9), proptest.OneOf(g, 1, 1, 3, -1)
		return g.take(step{Op: "Arange", To: f.Name, Ints: []int{start, start + by*within[0], by}})
	}
	return g.operand(g.tame(f, within))
}

// operand adds an array, in any layout.
func (g *generator) operand(t tensor) int {
	return g.add(term{formula: g.types[t.format].operand(g.Case, t), tensor: t}, "an operand")
}

// tame draws values that survive many steps without all becoming NaN or overflowing.
func (g *generator) tame(f ref.Format, shape []int) tensor {
	t := tensor{format: f32, shape: shape, bits: make([]uint64, ref.Size(shape))}
	if f == boolean {
		odds, flip := proptest.OneOf(g, 2, 2, 3, 100, 5000), g.OneIn(2)
		for i := range t.bits {
			t.bits[i] = ref.Bit(g.OneIn(odds) != flip) * proptest.OneOf[uint64](g, 1, 1, 2, 0x80)
		}
		t.format = f
		return t
	}
	reach := proptest.OneOf(g, 1.5, 4, 40)
	for i := range t.bits {
		t.bits[i] = rounded(f32, reach*(2*g.Float64()-1))
	}
	return g.cast(term{tensor: t}, f).tensor
}

func (values[T]) operand(c *proptest.Case, t tensor) any {
	if len(t.shape) == 0 && c.OneIn(2) {
		return calc.Const(proptest.FromBits[T](t.bits...)[0])
	}
	if len(t.shape) > 1 && len(t.bits) > 0 && c.OneIn(4) {
		table, rows := shuffled(c, t)
		return calc.Of(proptest.Place(c, proptest.FromBits[T](table.bits...), table.shape...), rows)
	}
	return calc.Of(proptest.Place(c, proptest.FromBits[T](t.bits...), t.shape...))
}

func (conds) operand(c *proptest.Case, t tensor) any {
	return calc.Mask(proptest.Place(c, proptest.FromBits[bool](t.bits...), t.shape...))
}

// shuffled returns a table of the rows of t, and the index that gathers t from it.
func shuffled(c *proptest.Case, t tensor) (table tensor, index nd.Index) {
	leading := c.Between(1, len(t.shape)-1)
	rows, length := ref.Size(t.shape[:leading]), ref.Size(t.shape[leading:])
	table = tensor{shape: append([]int{rows}, t.shape[leading:]...), bits: make([]uint64, len(t.bits))}
	places, narrow := c.Perm(rows), make([]int32, rows)
	for i, place := range places {
		copy(table.bits[place*length:], t.bits[i*length:][:length])
		narrow[i] = int32(place - rows*c.IntN(2))
	}
	if leading == 1 && c.OneIn(3) {
		return table, nd.Ints(places...)
	}
	ids := proptest.Place(c, narrow, t.shape[:leading]...)
	return table, proptest.OneOf(c, nd.Indices(ids), nd.Gather(0, ids), calc.Indices(calc.Of(ids)), calc.Indices(calc.Of(ids).ModScalar(int32(rows))))
}
