package expr

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/syntax"
)

// Map says which element of its argument each position of a View is. On each axis of the
// argument, that is its start, plus the position times the step on every axis that runs along it.
// Slices, transposes, windows, broadcasts and reshapes that only split axes are all of this form.
type Map struct {
	Axes   []Origin // one for each axis of the view
	Starts []int    // one for each axis of the argument
}

// Origin says which axis of its argument an axis of a View runs along. With a Step of 0 it runs along none.
type Origin struct{ Axis, Step int }

// StrideOf returns the stride of a layout, which broadcasts to some shape, on the back'th axis from the end of that shape.
func StrideOf(dims []view.Dim, back int) int {
	stride, _ := view.Stretch(dims, back, 1)
	return stride
}

// Stretch sets the strides of out so that it is the layout dims, broadcast to the lengths of out.
func Stretch(out, dims []view.Dim) []view.Dim {
	for i := range out {
		out[i].Stride = StrideOf(dims, len(out)-i)
	}
	return out
}

// MovedToEnd sets out to dims with a set of axes moved to the end.
func MovedToEnd(out, dims []view.Dim, axes uint64) []view.Dim {
	out = out[:0]
	for bit := range uint64(2) {
		for axis, d := range dims {
			if axes>>axis&1 == bit {
				out = append(out, d)
			}
		}
	}
	return out
}

// Follow sets the strides of out, which has the view's lengths, so that it is the view of
// dims: a layout that broadcasts to the argument. It returns how far the first element has moved.
func (m *Map) Follow(out, dims []view.Dim) (offset int) {
	rank := len(m.Starts)
	for i, o := range m.Axes {
		out[i].Stride = 0
		if o.Step != 0 {
			out[i].Stride = o.Step * StrideOf(dims, rank-o.Axis)
		}
	}
	for axis, start := range m.Starts {
		offset += start * StrideOf(dims, rank-axis)
	}
	return offset
}

// Reach returns the lowest and the highest position that a view with the given lengths takes on one axis of its argument.
func (m *Map) Reach(dims []view.Dim, axis int) (lo, hi int) {
	lo, hi = m.Starts[axis], m.Starts[axis]
	for i, o := range m.Axes {
		if far := o.Step * (dims[i].N - 1); o.Axis == axis {
			lo, hi = lo+min(far, 0), hi+max(far, 0)
		}
	}
	return lo, hi
}

// KeepsOrder reports whether v has all the elements of its argument, in the same row-major order.
func (v *Value) KeepsOrder() bool {
	if v.Kind != View || v.Size != v.Args[0].Size {
		return v.Kind == Reshape
	}
	for i, o := range v.Map.Axes {
		if d := v.Dims[i]; d.N > 1 && (o.Step == 0 || d.Stride != o.Step*v.Args[0].strideInRowMajor(o.Axis)) {
			return false
		}
	}
	return true
}

func (v *Value) strideInRowMajor(axis int) int {
	return view.SizeOfDims(v.Dims[axis+1:]) * v.Type.Width
}

// view returns the view of x that has the lengths in dims.
func (g *Graph) view(x *Value, dims []view.Dim, m Map) *Value {
	v := g.add(View, x.Type, g.dims.Copy(dims), x)
	v.Map = m
	return g.rewrite(v)
}

// identity returns the map that takes each position of a shape to itself.
func (g *Graph) identity(dims []view.Dim) Map {
	m := Map{g.origins.Take(len(dims)), g.ints.Take(len(dims))}
	for axis, d := range dims {
		m.Axes[axis], m.Starts[axis] = Origin{axis, min(d.N-1, 1)}, 0
	}
	return m
}

// compose returns the map of a view, outer, of another view, inner.
func (g *Graph) compose(outer, inner Map) Map {
	m := Map{g.origins.Copy(outer.Axes), g.ints.Copy(inner.Starts)}
	for i, o := range outer.Axes {
		if o.Step != 0 {
			m.Axes[i] = Origin{inner.Axes[o.Axis].Axis, inner.Axes[o.Axis].Step * o.Step}
		}
	}
	for axis, o := range inner.Axes {
		if o.Step != 0 {
			m.Starts[o.Axis] += outer.Starts[axis] * o.Step
		}
	}
	return m
}

// broadcasting returns the map that stretches x to the lengths in dims.
func (g *Graph) broadcasting(x *Value, dims []view.Dim) Map {
	m, extra := g.identity(x.Dims), len(dims)-len(x.Dims)
	axes := g.origins.Take(len(dims))
	clear(axes[:extra])
	copy(axes[extra:], m.Axes)
	return Map{axes, m.Starts}
}

// slice returns n positions of one axis of x, from first on and step apart.
func (g *Graph) slice(x *Value, axis, first, step, n int) *Value {
	dims, m := g.dims.Copy(x.Dims), g.identity(x.Dims)
	dims[axis].N, m.Starts[axis], m.Axes[axis].Step = n, first, step*min(n-1, 1)
	return g.view(x, dims, m)
}

