package run

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/op/resize"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// A Resize, a Sample and a Gather of rows can each compute any box of their result. So a pass that reads one
// can have it make just what each tile needs, while that stays in the cache. This file finds those boxes, and fill.go computes them.

// maker computes boxes of one value. Threads share it, each with a worker of its own.
type maker struct {
	runner *Runner
	value  *expr.Value
	walk   expr.Map // which element each position of the walk is
	cost   int      // for each element, in bytes streamed
	whole  int      // a box must take all of the axes from this one on
	planes bool     // a Sample gives each of its channels a plane
	tile   []int

	resizer           resize.Resizer
	source, positions view.View
}

var makers = sync.Pool{New: func() any { return new(maker) }}

// startMaker returns a maker of v, which the caller must release.
func (r *Runner) startMaker(v *expr.Value, walk expr.Map) (*maker, error) {
	m := makers.Get().(*maker)
	m.runner, m.value, m.walk, m.whole, m.planes = r, v, walk, len(v.Dims), false
	err := m.prepare()
	if err != nil {
		m.release()
	}
	return m, err
}

func (m *maker) release() {
	m.runner, m.value, m.walk, m.source, m.positions = nil, nil, expr.Map{}, view.View{}, view.View{}
	m.resizer.Trim()
	makers.Put(m)
}

// bestBox returns the lengths of the boxes of about size elements that m computes best, in a slice with room for more.
func (m *maker) bestBox(size, more int) []int {
	dims := m.value.Dims
	m.tile = slices.Grow(m.tile[:0], len(dims)+more)[:len(dims)]
	if m.value.Kind == expr.Resize {
		m.resizer.Tile(size, m.tile)
		return m.tile
	}
	for axis, d := range slices.Backward(dims) {
		m.tile[axis] = d.N
		if axis < m.whole {
			m.tile[axis] = min(d.N, max(size, 1))
		}
		size /= d.N
	}
	return m.tile
}

// tileOfWalk returns the lengths of the tiles of a walk that come nearest to those boxes.
func (m *maker) tileOfWalk(shape []int, size int) []int {
	if m.value.Kind == expr.Resize {
		size *= 2 // so that a tile has whole rows of patches (the benchmark's row "patches")
	}
	box := m.bestBox(size, len(shape))
	tile := box[len(box):][:len(shape)]
	for axis, o := range m.walk.Axes {
		tile[axis] = min(max(box[o.Axis]/max(o.Step, -o.Step), 1), shape[axis])
	}
	return tile
}

// fillTile computes the elements of a tile into a dense matrix. It reports false if a position is out of range.
func (m *maker) fillTile(w *worker, t *walk.Tile, layout matrix, dst unsafe.Pointer) bool {
	w.dims.Reset()
	w.ints.Reset()
	v, width := m.value, m.value.Type.Width
	tile, place := w.dims.Take(len(t.Axes)), expr.Map{Axes: m.walk.Axes, Starts: w.ints.Copy(m.walk.Starts)}
	for axis, o := range place.Axes {
		tile[axis].N = t.Axes[axis].N
		place.Starts[o.Axis] += o.Step * t.Axes[axis].Start
	}
	down, across := layout.parts(tile)
	view.Pack(down, view.Pack(across, width))

	box, starts := w.dims.Copy(v.Dims), w.ints.Take(len(v.Dims))
	for axis := range box {
		lo, hi := place.Reach(tile, axis)
		if axis >= m.whole {
			lo, hi = 0, box[axis].N-1
		}
		starts[axis], box[axis].N = lo, hi-lo+1
		place.Starts[axis] -= lo
	}
	m.layOut(box, tile)

	seen := w.dims.Copy(tile)
	offset := place.Follow(seen, box)
	sameStride := func(a, b view.Dim) bool { return a.N == 1 || a.Stride == b.Stride }
	if view.SizeOfDims(box) == t.Size() && slices.EqualFunc(seen, tile, sameStride) {
		return m.fill(w, elements{dst, box}, starts)
	}
	data := w.box.room(view.SizeOfDims(box) * width)
	ok := m.fill(w, elements{data, box}, starts)
	m.copyBox(t, elements{dst, tile}, elements{unsafe.Add(data, offset), seen})
	return ok
}

func (m *maker) copyBox(t *walk.Tile, dst, src elements) {
	var to, from view.View
	m.value.Describe(&to, dst.data, dst.dims)
	m.value.Describe(&from, src.data, src.dims)
	t.Copy(m.value.Type.Element, &to, &from)
}

// layOut gives a box the dense layout in which m computes it best. For a Gather, any will do, so it takes that of the tile.
func (m *maker) layOut(box, tile []view.Dim) {
	switch stride := m.value.Type.Width; m.value.Kind {
	case expr.Resize:
		for _, axis := range slices.Backward(m.resizer.Order()) {
			box[axis].Stride, stride = stride, stride*box[axis].N
		}
	case expr.Sample:
		view.Pack(box, stride)
		if m.planes {
			box[m.whole].Stride = view.Pack(box[:m.whole], stride)
		}
	default:
		for axis, o := range m.walk.Axes {
			box[o.Axis].Stride = tile[axis].Stride
		}
	}
}

// fillInBoxes computes all of v, a Resize or a Sample, into out.
func (r *Runner) fillInBoxes(v *expr.Value, out elements) error {
	m, err := r.startMaker(v, expr.Map{})
	if err != nil {
		return err
	}
	defer m.release()
	w := walk.OverDims(v.Dims)
	defer w.End()
	w.AddLayout(walk.Written, out.data, out.dims, v.Type.Width)
	w.CutTo(m.bestBox(plan.TileFor(v.Size, plan.Scale(v.Type.Width)), 0)...)
	w.Even()
	w.Run(m, walk.Cost(v.Size, m.cost))
	return nil
}

// Run is the walker's kernel for fillInBoxes.
func (m *maker) Run(t *walk.Tile) {
	w := startWorker()
	for t.Next() {
		w.ints.Reset()
		w.dims.Reset()
		starts := w.ints.Take(len(t.Axes))
		for axis := range starts {
			starts[axis] = t.Axes[axis].Start
		}
		out := elements{t.Operands[0].Data, t.Operands[0].Dims}
		// A box goes straight to its place if it is laid out there as fill writes it.
		if m.value.Kind == expr.Sample && !m.planes || m.value.Kind == expr.Resize && m.resizer.Suits(out.dims) {
			m.fill(w, out, starts)
			continue
		}
		box := elements{w.box.room(t.Size() * m.value.Type.Width), w.dims.Copy(out.dims)}
		m.layOut(box.dims, nil)
		m.fill(w, box, starts)
		m.copyBox(t, out, box)
	}
	w.release()
}
