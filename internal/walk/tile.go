package walk

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/machine"
)

// Tile is one thread's place in a walk: a box of positions, and the operands' parts of it.
type Tile struct {
	Number   int       // of the tile, in row-major order
	Axes     []Cut     // where it lies on each axis
	Operands []Operand // narrowed to it

	walk             *Walk
	first, next, end int // tile numbers
	stages           []stage

	line  Line
	outer tiling // the axes outside a line

	arena unsafe.Pointer // arenaBytes of scratch memory, kept with the Tile
	used  int
	loan  alloc.Loan // scratch memory beyond that
}

const arenaBytes = 2 * LargeTile

var tiles = sync.Pool{New: func() any { return new(Tile) }}

// startTiles returns a Tile whose first Next gives tile lo, and whose last gives the one before hi.
func startTiles(w *Walk, lo, hi int) *Tile {
	t := tiles.Get().(*Tile)
	t.walk, t.Number, t.first, t.next, t.end, t.used = w, -1, lo, lo, hi, 0
	t.Axes = append(t.Axes[:0], w.tiles...)
	for i := range w.Operands {
		o, whole := addOperand(&t.Operands), &w.Operands[i]
		o.Element, o.Width, o.Type, o.Role = whole.Element, whole.Width, whole.Type, whole.Role
	}
	return t
}

func (t *Tile) release() {
	t.writeBack()
	t.dropStages()
	t.loan.Return()
	clear(t.line.At)
	t.walk, t.Operands = nil, forget(t.Operands)
	tiles.Put(t)
}

// Next finishes the current tile, if any, and moves to the next. It reports false when there is none.
func (t *Tile) Next() bool {
	if t.next < t.end {
		t.Seek(t.next)
		return true
	}
	t.writeBack()
	return false
}

// Share returns the numbers of the tiles that are this kernel's to run: from lo up to hi.
func (t *Tile) Share() (lo, hi int) { return t.first, t.end }

// Seek finishes the current tile, if any, and moves to another of the share, for a kernel that passes over tiles more than once.
func (t *Tile) Seek(number int) {
	t.writeBack()
	if number == t.Number+1 && number > t.first {
		tiling(t.Axes).next()
	} else {
		tiling(t.Axes).seek(number)
	}
	t.Number, t.next = number, number+1
	for i := range t.Operands {
		o, whole, offset := &t.Operands[i], &t.walk.Operands[i], 0
		o.Dims = o.Dims[:0]
		for axis, d := range whole.Dims {
			offset, d.N = offset+t.Axes[axis].Start*d.Stride, t.Axes[axis].N
			o.Dims = append(o.Dims, d)
		}
		o.Data, o.Mapped = unsafe.Add(whole.Data, offset), whole.Mapped
	}
}

// Size returns the number of positions in the tile.
func (t *Tile) Size() int {
	size := 1
	for i := range t.Axes {
		size *= t.Axes[i].N
	}
	return size
}

// First returns the row-major position, in the whole walk, of the tile's first element.
func (t *Tile) First() (position int) {
	for i := range t.Axes {
		position = position*t.Axes[i].length + t.Axes[i].Start
	}
	return position
}

// Group returns the number of the group that the tile is in; see [Walk.Group].
func (t *Tile) Group() int { return t.Number / t.walk.together }

// Scratch returns memory with arbitrary contents, aligned for vectors, that is
// the kernel's until its Run returns. It must hold no pointers. A size that
// grows with the input must have passed alloc.Check.
func (t *Tile) Scratch(bytes int) unsafe.Pointer {
	if bytes >= arenaBytes-t.used {
		return t.loan.Borrow(bytes)
	}
	if t.arena == nil {
		t.arena = alloc.Unzeroed(arenaBytes)
	}
	p := unsafe.Add(t.arena, t.used)
	t.used = min(t.used+(bytes+machine.CacheLine-1)&^(machine.CacheLine-1), arenaBytes)
	return p
}

// Scratch is [Tile.Scratch] for n values of a type without pointers.
func Scratch[T any](t *Tile, n int) []T {
	return unsafe.Slice((*T)(t.Scratch(n*int(unsafe.Sizeof(*new(T))))), n)
}
