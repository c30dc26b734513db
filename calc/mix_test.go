package calc_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// A family adds a step of some kind on the term x, with any others that it needs, and returns it.
type family func(g *generator, x int) int

// A formula draws from one of these mixes. Most have few families, so that the steps which the engine combines often meet.
var mixes = [][]family{
	everything, everything, everything,
	{drawRowsUsedAgain}, {drawRowsUsedAgain, drawRowsUsedAgain, drawElementwise, drawTranspose},
	{drawElementwise, drawElementwise, drawReduction, drawRunning, drawView, drawRowsUsedAgain},
	{drawJoin, drawElementwise, drawView}, {drawJoin, drawJoin, drawView, drawElementwise, drawReduction, drawRanking, drawImage},
	{drawGather, drawGather, drawElementwise, drawView, drawReduction}, {drawGather, drawJoin, drawRanking, drawRowsUsedAgain},
	{drawImage, drawElementwise, drawView}, {drawImage, drawElementwise, drawReduction, drawRowsUsedAgain, drawRunning},
	{drawStatistics, drawStatistics, drawElementwise, drawView, drawJoin}, {drawRowsOfTable, drawElementwise, drawReduction, drawRowsUsedAgain},
	{drawStencil, drawElementwise, drawRanking, drawView}, {drawStencil, drawView, drawGather}, {drawLogic, drawLogic, drawView, drawReduction, drawGather},
	{drawChains, drawElementwise, drawElementwise, drawGather, drawReduction},
}

var everything = []family{
	drawElementwise, drawElementwise, drawElementwise, drawView, drawView, drawReduction, drawRunning, drawRowsUsedAgain,
	drawStatistics, drawJoin, drawStencil, drawGather, drawRanking, drawImage,
}

// numbers returns x, or if that is a Cond, a Value made of it.
func (g *generator) numbers(x int) int {
	shape := g.terms[x].shape
	switch {
	case g.terms[x].format != boolean:
		return x
	case g.OneIn(4):
		return g.take(step{Op: "FromMask", Args: []int{x}, To: g.main.Name})
	}
	yes := g.partner(g.main, shape)
	return g.apply("Where", x, yes, g.partner(g.main, shape, g.terms[yes].shape))
}

// axis draws an axis of a shape, which must have one. It returns it as the user might write it too.
func (g *generator) axis(shape []int) (axis, written int) {
	require(len(shape) > 0)
	axis = proptest.OneOf(g, g.IntN(len(shape)), g.IntN(len(shape)), len(shape)-1)
	return axis, axis - len(shape)*g.IntN(2)
}

// axes draws the axes of a reduction.
func (g *generator) axes(shape []int) []int {
	if len(shape) > 0 && !g.OneIn(3) {
		_, axis := g.axis(shape)
		return []int{axis}
	}
	return g.Perm(len(shape))[:g.Between(0, len(shape))]
}

// binary adds op of x and a number or another term.
func (g *generator) binary(op string, x int) int {
	t := g.terms[x]
	if t.format != boolean && g.OneIn(4) {
		return g.take(step{Op: op, Args: []int{x}, Scalars: g.tame(t.format, nil).bits})
	}
	return g.eitherWay(op, x, g.partner(t.format, t.shape))
}

func (g *generator) eitherWay(op string, x, y int) int {
	return g.apply(op, proptest.OneOf(g, []int{x, y}, []int{y, x})...)
}

var comparisons = []string{"Less", "LessEqual", "Greater", "GreaterEqual", "Equal", "NotEqual"}

