package expr

import (
	"cmp"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
)

// A Join that later steps read would have to be stored first. But if those steps are elementwise or
// views, the result can be cut into boxes that each read just one of its parts. The result is then
// itself a Join of those boxes, and each is computed from its part straight into its place.

// These bound the work of splitting one result, and the passes that it makes.
const mostCuts, mostVisits = 31, 4096

// splitter is the state of splitAtJoins.
type splitter struct {
	cuts, visits int    // that are still allowed
	axis, at     int    // where the box that is being tried must be cut, if at is not 0
	shared       []memo // the values with several users that have been restricted to that box
}

type memo struct {
	whole, part *Value
	m           Map
}

// splitAtJoins returns v as a Join of boxes, if it reads a Join and a few large boxes will do. Otherwise it returns v.
func (g *Graph) splitAtJoins(v *Value) *Value {
	if v.Kind == Reshape && v.Args[0].Kind != Reshape {
		if x := g.splitAtJoins(v.Args[0]); x != v.Args[0] {
			return g.add(Reshape, v.Type, g.dims.Copy(v.Dims), x)
		}
	}
	if !v.readsJoin {
		return v
	}
	s := &g.splitter
	s.cuts, s.visits = min(v.Size/sizes.Tuning.Box-1, mostCuts), mostVisits
	if boxes := g.inBoxes(v, v.Dims, g.identity(v.Dims)); boxes != nil {
		return boxes
	}
	return v
}

// inBoxes returns the box of v that has the lengths in dims and starts where m says. It returns nil if that takes too many cuts.
func (g *Graph) inBoxes(v *Value, dims []view.Dim, m Map) *Value {
	s := &g.splitter
	s.at, s.shared = 0, s.shared[:0]
	if box := g.restrict(v, dims, m); box != nil || s.at == 0 || s.cuts <= 0 {
		return box
	}
	s.cuts--
	axis := s.axis
	parts := g.operandRoom.Take(mostCuts + 1)[:0]
	for _, half := range [2]struct{ start, n int }{{0, s.at}, {s.at, dims[axis].N - s.at}} {
		halfDims := g.dims.Copy(dims)
		halfDims[axis].N = half.n
		halfMap := Map{g.identity(halfDims).Axes, g.ints.Copy(m.Starts)}
		halfMap.Starts[axis] += half.start
		switch part := g.inBoxes(v, halfDims, halfMap); {
		case part == nil:
			return nil
		case part.Kind == Join && part.Axis() == axis && part.Users == 0: // it has just been made
			parts = append(parts, part.Args...)
		default:
			parts = append(parts, part)
		}
	}
	return g.join(axis, parts...)
}

// passesOn reports whether a box of v can be computed from a box of its argument x.
func (v *Value) passesOn(x *Value) bool {
	return v.Kind == View || v.Kind == Join || v.IsElementwise() && x.Size == v.Size
}

// restrict returns the view of v that dims and m describe, moved down to the parts of joins. It returns nil if that must be cut first.
func (g *Graph) restrict(v *Value, dims []view.Dim, m Map) *Value {
	s := &g.splitter
	s.visits--
	if s.visits < 0 {
		return nil
	}
	size := view.SizeOfDims(dims)
	switch {
	case v.Kind == View:
		return g.restrict(v.Args[0], dims, g.compose(m, v.Map))
	case v.Kind == Join && !v.mayFail: // a part that no box reads would lose its error
		return g.restrictJoin(v, dims, m)
	case v.IsElementwise() && !v.CanFail() && (size < v.Size || size == v.Size && v.readsJoin):
		return g.restrictElementwise(v, dims, m)
	}
	return g.view(v, dims, m)
}

func (g *Graph) restrictElementwise(v *Value, dims []view.Dim, m Map) *Value {
	s := &g.splitter
	for _, old := range s.shared {
		if old.whole == v && slices.Equal(old.m.Axes, m.Axes) && slices.Equal(old.m.Starts, m.Starts) {
			return old.part
		}
	}
	args := g.operandRoom.Copy(v.Args)
	for i, arg := range args {
		if len(arg.Dims) == 0 {
			continue
		}
		if inner := g.compose(m, g.broadcasting(arg, v.Dims)); v.passesOn(arg) {
			args[i] = g.restrict(arg, dims, inner)
		} else {
			args[i] = g.view(arg, dims, inner)
		}
		if args[i] == nil {
			return nil
		}
	}
	part := g.like(v, dims, args)
	if v.Users > 1 {
		s.shared = append(s.shared, memo{v, part, m})
	}
	return part
}

func (g *Graph) restrictJoin(v *Value, dims []view.Dim, m Map) *Value {
	axis := v.Axis()
	lo, hi := m.Reach(dims, axis)
	parts, start := v.Args, 0
	for start+parts[0].Dims[axis].N <= lo {
		start += parts[0].Dims[axis].N
		parts = parts[1:]
	}
	if end := start + parts[0].Dims[axis].N; hi >= end {
		g.splitter.axis, g.splitter.at = cutAt(end, axis, dims, m)
		return nil
	}
	inner := Map{m.Axes, g.ints.Copy(m.Starts)}
	inner.Starts[axis] -= start
	return g.restrict(parts[0], dims, inner)
}

// cutAt returns where to cut a box that reaches both sides of a border on an axis of a Join. If several
// of its axes run along that one, as with windows, the positions that straddle the border are cut off one by one.
func cutAt(border, joined int, dims []view.Dim, m Map) (axis, at int) {
	stride, widest := 0, 0 // those of the axis that takes the longest steps
	for i, o := range m.Axes {
		length := max(o.Step, -o.Step)
		if reach := length * (dims[i].N - 1); o.Axis == joined && cmp.Or(length-stride, reach-widest) > 0 {
			axis, stride, widest = i, length, reach
		}
	}
	lo, hi := m.Reach(dims, joined)
	step := m.Axes[axis].Step
	if step < 0 {
		return axis, max((lo+widest-border-step)/-step, 1)
	}
	return axis, max((border-(hi-widest)+step-1)/step, 1)
}
