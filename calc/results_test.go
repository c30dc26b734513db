package calc_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// This file computes a random formula in one of the ways that package calc has, in every setting.

// described is what every Value and Cond can say without being computed.
type described interface {
	Shape() ([]int, error)
	String() string
	Explain() string
}

// computable is a Value of T, or for bool a Cond.
type computable[T nd.Element] interface {
	Eval() (nd.Array[T], error)
	EvalInto([]T) (nd.Array[T], error)
	Store(nd.Array[T], ...nd.Index) error
	Item() (T, error)
	As(*nd.Array[T]) calc.Result
}

// results computes formulas of one type.
type results[T nd.Element] struct{}

func (results[T]) eval(formula any) (tensor, error) {
	a, err := formula.(computable[T]).Eval()
	return tensorOf(a), err
}

func (results[T]) item(formula any) (tensor, error) {
	x, err := formula.(computable[T]).Item()
	return tensorOf(nd.Scalar(x)), err
}

func (results[T]) as(formula any) (calc.Result, func() tensor) {
	a := new(nd.Array[T])
	return formula.(computable[T]).As(a), func() tensor { return tensorOf(*a) }
}

// destination is an array that a formula may be computed into.
type destination struct {
	formula  any // that reads it
	read     func() tensor
	store    func(formula any, axes []int, idx []nd.Index) error // into its transposition
	evalInto func(formula any, shape []int) error                // nil, unless it is row-major
}

func destinationOf[T nd.Element](a nd.Array[T], content *tensor, formula any) destination {
	if content != nil {
		nd.Must(0, a.Set(arrayOf[T](*content)))
	}
	d := destination{formula: formula, read: func() tensor { return tensorOf(a) }}
	d.store = func(formula any, axes []int, idx []nd.Index) error {
		return formula.(computable[T]).Store(nd.Must(a.Transpose(axes...)), idx...)
	}
	if data, ok := a.Data(); ok {
		d.evalInto = func(formula any, shape []int) error {
			result, err := formula.(computable[T]).EvalInto(data)
			front, _ := result.Data()
			isFront := len(front) == ref.Size(shape) && (len(front) == 0 || &front[0] == &data[0])
			if err == nil && (!isFront || !slices.Equal(result.Shape(), shape)) {
				return fmt.Errorf("the result, of shape %v, is not the front of the buffer in shape %v", result.Shape(), shape)
			}
			return err
		}
	}
	return d
}

func (results[T]) buffer(c *proptest.Case, size int) destination {
	return destinationOf(nd.Vector(proptest.Buffer[T](c, size)[:size]), nil, nil)
}

func (values[T]) target(c *proptest.Case, shape []int, content *tensor) destination {
	a, _ := proptest.Target[T](c, shape...)
	return destinationOf(a, content, calc.Of(a))
}

func (conds) target(c *proptest.Case, shape []int, content *tensor) destination {
	a, _ := proptest.Target[bool](c, shape...)
	return destinationOf(a, content, calc.Mask(a))
}

// finish computes the last term, or something made of it.
func (g *generator) finish() {
	if g.OneIn(3) && g.attempt(proptest.OneOf(g, g.storeIntoFirst, g.storeIntoFirst, g.scatter)) {
		return
	}
	root := g.terms[g.last()]
	g.checkDescriptions(root)
	switch way := g.IntN(8); {
	case way < 2:
		g.evalAll()
	case way < 4:
		g.evalInto(root)
	case way < 6 && len(root.bits) < 100_000:
		shape, s := root.shape, step{Index: "..."}
		if g.OneIn(2) {
			shape, s.Index = append([]int{3}, shape...), proptest.OneOf(g, "1", "1:2", "::2", "[2]", "[0, 2]")
		}
		g.store(root, g.types[root.format].target(g.Case, shape, nil), proptest.UpTo(len(shape)), s)
	case len(root.bits) == 1:
		g.Note("Item")
		root.shape = nil
		g.Everywhere(func() { g.compare(root)(g.types[root.format].item(root.formula)) })
	default:
		g.Note("Eval")
		g.Everywhere(func() { g.compare(root)(g.types[root.format].eval(root.formula)) })
	}
}

