package walk

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/machine"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

const (
	// SmallTile is the bytes of a tile that must stay in the first-level cache, beside its result.
	SmallTile = plan.SmallTile
	// LargeTile is the most bytes that one call of a leaf should read. It fits the second-level cache.
	LargeTile = plan.LargeTile
)

// Walk is one pass over operands that share a shape, which must not be empty.
type Walk struct {
	Shape    []int
	Operands []Operand // each has Shape, and stride 0 where it is broadcast

	tiles    tiling
	together int // how many consecutive tiles one thread must run
	kernel   Kernel
}

// Kernel is an operation's work on tiles. Run is called once for each share of
// them, perhaps on several threads at once, and loops while t.Next reports true.
type Kernel interface{ Run(t *Tile) }

var walks = sync.Pool{New: func() any { return new(Walk) }}

// Start begins a walk over a shape. The caller must End it.
func Start(shape ...int) *Walk {
	w := walks.Get().(*Walk)
	w.Shape, w.tiles, w.together = append(w.Shape[:0], shape...), w.tiles[:0], 1
	return w
}

// Over begins a walk over the shape of v. The caller must End it.
func Over(v *view.View) *Walk { return OverDims(v.Dims()) }

// OverDims begins a walk over the lengths of dims. The caller must End it.
func OverDims(dims []view.Dim) *Walk {
	w := Start()
	for _, d := range dims {
		w.Shape = append(w.Shape, d.N)
	}
	return w
}

// End gives w back for reuse.
func (w *Walk) End() {
	w.Operands, w.kernel = forget(w.Operands), nil
	walks.Put(w)
}

// Add makes v, which must broadcast to the shape, the next operand, and returns its number.
func (w *Walk) Add(role Role, v *view.View, e Element) int {
	i := w.AddLayout(role, v.Data, v.Dims(), int(v.Width))
	o := &w.Operands[i]
	o.Element, o.Type, o.Mapped = e, v.Type, v.Owner != nil
	return i
}

// AddLayout is Add for memory that is never staged.
func (w *Walk) AddLayout(role Role, data unsafe.Pointer, from []view.Dim, width int) int {
	i := len(w.Operands)
	o := addOperand(&w.Operands)
	o.Data, o.Width, o.Role, o.Element, o.Type, o.Mapped = data, width, role, nil, dtype.Other, false
	for axis, n := range w.Shape {
		stride, _ := view.Stretch(from, len(w.Shape)-axis, n)
		o.Dims = append(o.Dims, view.Dim{N: n, Stride: stride})
	}
	return i
}

// Size returns the number of positions.
func (w *Walk) Size() int {
	size := 1
	for _, n := range w.Shape {
		size *= n
	}
	return size
}

// Swap exchanges two axes, for a kernel that can take the elements in that order.
func (w *Walk) Swap(a, b int) {
	w.Shape[a], w.Shape[b] = w.Shape[b], w.Shape[a]
	swapAxes(w.Operands, a, b)
}

func swapAxes(operands []Operand, a, b int) {
	for i := range operands {
		dims := operands[i].Dims
		dims[a], dims[b] = dims[b], dims[a]
	}
}

// FollowMemory orders the axes so that one operand has its widest strides
// outermost, for a kernel that can take the elements in any order.
func (w *Walk) FollowMemory(operand int) {
	dims := w.Operands[operand].Dims
	for axis := range dims {
		for a := axis; a > 0 && abs(dims[a-1].Stride) < abs(dims[a].Stride); a-- {
			w.Swap(a-1, a)
		}
	}
}

// Merge leaves the fewest axes, at least one, that go over the same elements in the same order.
func (w *Walk) Merge() { w.mergeAxes(0, len(w.Shape)) }

// MergeApart is Merge for the last n axes and, apart from them, for the others.
// Each group keeps at least one axis. It returns how many the last has.
func (w *Walk) MergeApart(n int) int {
	first := len(w.Shape) - n
	n = w.mergeAxes(first, len(w.Shape))
	w.mergeAxes(0, first)
	return n
}

// mergeAxes merges the axes from lo up to hi, and returns how many they become.
func (w *Walk) mergeAxes(lo, hi int) int {
	var breaks uint64
	for i := range w.Operands {
		breaks |= view.Breaks(w.Operands[i].Dims[lo:hi])
	}
	if hi > lo && bits.OnesCount64(breaks) == hi-lo-1 && w.Shape[lo] > 1 { // no two axes merge
		return hi - lo
	}
	var buf [view.InlineRank]view.Dim
	merged := buf[:0]
	for i := range w.Operands {
		o := &w.Operands[i]
		merged = view.MergeBetween(merged[:0], o.Dims[lo:hi], breaks)
		if merged[0].N == 1 {
			merged[0].Stride = o.Width
		}
		if hi == len(o.Dims) {
			o.Dims = append(o.Dims[:lo], merged...)
		} else {
			o.Dims = slices.Replace(o.Dims, lo, hi, merged...)
		}
	}
	w.Shape = w.Shape[:0]
	for _, d := range w.Operands[0].Dims {
		w.Shape = append(w.Shape, d.N)
	}
	return len(merged)
}

// CutTo makes tiles of the given length on each axis. Without any Cut there is one tile.
func (w *Walk) CutTo(lengths ...int) {
	w.tiles = w.tiles[:0]
	for axis, n := range w.Shape {
		if axis < len(lengths) {
			w.tiles = w.tiles.add(n, lengths[axis], 0)
		} else {
			w.tiles = w.tiles.add(n, n, 0)
		}
	}
}

