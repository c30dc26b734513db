package run

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/op/resize"
	"github.com/ndkernel/ndkernel/internal/op/verb"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// worker is one thread's memory for one maker.
type worker struct {
	resizer resize.Worker
	box     growing
	readers []reader // one for each argument
	at      []unsafe.Pointer
	dims    arena.Arena[view.Dim]
	ints    arena.Arena[int]

	// These describe the gather of one box.
	rows, table, positions view.View
	item                   [1]index.Item
	call                   verb.Call
}

var workers = sync.Pool{New: func() any { return new(worker) }}

func startWorker() *worker {
	w := workers.Get().(*worker)
	w.resizer.Reset()
	return w
}

func (w *worker) release() {
	w.box.release()
	for i := range w.readers {
		w.readers[i].buffer.release()
		w.readers[i].runner, w.readers[i].value = nil, nil
	}
	w.at, w.rows, w.table, w.positions = arena.Emptied(w.at), view.View{}, view.View{}, view.View{}
	workers.Put(w)
}

// prepare does what all the boxes share.
func (m *maker) prepare() error {
	v, x := m.value, m.value.Args[0]
	switch v.Kind {
	case expr.Resize:
		in := x.Dims
		m.resizer.Stored = !m.runner.isByTile(x)
		if m.resizer.Stored {
			in = m.runner.elementsOf(x).dims
		}
		m.tile = m.tile[:0]
		for _, d := range v.Dims {
			m.tile = append(m.tile, d.N)
		}
		err := m.resizer.Prepare(v.Filter, v.Type.DType, in, v.Part.Whole, v.Part.Starts, m.tile)
		m.cost = m.resizer.Cost()
		return err
	case expr.Sample:
		const perPosition = 32
		m.runner.Describe(&m.source, x)
		m.whole, m.cost = len(v.Args[1].Dims), perPosition*(len(v.Args)-1)
		m.planes = resize.HasPlanes(v.Filter, &m.source, len(v.Args)-1, v.Args[1].Size)
	default:
		m.runner.Describe(&m.source, x)
		m.runner.describePositions(&m.positions, v)
		m.cost = 2 * v.Type.Width
	}
	return nil
}

func (r *Runner) isByTile(v *expr.Value) bool {
	return !v.InMemory() && r.plan.StepOf(v).Pass.Storage == plan.ByTile
}

// describePositions makes dst the header of the one array of positions in the index of v.
func (r *Runner) describePositions(dst *view.View, v *expr.Value) {
	switch it := &v.Index[0]; it.Kind {
	case index.Formula:
		r.Describe(dst, v.Args[1])
	case index.List:
		*dst = view.View{Data: it.Ref, Width: uint32(it.Type.Width()), Type: it.Type}
		dst.SetRank(1)[0] = view.Dim{N: it.A, Stride: it.Type.Width()}
	default:
		*dst = *it.View()
	}
}

// fill computes the box at starts into out. It reports false if a position is out of range.
func (m *maker) fill(w *worker, out elements, starts []int) bool {
	v := m.value
	w.readers = arena.Extended(w.readers, len(v.Args))
	for i, arg := range v.Args {
		w.readers[i].runner, w.readers[i].value = m.runner, arg
	}
	switch v.Kind {
	case expr.Resize:
		for axis := range starts {
			starts[axis] += v.Part.Starts[axis]
		}
		m.resizer.Fill(&w.resizer, &w.readers[0], out.data, out.dims, starts)
	case expr.Sample:
		lengths := w.ints.Take(m.whole)
		for axis := range lengths {
			lengths[axis] = out.dims[axis].N
		}
		w.at = w.at[:0]
		for i := 1; i < len(v.Args); i++ {
			w.at = append(w.at, w.readers[i].readDense(starts[:m.whole], lengths))
		}
		sample := resize.Sample
		if m.planes {
			sample = resize.SamplePlanes
		}
		sample(&w.resizer, v.Filter, out.data, &m.source, w.at, view.SizeOfDims(out.dims[:m.whole]))
	default:
		return m.gatherRows(w, out, starts)
	}
	return true
}

// gatherRows is fill for a Gather. It is a Pick along an extra first axis, with the others in the order of out's memory.
func (m *maker) gatherRows(w *worker, out elements, starts []int) bool {
	order := w.ints.Take(len(starts))[:0]
	for axis, d := range out.dims {
		if d.N > 1 {
			order = append(order, axis)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(out.dims[b].Stride, out.dims[a].Stride) })
	// Each of the two repeats along the axes of the other.
	row, entries := w.dims.Take(len(starts)), w.dims.Take(len(starts))
	clear(row[:m.positions.Rank()])
	copy(row[m.positions.Rank():], m.source.Dims()[1:])
	clear(entries[copy(entries, m.positions.Dims()):])
	describe := func(dst, src *view.View, first view.Dim, layout []view.Dim) {
		dims := dst.Derive(src, 1+len(order))
		dims[0] = first
		for i, axis := range order {
			dims[1+i] = view.Dim{N: out.dims[axis].N, Stride: layout[axis].Stride}
		}
		dst.Data = src.Shift(offsetOf(starts, layout))
	}
	describe(&w.table, &m.source, m.source.Dims()[0], row)
	describe(&w.positions, &m.positions, view.Dim{N: 1}, entries)
	w.rows.Data, w.item[0] = out.data, index.Over(index.Pick, &w.positions, dtype.Other, 0)
	w.call = verb.Call{Verb: verb.Into, Elem: m.value.Type.Element, Array: &w.table, Other: &w.rows, Room: view.SizeOfDims(out.dims)}
	return w.call.Do(w.item[:]) == nil
}

func offsetOf(position []int, dims []view.Dim) (offset int) {
	for axis, i := range position {
		offset += i * dims[axis].Stride
	}
	return offset
}

// reader gives boxes of an argument of an operation: where they lie, or else computed on the spot.
type reader struct {
	runner *Runner
	value  *expr.Value
	dims   []view.Dim
	buffer growing
}

// Read returns the box at starts, which is valid until the next Read.
func (rd *reader) Read(starts, lengths []int) (unsafe.Pointer, []view.Dim) {
	v := rd.value
	rd.dims = rd.dims[:0]
	for _, n := range lengths {
		rd.dims = append(rd.dims, view.Dim{N: n})
	}
	if !rd.runner.isByTile(v) {
		whole := rd.runner.elementsOf(v)
		for axis, d := range whole.dims {
			rd.dims[axis].Stride = d.Stride
		}
		return unsafe.Add(whole.data, offsetOf(starts, whole.dims)), rd.dims
	}
	box := elements{rd.buffer.room(view.Pack(rd.dims, v.Type.Width)), rd.dims}
	_ = rd.runner.runFused(rd.runner.plan.StepOf(v).Pass, box, starts) // the plan computes by tile only a pass that cannot fail
	return box.data, box.dims
}

// readDense is Read in row-major order.
func (rd *reader) readDense(starts, lengths []int) unsafe.Pointer {
	data, dims := rd.Read(starts, lengths)
	t := rd.value.Type
	if view.IsDense(dims, t.Width) {
		return data
	}
	var to, from view.View
	rd.value.Describe(&from, data, dims)
	rd.value.Describe(&to, rd.buffer.room(view.Pack(dims, t.Width)), dims)
	walk.Copy(t.Element, &to, &from)
	return to.Data
}
