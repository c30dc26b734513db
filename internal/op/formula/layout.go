package formula

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

// This file makes the values that only rearrange, and applies them to layouts.
// A view of a source is another source. A view of a computed value is applied
// to that value's operands instead, if the two end up in one pass.

// origin says which axis of its argument an axis of a pick runs along.
type origin struct {
	axis int // or -1 if the pick's axis has length 1
	step int
}

// get returns x[idx].
func (p *plan) get(x *value, idx []nd.Index) *value {
	s, err := p.selection(x.dims, idx)
	if err != nil {
		return p.fail(err, x)
	}
	dims := p.dims.take(len(s.Shape()))
	for i, n := range s.Shape() {
		dims[i] = view.Dim{N: n}
	}
	if !s.IsView {
		steps := 8
		v := p.gather(x, x, dims, idx, &steps)
		v.workspace = s.Workspace
		return v
	}
	from, starts := p.origins.take(len(dims)), p.ints.take(len(x.dims))
	ranges := s.Ranges()
	for axis := range ranges {
		starts[axis] = ranges[axis].Start
	}
	// The axes whose length is not 1 are in the same order on both sides.
	axis := 0
	for i, d := range dims {
		if from[i] = (origin{axis: -1}); d.N != 1 {
			for ranges[axis].N == 1 {
				axis++
			}
			from[i] = origin{axis, ranges[axis].Step}
			axis++
		}
	}
	return p.pick(x, dims, from, starts)
}

// gather returns x[idx], which has the lengths in dims, once x is broadcast to the shape of whole. If that is a small
// part of an elementwise value, it gathers from the arguments instead, for a few steps, and computes only that part.
func (p *plan) gather(x, whole *value, dims []view.Dim, idx []nd.Index, steps *int) *value {
	const smaller = 8
	isElementwise := x.verb == arithmetic || x.verb == cast || x.verb == where
	if !isElementwise || x.canFail() || *steps == 0 || view.SizeOfDims(dims) > x.size/smaller {
		v := p.add(gather, x.kind, p.copyOf(dims), x)
		v.index, v.over = idx, whole.dims
		return v
	}
	*steps--
	args := x.args
	for i, arg := range x.arguments() {
		if len(arg.dims) > 0 {
			args[i] = p.gather(arg, whole, dims, idx, steps)
		}
	}
	v := p.add(x.verb, x.kind, p.copyOf(dims), args[:x.arity]...)
	v.op, v.loop = x.op, x.loop
	return v
}

// transpose returns x with its axes permuted, or reversed if none are listed.
func (p *plan) transpose(x *value, axes []int) *value {
	// Each axis carries its number through the permutation in place of a stride.
	var numbered, permuted view.View
	for axis := range numbered.SetRank(len(x.dims)) {
		numbered.Dims()[axis] = view.Dim{N: x.dims[axis].N, Stride: axis}
	}
	if err := permuted.Transpose(&numbered, axes); err != nil {
		return p.fail(err, x)
	}
	dims, from := p.copyOf(permuted.Dims()), p.origins.take(len(x.dims))
	for i, d := range dims {
		if from[i] = (origin{d.Stride, 1}); d.N == 1 {
			from[i].axis = -1
		}
	}
	return p.pick(x, dims, from, nil)
}

// keep returns x with new axes of length 1 at a set of places.
func (p *plan) keep(x *value, axes uint64) *value {
	rank := len(x.dims) + bits.OnesCount64(axes)
	dims, from, axis := p.dims.take(rank), p.origins.take(rank), 0
	for i := range dims {
		if dims[i].N, from[i].axis = 1, -1; axes>>i&1 == 0 {
			if dims[i].N = x.dims[axis].N; dims[i].N != 1 {
				from[i] = origin{axis, 1}
			}
			axis++
		}
	}
	return p.pick(x, dims, from, nil)
}

// pick returns a view of x that has the lengths in dims.
func (p *plan) pick(x *value, dims []view.Dim, from []origin, starts []int) *value {
	v := p.add(pick, x.kind, dims, x)
	if v.from, v.starts = from, starts; v.verb == pick && x.verb == source {
		offset, dims := p.follow(v, x.dims)
		v.becomeViewOf(x, offset, dims)
	}
	return v
}

func (v *value) becomeViewOf(x *value, offset int, dims []view.Dim) {
	v.verb, v.arity, v.dims, v.at, v.owner = source, 0, dims, unsafe.Add(x.at, offset), x.owner
}

// reshape returns x in another shape.
func (p *plan) reshape(x *value, shape []int) *value {
	var fitted view.View
	if err := fitted.Fit(x.size, shape); err != nil {
		return p.fail(err, x)
	}
	if x.verb == source && x.size > 0 {
		if dims := p.copyOf(fitted.Dims()); view.Restride(dims, x.dims) {
			v := p.add(source, x.kind, dims)
			v.becomeViewOf(x, 0, dims)
			return v
		}
		x = p.copied(x)
	}
	return p.add(reshape, x.kind, p.copyOf(fitted.Dims()), x)
}

