package walk

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// stage is a row-major copy, in scratch memory, of part of one operand. Only
// types without pointers are staged.
type stage struct {
	buffer unsafe.Pointer
	room   int // in bytes

	part    unsafe.Pointer // the part of the operand that buffer holds
	dims    []view.Dim     // its axes
	packed  []view.Dim     // those of the copy
	pending bool           // buffer has yet to be written to the part

	// copier keeps the plan of the last copy, since most tiles have the same layout.
	copier   *runner
	to, from int // where the plan starts, from the first element of each side
}

// Dense returns the tile's part of an operand as contiguous row-major memory,
// in place if it is that already. Otherwise it is as [Tile.Stage].
func (t *Tile) Dense(operand int) unsafe.Pointer {
	if o := &t.Operands[operand]; o.IsDense() {
		return o.Data
	}
	return t.Stage(operand)
}

// Stage replaces the tile's part of an operand by a row-major copy in scratch
// memory, and returns that. A part that repeats the last one is not copied
// again. The copy of a Written operand starts with arbitrary contents, and Next stores it.
func (t *Tile) Stage(operand int) unsafe.Pointer {
	o := &t.Operands[operand]
	o.Data, o.Mapped = t.StagePart(operand, o.Data, o.Dims), false
	view.Pack(o.Dims, o.Width)
	return o.Data
}

// StagePart returns a row-major copy of any elements of an operand, which is
// valid until that operand is next staged.
func (t *Tile) StagePart(operand int, part unsafe.Pointer, dims []view.Dim) unsafe.Pointer {
	if len(t.stages) == 0 {
		t.stages = slices.Grow(t.stages, len(t.Operands))[:len(t.Operands)]
	}
	s, o := &t.stages[operand], &t.walk.Operands[operand]
	alike := s.copier != nil && slices.Equal(dims, s.dims)
	if alike && part == s.part && o.Role == Read {
		return s.buffer
	}
	s.part, s.pending = part, o.Role != Read
	if !alike {
		s.dims, s.packed = append(s.dims[:0], dims...), append(s.packed[:0], dims...)
		if bytes := view.Pack(s.packed, o.Width); bytes > s.room {
			s.buffer, s.room = t.Scratch(bytes), bytes
		}
	}
	if !alike || s.copier.UsesFill { // such a plan holds the value, not just the layout
		s.plan(o)
	}
	if !s.pending {
		s.copy(s.buffer, s.part)
	}
	return s.buffer
}

// plan plans the copy from the part to the buffer, or back if that is pending.
func (s *stage) plan(o *Operand) {
	if s.copier != nil {
		s.copier.release()
	}
	to, toDims, from, fromDims := s.buffer, s.packed, s.part, s.dims
	if s.pending {
		to, toDims, from, fromDims = from, fromDims, to, toDims
	}
	r := newRunner(o.Element, nest.Write, o.Type, o.Width, to, from)
	r.LowerSlice(toDims, fromDims)
	r.Mapped = o.Mapped
	r.tune()
	s.copier, s.to, s.from = r, int(uintptr(r.A)-uintptr(to)), int(uintptr(r.B)-uintptr(from))
}

func (s *stage) copy(to, from unsafe.Pointer) {
	s.copier.A = unsafe.Add(to, s.to)
	if !s.copier.UsesFill {
		s.copier.B = unsafe.Add(from, s.from)
	}
	s.copier.runTiles()
}

// writeBack stores the staged results of the current tile.
func (t *Tile) writeBack() {
	for i := range t.stages {
		if s := &t.stages[i]; s.pending {
			s.copy(s.part, s.buffer)
			s.pending = false
		}
	}
}

func (t *Tile) dropStages() {
	for i := range t.stages {
		s := &t.stages[i]
		if s.copier != nil {
			s.copier.release()
		}
		s.buffer, s.room, s.part, s.copier = nil, 0, nil, nil
	}
	t.stages = t.stages[:0]
}
