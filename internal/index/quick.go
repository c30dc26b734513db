package index

import "github.com/ndkernel/ndkernel/internal/array/view"

// QuickView is the small-call path for the commonest view: slices and points on
// the leading axes of an array of low rank. It makes the zero View dst the view
// that Resolve would describe. For any other index, or one with a fault, it
// reports false, and leaves dst for the general path to overwrite.
func QuickView(dst, src *view.View, items []Item) bool {
	from := src.Dims()
	endsInOther := len(items) > 0 && items[len(items)-1].Kind > Slice
	if src.Released() || len(from) > view.InlineRank || len(items) > len(from) || endsInOther {
		return false
	}
	dims := dst.Derive(src, view.InlineRank)
	offset, rank, empty := 0, 0, false
	for axis, d := range from {
		if axis < len(items) {
			switch it := &items[axis]; {
			case it.Kind == Point && it.Flags == 0:
				j, ok := view.Wrap(it.A, d.N)
				if !ok {
					return false
				}
				offset += j * d.Stride
				continue
			case it.Kind != Slice || it.Flags&Keep != 0 || it.Stride() == 0:
				return false
			default:
				start, _, n := it.bounds(d.N, it.Stride())
				offset += start * d.Stride
				d = stepped(d, n, it.Stride())
			}
		}
		dims[rank], empty = d, empty || d.N == 0
		rank++
	}
	dst.SetRank(rank)
	if !empty {
		dst.Data = src.Shift(offset)
	}
	return true
}
