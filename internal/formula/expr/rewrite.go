package expr

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// rewrite returns a cheaper value that equals v, or else v. It is given each new View,
// Reshape, Gather and Reduce. A rule returns nil where it does not apply, and the first that does apply wins.
//
// One more rule needs the whole formula, and so is applied to the results: splitAtJoins.
func (g *Graph) rewrite(v *Value) *Value {
	for _, rule := range [...]func(*Graph, *Value) *Value{
		viewOfArray,
		reshapeOfArray,
		viewOfView,
		wholeView,
		partOfResize,
		gatherFromOperands,
		maxOfSoftmax,
		sameReduction,
	} {
		if cheaper := rule(g, v); cheaper != nil {
			return cheaper
		}
	}
	return v
}

// viewOfArray makes a view of an array another array, over the same memory.
func viewOfArray(g *Graph, v *Value) *Value {
	if v.Kind != View || v.Args[0].Kind != Array {
		return nil
	}
	x := v.Args[0]
	a := g.array(x.Type, v.Dims, unsafe.Add(x.Data, v.Map.Follow(v.Dims, x.Dims)))
	a.Owner = x.Owner
	return a
}

// reshapeOfArray makes a reshape of an array another array, if strides can express it.
func reshapeOfArray(g *Graph, v *Value) *Value {
	if v.Kind != Reshape || v.Args[0].Kind != Array {
		return nil
	}
	x, dims := v.Args[0], g.dims.Copy(v.Dims)
	if !view.Restride(dims, x.Dims) {
		return nil
	}
	a := g.array(x.Type, dims, x.Data)
	a.Owner = x.Owner
	return a
}

// viewOfView makes a view of a view one view.
func viewOfView(g *Graph, v *Value) *Value {
	if v.Kind != View || v.Args[0].Kind != View {
		return nil
	}
	inner := v.Args[0]
	return g.view(inner.Args[0], v.Dims, g.compose(v.Map, inner.Map))
}

// wholeView drops a view that changes nothing.
func wholeView(_ *Graph, v *Value) *Value {
	if v.Kind != View || !slices.Equal(v.Dims, v.Args[0].Dims) || !v.KeepsOrder() {
		return nil
	}
	return v.Args[0]
}

// partOfResize has a resize compute only the box that a view of it reaches.
func partOfResize(g *Graph, v *Value) *Value {
	if v.Kind != View || v.Args[0].Kind != Resize {
		return nil
	}
	x := v.Args[0]
	dims, starts, m := g.dims.Copy(x.Dims), g.ints.Copy(x.Part.Starts), Map{v.Map.Axes, g.ints.Copy(v.Map.Starts)}
	for axis := range dims {
		lo, hi := v.Map.Reach(v.Dims, axis)
		dims[axis].N = hi - lo + 1
		starts[axis] += lo
		m.Starts[axis] -= lo
	}
	if view.SizeOfDims(dims) == x.Size {
		return nil
	}
	return g.view(g.resize(x.Args[0], x.Filter, Part{x.Part.Whole, starts}, dims), v.Dims, m)
}

// gatherFromOperands computes only the part of an elementwise value that a gather takes, if that is
// a small part and the value is not stored anyway, by gathering from the value's arguments instead. It goes back a few steps at most.
func gatherFromOperands(g *Graph, v *Value) *Value {
	const smaller, mostSteps = 8, 8
	if v.Kind != Gather || g.pushes == mostSteps {
		return nil
	}
	x := v.Args[0]
	if !x.IsElementwise() || x.isStored || x.CanFail() || v.Size > x.Size/smaller {
		return nil
	}
	g.pushes++
	args, gathered := g.operandRoom.Copy(x.Args), g.operandRoom.Copy(v.Args)
	for i, arg := range args {
		gathered[0] = arg
		if len(arg.Dims) > 0 {
			args[i] = g.gather(gathered, v.Index, v.Over, v.Dims)
		}
	}
	return g.like(x, v.Dims, args)
}

// maxOfSoftmax takes the greatest of a softmax to be its factor, since the greatest of its exponentials is exactly 1.
func maxOfSoftmax(g *Graph, v *Value) *Value {
	if v.Kind != Reduce || v.Reduction != numeric.Max {
		return nil
	}
	if x := v.Args[0]; x.Kind == Arithmetic && x.Axes == v.Axes && v.Axes != 0 {
		return g.reshape(x.Args[1], g.shapeOf(v))
	}
	return nil
}

// sameReduction uses a recent reduction of the same value along the same axes again, such as the Mean inside a Var.
func sameReduction(g *Graph, v *Value) *Value {
	const recent = 64
	if v.Kind != Reduce {
		return nil
	}
	for _, old := range g.Values[max(v.ID-recent, 0):v.ID] {
		if old.Kind == Reduce && old.Reduction == v.Reduction && old.Axes == v.Axes && slices.Equal(old.Args, v.Args) {
			return old
		}
	}
	return nil
}