// expect fails the case unless err is the sentinel that is wanted, or both are nil.
func (g *generator) expect(err, want error) {
	if !errors.Is(err, want) {
		g.Fatalf("the error is %v, want %v", err, want)
	}
}

// same fails the case unless got is want, and has the same NaNs in every setting.
func (g *generator) same(got, want tensor) {
	g.Succeed(differ(got, want))
	proptest.Stable(g.Case, nd.Vector(got.bits))
}

// compare returns a function that checks what computing a term has returned.
func (g *generator) compare(want term) func(tensor, error) {
	return func(got tensor, err error) {
		g.expect(err, want.err)
		if err == nil {
			g.same(got, want.tensor)
		}
	}
}

func (g *generator) checkDescriptions(root term) {
	v := root.formula.(described)
	shape, err := v.Shape()
	text, passes := v.String(), v.Explain()
	g.Note(passes)
	if err != nil {
		g.expect(err, root.err)
		if text != err.Error() || passes != err.Error() {
			g.Fatalf("String gives %q and Explain %q, want %q", text, passes, err)
		}
		return
	}
	_, lengths, _ := strings.Cut(strings.NewReplacer(",", "", "(", "[", ")", "]").Replace(text), " ")
	if !slices.Equal(shape, root.shape) || lengths != fmt.Sprint(root.shape) {
		g.Fatalf("Shape gives %v and String %q, want %v", shape, text, root.shape)
	}
	if !strings.Contains(passes, text+" -> result") && !strings.Contains(passes, "copy") {
		g.Fatalf("Explain shows no result that is %s", text)
	}
}

// evalAll computes the last term together with any others, which may repeat.
func (g *generator) evalAll() {
	numbers := []int{g.last()}
	for range g.Between(0, 5) {
		other := proptest.OneOf(g, g.IntN(len(g.terms)), max(g.last()-g.IntN(6), 0))
		numbers = slices.Insert(numbers, g.Between(0, len(numbers)), other)
	}
	g.Note("EvalAll of", numbers)
	terms := g.termsAt(numbers)
	var want error
	if i := slices.IndexFunc(terms, fails); i >= 0 {
		want = terms[i].err
	}
	g.Everywhere(func() {
		all, reads := make([]calc.Result, len(terms)), make([]func() tensor, len(terms))
		for i, t := range terms {
			all[i], reads[i] = g.types[t.format].as(t.formula)
		}
		unset := reads[0]()
		g.expect(calc.EvalAll(all...), want)
		for i, t := range terms {
			if want != nil {
				t.shape, t.bits = unset.shape, unset.bits
			}
			g.same(reads[i](), t.tensor)
		}
	})
}

// evalInto computes a term into a new buffer, or into the memory of an operand.
func (g *generator) evalInto(root term) {
	size, element := len(root.bits), g.types[root.format]
	d := g.first
	if first := g.terms[0]; first.format != root.format || len(first.bits) < size || d.evalInto == nil {
		d = element.target(g.Case, []int{size}, nil)
	}
	if d.evalInto == nil || g.OneIn(4) {
		d = element.buffer(g.Case, size)
	}
	g.Note("EvalInto")
	want := d.read()
	if root.err == nil {
		copy(want.bits, root.bits)
	}
	g.write(d, want, root.err, func() error { return d.evalInto(root.formula, root.shape) })
}