func drawElementwise(g *generator, x int) int {
	f := g.terms[x].format
	switch kind := g.IntN(12); {
	case f == boolean && kind == 0:
		return g.apply("Not", x)
	case f == boolean && kind < 5:
		return drawLogic(g, x)
	case f == boolean:
		return g.numbers(x)
	case kind == 0:
		return g.take(step{Op: "Cast", Args: []int{x}, To: proptest.OneOf(g, g.main, g.main, f32, counts).Name})
	case kind == 1:
		return g.binary(proptest.OneOf(g, comparisons...), x)
	case kind == 2 && g.OneIn(4):
		return g.take(step{Op: "Clip", Args: []int{x}, Scalars: g.tame(f, []int{2}).bits})
	case kind == 2:
		return g.apply(proptest.OneOf(g, "Neg", "Abs", "Floor", "Ceil", "Round", "Sign", "IsNaN", "IsFinite"), x)
	case kind == 3 && isFloat(f):
		return g.apply(proptest.OneOf(g, "Sqrt", "Exp", "Log", "Log1p", "Sigmoid", "Tanh", "Sin", "Cos"), x)
	case kind == 3: // as pixels are scaled
		wide := g.take(step{Op: "Cast", Args: []int{x}, To: f32.Name})
		return g.take(step{Op: "Div", Args: []int{wide}, Scalars: []uint64{rounded(f32, proptest.OneOf(g, 255, 3, -7, 127.5, 32768))}})
	case kind == 4 && isFloat(f):
		return g.binary("Div", x)
	case kind <= 5:
		return g.binary(proptest.OneOf(g, "FloorDiv", "Mod", "Pow"), x)
	}
	return g.binary(proptest.OneOf(g, "Add", "Add", "Sub", "Sub", "Mul", "Minimum", "Maximum"), x)
}

// drawFailure divides by an array with a single 0, which the steps after it may well leave out.
func drawFailure(g *generator, x int) int {
	f, shape := proptest.OneOf(g, counts, g.main), g.terms[x].shape
	require(ref.Size(shape) > 0 && !isFloat(f))
	numbers := slices.Repeat([]int{1}, ref.Size(shape))
	numbers[proptest.OneOf(g, 0, len(numbers)-1, g.IntN(len(numbers)))] = 0
	divisors := g.integers(f, numbers...)
	divisors.shape, g.mayFail = shape, true
	return g.apply("FloorDiv", g.take(step{Op: "Cast", Args: []int{g.numbers(x)}, To: f.Name}), g.operand(divisors))
}

func drawLogic(g *generator, x int) int {
	if g.terms[x].format != boolean {
		x = g.binary(proptest.OneOf(g, comparisons...), x)
	}
	return g.binary(proptest.OneOf(g, "And", "Or", "Xor"), x)
}

// reduce adds a reduction of x.
func (g *generator) reduce(x int, axes []int, keep bool) int {
	f, s := g.terms[x].format, step{Args: []int{x}, Ints: axes, Keep: keep}
	switch {
	case f == boolean:
		s.Op = proptest.OneOf(g, "Any", "All", "Count")
	case len(axes) == 1 && g.OneIn(6):
		s.Op = proptest.OneOf(g, "ArgMax", "ArgMin")
	case isFloat(f) && g.OneIn(2):
		s.Op, s.Q = proptest.OneOf(g, "Mean", "Mean", "Mean", "Var", "Std", "LogSumExp", "Quantile"), proptest.OneOf(g, 0, 0.5, 1, g.Float64())
	default:
		s.Op = proptest.OneOf(g, "Sum", "Sum", "Sum", "Min", "Max", "Max", "Prod")
	}
	return g.take(s)
}

func drawReduction(g *generator, x int) int {
	if g.terms[x].format != boolean && g.OneIn(3) { // a product is folded straight into a sum
		x = g.binary("Mul", x)
	}
	return g.reduce(x, g.axes(g.terms[x].shape), g.OneIn(2))
}

// drawStatistics adds several reductions of the same rows, which can share a walk. Some are used early, and some late.
func drawStatistics(g *generator, x int) int {
	x = g.numbers(x)
	f, axes, keep := g.terms[x].format, g.axes(g.terms[x].shape), g.OneIn(2)
	s := step{Op: "Stack", Ints: []int{-g.IntN(2)}}
	for range g.Between(2, 4) {
		total := g.take(step{Op: "Cast", Args: []int{g.reduce(x, axes, keep)}, To: f.Name})
		switch g.IntN(8) {
		case 0:
			total = g.apply("Neg", total)
		case 1:
			g.apply("Sub", x, total)
		case 2:
			_, axis := g.axis(g.terms[total].shape)
			total = g.take(step{Op: "Sort", Args: []int{total}, Ints: []int{axis}})
		}
		s.Args = append(s.Args, total)
	}
	if g.OneIn(3) {
		return g.eitherWay("Sub", s.Args[0], s.Args[1])
	}
	return g.take(s)
}

