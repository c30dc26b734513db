package plan

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
)

// A view of a computed value moves no elements. It is applied to the layouts of that value's operands instead.

// layout is where each position of a pass finds its element of a value.
type layout struct {
	offset int
	dims   []view.Dim // one for each axis of the pass
	outer  bool       // the value is needed for the pass's result, and not inside one of its reductions
}

// follow applies v, a View or a Reshape, to a layout that broadcasts to v's argument. It returns nil if strides cannot express that.
func (p *Plan) follow(v *expr.Value, dims []view.Dim) (offset int, out []view.Dim) {
	out = p.dims.Copy(v.Dims)
	if v.Kind == expr.View {
		return v.Map.Follow(out, dims), out
	}
	if !view.Restride(out, expr.Stretch(p.dims.Copy(v.Args[0].Dims), dims)) {
		return 0, nil
	}
	return 0, out
}

// canReshape reports whether the Reshape v can be applied to all that its argument is computed from.
func (p *Plan) canReshape(v *expr.Value) bool {
	budget := 4 * sizes.Tuning.Steps
	return p.suitsReshape(v.Args[0], v, &budget)
}

func (p *Plan) suitsReshape(x, v *expr.Value, budget *int) bool {
	if _, dims := p.follow(v, x.Dims); dims == nil || x.IsView() || *budget == 0 {
		return false
	}
	*budget--
	if x.Kind == expr.Reduce || x.IsOperation() {
		return true
	}
	return !slices.ContainsFunc(x.Args, func(arg *expr.Value) bool { return !p.suitsReshape(arg, v, budget) })
}

// locate follows dims, the layout of a value, through the views from the given one up to the result of the pass s.
func (p *Plan) locate(dims []view.Dim, s *Pass, through *Step) (l layout) {
	for ; through != nil && through.Kind != expr.Reduce; through = through.through {
		var offset int
		offset, dims = p.follow(through.Value, dims)
		l.offset += offset
	}
	shape, absent := s.Result.Dims, uint64(0)
	l.outer = through == nil
	if !l.outer {
		shape = through.Args[0].Dims
	} else if s.Rows.Reduced {
		absent = s.Rows.Axes
	}
	l.dims = spread(p.dims.Take(len(s.Shape)), s.Shape, absent, shape, dims)
	return l
}

// spread sets out to the layout dims, which broadcasts to shape, on the axes of a pass. Those are
// the axes of shape whose length is not 1, and a set of absent ones along which the element stays the same.
func spread(out []view.Dim, lengths []int, absent uint64, shape, dims []view.Dim) []view.Dim {
	back := len(shape)
	for axis, n := range lengths {
		out[axis] = (view.Dim{N: n})
		if absent>>axis&1 == 0 {
			for shape[len(shape)-back].N == 1 {
				back--
			}
			out[axis].Stride = expr.StrideOf(dims, back)
			back--
		}
	}
	return out
}

func (l layout) equal(other layout) bool {
	return l.offset == other.offset && slices.Equal(l.dims, other.dims)
}

// repeats returns the set of axes along which the element stays the same.
func (l layout) repeats() (axes uint64) {
	for axis, d := range l.dims {
		if d.Stride == 0 {
			axes |= 1 << axis
		}
	}
	return axes
}

// visits returns the number of positions on the other axes.
func (l layout) visits() int {
	n := 1
	for _, d := range l.dims {
		if d.Stride != 0 {
			n *= d.N
		}
	}
	return n
}

// isWhole reports whether l visits all of v in row-major order, apart from repeating it along some axes.
func (l layout) isWhole(v *expr.Value) bool {
	stride := v.Type.Width
	for _, d := range slices.Backward(l.dims) {
		if d.Stride == stride {
			stride *= d.N
		} else if d.Stride != 0 {
			return false
		}
	}
	return stride == v.Size*v.Type.Width
}

// squeezed appends to shape the lengths in dims other than 1, and returns what becomes of a set of its axes.
func squeezed(shape []int, dims []view.Dim, axes uint64) (_ []int, kept uint64) {
	for axis, d := range dims {
		if d.N != 1 {
			kept |= axes >> axis & 1 << len(shape)
			shape = append(shape, d.N)
		}
	}
	return shape, kept
}