// write checks a call that should make d what is wanted. Now and then it is tried with too little memory as well, when it may write nothing instead.
func (g *generator) write(d destination, want tensor, wantErr error, call func() error) {
	before := d.read()
	g.Everywhere(func() {
		g.expect(call(), wantErr)
		g.same(d.read(), want)
	})
	if !g.OneIn(3) {
		return
	}
	little := g.Between(64, 64+4*len(want.bits))
	g.Note("with a limit of", little, "bytes")
	g.Everywhere(func() {
		err := withMaxBytes(little, call)
		if errors.Is(err, nd.ErrTooLarge) {
			g.Succeed(differ(d.read(), before))
			return
		}
		g.expect(err, wantErr)
		g.Succeed(differ(d.read(), want))
	})
}

func withMaxBytes(limit int, f func() error) error {
	defer nd.SetMaxBytes(nd.SetMaxBytes(limit))
	return f()
}

// store computes a term into a transposition of d, at the index of a Get. An error must leave d as it was.
func (g *generator) store(value term, d destination, axes []int, s step) {
	var arrays []term
	var tensors []tensor
	wantErr := value.err
	for _, t := range g.termsAt(s.Args[min(1, len(s.Args)):]) {
		arrays, tensors, wantErr = append(arrays, t), append(tensors, t.tensor), cmp.Or(wantErr, t.err)
	}
	want := d.read()
	if wantErr == nil {
		wantErr = sentinelOf(nd.Must(want.array().Transpose(axes...)).Set(value.array(), s.eagerIndex(tensors)...))
	}
	g.Note("Store through the axes", axes, "at", s.Args, s.details())
	idx := s.index(arrays)
	g.write(d, want, wantErr, func() error { return d.store(value.formula, axes, idx) })
}

// storeIntoFirst stores the last term, or as much as fits, into the first operand or a shifted, reversed or transposed view of it.
func (g *generator) storeIntoFirst() {
	first, x := g.terms[0], g.last()
	if g.terms[x].format != first.format && first.format != boolean {
		x = g.take(step{Op: "Cast", Args: []int{g.numbers(x)}, To: first.format.Name})
	}
	if t := g.terms[x]; len(t.bits) == len(first.bits) && !slices.Equal(t.shape, first.shape) && g.OneIn(2) {
		x = g.take(step{Op: "Reshape", Args: []int{x}, Ints: first.shape})
	}
	shape, axes := g.terms[x].shape, proptest.UpTo(len(first.shape))
	require(g.terms[x].format == first.format && len(shape) == len(axes))
	isExact := slices.Equal(shape, first.shape) && !g.OneIn(3)
	if !isExact && g.OneIn(3) {
		axes = g.Perm(len(axes))
	}
	from, to := []string{"..."}, []string{"..."}
	for i, axis := range axes {
		length := first.shape[axis]
		n, start := min(shape[i], length), 0
		if !isExact {
			n = max(n-g.IntN(2), min(n, 1))
			start = proptest.OneOf(g, 0, length-n)
		}
		from, to = append(from, fmt.Sprint(":", n)), append(to, fmt.Sprint(start, ":", start+n))
		if !isExact && n == length && g.OneIn(4) {
			to[i+1] = "::-1"
		}
	}
	if !isExact {
		x = g.take(step{Op: "Get", Args: []int{x}, Index: strings.Join(from, ", ")})
	}
	g.Note(g.terms[x].formula.(described).Explain())
	g.store(g.terms[x], g.first, axes, step{Index: strings.Join(to, ", ")})
}

// scatter stores into the first operand at an index with arrays, which may be made of that operand, as may the value.
func (g *generator) scatter() {
	s := g.gather(0)
	s.Op = "Get"
	x := g.take(s)
	f, selection := g.terms[x].format, g.terms[x].shape
	if g.OneIn(2) {
		x = g.operand(g.tame(f, g.Within(selection)))
	}
	if f != boolean && !g.OneIn(4) {
		x = g.binary("Sub", x)
	}
	_, err := ref.Spread(g.terms[x].shape, selection)
	require(err == nil)
	g.store(g.terms[x], g.first, proptest.UpTo(len(g.terms[0].shape)), s)
}