func drawRunning(g *generator, x int) int {
	x = g.numbers(x)
	_, axis := g.axis(g.terms[x].shape)
	return g.take(step{Op: proptest.OneOf(g, "CumSum", "CumSum", "CumMax", "CumMin"), Args: []int{x}, Ints: []int{axis}})
}

// longRow draws the length of rows that, when they lie side by side, take several tiles and still fit the cache.
func (g *generator) longRow() int { return g.Between(129, 512) }

// drawRowsUsedAgain reduces rows, which are mostly computed ones, and then goes over them again.
func drawRowsUsedAgain(g *generator, x int) int {
	isNew := g.OneIn(4)
	if isNew {
		n := g.longRow()
		x = g.operand(g.tame(g.main, []int{n, g.Between(g.room([]int{n})/4, g.room([]int{n})/2)}))
	}
	if isNew || g.OneIn(3) {
		x = g.take(step{Op: "Transpose", Args: []int{x}})
	}
	x = g.numbers(x)
	if !g.OneIn(4) {
		x = g.binary(proptest.OneOf(g, "Add", "Mul"), x)
	}
	f, axes := g.terms[x].format, g.axes(g.terms[x].shape)
	if isNew {
		axes = []int{-1}
	}
	if isFloat(f) && len(axes) == 1 && g.OneIn(3) {
		x = g.take(step{Op: proptest.OneOf(g, "Softmax", "Softmax", "LogSoftmax"), Args: []int{x}, Ints: axes})
		if g.OneIn(3) { // the greatest of a softmax is known
			return g.take(step{Op: "Max", Args: []int{x}, Ints: proptest.OneOf(g, axes, axes, g.axes(g.terms[x].shape)), Keep: g.OneIn(2)})
		}
		return x
	}
	for range proptest.OneOf(g, 1, 1, 1, 2, 3) {
		var total int
		if g.OneIn(3) { // with no sum to keep in order, the tiles follow the operands' layout
			total = g.take(step{Op: proptest.OneOf(g, "Min", "Max"), Args: []int{x}, Ints: axes, Keep: true})
		} else {
			total = g.reduce(x, axes, true)
		}
		if g.terms[total].format != f {
			total = g.take(step{Op: "Cast", Args: []int{total}, To: f.Name})
		} else if g.OneIn(5) {
			total = g.binary("Add", total)
		}
		x = g.eitherWay(proptest.OneOf(g, "Sub", "Sub", "Add", "Mul", "Minimum"), x, total)
	}
	return x
}

// drawChains adds long chains of steps that share their terms, and combines their ends.
func drawChains(g *generator, x int) int {
	x = g.numbers(x)
	require(g.Size < 10_000 && len(g.terms) < 100)
	totals := slices.Repeat([]int{x}, g.Between(2, 3))
	for range proptest.OneOf(g, 3, 6, 6, 20) {
		next := g.binary(proptest.OneOf(g, "Add", "Mul"), proptest.OneOf(g, x, x, g.operand(g.tame(g.terms[x].format, g.terms[x].shape))))
		for i, total := range totals {
			switch g.IntN(8) {
			case 0:
			case 1:
				totals[i] = g.apply("Add", total, g.apply("Mul", next, next))
			case 2: // as in a moving average
				totals[i] = g.apply("Sub", total, g.apply("Minimum", next, total))
			default:
				totals[i] = g.eitherWay(proptest.OneOf(g, "Add", "Sub"), total, next)
			}
		}
	}
	for _, total := range totals[1:] {
		totals[0] = g.eitherWay("Sub", totals[0], total)
	}
	return totals[0]
}

func drawTranspose(g *generator, x int) int {
	return g.take(step{Op: "Transpose", Args: []int{x}, Ints: proptest.OneOf(g, g.Perm(len(g.terms[x].shape)), nil)})
}

