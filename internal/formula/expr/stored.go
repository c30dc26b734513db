package expr

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
	"github.com/ndkernel/ndkernel/internal/op/rank"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Stored returns the node of a step that cannot be fused: its arguments are stored, and run computes
// its result, of type t. Before that, check is given the shape of the first argument, if any, and returns the result's.
func Stored(name string, t *Type, check func(shape []int) ([]int, error), run Operation, args ...*Node) *Node {
	return withFunc(name, func(g *Graph, args []*Value) *Value {
		shape := g.ints.Take(1)[:0]
		if len(args) > 0 {
			shape = g.shapeOf(args[0])
		}
		shape, err := check(shape)
		if err != nil {
			return g.fail(err, nil)
		}
		return g.call(t, g.dimsOf(shape), run, args...)
	}, args...)
}

func (g *Graph) call(t *Type, dims []view.Dim, run Operation, args ...*Value) *Value {
	v := g.add(Call, t, dims, args...)
	v.Run = run
	for _, arg := range args {
		arg.isStored = true
	}
	return v
}

// Arange returns the node of the integers that the bounds describe.
func Arange[T any](bounds []int) *Node {
	t := TypeOf[T]()
	start, step, n, err := elementwise.Progression(t.DType, bounds)
	return Stored("Arange", t,
		func(shape []int) ([]int, error) { return append(shape, n), err },
		func(dst *view.View, _ []view.View) error {
			elementwise.Ramp[T](dst, start, step)
			return nil
		})
}

// Sort returns the node of x in order along an axis.
func Sort[T any](x *Node, axis int) *Node {
	t := TypeOf[T]()
	return Stored("Sort", t,
		func(shape []int) ([]int, error) {
			_, err := view.Axis(axis, len(shape))
			return shape, err
		},
		func(dst *view.View, x []view.View) error {
			axis, _ := view.Wrap(axis, dst.Rank())
			return rank.Sort(rank.Ascending[T](), rank.Results{Values: dst}, nil, &walk.Source{View: x[0], Element: t.Element}, axis)
		}, x)
}

// TopK returns the nodes of the k greatest elements of x along an axis, and of their positions.
func TopK[T any](x *Node, k, axis int) (values, positions *Node) {
	t, ints := TypeOf[T](), TypeOf[int]()
	positions = Stored("TopK", ints,
		func(shape []int) ([]int, error) {
			_, err := rank.Shorten(shape, k, axis, true)
			return shape, err
		},
		func(dst *view.View, x []view.View) error {
			axis, _ := view.Wrap(axis, dst.Rank())
			return rank.First(rank.Ascending[T](), rank.Descending[T](), rank.Results{Positions: dst}, ints.Element, &walk.Source{View: x[0], Element: t.Element}, axis, true)
		}, x)
	return get("TopK", x, []index.Item{AsIndex(index.Pick, positions, axis)}), positions
}

// Quantile returns the node of the quantile q of x along the axes.
func Quantile(x *Node, q float64, axes []int) *Node {
	run := func(dst *view.View, x []view.View) error {
		element := TypeOf[float32]().Element
		if dst.Width == 8 {
			element = TypeOf[float64]().Element
		}
		return rank.Quantile(dst, &walk.Source{View: x[0], Element: element}, q)
	}
	quantile := func(g *Graph, x *Value, axes uint64) *Value {
		dims, ofNothing := g.reducedShape(x, axes)
		switch {
		case !(0 <= q && q <= 1):
			return g.fail(errs.New(errs.ErrValue, "q is %v, but must be from 0 to 1; for a percentile, divide by 100", q), x)
		case ofNothing:
			return g.fail(errOfNothing(errs.ErrValue, "Quantile", x), x)
		}
		src, _ := g.numbered(x)
		return g.call(x.Type, dims, run, g.viewAt(x, 0, MovedToEnd(g.dims.Take(len(x.Dims)), src.Dims(), axes)))
	}
	return withList("Quantile", func(g *Graph, x *Value, axes []int) *Value { return g.ofFloats(quantile, x, g.reducedAxes(x, axes)) }, x, axes...)
}
