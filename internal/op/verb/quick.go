package verb

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// These paths move elements as bytes only if their type is not dtype.Other, so
// that they hold no pointers, and only between views whose shapes have been checked.

// Up to these sizes, planning costs more than a better kernel could save.
const (
	fewRows       = 4       // that need no kernel
	quickElements = 256     // in a result that an index chooses
	quickEntries  = 1 << 13 // in a mask
	quickBytes    = 1 << 17 // under a mask, or in one run
)

// The small-call paths come before a Call is made. Each reports false, having changed
// nothing that a user can see, if there is more to the call or it has a fault.

// QuickGet is the small-call path of Get, to the zero View r, which it leaves zero if it fails.
func QuickGet(e walk.Element, r, a *view.View, items []index.Item) bool {
	if endsInArray(items) && quickRead(e, r, a, items, -1) || index.QuickView(r, a, items) {
		return true
	}
	*r = view.View{}
	return false
}

// endsInArray reports whether the last item is of a kind that quickRead may take.
func endsInArray(items []index.Item) bool {
	if len(items) == 0 {
		return false
	}
	kind := items[len(items)-1].Kind
	return kind == index.List || kind == index.Array || kind == index.Gather && len(items) == 1
}

// QuickInto is the small-call path of Into, to the room elements at r.Data.
func QuickInto(e walk.Element, r, a *view.View, items []index.Item, room int) bool {
	if endsInArray(items) {
		return quickRead(e, r, a, items, room)
	}
	var v view.View
	if !index.QuickView(&v, a, items) || v.Size() > room {
		return false
	}
	r.ShapeLike(&v)
	return quickCopy(e, r, &v)
}

// QuickClone is the small-call path of Clone, to the zero View r.
func QuickClone(e walk.Element, r, a *view.View) bool {
	if a.Owner != nil || a.Released() {
		return false
	}
	r.ShapeLike(a)
	return r.Allocate(e, a.Size()) == nil && quickCopy(e, r, a)
}

// QuickSet is the small-call path of Set.
func QuickSet(e walk.Element, a, value *view.View, items []index.Item) bool {
	var v view.View
	return index.QuickView(&v, a, items) && quickCopy(e, &v, value)
}

// QuickFill is the small-call path of Fill.
func QuickFill(e walk.Element, a, value *view.View, items []index.Item) bool {
	var v view.View
	if a.ReadOnly || !index.QuickView(&v, a, items) {
		return false
	}
	walk.Copy(e, &v, value)
	return true
}

// Quick tries the small-call path of c's verb.
func (c *Call) Quick(items []index.Item) bool {
	switch c.Verb {
	case Get:
		return QuickGet(c.Elem, c.Other, c.Array, items)
	case Into:
		return QuickInto(c.Elem, c.Other, c.Array, items, c.Room)
	}
	return c.Verb == Set && c.Op == nest.Write && QuickSet(c.Elem, c.Array, c.Other, items)
}

// quickCopy is the small-call path for a write of one view to another of the same
// shape. It reports false if there is more to it than that, and has then written nothing.
func quickCopy(e walk.Element, dst, src *view.View) bool {
	if dst.ReadOnly || src.Owner != nil || src.Released() || !slices.EqualFunc(dst.Dims(), src.Dims(), func(a, b view.Dim) bool { return a.N == b.N }) {
		return false
	}
	switch size := dst.Size(); {
	case size <= quickBytes/max(int(dst.Width), 1) && dst.Type != dtype.Other && src.Dense() && dst.Dense():
		typed.Copy(dst.Data, src.Data, size*int(dst.Width))
	case dst.Span().Overlaps(src.Span()):
		return false
	default:
		walk.Copy(e, dst, src)
	}
	return true
}