// keep returns x with new axes of length 1 at a set of places.
func (g *Graph) keep(x *Value, axes uint64) *Value {
	rank, m, axis := len(x.Dims)+bits.OnesCount64(axes), g.identity(x.Dims), 0
	dims, origins := g.dims.Take(rank), g.origins.Take(rank)
	for i := range dims {
		dims[i].N, origins[i] = 1, (Origin{})
		if axes>>i&1 == 0 {
			dims[i], origins[i] = x.Dims[axis], m.Axes[axis]
			axis++
		}
	}
	return g.view(x, dims, Map{origins, m.Starts})
}

// The other views come from the code that serves package nd. That is applied to a header in which
// each element's offset is its number in row-major order, and the Map is read off the strides that it gives.

// numbered returns that header for x, and an empty one for the result.
func (g *Graph) numbered(x *Value) (src, dst *view.View) {
	headers := g.viewRoom.Take(2)
	src, dst = &headers[0], &headers[1]
	src.Width = 1
	copy(src.SetRank(len(x.Dims)), x.Dims)
	src.Pack()
	return src, dst
}

// viewAt returns the view of x whose layout over the numbered header is offset and dims.
func (g *Graph) viewAt(x *Value, offset int, dims []view.Dim) *Value {
	m := Map{g.origins.Take(len(dims)), g.ints.Take(len(x.Dims))}
	clear(m.Axes)
	for axis, unit := len(x.Dims)-1, 1; axis >= 0 && x.Size > 0; axis-- {
		n := x.Dims[axis].N
		m.Starts[axis], offset = offset%n, offset/n
		for i, d := range dims {
			if far := max(d.Stride, -d.Stride); d.N > 1 && unit <= far && far < unit*n {
				m.Axes[i] = Origin{axis, d.Stride / unit}
			}
		}
		unit *= n
	}
	return g.view(x, dims, m)
}

// viewOrFail is viewAt for a header that has not moved, unless making it gave an error.
func (g *Graph) viewOrFail(x *Value, header *view.View, err error) *Value {
	if err != nil {
		return g.fail(err, x)
	}
	return g.viewAt(x, 0, header.Dims())
}

// Transpose returns the node of x with its axes permuted, or reversed if there are none.
func Transpose(x *Node, axes []int) *Node {
	return withList("Transpose", (*Graph).transpose, x, axes...)
}

func (g *Graph) transpose(x *Value, axes []int) *Value {
	src, dst := g.numbered(x)
	return g.viewOrFail(x, dst, dst.Transpose(src, axes))
}

// Unsqueeze returns the node of x with axes of length 1 at the given places.
func Unsqueeze(x *Node, axes []int) *Node {
	return withList("Unsqueeze", (*Graph).unsqueeze, x, axes...)
}

func (g *Graph) unsqueeze(x *Value, axes []int) *Value {
	src, dst := g.numbered(x)
	return g.viewOrFail(x, dst, dst.Unsqueeze(src, axes))
}

// Windows returns the node of the runs of size positions along an axis of x, one every step.
func Windows(x *Node, axis, size, step int) *Node {
	return withList("Windows", func(g *Graph, x *Value, list []int) *Value {
		src, dst := g.numbered(x)
		return g.viewOrFail(x, dst, dst.Windows(src, list[0], list[1], list[2]))
	}, x, axis, size, step)
}

// Rearrange returns the node of x with its axes divided, reordered, joined and repeated as a pattern says.
func Rearrange(x *Node, pattern string, sizes map[string]int) *Node {
	sizes = maps.Clone(sizes)
	return withFunc("Rearrange", func(g *Graph, args []*Value) *Value {
		p, err := syntax.ParsePattern(pattern)
		if err != nil {
			return g.fail(err, nil)
		}
		src, _ := g.numbered(args[0])
		shape, path, err := p.Bind(g.ints.Take(view.InlineRank)[:0], g.dims.Take(2 * view.InlineRank)[:0], src.Dims(), sizes)
		if err != nil {
			return g.fail(err, nil)
		}
		// A path may have more axes than an array can, but not once those of length 1 are gone.
		path = slices.DeleteFunc(path, func(d view.Dim) bool { return d.N == 1 })
		return g.reshape(g.viewAt(args[0], 0, path), shape)
	}, x)
}

// Reshaped returns the node of x in another shape.
func Reshaped(x *Node, shape []int) *Node { return withList("Reshape", (*Graph).reshape, x, shape...) }

func (g *Graph) reshape(x *Value, shape []int) *Value {
	src, dst := g.numbered(x)
	dst.Width = 1
	if err := dst.Fit(x.Size, shape); err != nil || x.Size == 0 {
		return g.viewOrFail(x, dst, err)
	}
	// With equal strides no two axes of src can merge, so Restride succeeds only if the reshape splits axes and no more.
	for i := range src.Dims() {
		src.Dims()[i].Stride = 1
	}
	if dims := g.dims.Copy(dst.Dims()); view.Restride(dims, src.Dims()) {
		return g.viewAt(x, 0, dst.Dims())
	}
	return g.rewrite(g.add(Reshape, x.Type, g.dims.Copy(dst.Dims()), x))
}
