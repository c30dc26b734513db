package arrange

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

const (
	batch        = 16 << 10 // the most positions gathered at a time
	countsAtOnce = 1024     // the most counts that a kernel is given
	positionSize = 4        // the bytes in a position, which is an int32
)

// repeater is the pooled state of Repeat, which kernels and workers read.
type repeater struct {
	counts  [countsAtOnce]int // a copy, since the caller's may be on its stack
	written int

	selection index.Selection
	selector  walk.Selector
	term      [1]index.Term
	list      [1]view.Dim // the layout of positions
	to, from  [view.MaxRank]view.Dim
	numbers   [countsAtOnce]int32 // from 0
	positions [batch + typed.RunSlack/positionSize]int32
}

var repeaters = sync.Pool{New: func() any {
	r := new(repeater)
	typed.RampOf[int32]()(unsafe.Pointer(&r.numbers), countsAtOnce, 0, 1)
	return r
}}

// Repeat sets dst from src, in which position i of the axis is to come counts[i] times. The counts are not
// negative, and add up to the length of that axis in dst. Each is checked again against the room that is left.
func Repeat(e walk.Element, dst, src *view.View, axis int, counts []int) error {
	if dst.Size() == 0 || dst.Width == 0 {
		return nil
	}
	r := repeaters.Get().(*repeater)
	defer repeaters.Put(r)
	length, filled := dst.Dims()[axis].N, 0
	if length == dst.Size() && suitsRuns(dst.Data, dst.Type) {
		filled = r.repeatElements(dst, src.Data, src.Dims()[axis].Stride, counts)
	} else {
		filled = r.repeatRows(e, dst, src, axis, counts)
	}
	if filled != length {
		return errs.New(errs.ErrIndex, "the counts changed while they were in use")
	}
	return nil
}

// suitsRuns reports whether typed.Runs can store elements of type t at p.
func suitsRuns(p unsafe.Pointer, t dtype.Type) bool {
	return t != dtype.Other && !t.IsComplex() && int(uintptr(p))&(t.Width()-1) == 0
}

// runs is typed.Runs on the first of counts. It returns how many it has followed, and their sum.
func (r *repeater) runs(dst, x unsafe.Pointer, width, step int, counts []int, room int) (done, written int) {
	if room < 0 {
		return 0, 0
	}
	n := copy(r.counts[:], counts)
	done = typed.RunsOf(width).For(n)(dst, x, unsafe.Pointer(&r.counts), unsafe.Pointer(&r.written), n, step, room)
	return done, r.written
}

// repeatElements is Repeat for a vector whose elements are step bytes apart, and returns how much of dst it has filled.
// The kernel may store typed.RunSlack bytes past a run, so its room stops that far from the end. Benchmark: "run lengths".
func (r *repeater) repeatElements(dst *view.View, src unsafe.Pointer, step int, counts []int) (at int) {
	size, width := dst.Size(), int(dst.Width)
	slack, tile := typed.RunSlack/width, walk.LargeTile/width
	for i := 0; i < len(counts) && at < size; {
		to, from := dst.Shift(at*width), unsafe.Add(src, i*step)
		done, written := r.runs(to, from, width, step, counts[i:], min(size-at-slack, tile))
		if done == 0 { // the run is very long, or near the end
			done, written = 1, counts[i]
			if uint(written) > uint(size-at) {
				break
			}
			for k := 0; k < written; k += tile {
				n := min(written-k, tile)
				typed.FillOf(width).For(n)(unsafe.Add(to, k*width), from, n, 1, 0, 0)
			}
		}
		i, at = i+done, at+written
	}
	return at
}

// repeatRows repeats the numbers of the positions, a batch at a time, and gathers by those. It returns how much of the axis it has filled.
func (r *repeater) repeatRows(e walk.Element, dst, src *view.View, axis int, counts []int) (at int) {
	to, from, positions := dst.Dims()[axis], src.Dims()[axis], unsafe.Pointer(&r.positions)
	a := walk.Operand{Data: src.Data, Element: e, Width: int(src.Width), Type: src.Type, Mapped: src.Owner != nil}
	b := walk.Operand{Dims: append(r.to[:0], dst.Dims()...)}
	r.selection.Dims, r.selection.Terms = append(r.from[:0], src.Dims()...), r.term[:]
	for i := 0; i < len(counts) && at < to.N; {
		done, n := r.runs(positions, unsafe.Pointer(&r.numbers), positionSize, positionSize, counts[i:], min(to.N-at, batch))
		r.list[0] = view.Dim{N: n, Stride: positionSize}
		if done == 0 { // the run is longer than a batch, so one position is broadcast
			done, n = 1, counts[i]
			r.list[0], r.positions[0] = view.Dim{N: n}, 0
		}
		r.term[0] = index.Term{Data: positions, Dims: r.list[:], Type: dtype.Int32, At: axis, Axis: axis, Size: done, Step: from.Stride}
		r.from[axis], r.to[axis].N = view.Dim{N: n}, n
		r.selection.Offset, b.Data = i*from.Stride, dst.Shift(at*to.Stride)
		if uint(n) > uint(to.N-at) || n > 0 && !r.selector.Apply(nest.Read, &a, &r.selection, nil, &b) {
			break
		}
		i, at = i+done, at+n
	}
	return at
}