// copied returns a row-major copy of the source x, as a gather with no index.
func (p *plan) copied(x *value) *value { return p.add(gather, x.kind, p.copyOf(x.dims), x) }

// keepsOrder reports whether v has all the elements of its argument, in the same row-major order.
func (v *value) keepsOrder() bool {
	if v.verb != pick || v.size != v.args[0].size {
		return v.verb == reshape
	}
	last := -1
	for _, o := range v.from {
		if o.axis >= 0 && (o.axis < last || o.step != 1) {
			return false
		}
		last = max(last, o.axis)
	}
	return true
}

// strideOf returns the stride of a layout, which broadcasts to some shape, on the back'th axis from the end of that shape.
func strideOf(dims []view.Dim, back int) int {
	if i := len(dims) - back; i >= 0 && dims[i].N != 1 {
		return dims[i].Stride
	}
	return 0
}

// broadcast returns a layout stretched to the lengths in shape.
func (p *plan) broadcast(dims, shape []view.Dim) []view.Dim {
	out := p.dims.take(len(shape))
	for i, d := range shape {
		out[i] = view.Dim{N: d.N, Stride: strideOf(dims, len(shape)-i)}
	}
	return out
}

// follow applies the view v to a layout that broadcasts to v's argument. It returns nil if v is a reshape that strides cannot express.
func (p *plan) follow(v *value, dims []view.Dim) (offset int, out []view.Dim) {
	shape := v.args[0].dims
	out = p.dims.take(len(v.dims))
	for i, d := range v.dims {
		out[i] = view.Dim{N: d.N}
	}
	if v.verb == reshape {
		if !view.Restride(out, p.broadcast(dims, shape)) {
			return 0, nil
		}
		return 0, out
	}
	for i, o := range v.from {
		if o.axis >= 0 {
			out[i].Stride = o.step * strideOf(dims, len(shape)-o.axis)
		}
	}
	for axis, start := range v.starts {
		offset += start * strideOf(dims, len(shape)-axis)
	}
	return offset, out
}

// canReshape reports whether the reshape v can be applied to all that its argument is computed from.
func (p *plan) canReshape(v *value) bool {
	// One that only splits axes suits any layout, and so one in which no two axes merge.
	apart := p.copyOf(v.args[0].dims)
	for i := range apart {
		apart[i].Stride = 1
	}
	if _, dims := p.follow(v, apart); dims != nil {
		return true
	}
	budget := 4 * sizes.pass
	return p.suitsReshape(v.args[0], v, &budget)
}

func (p *plan) suitsReshape(x, v *value, budget *int) bool {
	if _, dims := p.follow(v, x.dims); dims == nil || x.verb == pick || x.verb == reshape || *budget == 0 {
		return false
	}
	if *budget--; x.verb != reduce && x.verb != gather {
		for _, arg := range x.arguments() {
			if !p.suitsReshape(arg, v, budget) {
				return false
			}
		}
	}
	return true
}

// layout is where each position of a pass finds its element of a value.
type layout struct {
	offset int
	dims   []view.Dim // one for each axis of the pass
	outer  bool       // the value is needed for the pass's result, and not inside one of its reductions
}

// locate follows dims, the layout of a value, through the views from via up to the result of the pass s.
func (p *plan) locate(dims []view.Dim, s *pass, via *value) (l layout) {
	for ; via != nil && via.verb != reduce; via = via.via {
		var offset int
		offset, dims = p.follow(via, dims)
		l.offset += offset
	}
	shape, absent := s.result.dims, uint64(0)
	if l.outer = via == nil; !l.outer {
		shape = via.args[0].dims
	} else if s.reduced {
		absent = s.axes
	}
	l.dims = p.dims.take(len(s.shape))
	back := len(shape)
	for axis, n := range s.shape {
		if l.dims[axis] = (view.Dim{N: n}); absent>>axis&1 == 0 {
			for shape[len(shape)-back].N == 1 {
				back--
			}
			l.dims[axis].Stride = strideOf(dims, back)
			back--
		}
	}
	return l
}

// repeats returns the set of axes along which the element stays the same.
func (l *layout) repeats() (axes uint64) {
	for axis, d := range l.dims {
		if d.Stride == 0 {
			axes |= 1 << axis
		}
	}
	return axes
}

// isWhole reports whether l visits all of v in row-major order, apart from repeating it along some axes.
func (l *layout) isWhole(v *value) bool {
	stride := v.kind.width
	for axis := len(l.dims) - 1; axis >= 0; axis-- {
		if d := l.dims[axis]; d.Stride == stride {
			stride *= d.N
		} else if d.Stride != 0 {
			return false
		}
	}
	return stride == v.size*v.kind.width
}
