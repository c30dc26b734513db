package arrange

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

const (
	// batch is the most positions gathered at a time, and the most counts read for them.
	batch = 16 << 10
	// burst is how many times a position is stored whatever its count, which spares a branch that would often be mispredicted.
	burst = 8
	// Rows of up to shortRow bytes that repeat longRun times on average are faster filled than gathered.
	shortRow, longRun = 16, 256
)

// gather is the pooled state of Repeat, which workers read.
type gather struct {
	selection index.Selection
	selector  walk.Selector
	term      [1]index.Term
	list      [1]view.Dim // the layout of positions
	to, from  [view.MaxRank]view.Dim
	positions positions
}

// positions is a list of int32, kept as bytes so that two can be stored at once.
type positions [4 * (batch + burst)]byte

var gathers = sync.Pool{New: func() any { return new(gather) }}

// Repeat sets dst from src, in which position i of the axis is to come counts[i] times.
// The counts are not negative, and add up to the length of that axis in dst.
func Repeat(e walk.Element, dst, src *view.View, axis int, counts []int) error {
	if dst.Size() == 0 || dst.Width == 0 {
		return nil
	}
	to, from := dst.Dims()[axis], src.Dims()[axis]
	if to.N == dst.Size() && suitsFill(dst.Data, dst.Type) {
		return repeatElements(dst, src.Data, from.Stride, counts)
	}
	if to.Stride <= shortRow && to.N/len(counts) >= longRun {
		return repeatRuns(e, dst, src, axis, counts)
	}
	g := gathers.Get().(*gather)
	defer gathers.Put(g)
	a := walk.Operand{Data: src.Data, Element: e, Width: int(src.Width), Type: src.Type, Mapped: src.Owner != nil}
	b := walk.Operand{Dims: append(g.to[:0], dst.Dims()...)}
	g.selection.Dims, g.selection.Terms = append(g.from[:0], src.Dims()...), g.term[:]
	for at, first, done := 0, 0, 0; at < to.N; {
		some := counts[first:min(first+batch, len(counts))]
		n, passed, partial := g.positions.expand(min(to.N-at, batch), some, done)
		if n > 0 {
			g.list[0], g.from[axis], g.to[axis].N = view.Dim{N: n, Stride: 4}, view.Dim{N: n}, n
			g.term[0] = index.Term{
				Data: unsafe.Pointer(&g.positions), Dims: g.list[:], Type: dtype.Int32,
				At: axis, Axis: axis, Size: min(passed+1, len(some)), Step: from.Stride,
			}
			g.selection.Offset, b.Data = first*from.Stride, dst.Shift(at*to.Stride)
		}
		if n+passed == 0 || n > 0 && !g.selector.Apply(nest.Read, &a, &g.selection, nil, &b) {
			return errChanged()
		}
		at, first, done = at+n, first+passed, partial
	}
	return nil
}

// suitsFill reports whether typed.Fill can store elements of type t at p.
func suitsFill(p unsafe.Pointer, t dtype.Type) bool {
	return t != dtype.Other && t != dtype.Complex64 && t != dtype.Complex128 && int(uintptr(p))&(t.Width()-1) == 0
}

// repeatElements is Repeat for a vector whose elements are step bytes apart. The kernel may store typed.RunSlack
// bytes past a run, so its room stops that far from the end of dst. Every count is checked against the room left.
func repeatElements(dst *view.View, src unsafe.Pointer, step int, counts []int) error {
	size, width, at := dst.Size(), int(dst.Width), 0
	runs, slack, tile := typed.RunsOf(width).For(len(counts)), typed.RunSlack/width, walk.LargeTile/width
	var loan alloc.Loan
	defer loan.Return()
	// The kernel gets a copy of the counts, which would otherwise have to leave the caller's stack.
	const atOnce = 1024
	ints := unsafe.Slice((*int)(loan.Borrow(8*(1+atOnce))), 1+atOnce)
	for i := 0; i < len(counts) && at < size; {
		to, from, done, written := dst.Shift(at*width), unsafe.Add(src, i*step), 0, 0
		if room := min(size-at-slack, tile); room >= 0 {
			done = runs(to, from, unsafe.Pointer(&ints[1]), unsafe.Pointer(&ints[0]), copy(ints[1:], counts[i:]), step, room)
			written = ints[0]
		}
		if done == 0 { // the run is very long, or near the end
			if done, written = 1, counts[i]; uint(written) > uint(size-at) {
				break
			}
			for k := 0; k < written; k += tile {
				bytes := min(written-k, tile) * width
				typed.Fill.For(bytes)(unsafe.Add(to, k*width), nil, nil, nil, bytes, typed.Repeated(from, width), 0, 0)
			}
		}
		i, at = i+done, at+written
	}
	if at != size {
		return errChanged()
	}
	return nil
}

// repeatRuns is Repeat with one copy for each count.
func repeatRuns(e walk.Element, dst, src *view.View, axis int, counts []int) error {
	c, to, from, at := newCopier(e, src), dst.Dims(), src.Dims(), 0
	defer c.release()
	for i, count := range counts {
		if uint(count) > uint(to[axis].N-at) {
			break
		}
		if count == 0 {
			continue
		}
		rank := 0
		for k, d := range from {
			if k == axis {
				d = view.Dim{N: count}
			}
			rank = c.add(rank, d.N, to[k].Stride, d.Stride)
		}
		c.copy(rank, dst.Shift(at*to[axis].Stride), src.Shift(i*from[axis].Stride), false)
		at += count
	}
	if at != to[axis].N {
		return errChanged()
	}
	return nil
}

func errChanged() error { return errs.New(errs.ErrIndex, "the counts changed while they were in use") }

// expand lists each position of counts as many times as its count, up to room entries. The first has
// been listed done times already. It returns the number of entries, how many counts it has
// finished, and how many times it has listed the next.
func (l *positions) expand(room int, counts []int, done int) (n, passed, partial int) {
	for i, count := range counts {
		left := count - done
		l.store(n, i)
		if uint(left) > uint(min(burst, room-n)) {
			for j := n + burst; j < n+min(left, room-n); j += burst {
				l.store(j, i)
			}
			if uint(left) > uint(room-n) {
				return room, i, done + room - n
			}
		}
		n, done = n+left, 0
	}
	return n, len(counts), 0
}

// store sets burst entries of the list, from the nth, to i.
func (l *positions) store(n, i int) {
	typed.Store32((*[4 * burst]byte)(l[4*n:]), uint64(i)<<32|uint64(i))
}
