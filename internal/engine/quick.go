package engine

import (
	"github.com/ndkernel/ndkernel/internal/alloc"
	"github.com/ndkernel/ndkernel/internal/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/internal/view"
)

// quickElements is the largest result for which planning costs more than a better kernel could save.
const quickElements = 256

// QuickRows is the small-call path for the commonest copy: a few dense rows,
// chosen by a dense vector of int64 or int32. The result goes to the room
// elements at dst.Data, or to new memory if room is negative. For anything else,
// or any fault, it reports false, and the general path must start again.
func QuickRows(e Element, dst, src *view.View, it *index.Item, room int) bool {
	x, n, t := it.Ref, it.A, it.Type
	switch {
	case it.Flags != 0 || src.Owner != nil:
		return false
	case it.Kind == index.Array || it.Kind == index.Gather && it.A == 0:
		v := it.View()
		if v.Rank() != 1 || v.Owner != nil || v.Dims()[0].Stride != int(v.Width) {
			return false
		}
		x, n, t = v.Data, v.Dims()[0].N, v.Type
	case it.Kind != index.List:
		return false
	}
	from, width, row := src.Dims(), int(src.Width), 1
	if t != dtype.Int64 && t != dtype.Int32 || len(from) == 0 || len(from) > view.InlineRank || from[0].N == 0 || n > quickElements {
		return false
	}
	dims := dst.SetRank(len(from))
	for axis := len(from) - 1; axis > 0; axis-- {
		if dims[axis] = from[axis]; from[axis].Stride != row*width {
			return false
		}
		row *= from[axis].N
	}
	size, bytes := n*row, row*width
	if row > quickElements || size == 0 || size > quickElements || !alloc.Allows(size, width) {
		return false
	}
	if room < 0 {
		var err error
		if dst.Data, err = e.Allocate(size); err != nil {
			return false
		}
	} else if out := view.SpanAt(dst.Data, n*bytes); size > room ||
		out.Overlaps(view.SpanAt(x, n*t.Width())) || out.Overlaps(view.SpanAt(src.Data, bytes).Repeat(from[0].N, from[0].Stride)) {
		return false
	}
	dims[0], dst.Width, dst.Type = view.Dim{N: n, Stride: bytes}, src.Width, src.Type

	loops := [1]nest.Loop{{N: n, B: bytes, X: t.Width()}}
	var k nest.Nest
	k.Loops, k.Row = view.Hide(&loops)[:], nest.Loop{N: row, A: width, B: width}
	k.Size, k.Step, k.Width, k.Type, k.Family, k.Narrow = from[0].N, from[0].Stride, width, src.Type, nest.Gather, t == dtype.Int32
	if row == 1 {
		k.Family = nest.Pick
	}
	invoke(e, view.Hide(&k), src.Data, dst.Data, x)
	return !k.Failed
}