// quickRead is the small-call path for the commonest copies: a few dense rows,
// chosen by a dense mask, or on any axis by a dense vector of int64 or int32. The result goes to
// the room elements at dst.Data, or to new memory if room is negative. For anything
// else, or any fault, it reports false, and the general path must start again.
func quickRead(e walk.Element, dst, src *view.View, items []index.Item, room int) bool {
	axis := len(items) - 1
	it := &items[axis]
	for i := range axis {
		if items[i].Kind != index.Slice || items[i].Flags != 0 {
			return false
		}
	}
	if it.Kind == index.Gather {
		axis, _ = view.Wrap(it.A, src.Rank())
	}
	x, n, t, covered := it.Ref, it.A, it.Type, axis+1
	from, width := src.Dims(), int(src.Width)
	dst.Workspace = src.Workspace
	if v := it.View(); v != nil {
		dst.Workspace = cmp.Or(src.Workspace, v.Workspace)
		if v.Owner != nil || v.Released() {
			return false
		}
	}
	switch {
	case it.Flags != 0 || src.Owner != nil || src.Released():
		return false
	case uint(axis) >= uint(len(from)) || len(from) > view.InlineRank || from[axis].N == 0:
		return false
	case t == dtype.Bool && axis > 0:
		return false
	case it.Kind == index.Array && t == dtype.Bool:
		v := it.View()
		x, n, covered = v.Data, lineOf(v, from), v.Rank()
		if n == 0 {
			return false
		}
	case it.Kind != index.List:
		v := it.View()
		if v.Rank() != 1 || v.Dims()[0].Stride != int(v.Width) {
			return false
		}
		x, n, t = v.Data, v.Dims()[0].N, v.Type
	case t == dtype.Bool && n != from[0].N:
		return false
	}
	dims, row := dst.SetRank(len(from)-covered+axis+1), 1
	for d := len(from) - 1; d >= covered; d-- {
		if from[d].Stride != row*width {
			return false
		}
		dims[d-covered+axis+1], row = from[d], row*from[d].N
	}
	if empty := n == 0 || row == 0; empty || n > quickEntries || max(row, width) > quickElements {
		return false
	}
	dims[axis], dst.Width, dst.Type = view.Dim{N: n, Stride: row * width}, src.Width, src.Type
	source := view.SpanAt(src.Data, row*width).Across(from[:covered])
	if t == dtype.Bool {
		return n*row*width <= quickBytes && quickMask(e, row, dst, room, source, src.Data, x, nest.Loop{N: n, A: from[covered-1].Stride, X: 1})
	}
	turns, apart := 1, 0 // of the axes before the index, which must make one loop
	for d := axis - 1; d >= 0; d-- {
		if turns == 1 {
			apart = from[d].Stride
		}
		if from[d].Stride != turns*apart || from[d].N == 0 || max(from[d].N, turns*from[d].N) > quickElements {
			return false
		}
		dims[d], turns = view.Dim{N: from[d].N, Stride: turns * n * row * width}, turns*from[d].N
	}
	size := turns * n * row
	if !plan.KernelsRead(nest.Read, t, from[axis].N) || size > quickElements || !place(e, dst, size, room, source, view.SpanAt(x, n*t.Width())) {
		return false
	}
	if n <= fewRows && turns == 1 && src.Type != dtype.Other {
		return copyRows(dst.Data, src.Data, x, t, n, row*width, from[axis])
	}
	var k nest.Nest
	k.Loops = view.Hide(&[2]nest.Loop{{N: turns, A: apart, B: n * row * width}, {N: n, B: row * width, X: t.Width()}})[:]
	k.Row = nest.Loop{N: row, A: width, B: width}
	k.Size, k.Step, k.Width, k.Type, k.Family, k.Narrow = from[axis].N, from[axis].Stride, width, src.Type, nest.Gather, t == dtype.Int32
	if row == 1 {
		k.Family = nest.Pick
	}
	walk.Invoke(e, view.Hide(&k), src.Data, dst.Data, x)
	return !k.Failed
}

// copyRows copies the n rows that x names on an axis, for less than it costs to reach a kernel. Benchmark: "three rows".
func copyRows(dst, src, x unsafe.Pointer, t dtype.Type, n, bytes int, axis view.Dim) bool {
	for i := range n {
		j, ok := nest.PositionAt(unsafe.Add(x, i*t.Width()), t == dtype.Int32, axis.N)
		if !ok {
			return false
		}
		copy(unsafe.Slice((*byte)(unsafe.Add(dst, i*bytes)), bytes), unsafe.Slice((*byte)(unsafe.Add(src, j*axis.Stride)), bytes))
	}
	return true
}

// lineOf returns the size of a dense mask, if it matches the first axes of from and they are evenly spaced. Otherwise it returns 0.
func lineOf(mask *view.View, from []view.Dim) int {
	dims, n := mask.Dims(), 1
	if len(dims) == 0 || len(dims) > len(from) {
		return 0
	}
	for axis := len(dims) - 1; axis >= 0; axis-- {
		if d := from[axis]; dims[axis] != (view.Dim{N: d.N, Stride: n}) || d.Stride != n*from[len(dims)-1].Stride {
			return 0
		}
		n *= from[axis].N
	}
	return n
}

// place finds memory for size elements, and reports whether that is apart from both operands.
func place(e walk.Element, dst *view.View, size, room int, a, x view.Span) bool {
	if room < 0 {
		return dst.Allocate(e, size) == nil
	}
	out := view.SpanAt(dst.Data, size*int(dst.Width))
	return size <= room && !out.Overlaps(a) && !out.Overlaps(x)
}

// quickMask finishes a quickRead under the mask at x, which the loop walks. Benchmark: "mask small".
func quickMask(e walk.Element, row int, dst *view.View, room int, source view.Span, a, x unsafe.Pointer, loop nest.Loop) bool {
	words := view.Hide(new([8]uint64))[:]
	if loop.N > len(words)*nest.Word { // the longer buffer takes a while to clear
		words = view.Hide(new([quickEntries / nest.Word]uint64))[:]
	}
	k, width := view.Hide(new(nest.Nest)), int(dst.Width)
	k.Row, k.Width, k.Type = nest.Loop{N: row, A: width, B: width}, width, dst.Type
	k.TrueCount, k.TrueStep = move.ToWords(words, x, 1, loop.N), k.Row.N*k.Width
	if k.TrueCount == 0 || !place(e, dst, k.TrueCount*k.Row.N, room, source, view.SpanAt(x, loop.N)) {
		return false
	}
	dst.Dims()[0].N = k.TrueCount
	k.Loops, k.Family = view.Hide(&[2]nest.Loop{{N: 1}, loop})[:], nest.Mask
	k.MaskBits, k.Leaf = nest.MaskBits{Words: &words[0], First: x, N: loop.N}, plan.DenseMaskLeaf(k, loop)
	walk.Invoke(e, k, a, dst.Data, x)
	return !k.Failed
}
