package expr

import (
	"cmp"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/resize"
)

// Part says which box of the resized array a Resize value is.
type Part struct {
	Whole  []int // the shape of that array
	Starts []int
}

// Resized returns the node of x with its first axes resized. A size of -1 leaves an axis as it is.
func Resized(x *Node, f resize.Filter, sizes []int) *Node {
	return withList("Resize", func(g *Graph, x *Value, sizes []int) *Value {
		shape := g.shapeOf(x)
		if err := cmp.Or(f.CheckResize(), applySizes(shape, sizes)); err != nil {
			return g.fail(err, x)
		}
		if slices.Equal(shape, g.shapeOf(x)) {
			return x
		}
		return g.resize(x, f, Part{shape, g.identity(x.Dims).Starts}, g.dimsOf(shape))
	}, x, sizes...)
}

// applySizes sets the first lengths of shape to sizes.
func applySizes(shape, sizes []int) error {
	if len(sizes) > len(shape) {
		return errs.TooManyForRank(len(sizes), "sizes", len(shape))
	}
	for axis, size := range sizes {
		switch {
		case size < -1:
			return errs.OnAxis(errs.ErrShape, axis, shape[axis], "cannot be resized to %d; -1 leaves it as it is", size)
		case size > 0 && shape[axis] == 0:
			return errs.OnAxis(errs.ErrShape, axis, 0, "has no elements to resize to %d", size)
		case size >= 0:
			shape[axis] = size
		}
	}
	_, err := view.SizeOf(shape)
	return err
}

func (g *Graph) resize(x *Value, f resize.Filter, part Part, dims []view.Dim) *Value {
	v := g.add(Resize, x.Type, dims, x)
	v.Filter, v.Part = f, &g.partRoom.Take(1)[0]
	*v.Part = part
	return v
}

// Sampled returns the node of args[0] at the positions in the other arguments, one for each of its leading axes.
func Sampled(f resize.Filter, args []*Node) *Node {
	return withFunc("Sample", func(g *Graph, args []*Value) *Value {
		x, at := args[0], args[1:]
		if len(at) > len(x.Dims) {
			g.fail(errs.TooManyForRank(len(at), "arrays of positions", len(x.Dims)), x)
		}
		g.fail(f.CheckSample(), x)
		if g.err == nil && f == resize.Linear {
			corners := 1
			for _, d := range x.Dims[:len(at)] {
				corners *= min(d.N, 2)
			}
			g.fail(alloc.CheckWork(corners), x)
		}
		if g.err != nil || len(at) == 0 {
			return x
		}
		places, rest := g.broadcastShape(at), x.Dims[len(at):]
		g.fail(view.CheckRank(errs.ErrShape, len(places)+len(rest)), x)
		if g.err != nil {
			return x
		}
		dims := append(append(g.dims.Take(len(places) + len(rest))[:0], places...), rest...)
		args = g.operandRoom.Copy(args)
		for i, position := range at {
			args[1+i] = g.view(position, places, g.broadcasting(position, places))
		}
		v := g.add(Sample, x.Type, dims, args...)
		v.Filter = f
		if x.Size == 0 && g.err == nil { // every position is outside it
			return g.filled(x.Type, g.dims.Copy(dims), &x.Type.zero)
		}
		return v
	}, args...)
}