func drawView(g *generator, x int) int {
	shape, s := g.terms[x].shape, step{Args: []int{x}}
	switch kind := g.IntN(11); {
	case kind < 2:
		return drawTranspose(g, x)
	case kind < 4:
		s.Op, s.Ints = "Reshape", g.reshaped(shape)
	case kind < 7 || g.terms[x].format == boolean:
		s.Op, s.Index = "Get", g.slices(shape)
	case kind == 7:
		s.Op, s.Ints = "Unsqueeze", []int{g.Between(-len(shape)-1, len(shape))}
	case kind == 8:
		s.Op = "Rearrange"
		s.Index, s.Sizes = g.pattern(shape)
	default:
		axis, written := g.axis(shape)
		by := proptest.OneOf(g, 1, 1, 2, 3, shape[axis]/4+1)
		s.Op, s.Ints = "Windows", []int{written, g.Between(1, max(min(shape[axis], by*min(g.room(shape), 5)), 1)), by}
	}
	return g.take(s)
}

// slices draws an index for a shape. It has a list only now and then.
func (g *generator) slices(shape []int) string {
	items := []string{"..."}
	for _, n := range shape[proptest.OneOf(g, 0, g.Between(0, len(shape))):] {
		item := proptest.OneOf(g, ":", ":", ":", "::-1", "1:", ":-1", "::2", "-2::-3", ":1", "None, :", fmt.Sprint(n/3, ":", n-n/4))
		if n > 0 && g.OneIn(8) {
			item = fmt.Sprint(g.Between(-n, n-1))
		} else if n > 0 && g.OneIn(8) {
			item = fmt.Sprintf("[%d, -1, %d]", g.IntN(n), g.IntN(n))
		}
		items = append(items, item)
	}
	return strings.Join(items, ", ")
}

// divisor draws a small one of n.
func (g *generator) divisor(n int) int {
	parts := g.Between(1, 8)
	for n%parts != 0 {
		parts--
	}
	return parts
}

// reshaped draws a shape of the same size, by merging two axes, splitting one, or flattening.
func (g *generator) reshaped(shape []int) []int {
	if len(shape) == 0 || ref.Size(shape) == 0 {
		return append([]int{1}, shape...)
	}
	i := g.IntN(len(shape))
	switch parts := g.divisor(shape[i]); {
	case g.OneIn(5):
		return []int{-1}
	case i > 0 && g.OneIn(2):
		return slices.Concat(shape[:i-1], []int{-1}, shape[i+1:])
	default:
		return slices.Concat(shape[:i], proptest.OneOf(g, []int{parts, -1}, []int{-1, parts}), shape[i+1:])
	}
}

// pattern draws one that divides an axis, may repeat the elements, and joins the axes in any order.
func (g *generator) pattern(shape []int) (string, map[string]int) {
	divided, _ := g.axis(shape)
	left := strings.Split("abcdefghij"[:len(shape)], "")
	names := append(slices.Clone(left), "p", proptest.OneOf(g, "1", "1", "2", fmt.Sprint(min(g.room(shape), 70))))
	left[divided] = "(" + left[divided] + " p)"
	g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	right := "(" + names[0]
	for _, name := range names[1:] {
		right += proptest.OneOf(g, " ", ") (") + name
	}
	return strings.Join(left, " ") + " -> " + right + ")", map[string]int{"p": g.divisor(shape[divided])}
}

func drawJoin(g *generator, x int) int {
	x = g.numbers(x)
	t, s := g.terms[x], step{Op: proptest.OneOf(g, "Concat", "Concat", "Stack", "Pad", "Extend", "Roll"), Args: []int{x}}
	if s.Op == "Stack" {
		s.Ints = []int{g.Between(-len(t.shape)-1, len(t.shape))}
		return g.join(s, -1)
	}
	axis, written := g.axis(t.shape)
	if s.Op == "Concat" {
		s.Ints = []int{written}
		return g.join(s, axis)
	}
	shape := slices.Clone(t.shape)
	for i, n := range t.shape[:axis+1] {
		switch {
		case s.Op == "Roll":
			s.Ints = append(s.Ints, proptest.OneOf(g, 0, 1, -1, g.Between(-2*n, 2*n)))
		case i < axis && g.OneIn(2):
			s.Ints = append(s.Ints, 0, 0)
		default:
			for range 2 {
				width := proptest.OneOf(g, 0, 1, 2, 3, g.Between(0, n*min(g.room(shape), 40)/2))
				s.Ints, shape[i] = append(s.Ints, width), shape[i]+width
			}
		}
	}
	require(g.room(shape) > 0)
	switch s.Op {
	case "Pad":
		s.Scalars = g.tame(t.format, nil).bits
	case "Extend":
		s.Border = proptest.OneOf(g, "edge", "reflect", "symmetric", "wrap")
	}
	return g.take(s)
}