// Cut makes tiles of at most size positions, which follow each other in row-major order.
func (w *Walk) Cut(size int) { w.CutAcross(size, 0, 1) }

// CutAcross makes tiles of at most size positions that reach across the given
// number of positions of one axis, and otherwise favour the last axes.
func (w *Walk) CutAcross(size, axis, across int) {
	w.CutTo()
	room := max(size/across, 1)
	for i, length := range slices.Backward(w.Shape) {
		if i == axis {
			room *= across
		}
		if length > room && room > parallel.Grain { // a multiple keeps the leaves' accesses aligned
			room -= room % parallel.Grain
		}
		w.tiles[i].divide(room, 0)
		if length >= room {
			room = 1
		} else {
			room /= length
		}
	}
}

// CutForStaging is Cut for operands that may be staged. If one of them is
// transposed, the tiles take whole cache lines of it, or whole pixels, and so are not in row-major order.
func (w *Walk) CutForStaging(size int) {
	const fewest = 16 // positions across, which fill a vector
	axis, across := 0, 1
	for i := range w.Operands {
		o := &w.Operands[i]
		if densest := plan.Densest(len(o.Dims), func(axis int) int { return o.Dims[axis].Stride }); densest != len(o.Dims)-1 {
			axis, across = densest, min(o.Dims[densest].N, max(machine.CacheLine/max(o.Width, 1), fewest))
		}
	}
	w.CutAcross(size, axis, min(across, size))
}

// Even shortens the tiles on the outermost axis that is cut, so that threads can take equal shares of them.
func (w *Walk) Even() {
	if i := slices.IndexFunc(w.tiles, func(c Cut) bool { return c.count > 1 && c.size > 1 }); i >= 0 {
		c := &w.tiles[i]
		c.divide(EvenLength(c.length, c.size, w.Tiles()/c.count), 0)
	}
}

// EvenLength returns a length of at most size for tiles on an axis, which is walked the
// given number of times. They are nearly equal, and if they are few their number is a multiple of 4.
func EvenLength(length, size, times int) int {
	const few, slack = 32, 16 // one part in slack may be added to keep the leaves' accesses aligned
	count := CeilDiv(length, size)
	for count*times < few && count*times > 2 && count*times%4 != 0 {
		count++
	}
	even := CeilDiv(length, count)
	if whole := CeilDiv(even, parallel.Grain) * parallel.Grain; whole <= size && whole-even <= even/slack {
		return whole
	}
	return even
}

// TileLength returns how long the tiles are on an axis. The last may be shorter.
func (w *Walk) TileLength(axis int) int { return w.tiles[axis].size }

// Tiles returns the number of tiles.
func (w *Walk) Tiles() int { return w.tiles.count() }

// Together makes each run of n consecutive tiles a group, which one thread runs in order.
func (w *Walk) Together(n int) { w.together = n }

// Group puts the tiles in at most n groups, each of which one thread runs in order. It returns how many there are.
func (w *Walk) Group(n int) int {
	w.together = CeilDiv(w.Tiles(), n)
	return CeilDiv(w.Tiles(), w.together)
}

// Run runs the kernel on every tile. Cost is the nanoseconds that this would
// take on one core, roughly; with 0 the tiles run in order on the caller's goroutine.
func (w *Walk) Run(k Kernel, cost int) {
	if len(w.tiles) == 0 {
		w.CutTo()
	}
	w.kernel = k
	if cost == 0 || w.Tiles() <= w.together {
		(*walkTask)(w).Run(0, 1)
	} else {
		parallel.Do((*walkTask)(w), cost)
	}
}

// walkTask is a Walk as work for threads.
type walkTask Walk

func (w *walkTask) groups() int { return CeilDiv(w.tiles.count(), w.together) }

func (w *walkTask) Split(parts, _ int) int { return min(parts, w.groups()) }

func (w *walkTask) Run(part, parts int) {
	lo, hi := 0, w.tiles.count()
	if parts > 1 {
		first, end := parallel.Range(w.groups(), part, parts)
		lo, hi = first*w.together, min(end*w.together, hi)
	}
	t := startTiles((*Walk)(w), lo, hi)
	w.kernel.Run(t)
	t.release()
}

// Lines yields every line of the walk in row-major order, on the caller's goroutine.
func (w *Walk) Lines(yield func(*Line) bool) {
	w.CutTo()
	t := startTiles(w, 0, 1)
	t.Next()
	t.Lines(yield)
	t.release()
}

// Cost estimates the nanoseconds that streaming over n positions takes, when the given bytes are read and written for each.
func Cost(n, bytes int) int {
	const vectorBytes, goElements = 48, 3 // done in a nanosecond
	if !typed.Vectorized() {
		return CostEach(n/goElements, 1) + 1
	}
	return CostEach(n/vectorBytes, bytes) + 1
}

// CostEach is the cost of n steps that take the given nanoseconds each. It cannot overflow.
func CostEach(n, nanoseconds int) int {
	const most = parallel.MaxCost
	return int(min(int64(min(n, most))*int64(min(nanoseconds, most)), most))
}

// CeilDiv divides two positive numbers, rounding up.
func CeilDiv(a, b int) int {
	if b == 1 {
		return a
	}
	return a/b + min(a%b, 1)
}

func abs(n int) int { return max(n, -n) }
