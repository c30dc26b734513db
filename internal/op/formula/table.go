package formula

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/nd"
)

// A gather is normally stored whole before any pass reads it. This file has a pass gather
// the rows of a table itself instead, a tile at a time, so that they stay in the cache.

// An Index is its Item and nothing else.
var _ [unsafe.Sizeof(index.Item{})]byte = [unsafe.Sizeof(nd.Index{})]byte{}

func itemOf(i *nd.Index) *index.Item { return (*index.Item)(unsafe.Pointer(i)) }

// positions returns the entries of a gather's index, if that is one dense array of them for the first axis.
func (v *value) positions() (run position.Run, ok bool) {
	if len(v.index) != 1 {
		return run, false
	}
	switch it := itemOf(&v.index[0]); {
	case it.Kind == index.List:
		run = position.Run{Data: it.Ref, N: it.A, Type: it.Type}
	case it.Kind == index.Array || it.Kind == index.Gather && it.A == 0:
		a := it.View()
		if !a.Dense() || a.Owner != nil {
			return run, false
		}
		run = position.Run{Data: a.Data, N: a.Size(), Type: a.Type}
	}
	if !run.Type.IsInteger() {
		return run, false
	}
	run.Stride, run.Size = run.Type.Width(), v.args[0].dims[0].N
	return run, true
}

// gathersByTile reports whether v is a gather that its reader can do. If a position is out of range it is not, so that the error comes first.
func (v *value) gathersByTile() bool {
	table, s := v.args[0], v.reader.pass
	if v.verb != gather || v.uses > 1 || v.size < sizes.cache/4 || v.size != s.size || s.result.verb == gather ||
		table.verb != source || table.owner != nil || !sameShape(table.dims, v.over) || len(table.dims) != len(v.over) {
		return false
	}
	if s.hasRows && s.cut.rows*s.cut.length < sizes.tile/4 { // each tile would cost more to plan than to gather
		return false
	}
	for user := s.first; user != nil; user = user.next {
		if via := user.argumentsVia(); user.reads(v) && via != nil && via.verb != reduce {
			return false
		}
	}
	run, ok := v.positions()
	return ok && run.N < v.size && position.InRange(run)
}

// addTable adds the two operands of a gather that the pass s does itself, and returns its register.
// One is the first row of the table, and the other the positions. Each repeats along the axes of the other.
func (p *plan) addTable(s *pass, w *walk.Walk, v, via *value) int {
	g, table := &p.program, v.args[0]
	run, _ := v.positions()
	leading := len(v.dims) - len(table.dims) + 1
	row, entries := p.broadcast(table.dims[1:], v.dims), p.copyOf(v.dims)
	view.Pack(entries[:leading], run.Stride)
	for axis := leading; axis < len(entries); axis++ {
		entries[axis].Stride = 0
	}
	r := grow(&g.registers)
	r.home, r.width, r.kind, r.gather = inTable, v.kind.width, v.kind, v
	r.operand = w.AddLayout(walk.Read, table.at, p.inWalkOrder(p.locate(row, s, via).dims, s.axes), r.width)
	w.Operands[w.AddLayout(walk.Read, run.Data, p.inWalkOrder(p.locate(entries, s, via).dims, s.axes), run.Stride)].Type = run.Type
	g.effort += 2 * r.width
	return len(g.registers) - 1
}

// tableViews is what a machine describes a tile's gather with.
type tableViews struct {
	rows, table, positions view.View
	index                  [1]nd.Index
}

// gatherRows gathers the tile's part of a register into its buffer. It is a Pick along an extra first axis.
func (m *machine) gatherRows(r *register, t *walk.Tile) unsafe.Pointer {
	describe := func(v *view.View, o *walk.Operand, kind dtype.Type, first view.Dim) {
		down, across := m.matrix.parts(o.Dims)
		*v = view.View{Data: o.Data, Width: uint32(o.Width), Type: kind}
		_ = append(append(append(v.SetRank(1 + len(o.Dims))[:0], first), down...), across...)
	}
	v, entries := &m.views, &t.Operands[r.operand+1]
	describe(&v.table, &t.Operands[r.operand], r.kind.dtype, r.gather.args[0].dims[0])
	describe(&v.positions, entries, entries.Type, view.Dim{N: 1})
	v.rows.Data, v.rows.SetRank(1)[0].N = m.buffers[r.buffer], t.Size()
	*itemOf(&v.index[0]) = index.Over(index.Pick, &v.positions, dtype.Other, 0)
	if r.kind.gather(&v.rows, &v.table, v.index[:]) != nil {
		m.plan.blame(r.gather)
	}
	v.rows.Data, v.table.Data, v.positions.Data = nil, nil, nil
	return m.buffers[r.buffer]
}