// drawStencil combines each element with its neighbours on an axis: through windows, shifted slices or a Roll.
func drawStencil(g *generator, x int) int {
	x = g.numbers(x)
	axis, _ := g.axis(g.terms[x].shape)
	size, before := g.Between(2, 3), make([]int, axis)
	if g.OneIn(3) {
		return g.eitherWay("Sub", x, g.take(step{Op: "Roll", Args: []int{x}, Ints: append(before, proptest.OneOf(g, 1, -2))}))
	}
	widths := slices.Concat(before, before, []int{1, size - 2})
	x = g.take(step{Op: "Extend", Args: []int{x}, Ints: widths, Border: proptest.OneOf(g, "edge", "reflect", "wrap")})
	if g.OneIn(2) {
		slice := func(bounds string) int {
			return g.take(step{Op: "Get", Args: []int{x}, Index: strings.Repeat(":, ", axis) + bounds})
		}
		return g.apply("Sub", slice("1:"), slice(":-1"))
	}
	x = g.take(step{Op: "Windows", Args: []int{x}, Ints: []int{axis, size, g.Between(1, 2)}})
	switch g.IntN(3) {
	case 0:
		return g.reduce(x, []int{-1}, false)
	case 1:
		return g.binary("Mul", x)
	}
	return x
}

// join takes a Concat or a Stack, with more parts. They have the shape of the first, but on the free axis.
func (g *generator) join(s step, free int) int {
	x := s.Args[0]
	t := g.terms[x]
	for range min(proptest.OneOf(g, 0, 1, 1, 1, 2, 2, 5), g.room(t.shape)) {
		part, ok := g.earlier(func(other term) bool {
			shape := slices.Clone(other.shape)
			if 0 <= free && free < len(shape) {
				shape[free] = t.shape[free]
			}
			return other.format == t.format && slices.Equal(shape, t.shape)
		})
		if !ok {
			shape := slices.Clone(t.shape)
			if free >= 0 {
				shape[free] = proptest.OneOf(g, 0, 1, g.Between(0, shape[free]), shape[free])
			}
			part = g.operand(g.tame(t.format, shape))
		}
		if g.OneIn(2) { // a part that nothing else needs is computed in its place
			part = g.take(step{Op: proptest.OneOf(g, "Add", "FloorDiv"), Args: []int{part}, Scalars: g.integers(t.format, 3).bits})
		}
		s.Args = slices.Insert(s.Args, g.Between(0, len(s.Args)), part)
	}
	return g.take(s)
}

func drawRanking(g *generator, x int) int {
	x = g.numbers(x)
	shape := g.terms[x].shape
	axis, written := g.axis(shape)
	switch g.IntN(4) {
	case 0:
		return g.take(step{Op: "Sort", Args: []int{x}, Ints: []int{written}})
	case 1:
		best := g.take(step{Op: proptest.OneOf(g, "ArgMax", "ArgMin"), Args: []int{x}, Ints: []int{written}, Keep: g.OneIn(2)})
		keep := len(g.terms[best].shape) < len(shape) && g.OneIn(2)
		return g.take(step{Op: "Get", Args: []int{x, best}, Selector: "Pick", Ints: []int{written}, Keep: keep})
	}
	s := step{Op: "TopK", Args: []int{x}, Ints: []int{proptest.OneOf(g, 1, 3, shape[axis], g.Between(0, shape[axis])), written}}
	greatest := g.take(s)
	s.Op = "ArgTopK"
	positions := g.take(s)
	g.terms[positions].formula = g.terms[greatest].positions // both are of one call
	if g.OneIn(3) {
		return positions
	}
	return g.eitherWay("Add", greatest, g.take(step{Op: "Cast", Args: []int{positions}, To: g.terms[x].format.Name}))
}

var filters = []calc.Filter{
	calc.Nearest, calc.NearestFloor, calc.Linear, calc.Cubic, calc.Lanczos, calc.Area,
	calc.Linear.Antialias(), calc.Cubic.Antialias(), calc.Linear.AlignCorners(), calc.Cubic.AlignCorners(),
}

