package expr

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/arrange"
	"github.com/ndkernel/ndkernel/internal/op/join"
)

// Concat returns the node of the parts, end to end along an axis. With stack, the axis is a new one.
func Concat(axis int, stack bool, parts []*Node) *Node {
	name := "Concat"
	if stack {
		name = "Stack"
	}
	return withFunc(name, func(g *Graph, parts []*Value) *Value {
		headers, along := g.viewRoom.Take(len(parts)), join.Along{Axis: axis, New: stack}
		for i, part := range parts {
			part.Describe(&headers[i], nil, part.Dims)
		}
		shape, err := along.Shape(g.ints.Take(view.InlineRank), headers)
		if err == nil {
			_, err = view.SizeOf(shape)
		}
		if err != nil {
			return g.fail(err, nil)
		}
		parts = g.operandRoom.Copy(parts)
		for i := 0; i < len(parts) && stack; i++ {
			parts[i] = g.keep(parts[i], 1<<along.Axis)
		}
		return g.join(along.Axis, parts...)
	}, parts...)
}

// join returns parts that fit each other end to end along an axis. It may reorder the list.
func (g *Graph) join(axis int, parts ...*Value) *Value {
	dims, t := g.dims.Copy(parts[0].Dims), parts[0].Type
	for _, part := range parts[1:] {
		dims[axis].N += part.Dims[axis].N
	}
	parts = slices.DeleteFunc(parts, func(part *Value) bool { return part.Size == 0 })
	if len(parts) == 1 {
		return parts[0]
	}
	v := g.add(Join, t, dims, parts...)
	v.Axes = 1 << axis
	return v
}

// Pad returns the node of x with fill around it.
func Pad[T any](x *Node, fill T, widths [][2]int) *Node {
	return extend("Pad", x, arrange.Constant, sideBySide(fill, fill)[0], widths)
}

// Extend returns the node of x, continued beyond its ends as the border says.
func Extend(x *Node, border arrange.Border, widths [][2]int) *Node {
	if err := border.Check(); err != nil {
		return withFunc("Extend", func(g *Graph, _ []*Value) *Value { return g.fail(err, nil) }, x)
	}
	return extend("Extend", x, border, 0, widths)
}

func extend(name string, x *Node, border arrange.Border, fill uint64, widths [][2]int) *Node {
	n, s := newNode[extendStep](x)
	s.title, s.border, s.fill, s.widths = name, border, fill, append(s.room[:0], widths...)
	return n
}

type extendStep struct {
	title  string
	border arrange.Border
	fill   uint64
	widths [][2]int
	room   [3][2]int // spares a short list a second allocation
}

func (s *extendStep) name() string { return s.title }

func (s *extendStep) lower(g *Graph, args []*Value) *Value {
	x := args[0]
	shape := g.shapeOf(x)
	starts, err := s.border.Widen(shape, g.ints.Take(len(s.widths))[:0], s.widths)
	if err != nil {
		return g.fail(err, x)
	}
	return g.extend(x, shape, starts, s.border, &s.fill)
}

// Roll returns the node of x with each axis moved forward by its shift.
func Roll(x *Node, shifts []int) *Node {
	return withList("Roll", func(g *Graph, x *Value, shifts []int) *Value {
		shape := g.shapeOf(x)
		starts, err := arrange.Rolled(shape, g.ints.Take(len(shifts))[:0], shifts)
		if err != nil {
			return g.fail(err, x)
		}
		return g.extend(x, shape, starts, arrange.Wrap, nil)
	}, x, shifts...)
}

// extend returns a value of the given shape, in which the first axes of x start at the given positions, and
// continue as the border says. Each of those axes is a Join of runs, and each run is a view of x or a constant.
func (g *Graph) extend(x *Value, shape, starts []int, border arrange.Border, fill *uint64) *Value {
	if _, err := view.SizeOf(shape); err != nil {
		return g.fail(err, x)
	}
	if x.Size == 0 {
		return g.filled(x.Type, g.dimsOf(shape), fill)
	}
	for axis, start := range slices.Backward(starts) {
		x = g.extendAxis(x, axis, start, shape[axis], border, fill)
	}
	return x
}

func (g *Graph) extendAxis(x *Value, axis, start, length int, border arrange.Border, fill *uint64) *Value {
	const mostRuns = 8
	runs := g.operandRoom.Take(mostRuns)[:0]
	for done := 0; done < length; {
		if len(runs) == mostRuns {
			return g.repeated(x, axis, start, length, border)
		}
		first, step, n := border.Run(done-start, x.Dims[axis].N)
		n = min(n, length-done)
		if first < 0 {
			dims := g.dims.Copy(x.Dims)
			dims[axis].N = n
			runs = append(runs, g.filled(x.Type, dims, fill))
		} else {
			runs = append(runs, g.slice(x, axis, first, step, n))
		}
		done += n
	}
	return g.join(axis, runs...)
}

// repeated is extendAxis for a border that goes over the axis many times. After a whole period it repeats itself.
func (g *Graph) repeated(x *Value, axis, start, length int, border arrange.Border) *Value {
	period := border.Period(x.Dims[axis].N)
	once := g.extendAxis(x, axis, start%period, period, border, nil)
	twice, shape := g.keep(once, 1<<axis), g.shapeOf(x)
	dims := g.dims.Copy(twice.Dims)
	dims[axis].N, shape[axis] = length/period, length/period*period
	whole := g.reshape(g.view(twice, dims, g.broadcasting(twice, dims)), shape)
	return g.join(axis, whole, g.slice(once, axis, 0, 1, length%period))
}