func drawImage(g *generator, x int) int {
	x = g.numbers(x)
	shape := slices.Clone(g.terms[x].shape)
	last, _ := g.axis(shape)
	if g.OneIn(3) {
		return g.sample(x, last+1)
	}
	s := step{Op: "Resize", Args: []int{x}, Filter: proptest.OneOf(g, filters...)}
	for axis, n := range shape[:last+1] {
		size := proptest.OneOf(g, -1, n/2+1, n+1, g.Between(1, n*min(g.room(shape), 3)+1))
		if g.OneIn(100) {
			size = 0
		}
		s.Ints = append(s.Ints, size)
		if size >= 0 {
			shape[axis] = size
		}
	}
	require(g.room(shape) > 0)
	return g.take(s)
}

// sample adds a Sample along some leading axes of x.
func (g *generator) sample(x, axes int) int {
	shape, s := g.terms[x].shape, step{Op: "Sample", Args: []int{x}, Filter: proptest.OneOf(g, calc.Linear, calc.Nearest)}
	places := g.shapeUpTo(g.room(shape[axes:]) / 2)
	for range axes {
		at := g.partner(f32, places)
		if g.OneIn(2) {
			at = g.binary("Add", at)
		}
		var fits bool
		places, fits = joined(places, g.terms[at].shape)
		require(fits)
		s.Args = append(s.Args, at)
	}
	require(g.room(slices.Concat(places, shape[axes:])) > 0)
	return g.take(s)
}

// shapeUpTo draws a shape of a low rank with about the given size at most.
func (g *generator) shapeUpTo(most int) []int {
	n := proptest.OneOf(g, g.Between(0, 4), g.Between(1, most+1), most/2+1)
	parts := g.divisor(n)
	return proptest.OneOf(g, nil, []int{n}, []int{n}, []int{n}, []int{n / parts, parts}, []int{parts, n / parts})
}

func drawGather(g *generator, x int) int { return g.take(g.gather(x)) }

// drawRowsOfTable takes many rows of an array, which the next step can have gathered a tile at a time.
func drawRowsOfTable(g *generator, _ int) int {
	table := 0
	if len(g.terms[0].shape) < 2 || g.OneIn(2) {
		table = g.operand(g.tame(g.main, []int{g.Between(1, 50), g.Between(2, 40)}))
	}
	shape := g.terms[table].shape
	places := proptest.OneOf(g, shape[:1], g.shapeUpTo(g.room(shape[1:])/2), []int{g.room(shape[1:]) / 2})
	rows := g.take(step{Op: "Get", Args: []int{table, g.positions(shape[0], places)}, Selector: "Items", Eager: g.OneIn(4)})
	return drawElementwise(g, rows)
}

// gather draws a Get of x whose index has arrays, which are mostly formulas.
func (g *generator) gather(x int) step {
	shape := g.terms[x].shape
	s := step{Op: proptest.OneOf(g, "Get", "Get", "Get", "Get", "Of"), Args: []int{x}, Eager: g.OneIn(8)}
	s.Selector = proptest.OneOf(g, "", "", "Items", "Items", "On", "Flat", "Outer", "Pick", "Coords")
	axis, written := g.axis(shape)
	without := func(axis int) []int { return slices.Delete(slices.Clone(shape), axis, axis+1) }
	array := func(axis int) int { // for the axes from one on
		if g.OneIn(2) {
			return g.mask(x, axis, proptest.OneOf(g, axis+1, g.Between(axis+1, len(shape))))
		}
		return g.positions(shape[axis], g.shapeUpTo(g.room(without(axis))/2))
	}
	switch s.Selector {
	case "Items":
		s.Args = append(s.Args, array(0))
	case "On":
		s.Args, s.Ints = append(s.Args, array(axis)), []int{written}
	case "Flat":
		if g.OneIn(3) {
			s.Args = append(s.Args, g.take(step{Op: "Reshape", Args: []int{g.mask(x, 0, len(shape))}, Ints: []int{ref.Size(shape)}}))
		} else {
			s.Args = append(s.Args, g.positions(ref.Size(shape), g.shapeUpTo(g.Size)))
		}
	case "Outer":
		for i, n := range shape[:axis+1] {
			if g.OneIn(2) {
				s.Args = append(s.Args, g.mask(x, i, i+1))
			} else {
				s.Args = append(s.Args, g.positions(n, []int{g.Between(min(n, 1), n)}))
			}
		}
	case "Pick":
		places := without(axis)
		if g.OneIn(2) {
			places = slices.Insert(places, axis, g.Between(1, shape[axis]+1))
		} else {
			s.Keep = g.OneIn(2)
		}
		s.Args, s.Ints = append(s.Args, g.positions(shape[axis], places)), []int{written}
	case "Coords":
		batch := g.Between(0, axis)
		places := slices.Concat(shape[:batch], []int{g.Between(1, 3), axis + 1 - batch})
		s.Args, s.Ints = append(s.Args, g.positions(slices.Min(shape[batch:axis+1]), places)), []int{batch}
	default:
		g.addItems(&s, axis, array(axis))
	}
	return s
}

// addItems completes the text and the arrays of an S, given its first array and the axis at which that starts.
func (g *generator) addItems(s *step, axis, first int) {
	shape, t := g.terms[s.Args[0]].shape, g.terms[first]
	var items []string
	for range axis {
		items = append(items, proptest.OneOf(g, ":", ":", "::-1", "1:"))
	}
	items, s.Args = append(items, "{}"), append(s.Args, first)
	places, covered := t.shape, 1
	if t.format == boolean {
		places, covered = []int{len(slices.DeleteFunc(slices.Clone(t.bits), func(b uint64) bool { return b == 0 }))}, len(t.shape)
	}
	for _, n := range shape[axis+covered:] {
		item := proptest.OneOf(g, "{}", "{}", ":", "::2", "-1")
		if item == "{}" {
			s.Args = append(s.Args, g.positions(n, g.Within(places)))
		}
		items = append(items, item)
	}
	s.Index = strings.Join(items, ", ")
}

// mask returns a Cond for some axes of x. It is mostly computed from x, which the Get then uses again.
func (g *generator) mask(x, from, to int) int {
	whole := g.terms[x].shape
	shape := whole[from:to]
	m, ok := g.earlier(func(t term) bool { return slices.Equal(t.shape, shape) })
	switch others := slices.Delete(proptest.UpTo(len(whole)), from, to); {
	case ok:
	case len(others) > 0 && !g.OneIn(3):
		m = g.reduce(x, others, false)
	default:
		m = g.operand(g.tame(proptest.OneOf(g, boolean, g.main), shape))
	}
	switch t := g.terms[m]; {
	case t.format == boolean:
		return m
	case len(t.bits) == 0:
		return g.apply("IsFinite", m)
	default: // one of its own elements divides the others
		return g.take(step{Op: proptest.OneOf(g, comparisons...), Args: []int{m}, Scalars: []uint64{proptest.OneOf(g, t.bits...)}})
	}
}

// positions returns a term of the given shape whose elements are, nearly always, positions on an axis of length n.
func (g *generator) positions(n int, shape []int) int {
	require(g.room(shape) > 0)
	isOutside := func(f ref.Format) func(uint64) bool {
		return func(bits uint64) bool { return wholeNumber(f, bits) < -n || wholeNumber(f, bits) >= n }
	}
	if i, ok := g.earlier(func(t term) bool { return slices.Equal(t.shape, shape) && t.format != boolean }); ok && n > 0 {
		if t := g.terms[i]; slices.Contains(positionTypes, t.format) && !slices.ContainsFunc(t.bits, isOutside(t.format)) {
			return i
		}
		return g.take(step{Op: "Mod", Args: []int{g.take(step{Op: "Cast", Args: []int{i}, To: counts.Name})}, Scalars: []uint64{uint64(n)}})
	}
	f, numbers := counts, make([]int, ref.Size(shape))
	if slices.Contains(positionTypes, g.main) && n < 128 {
		f = g.main
	}
	for i := range numbers {
		numbers[i] = g.IntN(max(n, 1)) - n*g.IntN(2)*int(ref.Bit(f.Signed))
	}
	if len(numbers) > 0 && g.OneIn(8) {
		numbers[proptest.OneOf(g, g.IntN(len(numbers)), len(numbers)-1)] = n
	}
	t := g.integers(f, numbers...)
	t.shape = shape
	i := g.operand(t)
	if g.OneIn(2) {
		return g.apply("Maximum", i, i)
	}
	return i
}
